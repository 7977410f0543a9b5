use std::path::{Path, PathBuf};

use async_trait::async_trait;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply};
use room_sandbox::{Environment, Pipes, Program};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdout;
use tokio_util::task::AbortOnDropHandle;

use crate::transcript::Transcript;
use crate::{environment, failure};

/// An engine that runs a program for each reply: the prompt goes to its stdin, and its stdout is the reply.
pub struct Command {
    argv: Vec<String>,
    folder: PathBuf,
    environment: Environment,
    secrets: Vec<String>,
}

impl Command {
    /// The program runs in `folder`, which is created if it is missing, and a relative path in `argv` starts there.
    /// It gets a minimal part of `environment`, and `secret`: a variable's name and value.
    pub fn new(
        argv: Vec<String>,
        folder: PathBuf,
        environment: Environment,
        secret: Option<(String, String)>,
    ) -> Self {
        let secrets = secret.iter().map(|(_, value)| value.clone()).collect();
        let mut environment = environment::minimal(&environment, &[]);
        environment.extend(secret.map(|(name, value)| (name.into(), value.into())));
        Self { argv, folder, environment, secrets }
    }

    fn program(&self) -> Result<Program, Failure> {
        let find = |name| room_sandbox::find_program(Path::new(name), &self.environment, &self.folder);
        let path = self.argv.first().and_then(find).ok_or_else(|| Failure::NotInstalled {
            cure: "Set its `command` in room.toml to a program that exists and is executable.".into(),
        })?;
        let args = self.argv[1..].iter().map(Into::into).collect();
        Ok(Program { path, args, environment: self.environment.clone(), folder: self.folder.clone() })
    }
}

#[async_trait]
impl Engine for Command {
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure> {
        let program = self.program()?;
        if !self.folder.is_dir() {
            room_sandbox::private_dir(&self.folder).map_err(failure::cannot_write)?;
        }
        let (mut child, Pipes { mut stdin, stdout, stderr }) =
            program.spawn().map_err(failure::cannot_start)?;

        let input = format!("{}\n\n{}\n", prompt.instructions, prompt.input);
        // A program may reply without reading, so a failed write is no failure.
        let _feeding =
            AbortOnDropHandle::new(tokio::spawn(async move { stdin.write_all(input.as_bytes()).await }));
        let last_words = AbortOnDropHandle::new(tokio::spawn(failure::last_words(stderr)));
        // Waited for while stdout is read, because only then does a background process let go of the pipe.
        let exit = AbortOnDropHandle::new(tokio::spawn(async move { child.wait().await }));

        let mut transcript = Transcript::new(&self.secrets);
        read(stdout, &mut transcript, progress).await;
        if !transcript.is_full() {
            let status =
                exit.await.unwrap_or_else(|error| Err(error.into())).map_err(failure::cannot_start)?;
            if !status.success() {
                let said = last_words.await.unwrap_or_default();
                return Err(failure::quoting(
                    &format!("its command failed ({status})"),
                    &said,
                    &self.secrets,
                ));
            }
        }
        Ok(transcript.finish().trim_end().into())
    }

    fn installed(&self) -> Result<(), Failure> {
        self.program().map(drop)
    }
}

/// Streams `stdout` until it closes or the transcript is full.
async fn read(mut stdout: ChildStdout, transcript: &mut Transcript<'_>, progress: &mut dyn Progress) {
    let mut bytes = Vec::with_capacity(16 * 1024);
    let mut open = true;
    while open && !transcript.is_full() {
        open = stdout.read_buf(&mut bytes).await.is_ok_and(|read| read > 0);
        // Bytes at the end that are not UTF-8 may be a character that the next read completes.
        let unfinished = bytes.utf8_chunks().last().filter(|_| open).map_or(0, |chunk| chunk.invalid().len());
        let complete = bytes.drain(..bytes.len() - unfinished);
        if let Some(shown) = transcript.push(&String::from_utf8_lossy(complete.as_slice())) {
            progress.text(shown);
        }
    }
}

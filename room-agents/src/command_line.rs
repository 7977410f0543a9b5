//! Runs a program that the owner chose, from stdin to stdout.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use room_core::port::Progress;
use room_sandbox::{Environment, Pipes, Program, Stdout};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::task::AbortOnDropHandle;

use crate::failure;
use crate::transcript::Transcript;

pub(crate) struct CommandLine {
    pub(crate) argv: Vec<String>,
    /// The working folder, where a relative path in `argv` starts. It is created if it is missing.
    pub(crate) folder: PathBuf,
    pub(crate) environment: Environment,
}

/// Why a run gave no text.
pub(crate) enum Trouble {
    NotFound,
    NoFolder(io::Error),
    NotStarted(io::Error),
    Failed { status: ExitStatus, said: String },
}

impl CommandLine {
    /// The program gets a minimal part of `environment`.
    pub(crate) fn new(argv: Vec<String>, folder: PathBuf, environment: &Environment) -> Self {
        Self { argv, folder, environment: room_sandbox::minimal_environment(environment, &[]) }
    }

    /// `fill` makes each argument of what was written.
    pub(crate) fn program(&self, fill: impl Fn(&str) -> OsString) -> Result<Program, Trouble> {
        let find = |name| room_sandbox::find_program(Path::new(name), &self.environment, &self.folder);
        let path = self.argv.first().and_then(find).ok_or(Trouble::NotFound)?;
        let args = self.argv[1..].iter().map(|arg| fill(arg)).collect();
        Ok(Program { path, args, environment: self.environment.clone(), folder: self.folder.clone() })
    }
}

/// What `program` prints, given `input`. It is killed once `transcript` is full, and when the future is dropped.
pub(crate) async fn run(
    program: Program,
    input: Vec<u8>,
    mut transcript: Transcript<'_>,
    progress: &mut dyn Progress,
) -> Result<String, Trouble> {
    run_into(program, input, &mut transcript, progress).await?;
    Ok(transcript.finish())
}

/// As [`run`], for a caller that wants what was printed however the program ends.
pub(crate) async fn run_into(
    program: Program,
    input: Vec<u8>,
    transcript: &mut Transcript<'_>,
    progress: &mut dyn Progress,
) -> Result<(), Trouble> {
    if !program.folder.is_dir() {
        room_sandbox::private_dir(&program.folder).map_err(Trouble::NoFolder)?;
    }
    let (mut child, Pipes { mut stdin, stdout, stderr }) = program.spawn().map_err(Trouble::NotStarted)?;
    // A program may reply without reading, so a failed write is no failure.
    let _feeding = AbortOnDropHandle::new(tokio::spawn(async move { stdin.write_all(&input).await }));
    let last_words = AbortOnDropHandle::new(tokio::spawn(failure::last_words(stderr)));

    let reading = async {
        read(stdout, transcript, progress).await;
        if transcript.is_full() { Err("full") } else { Ok(()) }
    };
    // Waited for while stdout is read, because only then does a background process let go of the pipe.
    if let Ok(((), exit)) = tokio::try_join!(reading, async { Ok(child.wait().await) }) {
        let status = exit.map_err(Trouble::NotStarted)?;
        if !status.success() {
            return Err(Trouble::Failed { status, said: last_words.await.unwrap_or_default() });
        }
    }
    Ok(())
}

/// Streams `stdout` until it closes or the transcript is full.
async fn read(mut stdout: Stdout, transcript: &mut Transcript<'_>, progress: &mut dyn Progress) {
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

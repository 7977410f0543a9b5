use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use async_trait::async_trait;
use room_core::port::Transcriber;
use room_sandbox::Environment;
use tempfile::TempDir;

use crate::command_line::{CommandLine, Trouble, run};
use crate::transcript::Transcript;
use crate::{environment, failure};

const FILE: &str = "{file}";
const MINUTES: u64 = 5;

/// About an hour of speech.
const MAX_TEXT_BYTES: usize = 64 * 1024;
const CUT: &str = " [cut: the voice note was too long]";

/// Voice notes are mostly Ogg, and some programs refuse a file with no extension.
const USUAL_EXTENSION: &str = "ogg";

/// Runs a program for each voice note, and takes its stdout as the text.
pub struct TranscribeCommand(CommandLine);

impl TranscribeCommand {
    /// `{file}` in an argument stands for a file that holds the audio. With none, the audio goes to stdin.
    ///
    /// The program runs in `folder`, which is created if it is missing, and gets a minimal part of `environment`.
    pub fn new(argv: Vec<String>, folder: PathBuf, environment: Environment) -> Self {
        Self(CommandLine::new(argv, folder, &environment))
    }

    async fn printed(&self, name: &str, audio: Vec<u8>) -> Result<String, String> {
        let wants_file = self.0.argv.iter().skip(1).any(|arg| arg.contains(FILE));
        let (file, input) =
            if wants_file { (Some(self.save(name, audio).await?), Vec::new()) } else { (None, audio) };
        let path = file.as_ref().map_or(OsStr::new(""), |(_folder, path)| path.as_os_str());
        let fill = |arg: &str| -> OsString { arg.split(FILE).map(OsStr::new).collect::<Vec<_>>().join(path) };
        let program = self.0.program(fill).map_err(explain)?;
        run(program, input, Transcript::bounded(MAX_TEXT_BYTES, CUT), &mut ()).await.map_err(explain)
    }

    /// The file gets a folder of its own, so that what a program writes beside it is removed with it.
    async fn save(&self, name: &str, audio: Vec<u8>) -> Result<(TempDir, PathBuf), String> {
        let parent = environment::path(&self.0.environment, "TMPDIR").unwrap_or_else(env::temp_dir);
        let name = format!("voice.{}", extension(name));
        let write = move || -> io::Result<_> {
            let folder = TempDir::with_prefix_in("room-voice-", std::path::absolute(parent)?)?;
            room_sandbox::private_dir(folder.path())?;
            let path = folder.path().join(name);
            fs::write(&path, audio)?;
            Ok((folder, path))
        };
        let written = tokio::task::spawn_blocking(write).await.unwrap_or_else(|error| Err(error.into()));
        written.map_err(|error| format!("the temporary folder could not be written ({})", error.kind()))
    }
}

#[async_trait]
impl Transcriber for TranscribeCommand {
    async fn transcribe(&self, name: &str, audio: &[u8]) -> Result<String, String> {
        let printed =
            tokio::time::timeout(Duration::from_mins(MINUTES), self.printed(name, audio.into())).await;
        match printed.map_err(|_| format!("the command took more than {MINUTES} minutes"))??.trim() {
            "" => Err("the command printed no text".into()),
            text => Ok(text.into()),
        }
    }
}

/// A stranger chose the name, and the path may end up in a shell's script.
fn extension(name: &str) -> String {
    let is_plain =
        |it: &&str| (1..=5).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let given = Path::new(name).extension().and_then(OsStr::to_str);
    given.filter(is_plain).unwrap_or(USUAL_EXTENSION).to_ascii_lowercase()
}

fn explain(trouble: Trouble) -> String {
    match trouble {
        Trouble::NotFound => "the command was not found (check it in room.toml)".into(),
        Trouble::NoFolder(error) | Trouble::NotStarted(error) => {
            format!("the command could not be started ({})", error.kind())
        }
        Trouble::Failed { status, said } => {
            failure::quoting(&format!("the command failed ({status})"), &said, &[]).to_string()
        }
    }
}

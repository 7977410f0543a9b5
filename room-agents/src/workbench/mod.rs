//! The tools of a coding model, which the room serves itself.
//!
//! A CLI that codes is as locked down as one that chats: it has no tools of its own, and never sees the checkout. So
//! the process that holds the login runs nothing that a model wrote, and the repository cannot configure it. Each
//! tool, the file tools too, is a program in the sandbox, where a symbolic link leads to nothing that is hidden.

pub(crate) mod offer;
mod text;

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use room_core::budget::Usage;
use room_core::port::{Progress, Watch};
use serde_json::Value;

use crate::checkout::Checkout;
use crate::cli::{Host, Outcome};
use crate::command_line::{Trouble, run_into};
use crate::transcript::Transcript;

/// Less than either CLI would cut, or move to a file that the model cannot read.
const MAX_RESULT_BYTES: usize = 30_000;
const MAX_FILE_BYTES: usize = 4 * 1024 * 1024;
const PATIENCE: Duration = Duration::from_mins(5);

/// The command comes on stdin: every user of the machine can read a process's arguments.
const SHELL: &str = r#"exec 2>&1; eval "$(cat)""#;
const READ: &str = r#"if [ -f "$1" ]; then exec cat "$1"
    elif [ -d "$1" ]; then echo "That is a folder. List it with the shell." >&2
    else echo "There is no such file." >&2; fi; exit 1"#;
const WRITE: &str = r#"mkdir -p "${1%/*}" && cat >"$1""#;

pub(crate) struct Workbench<'a> {
    pub(crate) checkout: Checkout<'a>,
    pub(crate) secrets: Vec<String>,
    pub(crate) watch: &'a mut dyn Watch,
}

impl Workbench<'_> {
    async fn shell(&mut self, arguments: &Value) -> Outcome {
        let command = string(arguments, "command")?;
        let shown = self.without_secrets(command);
        let mut checkout = self.checkout.clone();
        if arguments["network"] == true && !checkout.is_online() {
            // A person must see all that they allow.
            if command.len() > MAX_RESULT_BYTES {
                return Err("The command is too long for a person to review. Shorten it.".into());
            }
            if !self.watch.permit(&format!("Run this command with the network:\n{shown}")).await {
                return Err("The network was refused, so the command did not run. Do without it.".into());
            }
            checkout = checkout.online();
        }
        self.watch.ran(&shown);
        let patience = arguments["timeout_seconds"].as_u64().filter(|&it| it > 0).map(Duration::from_secs);
        let mut output = Transcript::ending(MAX_RESULT_BYTES, &[]);
        let script = Script { source: SHELL, file: None, input: command };
        let ended = script.run(&checkout, patience.unwrap_or(PATIENCE), &mut output).await;
        match (ended, output.finish()) {
            (Ok(()), output) if output.is_empty() => Ok("[No output.]".into()),
            (Ok(()), output) => Ok(output),
            (Err(cause), output) => Err(format!("{output}\n{cause}")),
        }
    }

    async fn read(&mut self, arguments: &Value) -> Outcome {
        let path = self.path(arguments)?;
        let text = self.load(&path).await?;
        if let Some(inside) = self.inside(&path) {
            self.watch.read(&inside);
        }
        let number = |name| arguments[name].as_u64().and_then(|number| usize::try_from(number).ok());
        Ok(text::page(&text, number("offset").unwrap_or(1), number("limit").unwrap_or(usize::MAX)))
    }

    async fn write(&mut self, arguments: &Value) -> Outcome {
        self.save(&self.path(arguments)?, string(arguments, "content")?).await
    }

    async fn edit(&mut self, arguments: &Value) -> Outcome {
        let path = self.path(arguments)?;
        let (old, new) = (string(arguments, "old_string")?, string(arguments, "new_string")?);
        let text = text::replace(&self.load(&path).await?, old, new, arguments["replace_all"] == true)?;
        self.save(&path, &text).await
    }

    async fn load(&mut self, path: &Path) -> Outcome {
        let mut text = Transcript::bounded(MAX_FILE_BYTES, "");
        Script { source: READ, file: Some(path), input: "" }.run(&self.checkout, PATIENCE, &mut text).await?;
        match (text.is_full(), text.finish()) {
            (_, text) if text.contains('\0') => Err("The file is binary. Inspect it with the shell.".into()),
            (true, _) => Err("The file is too large. Use the shell, with grep or sed.".into()),
            (false, text) => Ok(text),
        }
    }

    async fn save(&mut self, path: &Path, text: &str) -> Outcome {
        // The sandbox is the guard. This spares the model a write that seems to work, and is gone with the sandbox.
        let inside = self.inside(path).ok_or("That path is outside the checkout.")?;
        let script = Script { source: WRITE, file: Some(path), input: text };
        script.run(&self.checkout, PATIENCE, &mut Transcript::new(&[])).await?;
        self.watch.wrote(&inside);
        Ok(format!("Wrote {inside}."))
    }

    /// Absolute, so that no program takes it for an option, and free of `..`.
    fn path(&self, arguments: &Value) -> Result<PathBuf, String> {
        let mut path = PathBuf::new();
        let named = std::path::Path::new(string(arguments, "path")?);
        for part in self
            .checkout
            .folder()
            .join(named.strip_prefix(room_sandbox::CHECKOUT).unwrap_or(named))
            .components()
        {
            if part == Component::ParentDir {
                path.pop();
            } else {
                path.push(part);
            }
        }
        Ok(path)
    }

    /// `path` from the checkout's root, unless it is elsewhere.
    fn inside(&self, path: &Path) -> Option<String> {
        Some(self.without_secrets(path.strip_prefix(self.checkout.folder()).ok()?.to_str()?))
    }

    fn without_secrets(&self, text: &str) -> String {
        Transcript::whole(text, &self.secrets)
    }
}

#[async_trait]
impl Host for Workbench<'_> {
    async fn serve(&mut self, tool: &str, arguments: &Value) -> Outcome {
        match tool {
            "shell" => self.shell(arguments).await,
            "read" => self.read(arguments).await,
            "write" => self.write(arguments).await,
            "edit" => self.edit(arguments).await,
            _ => ().serve(tool, arguments).await,
        }
    }
}

impl Progress for Workbench<'_> {
    fn text(&mut self, piece: &str) {
        self.watch.text(piece);
    }

    fn usage(&mut self, so_far: Usage) {
        self.watch.usage(so_far);
    }
}

fn string<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    arguments[name].as_str().ok_or_else(|| format!("Give `{name}`, as a string."))
}

/// One run of a shell. Only the fixed `source` is among its arguments as code.
struct Script<'a> {
    source: &'static str,
    /// Its `$1`.
    file: Option<&'a Path>,
    input: &'a str,
}

impl Script<'_> {
    async fn run(
        self,
        checkout: &Checkout<'_>,
        patience: Duration,
        output: &mut Transcript<'_>,
    ) -> Result<(), String> {
        let program = checkout.shell().with_args(["-c", self.source, "shell"]).with_args(self.file);
        let program = checkout.confine(program).map_err(|failure| format!("[Not run: {failure}.]"))?;
        match tokio::time::timeout(patience, run_into(program, self.input.into(), output, &mut ())).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(Trouble::Failed { status, said })) => Err(format!("[Failed with {status}.] {said}")),
            Ok(Err(_)) => Err("[The shell could not be started.]".into()),
            Err(_) => Err(format!("[Stopped after {} s.]", patience.as_secs())),
        }
    }
}

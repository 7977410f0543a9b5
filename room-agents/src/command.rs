use std::path::PathBuf;

use async_trait::async_trait;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply};
use room_sandbox::{Environment, Program};

use crate::command_line::{CommandLine, Trouble, run};
use crate::failure;
use crate::input::Input;
use crate::transcript::Transcript;

/// An engine that runs a program for each reply: the prompt goes to its stdin, and its stdout is the reply.
pub struct Command {
    line: CommandLine,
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
        let mut line = CommandLine::new(argv, folder, &environment);
        line.environment.extend(secret.map(|(name, value)| (name.into(), value.into())));
        Self { line, secrets }
    }

    fn program(&self) -> Result<Program, Failure> {
        self.line.program(|arg| arg.into()).map_err(|trouble| self.explain(trouble))
    }

    fn explain(&self, trouble: Trouble) -> Failure {
        match trouble {
            Trouble::NotFound => Failure::NotInstalled {
                cure: "Set its `command` in room.toml to a program that exists and is executable.".into(),
            },
            Trouble::NoFolder(error) => failure::cannot_write(error),
            Trouble::NotStarted(error) => failure::cannot_start(error),
            Trouble::Failed { status, said } => {
                failure::quoting(&format!("its command failed ({status})"), &said, &self.secrets)
            }
        }
    }
}

#[async_trait]
impl Engine for Command {
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure> {
        let input = format!("{}\n\n{}\n", prompt.instructions, Input::without_images(prompt).text);
        let printed = run(self.program()?, input.into(), Transcript::new(&self.secrets), progress).await;
        Ok(printed.map_err(|trouble| self.explain(trouble))?.trim_end().into())
    }

    fn installed(&self) -> Result<(), Failure> {
        self.program().map(drop)
    }
}

use std::path::PathBuf;

use async_trait::async_trait;
use room_core::MAX_MESSAGE_BYTES;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply, Site, Watch};
use room_sandbox::{Environment, Program, Sandbox};

use crate::checkout::Checkout;
use crate::command_line::{CommandLine, Trouble, run};
use crate::failure;
use crate::input::Input;
use crate::transcript::Transcript;

/// An engine that runs a program for each reply: the prompt goes to its stdin, and its stdout is the reply.
///
/// For a coding job the program runs in the checkout, and the reply is the end of its stdout.
pub struct Command {
    line: CommandLine,
    /// The variable that holds its secret, if it has one.
    own_variables: Environment,
    secrets: Vec<String>,
    sandbox: Sandbox,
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
        let own_variables: Environment =
            secret.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        line.environment.extend(own_variables.clone());
        Self { line, own_variables, secrets, sandbox: Sandbox { environment, ..Sandbox::default() } }
    }

    /// The sandbox for its coding jobs. Without this, it gets one with no network and nothing more to read.
    pub fn in_sandbox(self, sandbox: Sandbox) -> Self {
        Self { sandbox, ..self }
    }

    /// The host's file that an argument names. Never `.env`, which holds the room's own secrets, nor a link to anything
    /// but a program: a job could land one in the place of a script.
    fn file_named(&self, arg: &str) -> Option<PathBuf> {
        let path = std::path::absolute(self.line.folder.join(arg)).ok()?;
        let is_program =
            || room_sandbox::find_program(&path, &Environment::new(), &self.line.folder).is_some();
        (path.is_file() && !path.ends_with(".env") && (!path.is_symlink() || is_program())).then_some(path)
    }

    /// The files that the command names stay the host's, since they may be untracked.
    fn program_in(&self, checkout: Checkout) -> Result<Program, Failure> {
        let program = self.line.program(|arg| self.file_named(arg).map_or_else(|| arg.into(), Into::into));
        let program = program.map_err(|trouble| self.explain(trouble))?;
        let files = self.line.argv[1..].iter().filter_map(|arg| self.file_named(arg));
        checkout.reading(files).confine(Program { environment: self.own_variables.clone(), ..program })
    }

    async fn answer(
        &self,
        program: Program,
        prompt: &Prompt,
        transcript: Transcript<'_>,
        progress: &mut dyn Progress,
    ) -> Result<Reply, Failure> {
        let input = format!("{}\n\n{}\n", prompt.instructions, Input::without_images(prompt).text);
        let printed = run(program, input.into(), transcript, progress).await;
        Ok(printed.map_err(|trouble| self.explain(trouble))?.trim_end().into())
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
        self.answer(self.program()?, prompt, Transcript::new(&self.secrets), progress).await
    }

    async fn code(&self, prompt: &Prompt, site: &Site, watch: &mut dyn Watch) -> Result<Reply, Failure> {
        let checkout = Checkout::new(&self.sandbox, site);
        let transcript = Transcript::ending(MAX_MESSAGE_BYTES, &self.secrets);
        let outcome =
            async { self.answer(self.program_in(checkout.clone())?, prompt, transcript, watch).await }.await;
        if outcome.is_err() {
            // Only now, since it takes as long as the program's own start.
            checkout.probe().await?;
        }
        outcome
    }

    fn installed(&self) -> Result<(), Failure> {
        self.program().map(drop)
    }
}

//! What driving Claude Code and driving Codex have in common.
//!
//! Each reply gets a process of its own, so no conversation can leak into another. That process is started ahead of
//! time, so no reply waits for it. A coding job starts its own, and leaves that spare alone.

mod host;
mod launch;
mod spare;
mod stamp;
mod wire;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use room_core::MAX_MESSAGE_BYTES;
use room_core::budget::Usage;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply, Site, Watch};
use room_sandbox::Sandbox;

use host::Filter;
pub(crate) use host::{Host, Outcome};
pub use launch::Launch;
use spare::Spare;
pub(crate) use stamp::Stamp;
pub(crate) use wire::Wire;

use crate::checkout::Checkout;
use crate::failure;
use crate::input::Input;
use crate::transcript::Transcript;
use crate::workbench::{Workbench, offer};

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Starting a process takes a whole core, so a replacement lets the text that was just sent reach its readers first.
const REPLACEMENT_DELAY: Duration = Duration::from_millis(30);

/// How one CLI is started and spoken to. Not exported, so only this crate implements it.
#[async_trait]
pub trait Protocol: Send + Sync + 'static {
    fn new(launch: Launch) -> Self;

    /// The CLI's executable.
    fn locate(&self) -> Result<PathBuf, Failure>;

    /// The user's files that a process reads as it starts. A spare is stale once one has changed.
    fn inputs(&self) -> Vec<PathBuf>;

    /// Starts a process, and does all that can be done before the input is known. Makes no model call.
    async fn start(&self, setup: &Setup) -> Result<Session, Failure>;

    /// Takes the session's one turn.
    async fn turn(
        &self,
        session: &mut Session,
        input: &Input<'_>,
        host: &mut dyn Host,
    ) -> Result<Reply, Failure>;
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// No tools, and the instructions replace the CLI's own.
    #[default]
    Chat,
    /// The room's tools, and the instructions follow the CLI's own.
    Coding,
}

/// The part of a prompt that a process is started with.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Setup {
    pub(crate) purpose: Purpose,
    pub(crate) instructions: String,
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
}

impl Setup {
    fn of(Prompt { instructions, model, effort, .. }: &Prompt) -> Self {
        Self {
            instructions: instructions.clone(),
            model: model.clone(),
            effort: effort.clone(),
            purpose: Purpose::Chat,
        }
    }

    fn for_coding(prompt: &Prompt, checkout: &Checkout) -> Self {
        let instructions = format!("{}\n\n{}", prompt.instructions, offer::briefing(checkout.is_online()));
        Self { purpose: Purpose::Coding, instructions, ..Self::of(prompt) }
    }
}

/// A process that is ready for one turn.
pub struct Session {
    pub(crate) wire: Wire,
    pub(crate) purpose: Purpose,
    /// The conversation's id, for a CLI that names them.
    pub(crate) thread: Option<String>,
    /// The CLI's version and kind of login.
    pub(crate) description: String,
}

/// An engine that drives a coding agent's CLI: see [`Claude`](crate::Claude) and [`Codex`](crate::Codex).
pub struct Cli<P> {
    protocol: Arc<P>,
    spare: Mutex<Option<Spare>>,
    sandbox: Sandbox,
}

impl<P: Protocol> Cli<P> {
    /// Starts nothing and touches no file.
    pub fn new(mut launch: Launch) -> Self {
        // The child has another working folder, where a relative path would mean something else.
        launch.folder = std::path::absolute(&launch.folder).unwrap_or(launch.folder);
        Self { sandbox: launch.sandbox.clone(), protocol: Arc::new(P::new(launch)), spare: Mutex::default() }
    }

    fn spare(&self) -> MutexGuard<'_, Option<Spare>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn restock(&self, setup: &Setup, delay: Duration) {
        let mut spare = self.spare();
        if !spare.as_ref().is_some_and(|spare| spare.serves(setup)) {
            *spare = Spare::keep(self.protocol.clone(), setup.clone(), delay);
        }
    }

    /// Has the spare answer, or else a new process.
    async fn attempt(&self, input: &Input<'_>, call: &mut Call<'_, P>) -> Result<Reply, Failure> {
        let spare = self.spare().take_if(|spare| spare.serves(call.setup));
        if let Some(spare) = spare
            && let Some(mut session) = spare.claim(&*self.protocol).await
        {
            let outcome = self.turn(&mut session, input, call).await;
            // The spare may have died while it waited, or hold a login that was since renewed in a keychain.
            let spare_to_blame =
                session.wire.has_closed() || matches!(outcome, Err(Failure::LoggedOut { .. }));
            if call.heard || !spare_to_blame {
                return outcome;
            }
        }
        self.turn(&mut start(&*self.protocol, call.setup).await?, input, call).await
    }

    async fn turn(
        &self,
        session: &mut Session,
        input: &Input<'_>,
        host: &mut dyn Host,
    ) -> Result<Reply, Failure> {
        let secrets = session.wire.secrets.clone();
        let transcript = match session.purpose {
            Purpose::Chat => Transcript::new(&secrets),
            Purpose::Coding => Transcript::ending(MAX_MESSAGE_BYTES, &secrets),
        };
        let reply = self.protocol.turn(session, input, &mut Filter { transcript, host }).await?;
        Ok(Reply { text: Transcript::whole(&reply.text, &secrets), ..reply })
    }
}

#[async_trait]
impl<P: Protocol> Engine for Cli<P> {
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure> {
        let (setup, input) = (Setup::of(prompt), Input::of(prompt));
        let mut call = Call { engine: self, setup: &setup, progress, heard: false, restocked: false };
        match self.attempt(&input, &mut call).await {
            // Only the service knows which images it refuses, and which of its models see none.
            Err(failure) if !input.images.is_empty() && !call.heard && may_be_for_an_image(&failure) => {
                self.attempt(&Input::without_images(prompt), &mut call).await
            }
            outcome => outcome,
        }
    }

    async fn code(&self, prompt: &Prompt, site: &Site, watch: &mut dyn Watch) -> Result<Reply, Failure> {
        let checkout = Checkout::new(&self.sandbox, site);
        let setup = Setup::for_coding(prompt, &checkout);
        let ((), mut session) = tokio::try_join!(checkout.probe(), start(&*self.protocol, &setup))?;
        let mut workbench = Workbench { checkout, secrets: session.wire.secrets.clone(), watch };
        self.turn(&mut session, &Input::of(prompt), &mut workbench).await
    }

    fn prepare(&self, like: &Prompt) {
        self.restock(&Setup::of(like), Duration::ZERO);
    }

    fn installed(&self) -> Result<(), Failure> {
        self.protocol.locate().map(drop)
    }

    async fn check(&self) -> Result<String, Failure> {
        Ok(start(&*self.protocol, &Setup::default()).await?.description)
    }
}

/// A call that fails may have been paid for. One that used nothing is not reported, so it can still be repeated.
pub(crate) fn report_failed(usage: Usage, progress: &mut dyn Progress) {
    if usage.tokens() > 0 {
        progress.usage(usage);
    }
}

fn may_be_for_an_image(failure: &Failure) -> bool {
    match failure {
        Failure::PromptTooLong => true,
        Failure::Other(cause) => !cause.starts_with(failure::UNAVAILABLE),
        _ => false,
    }
}

async fn start(protocol: &impl Protocol, setup: &Setup) -> Result<Session, Failure> {
    let late = |_| Failure::Other(format!("its program did not start within {} s", START_TIMEOUT.as_secs()));
    tokio::time::timeout(START_TIMEOUT, protocol.start(setup)).await.map_err(late)?
}

/// One call of `reply`. It orders the next spare at its first text or, failing that, however it ends.
struct Call<'a, P: Protocol> {
    engine: &'a Cli<P>,
    setup: &'a Setup,
    progress: &'a mut dyn Progress,
    /// Whether the model has begun to answer, after which the call must not be repeated.
    heard: bool,
    restocked: bool,
}

impl<P: Protocol> Call<'_, P> {
    fn restock(&mut self) {
        if !std::mem::replace(&mut self.restocked, true) {
            self.engine.restock(self.setup, REPLACEMENT_DELAY);
        }
    }
}

impl<P: Protocol> Progress for Call<'_, P> {
    fn text(&mut self, piece: &str) {
        self.heard = true;
        self.progress.text(piece);
        self.restock();
    }

    fn usage(&mut self, so_far: Usage) {
        self.heard = true;
        self.progress.usage(so_far);
    }
}

impl<P: Protocol> Drop for Call<'_, P> {
    fn drop(&mut self) {
        self.restock();
    }
}

impl<P: Protocol> Host for Call<'_, P> {}

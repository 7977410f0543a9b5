use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use super::Site;
use crate::budget::Usage;

/// Turns a prompt into text. An engine remembers nothing between calls, and may get several at once.
#[async_trait]
pub trait Engine: Send + Sync {
    /// One model call. Dropping the future stops the call and everything that it started.
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure>;

    /// Works in a job's checkout, with tools, until it is done. The reply is its last message. Dropping the future
    /// stops it and everything that it started.
    async fn code(&self, _prompt: &Prompt, _site: &Site, _watch: &mut dyn Watch) -> Result<Reply, Failure> {
        Err(Failure::Other("its engine cannot edit code. Set `build.agent` to another agent.".into()))
    }

    /// Gets ready, in the background, for prompts with the same instructions, model and effort as this one.
    fn prepare(&self, _like: &Prompt) {}

    /// Whether the engine's program can be found. Starts nothing.
    fn installed(&self) -> Result<(), Failure> {
        Ok(())
    }

    /// Checks all that can be checked without a model call, and describes what it found in a few words.
    async fn check(&self) -> Result<String, Failure> {
        self.installed().map(|()| "ready".into())
    }
}

/// What an agent is asked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prompt {
    /// Role, persona and rules. The same for each of an agent's turns, so that it can be sent ahead and cached.
    pub instructions: String,
    /// The room's state, the history and any tool results, with everyone's text fenced.
    pub input: String,
    /// The bare text of the message to answer, for engines that are not models. `input` holds it too.
    pub message: String,
    /// An engine that leaves any out tells its model so. None takes more than [`MAX_IMAGES`].
    pub images: Vec<Image>,
    /// The engine's name for a model, if not its default one.
    pub model: Option<String>,
    /// How hard the model thinks, in the engine's own words, such as `low` or `high`.
    pub effort: Option<String>,
}

/// The most images in one prompt.
pub const MAX_IMAGES: usize = 4;

/// A picture for the model to see. Anyone may have sent it, so it need not be what it claims to be.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// `image/png`, `image/jpeg`, `image/gif` or `image/webp`.
    pub media_type: String,
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes)", self.media_type, self.bytes.len())
    }
}

/// Hears how a model call is going.
pub trait Progress: Send {
    /// The next piece of the reply.
    fn text(&mut self, piece: &str);

    /// What this call has consumed so far, as a running total. The room may answer by stopping the call,
    /// so figures that come with the end of the reply belong in [`Reply::usage`] alone.
    fn usage(&mut self, so_far: Usage);
}

/// Hears what an agent does in a checkout. Paths are from its root, and only those inside it are told.
#[async_trait]
pub trait Watch: Progress {
    fn read(&mut self, path: &str);

    /// Not every write is told: a shell command's are not.
    fn wrote(&mut self, path: &str);

    fn ran(&mut self, command: &str);

    /// Asks a person whether the agent may do what its sandbox forbids. `request` says exactly what.
    async fn permit(&mut self, request: &str) -> bool;
}

/// For callers that only want the finished reply.
impl Progress for () {
    fn text(&mut self, _: &str) {}

    fn usage(&mut self, _: Usage) {}
}

/// A finished model call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    /// The whole text. It replaces whatever was streamed.
    pub text: String,
    /// The call's total, including what was already reported.
    pub usage: Usage,
}

impl<T: Into<String>> From<T> for Reply {
    fn from(text: T) -> Self {
        Self { text: text.into(), usage: Usage::default() }
    }
}

/// Why a model call gave no reply.
///
/// Everyone in the conversation reads these words, so they hold no secret and no path of the host.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// `cure` is a whole sentence, such as "Install it with `npm install -g @openai/codex`."
    #[error("its program is not installed. {cure}")]
    NotInstalled { cure: String },
    #[error("it is not logged in. {cure}")]
    LoggedOut { cure: String },
    #[error("it is out of quota")]
    OutOfQuota { resets_at: Option<Timestamp> },
    #[error("the prompt is too long for its model")]
    PromptTooLong,
    /// The cause in a line or two, and what to do if that is known.
    #[error("{0}")]
    Other(String),
}

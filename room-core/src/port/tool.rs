use async_trait::async_trait;
use jiff::ZonedDateTime;

use super::StoreError;
use crate::Event;
use crate::answers::Entry;
use crate::search::Search;

/// Something that an agent can ask the room to do, with a line `TOOL: name | input`.
#[async_trait]
pub trait Tool: Send + Sync {
    fn name(&self) -> &str;

    /// Other names that it answers to, in settings and in an agent's request.
    fn aliases(&self) -> &[&str] {
        &[]
    }

    fn is_called(&self, name: &str) -> bool {
        [self.name()].iter().chain(self.aliases()).any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether the room runs it on a customer's words before it calls the agent, to save a model call.
    fn runs_first(&self) -> bool {
        false
    }

    /// One sentence for the agent: what the tool does, and what its input is.
    fn about(&self) -> &str;

    /// A failure is an output too: the agent reads it, and may try again.
    async fn run(&self, input: &str, scope: &dyn Scope) -> ToolOutput;
}

/// All that a tool can reach of the room. It holds only what the readers of the agent's reply may see.
#[async_trait]
pub trait Scope: Send + Sync {
    /// In the room's time zone.
    fn now(&self) -> ZonedDateTime;

    /// The last notes saved in this conversation, oldest first.
    async fn notes(&self, limit: usize) -> Result<Vec<Event>, StoreError>;

    /// The last of what this search finds in the conversation before this round, oldest first.
    async fn search(&self, search: Search, limit: usize) -> Result<Vec<Event>, StoreError>;

    /// Opens a ticket for this conversation's customer, or adds to the open one. Gives its number, or why not.
    async fn open_ticket(&self, text: &str) -> Result<u32, String>;
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolOutput {
    /// For the agent. The conversation's readers can see it too.
    pub text: String,
    /// A note to keep in this conversation.
    pub note: Option<String>,
    /// The headings of the answer base's entries in `text`.
    pub sources: Vec<String>,
}

impl<T: Into<String>> From<T> for ToolOutput {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Where approved entries go.
#[async_trait]
pub trait AnswerBase: Send + Sync {
    /// Does nothing if the entry is there already. Fails with the cause, for the team to read.
    async fn add(&self, entry: Entry) -> Result<(), String>;
}

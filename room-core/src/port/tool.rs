use async_trait::async_trait;
use jiff::ZonedDateTime;

use super::StoreError;
use crate::Event;

/// Something that an agent can ask the room to do, with a line `TOOL: name | input`.
#[async_trait]
pub trait Tool: Send + Sync {
    fn name(&self) -> &str;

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
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolOutput {
    /// For the agent. The conversation's readers can see it too.
    pub text: String,
    /// A note to keep in this conversation.
    pub note: Option<String>,
}

impl<T: Into<String>> From<T> for ToolOutput {
    fn from(text: T) -> Self {
        Self { text: text.into(), note: None }
    }
}

//! What can be asked of a room.

use crate::access::{CredentialKind, Digest};
use crate::budget::Usage;
use crate::port::{Failure, ToolOutput};
use crate::turn::Turn;
use crate::{ConversationId, Event, ParticipantId, Role};

#[derive(Debug, Clone)]
pub enum Command {
    Post(Post),
    /// `by` gives `person` a credential. With a `role`, someone new is added first.
    Issue {
        by: ParticipantId,
        person: ParticipantId,
        role: Option<Role>,
        kind: CredentialKind,
        digest: Digest,
    },
    /// Trades a sign-in link for a session.
    SignIn {
        link: Digest,
        session: Digest,
    },
    SignOut {
        session: Digest,
    },

    /// A turn consumed this much more. It is charged even if the turn has been stopped meanwhile.
    Spend {
        turn: Turn,
        usage: Usage,
    },
    UseTool {
        turn: Turn,
        tool: String,
        input: String,
        output: ToolOutput,
    },
    /// A turn is over. `usage` is what [`Command::Spend`] has not told yet.
    Finish {
        turn: Turn,
        usage: Usage,
        result: Result<String, Failure>,
    },

    /// Time has reached [`crate::Room::next_deadline`].
    Tick,
    /// The program has just started, so no turn is really running.
    Recover,
}

impl Command {
    /// Finishes a turn with a reply that cost nothing.
    pub fn reply(turn: Turn, text: impl Into<String>) -> Self {
        Self::Finish { turn, usage: Usage::default(), result: Ok(text.into()) }
    }
}

/// A person's message or chat command.
#[derive(Debug, Clone)]
pub struct Post {
    pub author: ParticipantId,
    pub conversation: ConversationId,
    pub text: String,
    /// The message that this replies to. The room forgets closed records, so the caller looks it up.
    pub parent: Option<Event>,
}

impl Post {
    /// A message in `general`.
    pub fn new(author: ParticipantId, text: impl Into<String>) -> Self {
        Self { author, conversation: ConversationId::general(), text: text.into(), parent: None }
    }
}

impl From<Post> for Command {
    fn from(post: Post) -> Self {
        Self::Post(post)
    }
}

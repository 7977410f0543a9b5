//! What can be asked of a room.

use crate::access::{CredentialKind, Digest};
use crate::api::NewInvitation;
use crate::approval::{ApprovalId, Choice};
use crate::bot::News;
use crate::budget::Usage;
use crate::job::{Activity, Done, Shipping};
use crate::outbox::Report;
use crate::port::{Failure, Fault, Received, Synced, ToolOutput};
use crate::topic::TopicId;
use crate::turn::{Answer, Turn};
use crate::{Attachment, ConversationId, ParticipantId, Role, Seq};

#[derive(Debug, Clone)]
pub enum Command {
    Post(Post),
    Decide {
        by: ParticipantId,
        approval: ApprovalId,
        choice: Choice,
    },
    /// Ends all that is under way for a customer, and owes the erasing of their conversation.
    Forget {
        by: ParticipantId,
        customer: ParticipantId,
    },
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
    /// `digest` is of the link's secret. A `code` that is in use is refused as [`crate::Refusal::NameTaken`].
    Invite {
        by: ParticipantId,
        terms: NewInvitation,
        digest: Digest,
        code: String,
    },
    RevokeInvitation {
        by: ParticipantId,
        id: u32,
    },
    /// Someone new comes in by an invitation's link, and gets a token or a session.
    Enter {
        secret: Digest,
        name: String,
        kind: CredentialKind,
        token: Digest,
    },
    /// Someone new has an invitation's code, and is looking at these check words.
    Knock {
        code: String,
        name: String,
        words: String,
        token: Digest,
    },

    Bot(News),
    /// The next part of a delivery is about to be sent. Send it only once this is stored.
    Dispatch {
        delivery: Seq,
    },
    Report {
        delivery: Seq,
        report: Report,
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
    OpenTicket {
        turn: Turn,
        text: String,
    },
    /// A turn is over. `usage` is what [`Command::Spend`] has not told yet.
    Finish {
        turn: Turn,
        usage: Usage,
        result: Result<Answer, Failure>,
    },
    /// A chore is over, with a transcription's text, or why it failed.
    FinishChore {
        chore: Seq,
        result: Result<String, String>,
    },

    /// Opens a job for a person's own commits, which the repository has taken.
    Push {
        by: ParticipantId,
        received: Received,
    },
    /// News from a turn that works for a job.
    Work {
        turn: Turn,
        activity: Activity,
    },
    /// One of [`crate::Room::steps`] is over.
    FinishStep {
        step: Seq,
        result: Result<Done, Fault>,
    },
    /// The room's branch has been brought up to date with people's own commits.
    Synced(Synced),
    FinishShipping {
        chore: Seq,
        result: Result<Shipping, Fault>,
    },

    /// Time has reached [`crate::Room::next_deadline`].
    Tick,
    /// The program has just started, so no turn is really running and nothing is being sent.
    Recover,
}

impl Command {
    /// Finishes a turn with a reply that cost nothing.
    pub fn reply(turn: Turn, text: impl Into<String>) -> Self {
        Self::Finish { turn, usage: Usage::default(), result: Ok(text.into().into()) }
    }
}

/// A person's message or chat command.
#[derive(Debug, Clone)]
pub struct Post {
    pub author: ParticipantId,
    pub conversation: ConversationId,
    pub text: String,
    pub files: Vec<Attachment>,
    /// The message that this replies to.
    pub parent: Option<Seq>,
    /// Where its author puts it, unless it is a reply. Otherwise the room chooses.
    pub topic: Option<TopicId>,
}

impl Post {
    /// A message in `general`.
    pub fn new(author: ParticipantId, text: impl Into<String>) -> Self {
        let conversation = ConversationId::general();
        Self { author, conversation, text: text.into(), files: Vec::new(), parent: None, topic: None }
    }
}

impl From<Post> for Command {
    fn from(post: Post) -> Self {
        Self::Post(post)
    }
}

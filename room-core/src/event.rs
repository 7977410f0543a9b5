//! What the log holds. Clients get [`crate::api::Event`] instead, so that each can change alone.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::{Audience, Credential, Digest};
use crate::budget::{Charge, Tally};
use crate::turn::{Call, Outcome};
use crate::{ConversationId, ParticipantId, Role, Seq};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub seq: Seq,
    pub at: Timestamp,
    pub place: Place,
    pub fact: Fact,
    /// The body. State never depends on it, so it can be erased.
    pub text: Option<Arc<str>>,
}

impl Event {
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }
}

/// Who may see an event, and where it stands in the talk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub audience: Audience,
    pub conversation: Option<ConversationId>,
    /// The person's message that began all this.
    pub round: Option<Seq>,
    /// The message that this answers.
    pub parent: Option<Seq>,
}

impl From<Audience> for Place {
    fn from(audience: Audience) -> Self {
        Self { audience, conversation: None, round: None, parent: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// A person wrote.
    Posted {
        author: ParticipantId,
        role: Role,
    },
    /// A person gave a chat command.
    Commanded {
        author: ParticipantId,
    },
    /// An agent wrote.
    Replied {
        agent: ParticipantId,
        turn: Seq,
        confirmation: bool,
    },
    /// The room itself spoke.
    Noticed(NoticeKind),

    /// A turn was queued. It goes by this event's `seq`.
    Called(Call),
    /// A turn began, or began again after a restart.
    Started {
        turn: Seq,
        agent: ParticipantId,
    },
    ToolUsed {
        turn: Seq,
        agent: ParticipantId,
        tool: String,
    },
    NoteSaved {
        agent: ParticipantId,
    },
    Charged(Charge),
    /// The text is the reason, for any outcome but a reply or silence.
    Ended {
        turn: Seq,
        agent: ParticipantId,
        outcome: Outcome,
        spent: Tally,
    },
    RoundEnded,

    /// A person joined, or got another role.
    RoleGiven {
        person: ParticipantId,
        role: Role,
    },
    Removed {
        person: ParticipantId,
    },
    Opened {
        customer: Option<ParticipantId>,
    },
    Admitted {
        person: ParticipantId,
    },

    CredentialIssued {
        digest: Digest,
        credential: Credential,
    },
    CredentialSpent {
        digest: Digest,
    },
    CredentialsRevoked {
        person: ParticipantId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// A limit refused or stopped a turn. A round has one at most.
    Limit,
    /// A turn failed, or ran out of time.
    Failure,
    /// The answer to a command, or a hint.
    Info,
}

/// The lists that a conversation's events are read back in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    /// What a chat window shows.
    Chat,
    Notes,
}

impl Fact {
    pub fn shelf(&self) -> Option<Shelf> {
        match self {
            Self::Posted { .. }
            | Self::Replied { .. }
            | Self::Noticed(_)
            | Self::ToolUsed { .. }
            | Self::Ended { .. } => Some(Shelf::Chat),
            Self::NoteSaved { .. } => Some(Shelf::Notes),
            _ => None,
        }
    }

    /// Who wrote this, if it is a message.
    pub fn speaker(&self) -> Option<&ParticipantId> {
        match self {
            Self::Posted { author, .. } | Self::Replied { agent: author, .. } => Some(author),
            _ => None,
        }
    }

    /// Whether somebody may see more or less after this.
    pub fn changes_access(&self) -> bool {
        matches!(self, Self::RoleGiven { .. } | Self::Removed { .. } | Self::Admitted { .. })
    }
}

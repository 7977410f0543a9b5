use std::fmt;

use crate::approval::{ApprovalId, Ruling};
use crate::job::JobId;
use crate::topic::TopicId;
use crate::{InvalidName, MAX_MESSAGE_BYTES, Need, ParticipantId, Phrase, Role, phrase};

/// Why a command changed nothing, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    SignedOut,
    LinkSpent,
    /// No open invitation has that link or code.
    Uninvited,
    /// A newcomer may not have the name that they ask for.
    OtherName(Phrase),
    /// `action` ends the sentence "Your role may not …".
    Forbidden {
        role: Role,
        action: Phrase,
    },
    UnknownConversation {
        name: String,
        hint: Phrase,
    },
    UnknownParticipant {
        name: String,
        hint: Phrase,
    },
    UnknownMessage,
    UnknownTopic(TopicId),
    UnknownApproval(ApprovalId),
    UnknownFile,
    UnknownJob(JobId),
    /// `next` says what takes its place.
    Decided {
        id: ApprovalId,
        ruling: Ruling,
        next: Option<Phrase>,
    },
    Empty,
    TooLong,
    FilesTooLarge,
    TooFast {
        limit: u32,
        seconds: i64,
    },
    NameTaken(String),
    OtherRole {
        person: ParticipantId,
        role: Role,
    },
    OwnerStays,
    InvalidName,
    /// A request that makes no sense as written.
    Usage(Phrase),
    /// Not for people: meet the need, and decide again.
    Unread(Need),
}

impl Refusal {
    pub fn phrase(&self) -> Phrase {
        match self.clone() {
            Self::SignedOut => phrase!("signed-out"),
            Self::LinkSpent => phrase!("link-spent"),
            Self::Uninvited => phrase!("uninvited"),
            Self::Forbidden { role, action } => phrase!("forbidden", role = role, action = action),
            Self::UnknownConversation { name, hint } => {
                phrase!("unknown-conversation", name = name).and(hint)
            }
            Self::UnknownParticipant { name, hint } => phrase!("unknown-participant", name = name).and(hint),
            Self::UnknownMessage => phrase!("unknown-message"),
            Self::UnknownTopic(id) => phrase!("unknown-topic", id = id),
            Self::UnknownApproval(id) => phrase!("unknown-approval", id = id),
            Self::UnknownJob(id) => phrase!("unknown-job", id = id),
            Self::UnknownFile => phrase!("unknown-file"),
            Self::Decided { id, ruling, next } => {
                phrase!("already-decided", id = id, ruling = &ruling).and(next)
            }
            Self::Empty => phrase!("empty"),
            Self::TooLong => phrase!("too-long", kib = MAX_MESSAGE_BYTES / 1024),
            Self::FilesTooLarge => crate::attachment::limits(),
            Self::TooFast { limit, seconds } => phrase!("too-fast", limit = limit, seconds = seconds),
            Self::NameTaken(name) => phrase!("name-taken", name = name),
            Self::OtherRole { person, role } => phrase!("other-role", person = &person, role = role),
            Self::OwnerStays => phrase!("owner-stays"),
            Self::InvalidName => InvalidName.phrase(),
            Self::Usage(phrase) | Self::OtherName(phrase) => phrase,
            Self::Unread(need) => format!("The room needs {need:?}. See `room_core::Need`.").into(),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(f)
    }
}

impl From<InvalidName> for Refusal {
    fn from(_: InvalidName) -> Self {
        Self::InvalidName
    }
}

impl From<Phrase> for Refusal {
    fn from(problem: Phrase) -> Self {
        Self::Usage(problem)
    }
}

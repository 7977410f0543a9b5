//! What the log holds. Clients get [`crate::api::Event`] instead, so that each can change alone.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::access::{Audience, Credential, Digest, Invitation};
use crate::approval::{ApprovalId, ApprovalKind, Proposal, Ruling, Subject};
use crate::bot::{Account, Chat, View};
use crate::budget::{Charge, Tally};
use crate::chat::Form;
use crate::chore::Chore;
use crate::desk::Handling;
use crate::job::{Job, JobId};
use crate::outbox::{Order, Report};
use crate::port::Commit;
use crate::settings::Change;
use crate::story::FeatureId;
use crate::topic::{self, Refiling, TopicId};
use crate::turn::{Call, Outcome};
use crate::{Attachment, ConversationId, ParticipantId, Role, Seq};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub seq: Seq,
    pub at: Timestamp,
    pub place: Place,
    pub fact: Fact,
    /// With `files`, the body. State never depends on it, so it can be erased.
    pub text: Option<Arc<str>>,
    pub files: Vec<Attachment>,
}

impl Event {
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Whether this is a message, and has not been erased.
    pub fn is_said(&self) -> bool {
        (self.fact.speaker().is_some() || self.fact == Fact::Greeted) && self.text.is_some()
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
    /// Its round's. The one thing here that can change: see [`Refiling`].
    pub topic: Option<TopicId>,
}

impl Place {
    pub fn at(conversation: &ConversationId, audience: Audience) -> Self {
        Self { conversation: Some(conversation.clone()), ..audience.into() }
    }
}

impl From<Audience> for Place {
    fn from(audience: Audience) -> Self {
        Self { audience, conversation: None, round: None, parent: None, topic: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// A person wrote.
    Posted {
        author: ParticipantId,
        role: Role,
        #[serde(default, skip_serializing_if = "Form::is_message")]
        form: Form,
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

    /// The text is the topic's title.
    Named {
        topic: TopicId,
        by: ParticipantId,
    },
    Refiled(Refiling),
    /// The text is a [`topic::Summary`], in JSON, of what the topic held after this event.
    Summarized {
        after: Seq,
    },

    /// The text has the headings of the answer base's entries that went into the next draft, one a line.
    Sourced,
    /// Something awaits approval.
    Proposed {
        proposal: Proposal,
        turn: Option<Seq>,
    },
    Decided {
        id: ApprovalId,
        kind: ApprovalKind,
        ruling: Ruling,
    },

    /// A person sent this to the customer. `is_edited` is set if it is a draft that they approved.
    Answered {
        by: ParticipantId,
        is_edited: Option<bool>,
    },
    /// The owner's greeting, or after-hours message, was sent to the customer.
    Greeted,
    /// The customer's last words get no draft.
    Unattended,
    Handled {
        by: ParticipantId,
        how: Handling,
    },
    /// A ticket was opened, or added to.
    Ticketed {
        id: u32,
        agent: ParticipantId,
    },
    /// An entry from this conversation went into the answer base.
    Learned,
    Forgotten {
        by: ParticipantId,
    },

    /// The text is a job's prompt.
    Asked {
        job: JobId,
        author: ParticipantId,
    },
    /// A job, whole, after each change to it.
    Job(Box<Job>),
    /// The text has paths that its agent has read, one a line.
    Read {
        job: JobId,
    },
    /// The text is what its agent ran and said in one turn.
    Transcribed {
        job: JobId,
    },
    /// An agent's last words for a job, or about it.
    Told {
        job: JobId,
        agent: ParticipantId,
        turn: Seq,
    },
    /// The text is the check's output, or what else kept the job from landing.
    CheckFailed {
        job: JobId,
    },
    /// Whether the tip of the room's branch passes the check, if that is known.
    TipChecked(Option<(Commit, bool)>),
    Featured {
        id: FeatureId,
        title: String,
        description: String,
    },
    Sorted {
        job: JobId,
        feature: FeatureId,
        prompt: Seq,
    },

    /// A person joined, or got another role.
    RoleGiven {
        person: ParticipantId,
        role: Role,
        /// When they are removed.
        until: Option<Timestamp>,
    },
    Removed {
        person: ParticipantId,
    },
    /// The text is how the customer calls themselves.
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
    /// It is new, or has admitted someone.
    Invited(Invitation),
    InvitationRevoked {
        id: u32,
    },

    /// `is_listed` means that the environment names the account.
    Linked {
        person: ParticipantId,
        account: Account,
        is_listed: bool,
    },
    Unlinked {
        person: ParticipantId,
    },
    Muted {
        account: Account,
        is_muted: bool,
    },
    /// `None` unbinds.
    Bound {
        chat: Chat,
        view: Option<View>,
    },
    Moved {
        from: i64,
        to: i64,
    },
    Hinted {
        chat: Chat,
    },
    Listened,
    /// A request to join was rejected.
    Declined {
        account: Account,
    },

    /// A delivery was queued. It goes by this event's `seq`.
    Queued(Order),
    Dispatched {
        delivery: Seq,
    },
    Reported {
        delivery: Seq,
        report: Report,
    },

    /// A chore goes by this event's `seq`.
    ChoreOwed(Chore),
    ChoreEnded {
        chore: Seq,
    },
    FileKept {
        person: ParticipantId,
        day: Date,
        bytes: u64,
    },
    /// `None` goes back to the file's value.
    Configured {
        key: String,
        change: Option<Change>,
        by: Option<ParticipantId>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// A limit refused or stopped a turn. A round has one at most.
    Limit,
    /// A turn, a delivery or a chore failed.
    Failure,
    /// Customers are waiting.
    Reminder,
    /// News of a job, or of the repository.
    Job,
    /// The answer to a command, or a hint.
    Info,
}

/// The lists that a conversation's events are read back in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    /// What a chat window shows.
    Chat,
    Notes,
    /// Each job as it ended.
    Jobs,
    /// What a job's agent did, and what its checks said.
    Logs,
}

impl Fact {
    pub fn shelf(&self) -> Option<Shelf> {
        match self {
            Self::Ended { agent, .. } if *agent == topic::AGENT => None,
            Self::Posted { .. }
            | Self::Replied { .. }
            | Self::Noticed(_)
            | Self::ToolUsed { .. }
            | Self::Ended { .. }
            | Self::Proposed { .. }
            | Self::Decided { .. }
            | Self::Answered { .. }
            | Self::Greeted
            | Self::Handled { .. }
            | Self::Ticketed { .. }
            | Self::Asked { .. }
            | Self::Told { .. }
            | Self::Learned => Some(Shelf::Chat),
            Self::Job(job) if job.stage.is_final() => Some(Shelf::Jobs),
            Self::Read { .. } | Self::Transcribed { .. } | Self::CheckFailed { .. } => Some(Shelf::Logs),
            Self::NoteSaved { .. } => Some(Shelf::Notes),
            _ => None,
        }
    }

    /// The job that this is about.
    pub fn job(&self) -> Option<JobId> {
        match self {
            Self::Asked { job, .. }
            | Self::Read { job }
            | Self::Transcribed { job }
            | Self::Told { job, .. }
            | Self::CheckFailed { job }
            | Self::Sorted { job, .. } => Some(*job),
            Self::Job(job) => Some(job.id),
            Self::Called(call) => call.duty.map(crate::job::Duty::job),
            Self::Proposed { proposal, .. } => proposal.subject.job(),
            _ => None,
        }
    }

    /// Who wrote this, if it is a message.
    pub fn speaker(&self) -> Option<&ParticipantId> {
        match self {
            Self::Posted { author, .. }
            | Self::Replied { agent: author, .. }
            | Self::Answered { by: author, .. } => Some(author),
            Self::Proposed { proposal: Proposal { subject: Subject::Draft { .. }, author, .. }, .. } => {
                author.as_ref()
            }
            _ => None,
        }
    }

    /// Whether somebody may see more or less after this.
    pub fn changes_access(&self) -> bool {
        matches!(
            self,
            Self::RoleGiven { .. }
                | Self::Removed { .. }
                | Self::Admitted { .. }
                | Self::Forgotten { .. }
                | Self::Linked { .. }
                | Self::Unlinked { .. }
                | Self::Muted { .. }
                | Self::Bound { .. }
        )
    }
}

//! Stored events as clients get them.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::approval::{ApprovalId, ApprovalKind, Verdict};
use crate::budget::Tally;
use crate::chat::Form;
use crate::desk::Handling;
use crate::job::JobId;
use crate::outbox::Report;
use crate::story::FeatureId;
use crate::topic::{Refiling, Summary, TopicId};
use crate::turn::Outcome;
use crate::{Attachment, ConversationId, Fact, NoticeKind, ParticipantId, Role, Seq};

/// A stored event, as a viewer gets it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub seq: Seq,
    pub at: Timestamp,
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<ConversationId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<Seq>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Seq>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<TopicId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<JobId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    Message {
        author: ParticipantId,
        /// Set for an agent's message.
        #[serde(skip_serializing_if = "Option::is_none")]
        turn: Option<Seq>,
        /// "confirmation only", "edited", "transcript", "reply", "greeting" or "prompt".
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    Command {
        author: ParticipantId,
    },
    Notice {
        kind: NoticeKind,
    },
    Turn {
        turn: Seq,
        agent: ParticipantId,
        state: TurnState,
        /// Set once it has ended.
        #[serde(skip_serializing_if = "Option::is_none")]
        spent: Option<Tally>,
    },
    Tool {
        turn: Seq,
        agent: ParticipantId,
        tool: String,
    },
    Note {
        agent: ParticipantId,
    },
    RoundEnded,
    /// The text is the topic's title.
    Renamed {
        by: ParticipantId,
    },
    /// All of the topic `from`, or only the round `moved`, is now in `topic`.
    Refiled {
        from: TopicId,
        moved: Option<Seq>,
        by: ParticipantId,
    },
    /// The text has a line for the title, the summary, and each point.
    Summary,
    Approval {
        id: ApprovalId,
        kind: ApprovalKind,
        state: ApprovalState,
        /// Who wrote it; or, once it has ended, who ended it.
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<ParticipantId>,
        /// Set for an agent's draft.
        #[serde(skip_serializing_if = "Option::is_none")]
        turn: Option<Seq>,
    },
    /// What became of the reply `parent`.
    Delivery {
        state: DeliveryState,
    },
    Desk {
        action: Handling,
        by: ParticipantId,
    },
    Ticket {
        id: u32,
        agent: ParticipantId,
    },
    /// The text has the headings that went into the next draft, one a line.
    Sources,
    Learned,
    Forgotten {
        by: ParticipantId,
    },
    /// No `value` means the file's.
    Setting {
        key: String,
        value: Option<Value>,
        by: Option<ParticipantId>,
    },
    Role {
        person: ParticipantId,
        role: Role,
    },
    Removed {
        person: ParticipantId,
    },
    Opened,
    /// A job has changed.
    Job {
        now: Box<super::Job>,
    },
    /// The text has paths that a job's agent has read, one a line.
    Read,
    /// The text is what a job's agent ran and said.
    Transcript,
    /// The text is the check's output.
    CheckFailed,
    Feature {
        id: FeatureId,
        title: String,
        description: String,
    },
    Sorted {
        feature: FeatureId,
    },
    Admitted {
        person: ParticipantId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnState {
    Queued,
    Started,
    #[serde(untagged)]
    Ended(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalState {
    Pending,
    #[serde(untagged)]
    Ended(Verdict),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Delivered,
    Unconfirmed,
    Failed,
    Held,
}

pub const CONFIRMATION_LABEL: &str = "confirmation only";

impl Event {
    /// `None` for the room's own bookkeeping.
    pub fn of(event: &crate::Event) -> Option<Self> {
        let crate::Place { conversation, round, parent, topic, .. } = event.place.clone();
        let files = event.files.iter().map(|file| Attachment { content: None, ..file.clone() }).collect();
        let text = match event.fact {
            Fact::Summarized { .. } => Summary::of(event).map(|summary| summary.words().into()),
            _ => event.text.clone(),
        };
        let (seq, at) = (event.seq, event.at);
        Some(Self {
            seq,
            at,
            kind: Kind::of(event)?,
            conversation,
            text,
            files,
            round,
            parent,
            topic,
            job: event.fact.job(),
        })
    }
}

impl Kind {
    fn of(event: &crate::Event) -> Option<Self> {
        let message =
            |author, turn, label: Option<&str>| Self::Message { author, turn, label: label.map(Into::into) };
        Some(match event.fact.clone() {
            Fact::Posted { author, form: Form::Message, .. } => message(author, None, None),
            Fact::Posted { author, form: Form::Edit, .. } => message(author, None, Some("edited")),
            Fact::Posted { author, form: Form::Transcript, .. } => message(author, None, Some("transcript")),
            Fact::Replied { agent, turn, confirmation } => {
                message(agent, Some(turn), confirmation.then_some(CONFIRMATION_LABEL))
            }
            Fact::Answered { by, .. } => message(by, None, Some("reply")),
            Fact::Greeted => message(ParticipantId::room(), None, Some("greeting")),
            Fact::Commanded { author } => Self::Command { author },
            Fact::Noticed(kind) => Self::Notice { kind },
            Fact::Called(call) => {
                Self::Turn { turn: event.seq, agent: call.agent, state: TurnState::Queued, spent: None }
            }
            Fact::Started { turn, agent } => {
                Self::Turn { turn, agent, state: TurnState::Started, spent: None }
            }
            Fact::Ended { turn, agent, outcome, spent } => {
                Self::Turn { turn, agent, state: TurnState::Ended(outcome), spent: Some(spent) }
            }
            Fact::ToolUsed { turn, agent, tool } => Self::Tool { turn, agent, tool },
            Fact::NoteSaved { agent } => Self::Note { agent },
            Fact::RoundEnded => Self::RoundEnded,
            Fact::Named { by, .. } => Self::Renamed { by },
            Fact::Refiled(Refiling { from, round, by, .. }) => Self::Refiled { from, moved: round, by },
            Fact::Summarized { .. } => Self::Summary,
            Fact::Proposed { proposal, turn, .. } => {
                let (id, kind) = (proposal.id, proposal.subject.kind());
                Self::Approval { id, kind, state: ApprovalState::Pending, by: proposal.author, turn }
            }
            Fact::Decided { id, kind, ruling } => Self::Approval {
                id,
                kind,
                state: ApprovalState::Ended(ruling.verdict),
                by: ruling.by,
                turn: None,
            },
            Fact::Reported { report, .. } => Self::Delivery {
                state: match report {
                    Report::Sent { .. } => DeliveryState::Delivered,
                    Report::Unconfirmed => DeliveryState::Unconfirmed,
                    Report::Blocked | Report::Refused(_) => DeliveryState::Failed,
                    Report::Held => DeliveryState::Held,
                    Report::Later | Report::Dropped => return None,
                },
            },
            Fact::Handled { by, how } => Self::Desk { action: how, by },
            Fact::Ticketed { id, agent } => Self::Ticket { id, agent },
            Fact::Sourced => Self::Sources,
            Fact::Learned => Self::Learned,
            Fact::Forgotten { by } => Self::Forgotten { by },
            Fact::Configured { key, change, by } => {
                Self::Setting { key, value: change.map(|it| it.value), by }
            }
            Fact::RoleGiven { person, role, .. } => Self::Role { person, role },
            Fact::Removed { person } => Self::Removed { person },
            Fact::Opened { .. } => Self::Opened,
            Fact::Admitted { person } => Self::Admitted { person },
            Fact::Asked { author, .. } => message(author, None, Some("prompt")),
            Fact::Told { agent, turn, .. } => message(agent, Some(turn), None),
            Fact::Job(job) => Self::Job { now: super::Job::of(&job).into() },
            Fact::Read { .. } => Self::Read,
            Fact::Transcribed { .. } => Self::Transcript,
            Fact::CheckFailed { .. } => Self::CheckFailed,
            Fact::Featured { id, title, description } => Self::Feature { id, title, description },
            Fact::Sorted { feature, .. } => Self::Sorted { feature },
            Fact::Charged(_)
            | Fact::TipChecked(_)
            | Fact::CredentialIssued { .. }
            | Fact::CredentialSpent { .. }
            | Fact::CredentialsRevoked { .. }
            | Fact::Invited(_)
            | Fact::InvitationRevoked { .. }
            | Fact::Unattended
            | Fact::Linked { .. }
            | Fact::Unlinked { .. }
            | Fact::Muted { .. }
            | Fact::Bound { .. }
            | Fact::Moved { .. }
            | Fact::Hinted { .. }
            | Fact::Listened
            | Fact::Declined { .. }
            | Fact::Queued(_)
            | Fact::Dispatched { .. }
            | Fact::ChoreOwed(_)
            | Fact::ChoreEnded { .. }
            | Fact::FileKept { .. } => return None,
        })
    }
}

impl Event {
    /// Whether a conversation's history lists it, so that a client can do the same with live events.
    pub fn is_chat(&self) -> bool {
        match &self.kind {
            Kind::Turn { agent, state, .. } => {
                matches!(state, TurnState::Ended(_)) && *agent != crate::topic::AGENT
            }
            kind => matches!(
                kind,
                Kind::Message { .. }
                    | Kind::Notice { .. }
                    | Kind::Tool { .. }
                    | Kind::Approval { .. }
                    | Kind::Desk { .. }
                    | Kind::Ticket { .. }
                    | Kind::Learned
            ),
        }
    }
}

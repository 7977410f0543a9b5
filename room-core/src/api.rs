//! What clients send and receive, as JSON.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::budget::{Tally, Usd};
use crate::port::Total;
use crate::turn::Outcome;
use crate::{ConversationId, Fact, NoticeKind, ParticipantId, Refusal, Role, Room, Seq};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<Seq>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Seq>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    Message {
        author: ParticipantId,
        /// Set for an agent's message.
        #[serde(skip_serializing_if = "Option::is_none")]
        turn: Option<Seq>,
        /// "confirmation only", or nothing.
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
    Role {
        person: ParticipantId,
        role: Role,
    },
    Removed {
        person: ParticipantId,
    },
    Opened,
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

pub const CONFIRMATION_LABEL: &str = "confirmation only";

impl Event {
    /// `None` for the room's own bookkeeping.
    pub fn of(event: &crate::Event) -> Option<Self> {
        let kind = match event.fact.clone() {
            Fact::Posted { author, .. } => Kind::Message { author, turn: None, label: None },
            Fact::Replied { agent, turn, confirmation } => Kind::Message {
                author: agent,
                turn: Some(turn),
                label: confirmation.then(|| CONFIRMATION_LABEL.into()),
            },
            Fact::Commanded { author } => Kind::Command { author },
            Fact::Noticed(kind) => Kind::Notice { kind },
            Fact::Called(call) => {
                Kind::Turn { turn: event.seq, agent: call.agent, state: TurnState::Queued, spent: None }
            }
            Fact::Started { turn, agent } => {
                Kind::Turn { turn, agent, state: TurnState::Started, spent: None }
            }
            Fact::Ended { turn, agent, outcome, spent } => {
                Kind::Turn { turn, agent, state: TurnState::Ended(outcome), spent: Some(spent) }
            }
            Fact::ToolUsed { turn, agent, tool } => Kind::Tool { turn, agent, tool },
            Fact::NoteSaved { agent } => Kind::Note { agent },
            Fact::RoundEnded => Kind::RoundEnded,
            Fact::RoleGiven { person, role } => Kind::Role { person, role },
            Fact::Removed { person } => Kind::Removed { person },
            Fact::Opened { .. } => Kind::Opened,
            Fact::Admitted { person } => Kind::Admitted { person },
            Fact::Charged(_)
            | Fact::CredentialIssued { .. }
            | Fact::CredentialSpent { .. }
            | Fact::CredentialsRevoked { .. } => return None,
        };
        let crate::Place { conversation, round, parent, .. } = event.place.clone();
        Some(Self {
            seq: event.seq,
            at: event.at,
            kind,
            conversation,
            text: event.text.clone(),
            round,
            parent,
        })
    }
}

/// What a socket carries beside events. None of it is stored, and none has a `seq` of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Signal {
    /// More of a reply. `offset` counts the bytes before it, so 0 means start afresh.
    Delta {
        turn: Seq,
        agent: ParticipantId,
        conversation: ConversationId,
        round: Seq,
        offset: usize,
        text: String,
    },
    /// A post on this socket is stored, as event `stored`.
    Ack { key: Option<String>, stored: Seq },
    /// A frame on this socket was refused.
    Error { key: Option<String>, error: String },
}

/// What a socket sends.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Frame {
    Event(Event),
    Signal(Signal),
}

/// What a socket takes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Post {
        conversation: String,
        #[serde(flatten)]
        message: NewMessage,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NewMessage {
    pub text: String,
    /// Repeating a key gives the first answer, and stores nothing.
    pub key: Option<String>,
    /// The message that this replies to.
    pub parent: Option<Seq>,
}

impl<T: Into<String>> From<T> for NewMessage {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stored {
    pub seq: Seq,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Events {
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewToken {
    pub name: String,
    /// Needed for someone new.
    pub role: Option<Role>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Token {
    pub token: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
}

/// The body of every answer that is not 2xx.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Error {
    pub error: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UsageReport {
    pub today: Date,
    pub daily: u32,
    pub daily_tokens: Option<u64>,
    pub daily_usd: Option<Usd>,
    pub totals: Vec<Total>,
}

/// The room as one person sees it now.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Overview {
    pub name: String,
    pub seq: Seq,
    pub you: ParticipantId,
    pub role: Role,
    /// Where they write by default comes first.
    pub conversations: Vec<ConversationId>,
    pub agents: Vec<Agent>,
    /// Who answers when they call nobody.
    pub route: Option<ParticipantId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Agent {
    pub id: ParticipantId,
    pub role: String,
    /// In a conversation that the viewer may see.
    pub working: bool,
}

impl Room {
    pub fn overview(&self, person: &ParticipantId) -> Result<Overview, Refusal> {
        let (role, audiences) = (self.role(person)?, self.audiences(person)?);
        let visible = self.state.roster.conversations().filter(|id| self.shows(id, &audiences));
        let mut conversations: Vec<_> = visible.cloned().collect();
        conversations.sort_by_key(|id| *id != "general");
        let agents = self.settings.agents.iter().filter(|_| role > Role::Customer).map(|(id, agent)| Agent {
            id: id.clone(),
            role: agent.role.clone(),
            working: self.running().any(|turn| turn.agent == *id && audiences.includes(&turn.audience)),
        });
        Ok(Overview {
            name: self.settings.name.clone(),
            seq: self.seq(),
            you: person.clone(),
            role,
            conversations,
            agents: agents.collect(),
            route: self.settings.route(role).filter(|_| role > Role::Customer).cloned(),
        })
    }
}

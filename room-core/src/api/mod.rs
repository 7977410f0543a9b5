//! What clients send and receive, as JSON.

mod desk;
mod entry;
mod event;
mod flow;
mod git;
mod invitation;
mod job;
mod people;
mod topic;

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use desk::{Approval, Approvals, Customer, Decision, Forgotten, Inbox, Records, Ticket, Waiting};
pub use entry::{KnockState, NewEntry, NewKnock, Nonce, Recognition, Recognized, Return, check_words};
pub use event::{ApprovalState, CONFIRMATION_LABEL, DeliveryState, Event, Kind, TurnState};
pub use flow::{Flow, Step, StepKind};
pub use git::{Branch, Held, MAX_HELD, MAX_PULL_BYTES, MAX_PUSH_BYTES, Pushed};
pub use invitation::{Invitation, Invitations, Invited, MDNS_SERVICE, NewInvitation, Reach, pin_of};
pub use job::{Job, JobDetail, JobKind, Jobs, Story};
pub use people::{Doing, Person, Presence, Status};
pub use topic::{Topic, TopicState, Topics};

use crate::budget::{Tally, Usd};
use crate::job::Duty;
use crate::port::Total;
use crate::search::Search;
use crate::topic::TopicId;
use crate::{Attachment, ConversationId, ParticipantId, Refusal, Role, Room, Seq};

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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        duty: Option<Duty>,
        offset: usize,
        text: String,
    },
    /// Everyone who is here, in place of what was said before. For the team.
    Presence { people: BTreeMap<ParticipantId, Presence> },
    /// The bot has started, stopped or failed. For the team.
    Telegram(BotStatus),
    /// A post on this socket is stored, as event `stored`.
    Ack { key: Option<String>, stored: Seq },
    /// A frame on this socket was refused.
    Error { key: Option<String>, error: String },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum BotStatus {
    /// The room has no token.
    #[default]
    Off,
    Connecting,
    On {
        bot: String,
    },
    /// `fault` says what to do.
    Failing {
        fault: String,
    },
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
    Presence(Presence),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NewMessage {
    pub text: String,
    /// Repeating a key gives the first answer, and stores nothing.
    pub key: Option<String>,
    /// The message that this replies to.
    pub parent: Option<Seq>,
    /// The topic to put it in, unless it is a reply.
    pub topic: Option<TopicId>,
    /// Over HTTP they go as a form's parts.
    #[serde(skip)]
    pub files: Vec<Attachment>,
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

/// The latest topics or search results, in one conversation or in all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Page {
    pub conversation: Option<ConversationId>,
    /// To read on: the `seq` of the last result, or the `last` of the last topic.
    pub before: Option<Seq>,
    pub limit: Option<usize>,
}

impl Page {
    pub fn size(&self) -> usize {
        self.limit.unwrap_or(50).min(1000)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    /// Newest first.
    pub results: Vec<Found>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Found {
    #[serde(flatten)]
    pub event: Event,
    /// One line, around the first match.
    pub excerpt: String,
    /// Where the matches are in it, in UTF-8 bytes.
    pub marks: Vec<Range<usize>>,
}

impl Found {
    pub fn of(event: &crate::Event, search: &Search) -> Option<Self> {
        let (excerpt, marks) = search.excerpt(event);
        Some(Self { event: Event::of(event)?, excerpt, marks })
    }

    /// The excerpt in pieces, and whether each is a match.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        let edges = self.marks.iter().flat_map(|mark| [mark.start, mark.end]);
        let spans = [0].into_iter().chain(edges.clone()).zip(edges.chain([self.excerpt.len()]));
        spans
            .enumerate()
            .filter_map(|(place, (start, end))| Some((self.excerpt.get(start..end)?, place % 2 == 1)))
    }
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

/// One link at two addresses: using either spends it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SignInLink {
    /// For any device that can reach the room.
    pub url: String,
    /// For a browser on the room's machine, where it raises no warning about a certificate.
    pub local: String,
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
    /// What counts against those caps today, hidden conversations included.
    pub spent: Tally,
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
    /// Theirs where plain text is a job.
    pub private: Option<ConversationId>,
    pub agents: Vec<Agent>,
    /// Without customers. For members and above.
    pub people: Vec<Person>,
    /// Those that are waiting or running, but for summaries.
    pub turns: Vec<OpenTurn>,
    /// Who answers when they call nobody.
    pub route: Option<ParticipantId>,
    /// For members and above.
    pub telegram: Option<BotStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Agent {
    pub id: ParticipantId,
    pub role: String,
    /// In a conversation that the viewer may see.
    pub working: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenTurn {
    pub turn: Seq,
    pub agent: ParticipantId,
    pub conversation: ConversationId,
    pub round: Seq,
    pub duty: Option<Duty>,
    pub running: bool,
}

impl Room {
    /// What counts against the room's daily caps on this day.
    pub fn spent_on(&self, day: Date) -> Tally {
        self.state.ledger.spent(day, None)
    }

    pub fn overview(&self, person: &ParticipantId, bot: BotStatus) -> Result<Overview, Refusal> {
        self.overview_among(self.state.roster.conversations(), person, bot)
    }

    /// Without the conversations of other people who are customers, of whom there may be thousands.
    pub fn short_overview(&self, person: &ParticipantId, bot: BotStatus) -> Result<Overview, Refusal> {
        self.overview_among(self.state.roster.shared_or_own(person), person, bot)
    }

    fn overview_among<'a>(
        &self,
        conversations: impl Iterator<Item = &'a ConversationId>,
        person: &ParticipantId,
        bot: BotStatus,
    ) -> Result<Overview, Refusal> {
        let (role, audiences) = (self.role(person)?, self.audiences(person)?);
        let visible = conversations.filter(|id| self.shows(id, &audiences));
        let mut conversations: Vec<_> = visible.cloned().collect();
        conversations.sort_by_key(|id| *id != "general");
        let agents = self.settings.agents.iter().filter(|_| role > Role::Customer).map(|(id, agent)| Agent {
            id: id.clone(),
            role: agent.role.clone(),
            working: self.running().any(|turn| turn.agent == *id && audiences.includes(&turn.audience)),
        });
        let people = self.state.roster.people().filter(|it| role >= Role::Member && it.1 > Role::Customer);
        let turns = self.turns().filter(|turn| audiences.includes(&turn.audience) && !turn.is_summary());
        let turns = turns.map(|turn| OpenTurn {
            turn: turn.id,
            agent: turn.agent.clone(),
            conversation: turn.conversation.clone(),
            round: turn.round,
            duty: turn.duty,
            running: turn.is_running(),
        });
        Ok(Overview {
            name: self.settings.name.clone(),
            seq: self.seq(),
            you: person.clone(),
            role,
            conversations,
            private: self.private_conversation(person).filter(|_| role >= Role::Member).cloned(),
            agents: agents.collect(),
            people: people.map(|(id, role)| Person { id: id.clone(), role }).collect(),
            turns: turns.collect(),
            route: self.settings.route(role).filter(|_| role > Role::Customer).cloned(),
            telegram: (role >= Role::Member).then_some(bot),
        })
    }
}

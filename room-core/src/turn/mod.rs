//! A turn is one call of one agent. A round is all the turns that one person's message leads to.

mod reply;
mod schedule;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use reply::{Answer, NOTE, SILENCE, explain};

use crate::access::Audience;
use crate::budget::Tally;
use crate::chore::Chore;
use crate::job::Duty;
use crate::topic::{self, TopicId};
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Place, Role, Room, Seq};

/// Who calls whom.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub agent: ParticipantId,
    pub caller: ParticipantId,
    /// Who began the round, and their role then.
    pub person: ParticipantId,
    pub role: Role,
    /// Turns in a row since that person wrote, this one included.
    pub depth: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duty: Option<Duty>,
}

/// A turn that is waiting or running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub id: Seq,
    pub agent: ParticipantId,
    pub caller: ParticipantId,
    /// The message to answer.
    pub message: Seq,
    pub round: Seq,
    pub conversation: ConversationId,
    pub topic: Option<TopicId>,
    /// Who reads the reply.
    pub audience: Audience,
    /// Set if it works for a job, rather than answering a message.
    pub duty: Option<Duty>,
    pub(crate) person: ParticipantId,
    pub(crate) role: Role,
    pub(crate) depth: u32,
    started: Option<Timestamp>,
    is_rerun: bool,
    spent: Tally,
}

impl Turn {
    pub fn is_running(&self) -> bool {
        self.started.is_some()
    }

    /// Whether a customer's message began its round.
    pub fn is_customers(&self) -> bool {
        self.role == Role::Customer
    }

    /// Whether it writes its topic's summary, and so says nothing in the chat.
    pub fn is_summary(&self) -> bool {
        self.agent == topic::AGENT
    }

    /// Whether a job's own rules say when it starts.
    pub(crate) fn is_jobs(&self) -> bool {
        matches!(self.duty, Some(Duty::Triage(_) | Duty::Code(_)))
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            audience: self.audience.clone(),
            conversation: Some(self.conversation.clone()),
            round: Some(self.round),
            parent: Some(self.message),
            topic: self.topic,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Replied,
    Silent,
    /// A limit kept it from starting.
    Refused,
    /// By a person, or by a limit on time, tokens or money.
    Stopped,
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turns {
    open: BTreeMap<Seq, Turn>,
    rounds: BTreeMap<Seq, Round>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Round {
    place: Place,
    open: u32,
    started: u32,
    told_of_limit: bool,
}

impl Turns {
    pub fn apply(&mut self, event: &Event) {
        self.try_apply(event);
    }

    /// `None` for an event about no open turn or round.
    fn try_apply(&mut self, event: &Event) -> Option<()> {
        let place = &event.place;
        match &event.fact {
            Fact::Called(call) => {
                let Call { agent, caller, person, role, depth, duty } = call.clone();
                let turn = Turn {
                    id: event.seq,
                    message: place.parent?,
                    round: place.round?,
                    conversation: place.conversation.clone()?,
                    topic: place.topic,
                    audience: place.audience.clone(),
                    started: None,
                    is_rerun: false,
                    spent: Tally::default(),
                    agent,
                    caller,
                    person,
                    role,
                    depth,
                    duty,
                };
                self.hold_open(place.clone())?;
                self.open.insert(turn.id, turn);
            }
            Fact::Asked { .. } => self.hold_open(place.clone())?,
            Fact::ChoreOwed(Chore::Ship { .. }) => {
                self.hold_open(Place { audience: Audience::team(), ..place.clone() })?
            }
            Fact::Job(job) if job.stage.is_final() => self.rounds.get_mut(&place.round?)?.open -= 1,
            Fact::ChoreEnded { .. } => self.rounds.get_mut(&place.round?)?.open -= 1,
            Fact::Started { turn, .. } => {
                let turn = self.open.get_mut(turn)?;
                turn.is_rerun = turn.started.replace(event.at).is_some();
                self.rounds.get_mut(&turn.round)?.started += u32::from(!turn.is_rerun);
            }
            Fact::Charged(charge) => {
                let turn = self.open.get_mut(&charge.turn)?;
                turn.spent = turn.spent + charge.tally;
            }
            Fact::Ended { turn, .. } => self.rounds.get_mut(&self.open.remove(turn)?.round)?.open -= 1,
            Fact::Noticed(NoticeKind::Limit) => self.rounds.get_mut(&place.round?)?.told_of_limit = true,
            Fact::RoundEnded => drop(self.rounds.remove(&place.round?)),
            Fact::Refiled(refiling) => {
                self.open.values_mut().for_each(|turn| refiling.follow(Some(turn.round), &mut turn.topic));
                self.rounds.iter_mut().for_each(|(id, it)| refiling.follow(Some(*id), &mut it.place.topic));
            }
            _ => {}
        }
        Some(())
    }

    /// A round lasts until its turns, jobs and shippings have ended.
    fn hold_open(&mut self, place: Place) -> Option<()> {
        let round = self.rounds.entry(place.round?);
        round.or_insert(Round { place, open: 0, started: 0, told_of_limit: false }).open += 1;
        Some(())
    }

    pub fn topic_of(&self, round: Seq) -> Option<TopicId> {
        self.rounds.get(&round)?.place.topic
    }

    pub fn started_in(&self, round: Seq) -> u32 {
        self.rounds.get(&round).map_or(0, |round| round.started)
    }
}

impl Room {
    /// The turns that are waiting or running, oldest first.
    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.state.turns.open.values()
    }

    /// The work owed: run each of these, and drop any that is no longer listed.
    pub fn running(&self) -> impl Iterator<Item = &Turn> {
        self.turns().filter(|turn| turn.is_running())
    }
}

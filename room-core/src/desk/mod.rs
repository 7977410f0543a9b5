//! The support desk: who waits for an answer, and who is dealing with it.

mod case;
mod forget;
mod inbox;
mod remind;

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use inbox::{Stage, Waiter};

use crate::chat::Form;
use crate::topic::TopicId;
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Role, Room, Seq};

/// How many of a customer's unanswered messages a card shows.
const WORDS_KEPT: usize = 10;
/// How many answers the desk's figures cover.
const FIGURES_KEPT: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Desk {
    cases: BTreeMap<ConversationId, Case>,
    /// When the first and the last message came that neither an agent nor the team has been given yet.
    bursts: BTreeMap<ConversationId, (Timestamp, Timestamp)>,
    last_ticket: u32,
    reminded: Option<Timestamp>,
    /// The latest waits that ended in an answer, in seconds.
    waits: VecDeque<i64>,
    /// For each of the latest approved drafts, whether a person had changed it.
    edits: VecDeque<bool>,
}

/// What is open with one customer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub wait: Option<Wait>,
    /// Who took over from the agent.
    pub taken_by: Option<ParticipantId>,
    pub ticket: Option<Ticket>,
}

/// From a customer's first unanswered message to the team's answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub since: Timestamp,
    first: Seq,
    pub count: u32,
    /// The last few of the messages. Never empty.
    pub words: Vec<Seq>,
    /// That of the last of them.
    pub(crate) topic: Option<TopicId>,
    /// The notice that says why the last of them got no draft.
    pub trouble: Option<Seq>,
    /// The last of them that has been put before the team, with a draft or without.
    pub(crate) shown: Seq,
}

impl Wait {
    pub fn last(&self) -> Seq {
        self.words.last().copied().unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub id: u32,
    /// The event that holds its text.
    pub seq: Seq,
    pub at: Timestamp,
}

/// What a person did with a customer's conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Taken,
    Released,
    Closed,
}

impl Desk {
    pub fn apply(&mut self, event: &Event) {
        if event.fact == Fact::Noticed(NoticeKind::Reminder) {
            self.reminded = Some(event.at);
        }
        let Some(id) = &event.place.conversation else { return };
        let opens = matches!(
            event.fact,
            Fact::Posted { role: Role::Customer, .. }
                | Fact::Handled { .. }
                | Fact::Ticketed { .. }
                | Fact::Answered { .. }
        );
        let Some(mut case) = self.cases.remove(id).or_else(|| opens.then(Case::default)) else { return };
        self.apply_to(id, &mut case, event);
        if case.wait.is_none() {
            self.bursts.remove(id);
        }
        if case != Case::default() {
            self.cases.insert(id.clone(), case);
        }
    }

    fn apply_to(&mut self, id: &ConversationId, case: &mut Case, event: &Event) {
        match (&event.fact, &mut case.wait) {
            // Its voice note has been answered meanwhile.
            (Fact::Posted { form: Form::Transcript, .. }, wait)
                if wait.as_ref().zip(event.place.parent).is_none_or(|(wait, voice)| voice < wait.first) => {}
            (Fact::Posted { role: Role::Customer, .. }, wait) => {
                let new = || Wait {
                    since: event.at,
                    first: event.seq,
                    count: 0,
                    words: Vec::new(),
                    topic: None,
                    trouble: None,
                    shown: Seq(0),
                };
                let wait = wait.get_or_insert_with(new);
                wait.count = wait.count.saturating_add(1);
                wait.words.push(event.seq);
                wait.words.drain(..wait.words.len().saturating_sub(WORDS_KEPT));
                (wait.topic, wait.trouble) = (event.place.topic, None);
                self.bursts.entry(id.clone()).or_insert((event.at, event.at)).1 = event.at;
            }
            (Fact::Called(call), _) if call.role == Role::Customer && call.depth == 1 => {
                self.bursts.remove(id);
            }
            (Fact::Unattended | Fact::Proposed { turn: Some(_), .. }, Some(wait)) => {
                wait.shown = wait.last();
                self.bursts.remove(id);
            }
            (Fact::Noticed(NoticeKind::Limit | NoticeKind::Failure), Some(wait))
                if event.place.round == Some(wait.last()) =>
            {
                wait.trouble = Some(event.seq);
            }
            (Fact::Answered { is_edited, .. }, wait) => {
                remember(
                    &mut self.waits,
                    wait.take().map(|wait| event.at.duration_since(wait.since).as_secs()),
                );
                remember(&mut self.edits, *is_edited);
            }
            (Fact::Refiled(refiling), Some(wait)) => refiling.follow(Some(wait.last()), &mut wait.topic),
            (Fact::Ticketed { id, .. }, _) => {
                self.last_ticket = self.last_ticket.max(*id);
                case.ticket.get_or_insert(Ticket { id: *id, seq: event.seq, at: event.at });
            }
            (Fact::Handled { by, how: Handling::Taken }, _) => case.taken_by = Some(by.clone()),
            (Fact::Handled { how: Handling::Released, .. }, wait) => {
                case.taken_by = None;
                self.bursts.extend(wait.as_ref().map(|wait| (id.clone(), (wait.since, wait.since))));
            }
            (Fact::Handled { how: Handling::Closed, .. } | Fact::Forgotten { .. }, _) => {
                *case = Case::default()
            }
            _ => {}
        }
    }
}

fn remember<T>(latest: &mut VecDeque<T>, figure: Option<T>) {
    latest.extend(figure);
    latest.drain(..latest.len().saturating_sub(FIGURES_KEPT));
}

impl Room {
    pub fn case(&self, conversation: &ConversationId) -> Option<&Case> {
        self.state.desk.cases.get(conversation)
    }

    pub fn wait(&self, conversation: &ConversationId) -> Option<&Wait> {
        self.case(conversation)?.wait.as_ref()
    }

    /// A customer whom this person has taken over, and who awaits their answer.
    pub(crate) fn waiting_for(&self, person: &ParticipantId) -> Option<&ConversationId> {
        let mut cases = self.state.desk.cases.iter();
        cases
            .find(|(_, case)| case.wait.is_some() && case.taken_by.as_ref() == Some(person))
            .map(|(id, _)| id)
    }

    /// Whether this agent's replies here are drafts for a customer.
    pub fn drafts(&self, agent: &ParticipantId, conversation: &ConversationId) -> bool {
        self.settings.route(Role::Customer) == Some(agent)
            && self.customer_of(conversation).is_some_and(|it| self.role(it) == Ok(Role::Customer))
    }
}

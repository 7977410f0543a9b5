//! Agents' turns that are waiting or running, and what each has written so far.

use std::collections::BTreeMap;

use room_core::api::{Event, Kind, OpenTurn, Signal, TurnState};
use room_core::job::{Duty, JobId};
use room_core::topic::TopicId;
use room_core::{ConversationId, ParticipantId, Seq};

/// How much is kept of what a job's agent says. Its transcript has the rest.
const OUTPUT_BYTES: usize = 16 * 1024;

pub struct Turn {
    pub agent: ParticipantId,
    pub conversation: ConversationId,
    pub topic: Option<TopicId>,
    pub job: Option<JobId>,
    /// An event does not say, so it may be unknown until the first words.
    pub duty: Option<Duty>,
    pub is_running: bool,
    pub text: String,
    /// Rises when the text begins anew.
    pub attempt: u32,
    /// How many bytes came before `text`.
    dropped: usize,
}

impl Turn {
    fn new(agent: ParticipantId, conversation: ConversationId, duty: Option<Duty>) -> Self {
        let (job, text) = (duty.map(Duty::job), String::new());
        Self { agent, conversation, topic: None, job, duty, is_running: false, text, attempt: 0, dropped: 0 }
    }

    /// Whether it writes a message, rather than code or JSON for a job.
    pub fn is_talk(&self) -> bool {
        self.job.is_none() || matches!(self.duty, Some(Duty::Explain(_)))
    }

    fn add(&mut self, offset: usize, text: &str) {
        if offset == 0 {
            (self.text, self.dropped, self.attempt) = (String::new(), 0, self.attempt + 1);
        }
        let known = (self.dropped + self.text.len()).checked_sub(offset);
        self.text += known.and_then(|known| text.get(known..)).unwrap_or_default();
        if !self.is_talk() {
            let cut = self.text.floor_char_boundary(self.text.len().saturating_sub(OUTPUT_BYTES));
            self.text.drain(..cut);
            self.dropped += cut;
        }
    }
}

pub struct Turns(BTreeMap<Seq, Turn>);

impl Turns {
    pub fn new(open: &[OpenTurn]) -> Self {
        let turns =
            open.iter().cloned().map(|OpenTurn { turn, agent, conversation, duty, running, .. }| {
                (turn, Turn { is_running: running, ..Turn::new(agent, conversation, duty) })
            });
        Self(turns.collect())
    }

    pub fn get(&self, turn: Seq) -> Option<&Turn> {
        self.0.get(&turn)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Seq, &Turn)> {
        self.0.iter().map(|(seq, turn)| (*seq, turn))
    }

    pub(super) fn hear(&mut self, event: &Event) {
        match (&event.kind, &event.conversation) {
            (
                Kind::Turn { turn, state: TurnState::Ended(_), .. }
                | Kind::Message { turn: Some(turn), .. }
                | Kind::Approval { turn: Some(turn), .. },
                _,
            ) => drop(self.0.remove(turn)),
            (Kind::Turn { turn, agent, state, .. }, Some(place)) if *agent != ParticipantId::topics() => {
                let turn =
                    self.0.entry(*turn).or_insert_with(|| Turn::new(agent.clone(), place.clone(), None));
                (turn.topic, turn.job) = (event.topic, turn.job.or(event.job));
                turn.is_running |= *state == TurnState::Started;
            }
            _ => {}
        }
    }

    /// `heard` is the last event. Words may overtake the event that opens their turn, but reopen none.
    pub(super) fn stream(&mut self, delta: Signal, heard: Seq) {
        let Signal::Delta { turn, agent, conversation, duty, offset, text, .. } = delta else { return };
        if turn > heard && agent != ParticipantId::topics() {
            self.0.entry(turn).or_insert_with(|| Turn::new(agent, conversation, duty));
        }
        if let Some(turn) = self.0.get_mut(&turn) {
            (turn.duty, turn.job, turn.is_running) = (duty, duty.map(Duty::job), true);
            turn.add(offset, &text);
        }
    }
}

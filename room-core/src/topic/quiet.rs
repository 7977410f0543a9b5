//! Calls the `topics` agent when a topic has gone quiet.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::TopicId;
use crate::room::Decision;
use crate::turn::{Call, Turn};
use crate::{ConversationId, Event, Fact, ParticipantId, Place, Role, Room, Seq};

/// Of those that await a summary, the latest. So turning the agent on in an old room costs little.
const KEPT: usize = 50;

/// The topics that have changed since the agent was last called for them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Unsummarized(BTreeMap<TopicId, Change>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Change {
    conversation: ConversationId,
    seq: Seq,
    at: Timestamp,
}

impl Unsummarized {
    pub fn apply(&mut self, event: &Event) {
        let Some(conversation) = &event.place.conversation else { return };
        let change = || Change { conversation: conversation.clone(), seq: event.seq, at: event.at };
        match (&event.fact, event.place.topic) {
            (Fact::Forgotten { .. }, _) => self.0.retain(|_, it| it.conversation != *conversation),
            (Fact::Called(call), Some(topic)) if call.agent == super::AGENT => drop(self.0.remove(&topic)),
            (Fact::Refiled(refiling), _) => {
                self.0.remove(&refiling.from);
                self.0.extend(refiling.round.map(|_| (refiling.from, change())));
                self.0.insert(refiling.to, change());
            }
            // These put a summary off, but cause none. So their own caps on replies bound what they can spend.
            (Fact::Posted { role: Role::Guest | Role::Customer, .. }, Some(topic)) => {
                self.0.entry(topic).and_modify(|known| *known = change());
            }
            (fact, Some(topic)) if fact.speaker().is_some() => drop(self.0.insert(topic, change())),
            _ => {}
        }
        while self.0.len() > KEPT {
            let oldest = self.0.iter().min_by_key(|(_, change)| change.seq).map(|(id, _)| *id);
            self.0.remove(&oldest.unwrap_or_default());
        }
    }
}

impl Room {
    pub(crate) fn summary_deadline(&self) -> Option<Timestamp> {
        self.summaries_due().map(|(due, ..)| due).min()
    }

    /// One is written at a time, and none while an agent is still at work in its topic.
    fn summaries_due(&self) -> impl Iterator<Item = (Timestamp, TopicId, &Change)> {
        let is_free = self.settings.summarizes() && !self.turns().any(Turn::is_summary);
        let quiet = SignedDuration::from_secs(self.settings.topics.quiet_seconds.get().into());
        let changed = self.state.topics.unsummarized.0.iter().take_while(move |_| is_free);
        let idle = changed.filter(|(id, _)| !self.turns().any(|turn| turn.topic == Some(**id)));
        idle.map(move |(id, change)| (change.at + quiet, *id, change))
    }
}

impl Decision<'_> {
    /// The latest first, which matters when a cap will not cover them all.
    pub(crate) fn summarize_what_is_due(&mut self) {
        while let Some((_, topic, change)) =
            self.room.summaries_due().filter(|(due, ..)| *due <= self.now).max_by_key(|(.., it)| it.seq)
        {
            // No person began it, so it is a round of its own.
            let (round, parent) = (Some(self.room.seq().next()), Some(change.seq));
            let place = Place { round, parent, topic: Some(topic), ..self.room.place(&change.conversation) };
            let (agent, room) = (ParticipantId::topics(), ParticipantId::room());
            self.call(
                place,
                Call { agent, caller: room.clone(), person: room, role: Role::Member, depth: 1, duty: None },
            );
            self.advance_turns();
        }
    }
}

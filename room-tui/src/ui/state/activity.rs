//! What has happened lately, anywhere in the room, a line each.

use std::collections::BTreeMap;

use room_core::api::{ApprovalState, Event, Kind, TurnState};
use room_core::turn::Outcome;
use room_core::{ConversationId, Seq};

const KEPT: usize = 1000;
/// More than a line of any screen.
const TEXT_BYTES: usize = 400;

pub struct Activity {
    /// With their texts cut short.
    pub events: BTreeMap<Seq, Event>,
    /// The first event that the feed brings.
    pub live_from: Seq,
}

impl Activity {
    pub fn new(last: Seq) -> Self {
        Self { events: BTreeMap::new(), live_from: last.next() }
    }

    pub(super) fn hear(&mut self, event: &Event) {
        let is_dull = match &event.kind {
            Kind::Turn { state, .. } => {
                matches!(state, TurnState::Queued | TurnState::Started | TurnState::Ended(Outcome::Replied))
            }
            // A job is recorded many times in one stage.
            Kind::Job { now } => {
                let mut earlier = self.events.range(..event.seq).rev().map(|(_, it)| &it.kind);
                let last = earlier.find_map(|kind| match kind {
                    Kind::Job { now: then } if then.id == now.id => Some(then.state),
                    _ => None,
                });
                last == Some(now.state)
            }
            Kind::Approval { state: ApprovalState::Ended(_), by, .. } => by.is_none(),
            Kind::RoundEnded | Kind::Sources | Kind::Transcript | Kind::Summary => true,
            _ => false,
        };
        if !is_dull {
            let text = event.text.as_deref().map(|it| it[..it.floor_char_boundary(TEXT_BYTES)].into());
            self.events.insert(event.seq, Event { text, ..event.clone() });
        }
        if self.events.len() > KEPT {
            self.events.pop_first();
        }
    }

    pub(super) fn erase(&mut self, conversation: &ConversationId) {
        self.events.retain(|_, it| it.conversation.as_ref() != Some(conversation));
    }
}

//! What a rule must be told of the past, since the room keeps no text and nothing that is closed.

use crate::access::Audiences;
use crate::port::Query;
use crate::topic::{RECALLED, TopicId};
use crate::{ConversationId, Event, Refusal, Seq, Shelf};

/// Fetch its [`Need::query`], and decide again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Need {
    /// This event, among the records of [`crate::Room::decide_with`].
    Event(Seq),
    /// Any message of this topic, likewise.
    Topic(TopicId),
    /// The conversation's last messages, given to [`crate::Room::recall`].
    Talk(ConversationId),
}

impl Need {
    pub fn query(&self) -> Query {
        let all = Audiences::everything();
        match self {
            Self::Event(seq) => Query::among(all, vec![*seq]),
            // Its first message may come after a few notices.
            Self::Topic(id) => {
                Query { topic: Some(*id), shelf: Some(Shelf::Chat), limit: 20, ..Query::new(all) }
            }
            // Most messages come with the end of a turn.
            Self::Talk(id) => Query::latest(all, id.clone(), Shelf::Chat, 2 * RECALLED),
        }
    }

    /// What meets this need, out of the query's answer and the later events that are not stored yet. A
    /// [`crate::topic::Refiling`] must not be among those, as it changes the answer.
    pub fn gather(&self, mut events: Vec<Event>, unstored: &[Event]) -> Vec<Event> {
        events.extend_from_slice(unstored);
        events.retain(|event| match self {
            Self::Event(seq) => event.seq == *seq,
            Self::Topic(id) => event.place.topic == Some(*id) && event.fact.speaker().is_some(),
            Self::Talk(id) => event.place.conversation.as_ref() == Some(id),
        });
        events
    }

    /// What to tell whoever named something that the log does not have.
    pub fn unmet(&self) -> Refusal {
        match self {
            Self::Topic(id) => Refusal::UnknownTopic(*id),
            Self::Event(_) | Self::Talk(_) => Refusal::UnknownMessage,
        }
    }
}

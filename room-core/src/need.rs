//! What a rule must be told of the past, since the room keeps no text and nothing that is closed.

use crate::access::Audiences;
use crate::job::JobId;
use crate::port::Query;
use crate::topic::{RECALLED, TopicId};
use crate::{ConversationId, Event, Refusal, Room, Seq, Shelf};

/// Fetch its [`Need::query`], hand the answer to [`Room::meet`], and decide again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Need {
    Event(Seq),
    /// Any message of this topic.
    Topic(TopicId),
    /// The conversation's last messages, for its clusterer.
    Talk(ConversationId),
    /// A job as it ended.
    Job(JobId),
}

/// What has been fetched for one command.
#[derive(Debug, Default)]
pub struct Past {
    events: Vec<Event>,
    met: Vec<Need>,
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
            Self::Job(id) => Query::of_job(all, *id, Shelf::Jobs),
        }
    }

    fn is_met_by(&self, event: &Event) -> bool {
        match self {
            Self::Event(seq) => event.seq == *seq,
            Self::Topic(id) => event.place.topic == Some(*id) && event.is_said(),
            Self::Talk(id) => event.place.conversation.as_ref() == Some(id),
            Self::Job(id) => event.fact.job() == Some(*id) && event.fact.shelf() == Some(Shelf::Jobs),
        }
    }
}

impl Past {
    /// `absent` is the refusal if it has been looked for in vain.
    pub(crate) fn find(&self, need: Need, absent: Refusal) -> Result<&Event, Refusal> {
        let found = self.events.iter().find(|event| need.is_met_by(event));
        found.ok_or_else(|| if self.met.contains(&need) { absent } else { Refusal::Unread(need) })
    }
}

impl Room {
    /// `events` are in log order, and may be more than is needed: add those that are not stored yet. A
    /// [`crate::topic::Refiling`] must be stored first, as it changes the answer.
    pub fn meet<'e>(&mut self, need: Need, events: impl IntoIterator<Item = &'e Event>, past: &mut Past) {
        let mut events = events.into_iter().filter(|event| need.is_met_by(event));
        match &need {
            Need::Talk(conversation) => self.recall(conversation, events.collect()),
            _ => past.events.extend(events.next().cloned()),
        }
        past.met.push(need);
    }
}

//! A topic is the rounds of one conversation that are about one thing.

mod cluster;
mod digest;
mod filing;
mod follow;
mod gist;
mod quiet;
pub mod ranker;
mod summary;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use cluster::{Clusterer, Message, RECALLED, TopicId};
pub use digest::Digest;
pub(crate) use digest::Settled;
pub use filing::Refiling;
pub(crate) use follow::Followers;
pub use follow::NewClusterer;
pub use ranker::Ranker;
pub use summary::{Point, Summary};

use self::quiet::Unsummarized;
use crate::{ConversationId, Event, Fact};

/// The name of the agent that writes summaries. It is never called in chat.
pub const AGENT: &str = "topics";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Topics {
    last: TopicId,
    /// The topic of each conversation's last message.
    latest: BTreeMap<ConversationId, TopicId>,
    unsummarized: Unsummarized,
}

impl Topics {
    pub fn apply(&mut self, event: &Event) {
        self.unsummarized.apply(event);
        let Some(conversation) = &event.place.conversation else { return };
        self.last = self.last.max(event.place.topic.unwrap_or_default());
        match (&event.fact, event.place.topic) {
            (Fact::Forgotten { .. }, _) => drop(self.latest.remove(conversation)),
            (Fact::Refiled(refiling), _) => {
                self.last = self.last.max(refiling.from);
                // Whichever rounds moved, this one is sure to hold some.
                self.latest.insert(conversation.clone(), refiling.to);
            }
            (fact, Some(topic)) if fact.speaker().is_some() => {
                self.latest.insert(conversation.clone(), topic);
            }
            _ => {}
        }
    }
}

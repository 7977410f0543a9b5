//! The port for sorting messages into topics.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How many of a conversation's last messages a new [`Clusterer`] is told of.
pub const RECALLED: usize = 300;

/// Numbered from 1 in the room, in the order of opening.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TopicId(pub u32);

impl fmt::Display for TopicId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Message<'a> {
    pub at: Timestamp,
    pub author: &'a str,
    /// An agent speaks only when it is called, and on any subject.
    pub is_agent: bool,
    /// The author of the message that this is an explicit reply to, as every message of an agent is.
    pub replies_to: Option<&'a str>,
    pub text: &'a str,
}

/// Follows one conversation, and says where a person's new message belongs.
///
/// The room asks only when no reply or round settles it, and records the answer. A clusterer is a cache: after a
/// restart, a merge or a move the room makes a new one, and tells it of the last [`RECALLED`] messages.
pub trait Clusterer: Send + Sync {
    /// One of the topics that it was told of, or `None` to open one.
    fn choose(&self, message: &Message<'_>) -> Option<TopicId>;

    /// Tells it of the conversation's next message, whoever chose its topic.
    fn learn(&mut self, message: &Message<'_>, topic: TopicId);
}

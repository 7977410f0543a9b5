//! Sorts a written log by the room's rule: an explicit reply keeps its parent's topic, and the ranker places the rest.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::Ranker;
use crate::topic::{Clusterer, Message, TopicId};

#[derive(Debug, Clone, Deserialize)]
pub struct Line {
    pub id: u64,
    /// Written as seconds from any start.
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub at: Timestamp,
    /// Empty for a system notice, which is a topic of its own.
    pub author: String,
    pub text: String,
    #[serde(default)]
    pub agent: bool,
    pub parent: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
#[error("the parent, {0}, is not an earlier line of this log")]
pub struct UnknownParent(u64);

#[derive(Default)]
pub struct Replay {
    ranker: Ranker,
    /// Each line's author and topic.
    placed: HashMap<u64, (String, TopicId)>,
    opened: u32,
}

impl Replay {
    pub fn new(ranker: Ranker) -> Self {
        Self { ranker, placed: HashMap::new(), opened: 0 }
    }

    pub fn place(&mut self, line: &Line) -> Result<TopicId, UnknownParent> {
        self.place_by(line, Ranker::choose)
    }

    /// With `choose` in the place of the ranker's own choice.
    pub fn place_by(
        &mut self,
        line: &Line,
        choose: impl FnOnce(&Ranker, &Message<'_>) -> Option<TopicId>,
    ) -> Result<TopicId, UnknownParent> {
        let parent = line.parent.map(|id| self.placed.get(&id).ok_or(UnknownParent(id))).transpose()?;
        let replies_to = parent.map(|(author, _)| author.as_str());
        let Line { at, author, text, agent, .. } = line;
        let message = Message { at: *at, author, is_agent: *agent, replies_to, text };
        let chosen = match parent {
            _ if author.is_empty() => None,
            Some((_, topic)) => Some(*topic),
            None => choose(&self.ranker, &message),
        };
        let topic = chosen.unwrap_or_else(|| {
            self.opened += 1;
            TopicId(self.opened)
        });
        if !author.is_empty() {
            self.ranker.learn(&message, topic);
        }
        self.placed.insert(line.id, (author.clone(), topic));
        Ok(topic)
    }
}

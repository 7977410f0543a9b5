//! Gives each person's message its topic.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use super::{Clusterer, Message, RECALLED, Ranker, TopicId};
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, Need, ParticipantId, Post, Refusal, Room, Seq, phrase};

/// How many conversations are followed at once. The one that has been silent longest makes way.
const FOLLOWED: usize = 256;

/// Makes the clusterer of one conversation.
pub type NewClusterer = Arc<dyn Fn() -> Box<dyn Clusterer> + Send + Sync>;

/// Made from text, so no part of the state. A clone starts empty.
pub(crate) struct Followers {
    new: NewClusterer,
    all: HashMap<ConversationId, Follower>,
}

struct Follower {
    clusterer: Box<dyn Clusterer>,
    /// Of the last messages, oldest first.
    authors: VecDeque<(Seq, ParticipantId)>,
}

impl Default for Followers {
    fn default() -> Self {
        Self { new: Arc::new(|| Box::new(Ranker::default())), all: HashMap::new() }
    }
}

impl Clone for Followers {
    fn clone(&self) -> Self {
        Self { new: self.new.clone(), all: HashMap::new() }
    }
}

impl fmt::Debug for Followers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Followers({})", self.all.len())
    }
}

impl Followers {
    pub fn hear(&mut self, event: &Event) {
        let Some(conversation) = &event.place.conversation else { return };
        match event.fact {
            Fact::Refiled(_) | Fact::Forgotten { .. } => drop(self.all.remove(conversation)),
            _ => self.all.get_mut(conversation).into_iter().for_each(|follower| follower.hear(event)),
        }
    }

    fn begin(&mut self, conversation: &ConversationId) {
        if self.all.len() >= FOLLOWED {
            let idlest = self.all.iter().min_by_key(|(_, it)| it.authors.back().map(|(seq, _)| *seq));
            let idlest = idlest.map(|(id, _)| id.clone());
            idlest.iter().for_each(|id| drop(self.all.remove(id)));
        }
        self.all.insert(conversation.clone(), Follower { clusterer: (self.new)(), authors: VecDeque::new() });
    }
}

impl Follower {
    fn hear(&mut self, event: &Event) {
        let (Some(author), Some(topic)) = (event.fact.speaker(), event.place.topic) else { return };
        let parent = event.place.parent.and_then(|seq| self.authors.iter().rfind(|(it, _)| *it == seq));
        let message = Message {
            at: event.at,
            author,
            is_agent: matches!(event.fact, Fact::Replied { .. } | Fact::Proposed { turn: Some(_), .. }),
            replies_to: parent.map(|(_, author)| &**author),
            text: event.text(),
        };
        self.clusterer.learn(&message, topic);
        self.authors.push_back((event.seq, author.clone()));
        self.authors.drain(..self.authors.len().saturating_sub(RECALLED));
    }
}

impl Room {
    /// Sorts messages with another clusterer than [`Ranker`].
    pub fn with_clusterer(self, new: NewClusterer) -> Self {
        Self { followers: Followers { new, all: HashMap::new() }, ..self }
    }

    /// Makes a conversation's clusterer from its last events, oldest first.
    pub(crate) fn recall(&mut self, conversation: &ConversationId, mut events: Vec<&Event>) {
        self.followers.begin(conversation);
        events.retain(|event| event.is_said() && !self.is_forgotten(event));
        events[events.len().saturating_sub(RECALLED)..].iter().for_each(|event| self.followers.hear(event));
    }

    /// The topic of the conversation's last message, or of the customer's words that await an answer.
    pub(crate) fn current_topic(&self, conversation: &ConversationId) -> Option<TopicId> {
        let waiting = self.wait(conversation).and_then(|wait| wait.topic);
        waiting.or(self.state.topics.latest.get(conversation).copied())
    }

    pub(crate) fn next_topic(&self) -> TopicId {
        TopicId(self.state.topics.last.0 + 1)
    }

    /// Refuses while a new message's topic could not be chosen until the conversation has been recalled.
    pub(crate) fn check_followed(&self, id: &ConversationId) -> Result<(), Refusal> {
        let is_cold = self.state.topics.latest.contains_key(id) && !self.followers.all.contains_key(id);
        if is_cold && self.wait(id).is_none() { Err(Refusal::Unread(Need::Talk(id.clone()))) } else { Ok(()) }
    }
}

impl Decision<'_> {
    pub(crate) fn check_topic(&self, post: &Post) -> Result<(), Refusal> {
        let chosen = post.topic.map(|id| self.topic(&post.author, id)).transpose()?;
        if chosen.is_some_and(|place| place.conversation.as_ref() != Some(&post.conversation)) {
            return Err(phrase!("topics-stay-apart").into());
        }
        self.room.check_followed(&post.conversation)
    }

    /// A reply goes with what it replies to, and all that is written while a customer waits is one matter.
    pub(crate) fn topic_for(&mut self, post: &Post) -> TopicId {
        let conversation = &post.conversation;
        if !self.room.state.topics.latest.contains_key(conversation) {
            self.room.followers.begin(conversation);
        }
        let parent = post.parent.and_then(|seq| self.read(seq).ok()?.place.topic);
        let settled = parent.or(post.topic).or_else(|| self.room.wait(conversation)?.topic);
        let message = Message {
            at: self.now,
            author: &post.author,
            is_agent: false,
            replies_to: None,
            text: &post.text,
        };
        let chosen =
            settled.or_else(|| self.room.followers.all.get(conversation)?.clusterer.choose(&message));
        chosen.unwrap_or_else(|| self.room.next_topic())
    }
}

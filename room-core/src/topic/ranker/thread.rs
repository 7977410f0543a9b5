//! What is remembered of one topic.

use std::collections::VecDeque;

use super::people::Name;
use super::profile::Profile;
use super::reading::Reading;
use super::vocabulary::Cues;
use crate::topic::TopicId;

const MAX_POSTS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub second: i64,
    /// How many messages people had written before.
    pub count: u64,
}

/// A person's message, without its words.
#[derive(Clone, Copy)]
pub(super) struct Post {
    pub when: Moment,
    pub topic: TopicId,
    pub author: Name,
    pub to: [Option<Name>; 2],
    pub calls: Option<Name>,
    pub cues: Cues,
    pub length: u16,
}

impl Post {
    pub fn new(reading: &Reading, when: Moment, topic: TopicId) -> Self {
        let Reading { author, to, calls, cues, length, .. } = *reading;
        Self { when, topic, author, to, calls, cues, length }
    }

    pub fn names(&self, name: Name) -> bool {
        self.to.contains(&Some(name))
    }
}

#[derive(Clone)]
pub(super) struct Thread {
    pub topic: TopicId,
    pub first: Post,
    /// The latest first.
    pub posts: VecDeque<Post>,
    /// When anyone last spoke in it, an agent too.
    pub active: Moment,
    /// The last that was called in it, or answered.
    pub agent: Option<Name>,
    pub profile: Profile,
}

impl Thread {
    pub fn new(first: &Post) -> Self {
        let (posts, profile) = Default::default();
        Self { topic: first.topic, first: *first, posts, active: first.when, agent: None, profile }
    }

    pub fn add(&mut self, reading: &Reading, post: Post) {
        self.posts.truncate(MAX_POSTS - 1);
        self.posts.push_front(post);
        (self.active, self.agent) = (post.when, post.calls.or(self.agent));
        self.profile.add(reading, false);
    }

    pub fn add_answer(&mut self, reading: &Reading, when: Moment) {
        (self.active, self.agent) = (when, Some(reading.author));
        self.profile.add(reading, true);
    }

    pub fn latest(&self, wanted: impl Fn(&Post) -> bool) -> Option<&Post> {
        self.posts.iter().find(|post| wanted(post))
    }
}

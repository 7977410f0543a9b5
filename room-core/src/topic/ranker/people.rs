//! Who has spoken lately, and whom a word names.

use super::key::Key;
use super::thread::Post;

const MAX_PEOPLE: usize = 96;
const MAX_AGENTS: usize = 16;

/// Without case or punctuation, so that `Bob_` and `@bob:` are one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name {
    hash: u64,
    start: Key,
}

impl Name {
    pub fn of(text: &str) -> Self {
        let letters =
            text.bytes().filter(|byte| !byte.is_ascii_punctuation()).map(|b| b.to_ascii_lowercase());
        let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self { hash: letters.clone().fold(0xcbf2_9ce4_8422_2325, fnv), start: Key::of(letters) }
    }
}

#[derive(Clone)]
pub(super) struct Person {
    pub last: Post,
    /// The last message that named them.
    pub called: Option<Post>,
    /// Whom they last named, or were named by.
    pub partner: Option<Name>,
    pub posts: f32,
    /// How many of their posts named someone, opened a topic, or left their last one for another.
    pub addressed: f32,
    pub opened: f32,
    pub switched: f32,
}

/// The latest speakers come first.
#[derive(Clone, Default)]
pub(super) struct People {
    pub people: Vec<Person>,
    pub agents: Vec<Name>,
    /// The share of recent messages that left the topic of the one before, and that named someone.
    pub switching: f32,
    pub addressing: f32,
}

impl People {
    pub fn get(&self, name: Name) -> Option<&Person> {
        self.people.iter().find(|person| person.last.author == name)
    }

    /// The latest speaker whose name `typed` shortens, or misspells near its end.
    pub fn resembling(&self, typed: Name) -> Option<Name> {
        let enough = typed.start.len().clamp(3, 5);
        self.people
            .iter()
            .map(|person| person.last.author)
            .find(|name| name.start.shared(typed.start) >= enough)
    }

    pub fn add_agent(&mut self, name: Name) {
        self.agents.retain(|agent| *agent != name);
        self.agents.truncate(MAX_AGENTS - 1);
        self.agents.insert(0, name);
    }

    pub fn add(&mut self, post: Post, opens: bool) {
        let switches = self.people.first().is_some_and(|latest| latest.last.topic != post.topic);
        self.switching += 0.1 * (f32::from(switches) - self.switching);
        self.addressing += 0.1 * (f32::from(post.to[0].is_some()) - self.addressing);
        let mut person = match self.people.iter().position(|person| person.last.author == post.author) {
            Some(at) => self.people.remove(at),
            None => Person {
                last: post,
                called: None,
                partner: None,
                posts: 0.,
                addressed: 0.,
                opened: 0.,
                switched: 0.,
            },
        };
        // Counts fade, so that they tell of recent habits and stay within what training saw.
        let count = |count: &mut f32, now: bool| *count = 0.95 * *count + f32::from(now);
        count(&mut person.posts, true);
        count(&mut person.addressed, post.to[0].is_some());
        count(&mut person.opened, opens);
        count(&mut person.switched, !opens && person.last.topic != post.topic);
        person.partner = post.to[0].or(person.partner);
        person.last = post;
        for named in self.people.iter_mut().filter(|other| post.names(other.last.author)) {
            (named.called, named.partner) = (Some(post), Some(post.author));
        }
        self.people.truncate(MAX_PEOPLE - 1);
        self.people.insert(0, person);
    }
}

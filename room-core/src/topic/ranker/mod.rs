//! The default [`Clusterer`]: a small network scores each recent topic, and a new one, and the best wins.
//!
//! All that is public here besides [`Ranker`] is for training it and for scoring it on logs.

mod features;
mod key;
mod network;
mod overlap;
mod people;
mod profile;
mod reading;
mod replay;
mod thread;
mod vocabulary;

use std::sync::{Arc, LazyLock};

pub use features::Choices;
pub use network::{Network, Unit};
pub use replay::{Line, Replay, UnknownParent};

use super::{Clusterer, Message, TopicId};
use people::People;
use reading::Reading;
use thread::{Moment, Post, Thread};

/// The topic that has been quiet the longest is forgotten beyond this.
const MAX_THREADS: usize = 40;

static TRAINED: LazyLock<Arc<Network>> = LazyLock::new(|| {
    let network = Network::from_bytes(include_bytes!("weights.bin"));
    Arc::new(network.expect("the weights were trained for these features"))
});

/// Sorts messages by who speaks to whom, when, and in what words. Its memory and its time for a message are bounded.
#[derive(Clone)]
pub struct Ranker {
    network: Arc<Network>,
    /// The most recently active first.
    threads: Vec<Thread>,
    people: People,
    /// The last message of a person. Agents' messages are not counted, so distances are the same however many answer.
    last: Option<Post>,
}

impl Default for Ranker {
    fn default() -> Self {
        Self::new(TRAINED.clone())
    }
}

impl Ranker {
    pub fn new(network: Arc<Network>) -> Self {
        Self { network, threads: Vec::new(), people: People::default(), last: None }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    /// What the network is shown of a message.
    pub fn choices(&self, message: &Message<'_>) -> Choices {
        let reading = Reading::of(message, &self.people);
        Choices::new(self, &reading, self.moment(message))
    }

    fn moment(&self, message: &Message<'_>) -> Moment {
        Moment { second: message.at.as_second(), count: self.last.map_or(0, |last| last.when.count + 1) }
    }
}

impl Clusterer for Ranker {
    fn choose(&self, message: &Message<'_>) -> Option<TopicId> {
        self.network.best(&self.choices(message))
    }

    fn learn(&mut self, message: &Message<'_>, topic: TopicId) {
        let reading = Reading::of(message, &self.people);
        let post = Post::new(&reading, self.moment(message), topic);
        let known = self.threads.iter().position(|thread| thread.topic == topic);
        let mut thread = known.map_or_else(|| Thread::new(&post), |at| self.threads.remove(at));
        if message.is_agent {
            thread.add_answer(&reading, post.when);
            self.people.add_agent(reading.author);
        } else {
            thread.add(&reading, post);
            self.people.add(post, known.is_none());
            self.last = Some(post);
        }
        self.threads.truncate(MAX_THREADS - 1);
        self.threads.insert(0, thread);
    }
}

//! A topic is the messages of one conversation that are about one thing.

mod cluster;

pub use cluster::{Clusterer, Message, RECALLED, TopicId};

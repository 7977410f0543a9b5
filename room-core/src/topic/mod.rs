//! A topic is the messages of one conversation that are about one thing.

mod cluster;
pub mod ranker;

pub use cluster::{Clusterer, Message, RECALLED, TopicId};
pub use ranker::Ranker;

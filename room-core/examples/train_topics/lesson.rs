//! Turns a log into examples, by replaying it through the ranker.

use std::collections::HashMap;

use fastrand::Rng;
use room_core::topic::ranker::Replay;
use room_core::topic::{Clusterer, Ranker, TopicId};

use crate::descent::Example;
use crate::log::Log;

/// A topic that seems to open this soon after unlabelled context may have begun in it.
const UNSURE_LINES: usize = 25;

/// The ranker's own choice stands for a share `freedom` of the lines, so it learns to go on after a mistake.
pub fn examples(log: &Log, ranker: Ranker, freedom: f32, rng: &mut Rng) -> Vec<Example> {
    let (mut replay, mut examples) = (Replay::new(ranker), Vec::new());
    let sure_from = log.iter().rposition(|(_, truth)| truth.is_none()).map_or(0, |last| last + UNSURE_LINES);
    // Where each true topic's latest message went, and which true topic opened each found one.
    let (mut latest, mut founders) = (HashMap::<u64, TopicId>::new(), HashMap::new());
    for (position, (line, truth)) in log.iter().enumerate() {
        let topic = replay.place_by(line, |ranker, message| {
            let Some(truth) = truth else { return ranker.choose(message) };
            let right = latest.get(truth).copied();
            if right.is_none() && position < sure_from {
                return ranker.choose(message);
            }
            let choices = ranker.choices(message);
            let chosen = if rng.f32() < freedom { ranker.network().best(&choices) } else { right };
            let is_own = |topic: &TopicId| founders.get(topic) == Some(&Some(*truth));
            let joins = choices.topics.iter().map(|(topic, _)| Some(*topic) == right || is_own(topic));
            let is_right: Vec<bool> = [right.is_none()].into_iter().chain(joins).collect();
            if is_right.contains(&true) {
                examples.push(Example { choices, is_right, weight: 1. });
            }
            chosen
        });
        let topic = topic.expect("parents come first");
        founders.entry(topic).or_insert(*truth);
        if let Some(truth) = truth.filter(|_| !line.author.is_empty()) {
            latest.insert(truth, topic);
        }
    }
    examples
}

//! One hidden layer of rectified units, which scores joining each topic and opening a new one.

use super::features::{Choices, OF_MESSAGE, OF_TOPIC};
use crate::topic::TopicId;

const HIDDEN: usize = 64;

/// A number for each hidden unit.
pub type Unit = [f32; HIDDEN];

/// Rows of weights: those of each input, and last those of the two outputs.
#[derive(Clone)]
pub struct Network {
    pub rows: Vec<Unit>,
}

impl Network {
    /// Where the rows begin for the message when it opens a topic, for it when it joins one, and for that topic.
    pub const OPENING: usize = 0;
    pub const JOINING: usize = OF_MESSAGE;
    pub const TOPIC: usize = 2 * OF_MESSAGE;
    /// The output row for opening. The one for joining follows it.
    pub const OUTPUT: usize = Self::TOPIC + OF_TOPIC;

    pub fn zero() -> Self {
        Self { rows: vec![[0.; HIDDEN]; Self::OUTPUT + 2] }
    }

    /// Little-endian `f32`s, row after row. `None` if there are too few or too many.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut network = Self::zero();
        let weights = network.rows.as_flattened_mut();
        let fits = bytes.len() == size_of_val(weights);
        weights.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, from)| *to = f32::from_le_bytes(*from));
        fits.then_some(network)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.rows.as_flattened().iter().flat_map(|weight| weight.to_le_bytes()).collect()
    }

    /// The hidden layer and the score: for a new topic, and then for each of the choices' topics.
    pub fn evaluate(&self, choices: &Choices) -> impl Iterator<Item = (Unit, f32)> {
        let opening = self.sum([0.; HIDDEN], Self::OPENING, &choices.message);
        let joining = self.sum([0.; HIDDEN], Self::JOINING, &choices.message);
        let topics = choices.topics.iter().map(move |(_, topic)| (self.sum(joining, Self::TOPIC, topic), 1));
        [(opening, 0)].into_iter().chain(topics).map(|(sums, output)| {
            let hidden = sums.map(|sum| sum.max(0.));
            (hidden, hidden.iter().zip(&self.rows[Self::OUTPUT + output]).map(|(a, b)| a * b).sum())
        })
    }

    pub fn best(&self, choices: &Choices) -> Option<TopicId> {
        let topics = [None].into_iter().chain(choices.topics.iter().map(|(topic, _)| Some(*topic)));
        let scores = self.evaluate(choices).map(|(_, score)| score);
        topics.zip(scores).max_by(|a, b| a.1.total_cmp(&b.1))?.0
    }

    fn sum(&self, mut sums: Unit, first_row: usize, inputs: &[f32]) -> Unit {
        for (input, row) in inputs.iter().zip(&self.rows[first_row..]).filter(|(input, _)| **input != 0.) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * weight);
        }
        sums
    }
}

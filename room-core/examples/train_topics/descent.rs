//! Fits the network: cross-entropy over each message's choices, by AdamW, with a running average of the weights.

use fastrand::Rng;
use room_core::topic::ranker::{Choices, Network, Unit};

const BATCH: usize = 64;
const DECAY: f32 = 0.05;
/// The average follows the last thousand batches or so.
const AVERAGING: f32 = 0.001;

pub struct Example {
    pub choices: Choices,
    /// Whether each choice is right, a new topic first.
    pub is_right: Vec<bool>,
    pub weight: f32,
}

pub struct Descent {
    network: Network,
    pub average: Network,
    /// Adam's running means of the gradient, and of its square.
    moments: Vec<(f32, f32)>,
    steps: i32,
}

impl Descent {
    pub fn new(rng: &mut Rng) -> Self {
        let mut network = Network::zero();
        network.rows.as_flattened_mut().fill_with(|| 0.3 * (rng.f32() - 0.5));
        let moments = vec![(0., 0.); network.rows.as_flattened().len()];
        Self { average: network.clone(), network, moments, steps: 0 }
    }

    pub fn fit(&mut self, examples: &[Example], rate: f32) {
        for batch in examples.chunks(BATCH) {
            let mut gradient = Network::zero();
            batch.iter().for_each(|example| add_gradient(&self.network, example, &mut gradient));
            self.step(&gradient, rate);
        }
    }

    fn step(&mut self, gradient: &Network, rate: f32) {
        self.steps += 1;
        let warmth = (1. - 0.999_f32.powi(self.steps)).sqrt() / (1. - 0.9_f32.powi(self.steps));
        let share = AVERAGING.max(1. / self.steps as f32);
        let weights =
            self.network.rows.as_flattened_mut().iter_mut().zip(self.average.rows.as_flattened_mut());
        let slopes = gradient.rows.as_flattened().iter().zip(&mut self.moments);
        for ((weight, average), (slope, (mean, square))) in weights.zip(slopes) {
            *mean = flushed(0.9 * *mean + 0.1 * slope);
            *square = flushed(0.999 * *square + 0.001 * slope * slope);
            *weight -= rate * (warmth * *mean / (square.sqrt() + 1e-6) + DECAY * *weight);
            *average += share * (*weight - *average);
        }
    }
}

/// Arithmetic on subnormal numbers is many times slower.
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-15 { 0. } else { value }
}

fn add_gradient(network: &Network, Example { choices, is_right, weight }: &Example, gradient: &mut Network) {
    let layers: Vec<_> = network.evaluate(choices).collect();
    let top = layers.iter().map(|(_, score)| *score).fold(f32::MIN, f32::max);
    let odds: Vec<f32> = layers.iter().map(|(_, score)| (score - top).max(-30.).exp()).collect();
    let all: f32 = odds.iter().sum();
    let right: f32 = odds.iter().zip(is_right).map(|(odds, is_right)| odds * f32::from(*is_right)).sum();
    let mut joining: Unit = [0.; _];
    for (choice, (hidden, _)) in layers.iter().enumerate() {
        let error = weight * odds[choice] * (1. / all - f32::from(is_right[choice]) / right);
        if error.abs() < 1e-4 {
            continue;
        }
        let output = Network::OUTPUT + choice.min(1);
        add(&mut gradient.rows[output], error, hidden);
        let outputs = &network.rows[output];
        let blame: Unit = std::array::from_fn(|at| if hidden[at] > 0. { error * outputs[at] } else { 0. });
        if choice == 0 {
            spread(&mut gradient.rows[Network::OPENING..], &choices.message, &blame);
        } else {
            spread(&mut gradient.rows[Network::TOPIC..], &choices.topics[choice - 1].1, &blame);
            add(&mut joining, 1., &blame);
        }
    }
    spread(&mut gradient.rows[Network::JOINING..], &choices.message, &joining);
}

fn spread(rows: &mut [Unit], inputs: &[f32], blame: &Unit) {
    let given = rows.iter_mut().zip(inputs).filter(|(_, input)| **input != 0.);
    given.for_each(|(row, input)| add(row, *input, blame));
}

fn add(sums: &mut Unit, factor: f32, values: &Unit) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

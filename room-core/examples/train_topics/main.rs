//! Trains the topic ranker, and prints its scores: `train_topics DATA WEIGHTS`.

mod descent;
mod lesson;
mod log;
mod score;

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use room_core::topic::Ranker;
use room_core::topic::ranker::{Network, Replay};

use descent::Descent;
use log::Log;
use score::Score;

const EPOCHS: u16 = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [data, weights] = &arguments[..] else { return Err("usage: train_topics DATA WEIGHTS".into()) };
    let read = |name| log::read(&Path::new(data).join(format!("topics-{name}.jsonl")));
    let network = Arc::new(train(&read("ubuntu-train")?));
    std::fs::write(weights, network.to_bytes())?;
    for name in ["ubuntu", "other", "channel-two"] {
        println!("{name:12} {}", score(&read(name)?, &network));
    }
    Ok(())
}

fn train(logs: &[Log]) -> Network {
    let rng = &mut Rng::with_seed(1);
    let mut descent = Descent::new(rng);
    for epoch in 0..EPOCHS {
        let ranker = Ranker::new(Arc::new(descent.average.clone()));
        let freedom = if epoch < 2 { 0. } else { 0.5 };
        let lessons = logs.iter().flat_map(|log| lesson::examples(log, ranker.clone(), freedom, rng));
        let mut examples: Vec<_> = lessons.collect();
        rng.shuffle(&mut examples);
        descent.fit(&examples, 0.004 * (1. - f32::from(epoch) / f32::from(EPOCHS)));
    }
    descent.average
}

fn score(logs: &[Log], network: &Arc<Network>) -> Score {
    let mut score = Score::default();
    for log in logs {
        let mut replay = Replay::new(Ranker::new(network.clone()));
        let placed =
            log.iter().map(|(line, truth)| (*truth, replay.place(line).expect("parents come first")));
        score.add(&placed.filter_map(|(truth, topic)| Some((truth?, topic))).collect::<Vec<_>>());
    }
    score
}

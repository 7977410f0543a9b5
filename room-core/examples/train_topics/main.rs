//! Trains the topic ranker, and prints its scores: `train_topics DATA WEIGHTS [SEED]`.
//!
//! It trains twice: without the dev splits, to score them fairly, and then with them, for the weights that it
//! writes. docs/benchmarks.md describes the data. The same data and seed give the same weights.

mod descent;
mod lesson;
mod log;
mod score;
mod subjects;
mod team;

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use room_core::topic::Ranker;
use room_core::topic::ranker::{Network, Replay};

use descent::{Descent, Example};
use log::Log;
use score::Score;
use subjects::{Language, Subject};

const EPOCHS: u16 = 14;
/// Made afresh for each epoch.
const TEAM_CONVERSATIONS: usize = 900;
/// One written subject in so many is for dev. The seed says which.
const FOLDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (data, weights, seed) = match &arguments[..] {
        [data, weights] => (data, weights, 1),
        [data, weights, seed] => (data, weights, seed.parse::<u64>()?),
        _ => return Err("usage: train_topics DATA WEIGHTS [SEED]".into()),
    };
    let read = |name| log::read(&Path::new(data).join(format!("topics-{name}.jsonl")));
    let (irc, ubuntu, other, two) =
        (read("ubuntu-train")?, read("ubuntu")?, read("other")?, read("channel-two")?);
    let queries = Path::new(data).join("routing-queries.jsonl");
    let asides =
        std::fs::read_to_string(&queries).map_err(|error| format!("{}: {error}", queries.display()))?;
    let asides = subjects::asides(asides)?;
    let is_dev = |at: usize| at % FOLDS == seed as usize % FOLDS;
    let team = teams(&subjects::languages(is_dev), &[], false, &mut Rng::with_seed(0));

    let fair = train(&irc, &subjects::languages(|at| !is_dev(at)), &asides, seed);
    // The other channels count twice, since they are all that is not like Ubuntu's.
    let all = [&irc[..], &ubuntu, &other, &other, &two].concat();
    let shipped = train(&all, &subjects::languages(|_| true), &asides, seed);
    std::fs::write(weights, shipped.to_bytes()).map_err(|error| format!("{weights}: {error}"))?;

    println!("{:17}{:40}With them, as written", "One-to-one / F", "Trained without the dev splits");
    let held_out = log::written(include_str!("team/held-out.txt"));
    let splits = [
        ("ubuntu, dev", ubuntu),
        ("other, dev", other),
        ("channel-two, dev", two),
        ("team, dev", team),
        ("team, whole", held_out),
    ];
    for (name, logs) in splits {
        println!("{name:17}{:40}{}", score(&logs, &fair).to_string(), score(&logs, &shipped));
    }
    Ok(())
}

fn train(irc: &[Log], languages: &[Language], asides: &[Subject], seed: u64) -> Arc<Network> {
    let rng = &mut Rng::with_seed(seed);
    let mut descent = Descent::new(rng);
    for epoch in 0..EPOCHS {
        let ranker = Ranker::new(Arc::new(descent.average.clone()));
        let freedom = if epoch < 2 { 0. } else { 0.5 };
        let mut examples = Vec::new();
        for log in irc {
            examples.extend(lesson::examples(log, ranker.clone(), freedom, rng));
            examples.extend(lesson::examples(&log::thinned(log, rng), ranker.clone(), freedom, rng));
        }
        for log in teams(languages, asides, true, rng) {
            let lesson = lesson::examples(&log, ranker.clone(), 0., rng);
            examples.extend(lesson.into_iter().map(|example| of_a_team(example, rng)));
        }
        rng.shuffle(&mut examples);
        descent.fit(&examples, 0.004 * (1. - f32::from(epoch) / f32::from(EPOCHS)));
    }
    Arc::new(descent.average)
}

fn of_a_team(mut example: Example, rng: &mut Rng) -> Example {
    // Missing a new subject costs the most, since all of its messages then follow it into the wrong topic.
    example.weight = if example.is_right[0] { 3. } else { 1. };
    // There are few written messages, and without noise the network knows each by its length and cues.
    example.choices.message.iter_mut().for_each(|input| *input *= 0.6 + 0.8 * rng.f32());
    example
}

/// Half of them in English, which has as many subjects as the other two together.
fn teams(languages: &[Language], asides: &[Subject], is_disguised: bool, rng: &mut Rng) -> Vec<Log> {
    let turns = [0, 1, 0, 2].into_iter().cycle().take(TEAM_CONVERSATIONS);
    turns
        .map(|at| team::conversation(&languages[at], if at == 0 { asides } else { &[] }, is_disguised, rng))
        .collect()
}

/// Agents' replies are left out, since they take their topic without a choice.
fn score(logs: &[Log], network: &Arc<Network>) -> Score {
    let mut score = Score::default();
    for log in logs {
        let mut replay = Replay::new(Ranker::new(network.clone()));
        let scored = log.iter().filter_map(|(line, truth)| {
            let topic = replay.place(line).expect("parents come first");
            Some((truth.filter(|_| !line.agent)?, topic))
        });
        score.add(&scored.collect::<Vec<_>>());
    }
    score
}

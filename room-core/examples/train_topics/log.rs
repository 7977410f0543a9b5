//! Labelled conversations.

use std::error::Error;
use std::path::Path;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use room_core::topic::ranker::Line;
use serde::Deserialize;

/// Each line with its true topic, or `None` where it is only context.
pub type Log = Vec<(Line, Option<u64>)>;

#[derive(Deserialize)]
struct Row {
    log: String,
    topic: Option<u64>,
    #[serde(flatten)]
    line: Line,
}

pub fn read(path: &Path) -> Result<Vec<Log>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let rows = text.lines().zip(1..).map(|(row, number)| {
        serde_json::from_str(row).map_err(|error| format!("{}:{number}: {error}", path.display()))
    });
    let rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
    let logs = rows.chunk_by(|a, b| a.log == b.log);
    Ok(logs.map(|rows| rows.iter().map(|row| (row.line.clone(), row.topic)).collect()).collect())
}

/// The conversations of a file in the format of `team/held-out.txt`.
pub fn written(file: &str) -> Vec<Log> {
    let conversations = file.split("\n# ").skip(1).map(|conversation| {
        let mut script = Script::default();
        for line in conversation.lines().skip(1) {
            let parts: Vec<_> = line.splitn(4, ' ').collect();
            let [mark, pause, author, text] = parts[..] else { panic!("four parts are missing: {line}") };
            let (pause, author) = (pause.parse().expect("seconds"), author.trim_end_matches(':'));
            match mark {
                ">" => script.answer(pause, author, text.into()),
                _ => script.say(mark.as_bytes()[0].into(), pause, author, text.into()),
            }
        }
        script.log
    });
    conversations.collect()
}

/// Writes a log line by line. Pauses are in seconds.
#[derive(Default)]
pub struct Script {
    pub log: Log,
}

impl Script {
    pub fn say(&mut self, topic: u64, pause: i64, author: &str, text: String) {
        let before = self.log.last().map_or(Timestamp::UNIX_EPOCH, |(line, _)| line.at);
        let (id, at) = (self.log.len() as u64, before + SignedDuration::from_secs(pause));
        self.log
            .push((Line { id, at, author: author.into(), text, agent: false, parent: None }, Some(topic)));
    }

    /// An agent's reply to the last message of a person.
    pub fn answer(&mut self, pause: i64, agent: &str, text: String) {
        let (asked, topic) = self.log.iter().rfind(|(line, _)| !line.agent).expect("someone asked");
        let parent = Some(asked.id);
        self.say(topic.expect("scripts are labelled"), pause, agent, text);
        let (line, _) = self.log.last_mut().expect("it was just said");
        (line.agent, line.parent) = (true, parent);
    }
}

/// A quieter channel: some of the log's topics, at a slower pace, on a clock that has seconds.
pub fn thinned(log: &Log, rng: &mut Rng) -> Log {
    let (share, pace, seed) = (0.15 + 0.45 * rng.f32(), rng.i64(1..=4), rng.u64(..));
    let is_kept = |topic: u64| Rng::with_seed(seed ^ topic).f32() < share;
    let mut kept: Log = log.iter().filter(|(_, topic)| topic.is_none_or(is_kept)).cloned().collect();
    let mut times: Vec<_> =
        kept.iter().map(|(line, _)| pace * (line.at.as_second() + rng.i64(0..60))).collect();
    times.sort_unstable();
    for ((line, _), time) in kept.iter_mut().zip(times) {
        line.at = Timestamp::UNIX_EPOCH + SignedDuration::from_secs(time);
    }
    kept
}

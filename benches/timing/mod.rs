//! What the benchmarks share.

use std::time::{Duration, Instant};

use room_testkit::{Cli, Home};
use tokio::io::{AsyncBufReadExt, BufReader};

pub const RUNS: usize = 15;
pub const REPLY: &str = "Kingfisher";
/// Before each measurement, so that the start of a spare process disturbs none.
pub const REST: Duration = Duration::from_secs(1);

/// The baseline: from starting a CLI with its defaults to its first text.
pub async fn spawning(home: &Home, cli: Cli, message: &str) -> Duration {
    let (start, mut first) = (Instant::now(), None);
    let mut child = home.one_shot(cli, message).spawn().expect("the CLI starts");
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    while let Some(line) = lines.next_line().await.expect("text") {
        first = first.or(line.contains(REPLY).then(|| start.elapsed()));
    }
    child.wait().await.expect("it exits");
    first.expect("it replied")
}

pub async fn timed(work: impl Future) -> Duration {
    let start = Instant::now();
    work.await;
    start.elapsed()
}

pub fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

//! Turns what a program said into words that a whole conversation may read.

use std::io;

use room_core::port::Failure;
use room_sandbox::Stderr;
use tokio::io::AsyncReadExt;

use crate::transcript::Transcript;

pub(crate) const UNAVAILABLE: &str = "its model is busy or out of reach (try again shortly)";

const QUOTE_CHARS: usize = 300;
const STDERR_BYTES: usize = 8 * 1024;

/// `summary`, followed by what the program `said`, less `secrets` and any word that could be a path, address or key.
pub(crate) fn quoting(summary: &str, said: &str, secrets: &[String]) -> Failure {
    let said = Transcript::whole(said, secrets);
    // Below the level that a serving room logs, since it may hold anything. `room doctor` shows it.
    tracing::info!("{summary}: {said:?}");
    let words = said.split_whitespace().map(|word| if may_be_private(word) { "…" } else { word });
    let quote: String =
        words.collect::<Vec<_>>().join(" ").chars().filter(|c| !c.is_control()).take(QUOTE_CHARS).collect();
    Failure::Other(if quote.is_empty() { summary.into() } else { format!("{summary}: {quote}") })
}

fn may_be_private(word: &str) -> bool {
    let is_key =
        word.len() >= 32 || word.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("sk-");
    let has_port = word.split(':').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_key || has_port || word.contains(['/', '\\', '@'])
}

pub(crate) fn cannot_start(error: io::Error) -> Failure {
    Failure::Other(format!("its program could not be started: {}", error.kind()))
}

pub(crate) fn cannot_write(error: io::Error) -> Failure {
    Failure::Other(format!("its folder in the room's data could not be written: {}", error.kind()))
}

/// Drains `stderr`, so that the program never blocks on it, and returns the last lines.
pub(crate) async fn last_words(mut stderr: Stderr) -> String {
    let mut tail = Vec::new();
    while stderr.read_buf(&mut tail).await.is_ok_and(|read| read > 0) {
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
    }
    let tail = String::from_utf8_lossy(&tail);
    let lines: Vec<_> = tail.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(2)..].join("\n")
}

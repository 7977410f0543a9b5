//! The time to give a message its topic, after a short history and after a long one.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use jiff::Timestamp;
use room_core::MAX_MESSAGE_BYTES;
use room_core::topic::{Clusterer, Message, Ranker, TopicId};

const TIMED: usize = 2000;
/// About 16 words.
const USUAL_BYTES: usize = 90;

/// Thirty people on ten subjects at a time, which keep changing, so the ranker's memory of topics stays full.
struct Chat {
    ranker: Ranker,
    rng: Rng,
    messages: u32,
}

impl Chat {
    /// The microseconds that choosing and learning took. It learns the true topic, so the load owes nothing to the weights.
    fn post(&mut self, bytes: usize) -> f64 {
        let subject = self.messages / 20 + self.rng.u32(..10);
        let (author, text) = (format!("person{}", self.rng.u8(..30)), self.text(subject, bytes));
        let at = Timestamp::from_second(20 * i64::from(self.messages)).expect("within range");
        let message = Message { at, author: &author, is_agent: false, replies_to: None, text: &text };
        self.messages += 1;
        let start = Instant::now();
        black_box(self.ranker.choose(&message));
        self.ranker.learn(&message, TopicId(subject));
        start.elapsed().as_secs_f64() * 1e6
    }

    /// Half of the words are grammar, and the rest are the subject's own or shared by all.
    fn text(&mut self, subject: u32, bytes: usize) -> String {
        let mut text = if self.rng.bool() { format!("person{}: ", self.rng.u8(..30)) } else { String::new() };
        while text.len() < bytes {
            let owner = if self.rng.bool() { u64::from(subject) + 1 } else { 0 };
            let mut spelling = Rng::with_seed(owner << 8 | self.rng.u64(..200));
            text.extend((0..7).map(|_| spelling.lowercase()));
            text += [" the ", " is ", " of ", " and ", " it ", " to "][self.rng.usize(..6)];
        }
        text
    }
}

fn main() {
    let mut chat = Chat { ranker: Ranker::default(), rng: Rng::with_seed(1), messages: 0 };
    println!("| History | Message | Median | 99th percentile |\n|---|---|---|---|");
    let rows =
        [(1000, USUAL_BYTES), (1_000_000, USUAL_BYTES), (1_000_000, 2048), (1_000_000, MAX_MESSAGE_BYTES)];
    for (history, bytes) in rows {
        while chat.messages < history {
            chat.post(USUAL_BYTES);
        }
        let mut times: Vec<f64> = (0..TIMED).map(|_| chat.post(bytes)).collect();
        times.sort_by(f64::total_cmp);
        println!(
            "| {history} | {bytes} bytes | {:.0} µs | {:.0} µs |",
            times[TIMED / 2],
            times[TIMED * 99 / 100]
        );
    }
}

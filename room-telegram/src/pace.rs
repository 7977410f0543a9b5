//! Keeps messages within Telegram's rates.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// How many messages a quiet chat may take at once.
const BURST: u32 = 3;
const PRIVATE_GAP: Duration = Duration::from_secs(1);
/// Leaves room for the burst, so that no minute holds more than 20 messages.
const GROUP_GAP: Duration = Duration::from_millis(3400);
const OVERALL_PER_SECOND: usize = 30;
/// Keeps an absurd `retry_after` from overflowing the clock.
const LONGEST_HOLD: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The rates of one bot. Every task that sends for it shares this.
#[derive(Default)]
pub struct Pace {
    /// When each chat has its whole burst again. A chat that already has it is left out.
    rested_at: Mutex<HashMap<i64, Instant>>,
    /// When the latest messages went, oldest first. Tokio's lock is fair, so chats go in the order they came.
    latest: tokio::sync::Mutex<VecDeque<Instant>>,
}

impl Pace {
    /// Waits until a message may go to `chat`, and counts it. A wait that is cancelled counts nothing.
    pub async fn turn(&self, chat: i64) {
        loop {
            while let Some(ready_at) = self.busy_until(chat) {
                sleep_until(ready_at).await;
            }
            let mut latest = self.latest.lock().await;
            if latest.len() == OVERALL_PER_SECOND {
                sleep_until(latest[0] + Duration::from_secs(1)).await;
                latest.pop_front();
            }
            // A hold, or another message to this chat, may have come in the meantime.
            if self.busy_until(chat).is_none() {
                latest.push_back(Instant::now());
                self.postpone(chat, |rested_at| rested_at + gap(chat));
                return;
            }
        }
    }

    /// Lets nothing go to `chat` for `wait`, not even a message that is already waiting.
    pub fn hold(&self, chat: i64, wait: Duration) {
        let until = Instant::now() + wait.min(LONGEST_HOLD);
        self.postpone(chat, |rested_at| rested_at.max(until + head_start(chat)));
    }

    fn busy_until(&self, chat: i64) -> Option<Instant> {
        let rested_at = *self.chats().get(&chat)?;
        (rested_at > Instant::now() + head_start(chat)).then(|| rested_at - head_start(chat))
    }

    fn postpone(&self, chat: i64, later: impl FnOnce(Instant) -> Instant) {
        let (mut chats, now) = (self.chats(), Instant::now());
        chats.retain(|_, rested_at| *rested_at > now);
        let rested_at = chats.entry(chat).or_insert(now);
        *rested_at = later(*rested_at);
    }

    fn chats(&self) -> MutexGuard<'_, HashMap<i64, Instant>> {
        self.rested_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn gap(chat: i64) -> Duration {
    if chat < 0 { GROUP_GAP } else { PRIVATE_GAP }
}

/// How long before a chat is fully rested its next message may go.
fn head_start(chat: i64) -> Duration {
    gap(chat) * (BURST - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn rested_chats_are_forgotten() {
        let pace = Pace::default();
        for chat in 1..3000 {
            pace.turn(chat).await;
        }
        assert!(pace.chats().len() <= OVERALL_PER_SECOND);
    }
}

//! How fast the bot may send and edit. Telegram does not publish its exact rule, so this one is a little
//! more lenient than its advice: one a second in a chat, 20 a minute in a group, 30 a second in all.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::refusal::Refusal;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Everywhere,
    Chat(i64),
    Method(&'static str),
}

#[derive(Default)]
pub struct Rates {
    pub are_lifted: bool,
    /// When each scope has its whole burst again.
    rested_at: HashMap<Scope, Instant>,
    held_until: HashMap<Scope, Instant>,
}

impl Rates {
    /// Counts a message to `chat`, unless it comes too soon.
    pub fn count(&mut self, chat: i64) -> Result<(), Refusal> {
        if self.are_lifted {
            return Ok(());
        }
        let now = Instant::now();
        let in_chat = if chat < 0 { (Scope::Chat(chat), 5, 2900) } else { (Scope::Chat(chat), 4, 900) };
        let mut counted = Vec::new();
        for (scope, burst, gap) in [in_chat, (Scope::Everywhere, 40, 28)] {
            let gap = Duration::from_millis(gap);
            let rested_at = self.rested_at.get(&scope).map_or(now, |at| now.max(*at)) + gap;
            let early = (rested_at - now).saturating_sub(gap * burst);
            if !early.is_zero() {
                return Err(self.hold(Scope::Chat(chat), seconds(early)).violation());
            }
            counted.push((scope, rested_at));
        }
        self.rested_at.extend(counted);
        Ok(())
    }

    pub fn hold(&mut self, scope: Scope, seconds: u64) -> Refusal {
        self.held_until.insert(scope, Instant::now() + Duration::from_secs(seconds));
        Refusal::retry_after(seconds)
    }

    pub fn check_hold(&self, scope: Scope) -> Result<(), Refusal> {
        let left = self.held_until.get(&scope).map(|until| *until - Instant::now()).unwrap_or_default();
        if left.is_zero() { Ok(()) } else { Err(Refusal::retry_after(seconds(left)).violation()) }
    }
}

fn seconds(wait: Duration) -> u64 {
    wait.as_secs_f64().ceil() as u64
}

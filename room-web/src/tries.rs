//! A limit on guessing. It is for all clients together: an address is no name, least of all behind a tunnel.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct Tries {
    /// In a minute.
    most: usize,
    /// When the misses of the last minute were, oldest first.
    misses: Mutex<VecDeque<Instant>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Denial {
    Wrong,
    /// The guess was not looked at.
    Limited {
        seconds: u64,
    },
}

impl Tries {
    pub fn new(most: usize) -> Self {
        Self { most, misses: Mutex::default() }
    }

    pub fn check(&self, now: Instant, is_right: impl FnOnce() -> bool) -> Result<(), Denial> {
        // Held until the miss is counted, so that guesses sent at once cannot share a place.
        let mut misses = self.misses.lock().unwrap_or_else(PoisonError::into_inner);
        misses.retain(|at| now < *at + WINDOW);
        if misses.len() >= self.most {
            return Err(Denial::Limited { seconds: (misses[0] + WINDOW - now).as_secs_f64().ceil() as u64 });
        }
        if is_right() {
            return Ok(());
        }
        misses.push_back(now);
        Err(Denial::Wrong)
    }
}

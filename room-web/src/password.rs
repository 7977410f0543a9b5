//! The owner's password, and the limit on guessing it.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// For all clients together: an address is no name, least of all behind a tunnel.
const GUESSES: usize = 5;
const WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct Password {
    digest: [u8; 32],
    /// When the wrong guesses of the last minute were made, oldest first.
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

impl Password {
    pub fn new(password: &str) -> Self {
        Self { digest: Sha256::digest(password).into(), misses: Mutex::default() }
    }

    pub fn check(&self, guess: &str, now: Instant) -> Result<(), Denial> {
        let guess: [u8; 32] = Sha256::digest(guess).into();
        // Held until the miss is counted, so that guesses sent at once cannot share a place.
        let mut misses = self.misses.lock().unwrap_or_else(PoisonError::into_inner);
        misses.retain(|at| now < *at + WINDOW);
        if misses.len() >= GUESSES {
            return Err(Denial::Limited { seconds: (misses[0] + WINDOW - now).as_secs_f64().ceil() as u64 });
        }
        if guess.ct_eq(&self.digest).into() {
            return Ok(());
        }
        misses.push_back(now);
        Err(Denial::Wrong)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_counts_for_a_minute_and_nothing_else_counts() {
        let (password, start) = (Password::new("right"), Instant::now());
        for (second, guess, answer) in [
            (0, "right", Ok(())),
            (0, "Right", Err(Denial::Wrong)),
            (10, "", Err(Denial::Wrong)),
            (10, "right ", Err(Denial::Wrong)),
            (10, "righ", Err(Denial::Wrong)),
            (10, "right", Ok(())),
            (10, "wrong", Err(Denial::Wrong)),
            (20, "right", Err(Denial::Limited { seconds: 40 })),
            (59, "wrong", Err(Denial::Limited { seconds: 1 })),
            (60, "right", Ok(())),
            (60, "wrong", Err(Denial::Wrong)),
            (60, "right", Err(Denial::Limited { seconds: 10 })),
        ] {
            assert_eq!(
                password.check(guess, start + Duration::from_secs(second)),
                answer,
                "{second} {guess}"
            );
        }
    }
}

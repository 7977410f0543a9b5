//! The owner's password, and the limit on guessing it.

use std::time::Instant;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::tries::{Denial, Tries};

const GUESSES: usize = 5;

pub(crate) struct Password {
    digest: [u8; 32],
    tries: Tries,
}

impl Password {
    pub fn new(password: &str) -> Self {
        Self { digest: Sha256::digest(password).into(), tries: Tries::new(GUESSES) }
    }

    pub fn check(&self, guess: &str, now: Instant) -> Result<(), Denial> {
        let guess: [u8; 32] = Sha256::digest(guess).into();
        self.tries.check(now, || guess.ct_eq(&self.digest).into())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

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

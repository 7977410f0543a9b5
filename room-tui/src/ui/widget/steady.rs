//! Keeps a key that was meant for something else from deciding a card that has just come.

use crossterm::event::KeyEvent;
use jiff::{SignedDuration, Timestamp};
use room_core::approval::{ApprovalId, Verdict};

use crate::ui::key;

const SETTLES: SignedDuration = SignedDuration::from_millis(500);

/// The card on the screen, and since when. An approval's text never changes under its number.
#[derive(Default)]
pub struct Steady(Option<(ApprovalId, Timestamp)>);

impl Steady {
    pub fn show(&mut self, card: Option<ApprovalId>, now: Timestamp) {
        if self.shown() != card {
            self.0 = card.map(|id| (id, now));
        }
    }

    pub fn shown(&self) -> Option<ApprovalId> {
        self.0.map(|(id, _)| id)
    }

    /// What a key decides, if anything. Any other letter starts the wait anew: whoever types words takes this for the
    /// chat, and an `a` among them means nothing.
    pub fn decision(&mut self, key: KeyEvent, now: Timestamp) -> Option<(ApprovalId, Verdict)> {
        match key::letter(key)? {
            'a' => Some((self.settled(now)?, Verdict::Approved)),
            'x' => Some((self.settled(now)?, Verdict::Rejected)),
            _ => {
                self.0.iter_mut().for_each(|(_, since)| *since = now);
                None
            }
        }
    }

    /// The card, once it has been there for long enough to be seen.
    pub fn settled(&self, now: Timestamp) -> Option<ApprovalId> {
        self.0.filter(|(_, since)| now.duration_since(*since).abs() >= SETTLES).map(|(id, _)| id)
    }
}

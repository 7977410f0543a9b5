//! Keeps a key that was meant for something else from deciding a card that has just come.

use jiff::{SignedDuration, Timestamp};
use room_core::approval::ApprovalId;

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

    /// The card, once it has been there for long enough to be seen.
    pub fn settled(&self, now: Timestamp) -> Option<ApprovalId> {
        self.0.filter(|(_, since)| now.duration_since(*since).abs() >= SETTLES).map(|(id, _)| id)
    }
}

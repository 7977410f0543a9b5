//! The names that newcomers get. They are in plain letters, so that none can pass for another, and nobody has had
//! them, since a name comes with its history.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{ParticipantId, Refusal, Role, Room, phrase};

impl ParticipantId {
    /// What someone typed, without accents and with dashes for spaces and dots. `None` unless that leaves a plain name.
    pub fn plain(typed: &str) -> Option<Self> {
        let letters: String = typed.nfkd().filter(|c| !is_combining_mark(*c)).collect();
        let words: Vec<_> = letters.split([' ', '.']).filter(|word| !word.is_empty()).collect();
        let id: Self = words.join("-").parse().ok()?;
        (id.is_ascii() && id.starts_with(char::is_alphabetic)).then_some(id)
    }
}

impl Room {
    /// The name that a newcomer asks for, if they may have it.
    pub(crate) fn free_name(&self, typed: &str) -> Result<ParticipantId, Refusal> {
        let id = ParticipantId::plain(typed)
            .ok_or_else(|| Refusal::OtherName(phrase!("name-in-plain-letters")))?;
        match self.is_unused(&id) && id.parse::<Role>().is_err() {
            true => Ok(id),
            false => Err(Refusal::OtherName(phrase!("name-is-someones", name = &id))),
        }
    }
}

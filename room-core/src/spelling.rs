//! Guesses what a misspelt word was meant to be.

use crate::{Phrase, phrase};

/// The candidate within `edits` slips of `word`, letter case aside. The nearest wins.
pub fn within<T: AsRef<str>>(edits: usize, word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().chars().count().abs_diff(length) <= edits)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= edits)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The candidate that `word` probably stands for: about one slip in three letters.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    within((word.chars().count() / 3).clamp(1, 6), word, candidates)
}

/// A sentence that offers the nearest candidate, or else lists them all.
pub fn offer<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Phrase {
    let all: Vec<T> = candidates.into_iter().collect();
    let all: Vec<&str> = all.iter().map(T::as_ref).collect();
    match nearest(word, &all) {
        Some(meant) => phrase!("did-you-mean", meant = *meant),
        None if all.is_empty() => phrase!("there-are-none"),
        None => phrase!("choose-from", names = all.join("`, `")),
    }
}

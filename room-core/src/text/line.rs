//! Text from outside as one short line.

use crate::id::is_plain;

pub(crate) fn one_line(text: &str) -> String {
    let words = text.split_whitespace().map(|word| word.chars().filter(is_plain).collect::<String>());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// To at most `chars`, at a space if there is one near.
pub(crate) fn shorten(text: &str, chars: usize) -> String {
    if text.chars().nth(chars).is_none() {
        return text.into();
    }
    let start: String = text.chars().take(chars - 1).collect();
    let whole_words = start.rsplit_once(' ').map(|(words, _)| words).filter(|it| 2 * it.len() > start.len());
    format!("{}…", whole_words.unwrap_or(&start).trim_end_matches([',', ';', ':']))
}

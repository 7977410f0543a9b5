//! Finds `@name` in Markdown, and tells a call from a passing reference.

mod confirmation;
mod prose;

use std::ops::Range;

pub use prose::{Prose, markdown};

use crate::id::is_name_char;
use prose::OPAQUE;

pub(crate) const ALL: [&str; 2] = ["all", "todos"];

/// Whether a mention calls every agent.
pub fn means_all(name: &str) -> bool {
    ALL.contains(&name)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention<'a> {
    /// It may be nobody's.
    pub name: &'a str,
    /// With the `@`.
    pub span: Range<usize>,
}

/// A mention that opens a sentence, a line or a list item, alone or in a run such as `@a and @b`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address<'a> {
    pub name: &'a str,
    /// Whether what is said to them, up to the next address, holds a question.
    pub asks: bool,
}

/// Every `@name` in plain text that is not part of an address, a URL, a path or a package's name.
pub fn find(text: &str) -> Vec<Mention<'_>> {
    let mut found: Vec<Mention<'_>> = Vec::new();
    let mut in_url = false;
    for (at, c) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        in_url = !c.is_whitespace() && (in_url || rest.starts_with("://") || rest.starts_with("www."));
        if c != '@' || in_url {
            continue;
        }
        let follows_mention = found.last().is_some_and(|last| &text[last.span.end..at] == "/");
        let glued = before.ends_with(|c| is_word_char(c) || matches!(c, '/' | '\\' | '@' | '='));
        if glued && !follows_mention {
            continue;
        }
        let name = leading_name(&rest[1..]);
        let after = &rest[1 + name.len()..];
        let goes_on = after.strip_prefix(['/', '.', '@']).is_some_and(|more| more.starts_with(is_word_char));
        if !name.is_empty() && !goes_on {
            found.push(Mention { name, span: at..at + 1 + name.len() });
        }
    }
    found
}

impl Prose {
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        find(self.as_str())
    }

    /// The mentions by which an agent calls another.
    pub fn addresses(&self) -> Vec<Address<'_>> {
        let text = self.as_str();
        let mut runs: Vec<Vec<Mention<'_>>> = Vec::new();
        for mention in self.mentions() {
            if text[mention.span.end..].strip_prefix(['\'', '’']).is_some_and(|rest| rest.starts_with('s'))
            {
                continue;
            }
            match runs.last_mut() {
                Some(run) if joins(&text[run[run.len() - 1].span.end..mention.span.start]) => {
                    run.push(mention)
                }
                _ if opens_sentence(&text[..mention.span.start]) => runs.push(vec![mention]),
                _ => {}
            }
        }
        let ends = runs.iter().skip(1).map(|run| run[0].span.start).chain([text.len()]);
        let addresses = runs.iter().zip(ends).flat_map(|(run, end)| {
            let asks = has_question(&text[run[0].span.start..end]);
            run.iter().map(move |mention| Address { name: mention.name, asks })
        });
        addresses.collect()
    }
}

/// A letter or digit of a script that puts spaces between words, so that touching it means being part of it.
fn is_word_char(c: char) -> bool {
    let unspaced = matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}');
    c.is_alphanumeric() && !unspaced
}

fn leading_name(text: &str) -> &str {
    let spaced = text.starts_with(is_word_char);
    let ends = |c: char| !is_name_char(c) || (spaced && c.is_alphanumeric() && !is_word_char(c));
    let name = &text[..text.find(ends).unwrap_or(text.len())];
    name.split("--").next().unwrap_or(name).trim_end_matches(['-', '_'])
}

fn joins(between: &str) -> bool {
    between.len() < 8 && matches!(between.trim_matches([' ', ',']), "" | "and" | "e" | "y" | "&" | "+" | "/")
}

fn opens_sentence(before: &str) -> bool {
    let ends_sentence = |c| matches!(c, '.' | '!' | '?' | '\n' | '。');
    let is_lead_in = |c: char| !c.is_alphanumeric() && c != OPAQUE && !ends_sentence(c);
    let earlier = before.trim_end_matches(is_lead_in);
    let quoted = before.ends_with(['"', '\'', '“', '‘', '«']);
    let abbreviated = ["e.g.", "i.e.", " vs.", " cf.", " ex.", " ej."].iter().any(|it| earlier.ends_with(it));
    (earlier.is_empty() || earlier.ends_with(ends_sentence)) && !quoted && !abbreviated
}

fn has_question(text: &str) -> bool {
    text.split_whitespace()
        .any(|word| word.contains(['?', '¿']) && (word.ends_with('?') || !word.contains("://")))
}

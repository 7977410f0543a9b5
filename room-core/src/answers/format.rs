use std::collections::HashMap;

use super::{Entry, sections, sheet};

/// How a file of the answer base is written. Errors are sentences that lack only the file's name in front.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A heading is an entry. Under it, `Q:` lines are example questions and the rest is the answer.
    Markdown,
    /// A row is a question and its answer. Rows with the same answer are one entry, headed by the first question.
    Csv,
}

/// An entry, and the heading or file that it stands under.
pub struct Placed {
    pub(super) parent: Option<String>,
    pub(super) entry: Entry,
}

impl Placed {
    /// A heading that comes twice gets its parent in front: `Shipping: Europe`, `Returns: Europe`.
    pub fn entries(placed: Vec<Self>) -> Vec<Entry> {
        let mut counts = HashMap::<_, usize>::new();
        placed.iter().for_each(|it| *counts.entry(it.entry.heading.to_lowercase()).or_default() += 1);
        let told_apart =
            |Self { parent, entry }| match parent.filter(|_| counts[&entry.heading.to_lowercase()] > 1) {
                Some(parent) => Entry { heading: format!("{parent}: {}", entry.heading), ..entry },
                None => entry,
            };
        placed.into_iter().map(told_apart).collect()
    }
}

impl Format {
    pub fn entries(self, text: &str) -> Result<Vec<Entry>, String> {
        self.placed(None, text).map(Placed::entries)
    }

    /// For one of several files, whose `title` heads any Markdown before its first heading.
    pub fn placed(self, title: Option<&str>, text: &str) -> Result<Vec<Placed>, String> {
        match self {
            Self::Csv => Ok(sheet::entries(text)?.into_iter().map(|entry| Placed { parent: None, entry }).collect()),
            Self::Markdown => match sections::placed(title, text) {
                none if none.is_empty() && !sections::is_outline(text) => Err(
                    "has no entries. Write each as a Markdown heading, such as `## Opening hours`, with its answer \
                    below it. Lines that start with `Q:` are example questions."
                        .into(),
                ),
                entries => Ok(entries),
            },
        }
    }

    /// What to append to `text` so that it holds `entry`: nothing, if it does already.
    pub fn addition(self, entry: &Entry, text: &str) -> Result<String, String> {
        match self {
            Self::Csv => sheet::addition(entry, text),
            Self::Markdown => Ok(entry.addition_to(text)),
        }
    }
}

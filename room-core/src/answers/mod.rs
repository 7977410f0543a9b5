//! The answer base: questions and answers that the owner keeps in Markdown or CSV.
//!
//! ```
//! use room_core::answers::Base;
//!
//! let base = Base::parse("## Opening hours\nQ: When are you open?\nFrom 9 to 5, except on Sundays.");
//! assert!(base.search("Hi! What time do you open?", 3)[0].matches);
//! assert!(!base.search("Do you sell bicycles?", 3).iter().any(|hit| hit.matches));
//! ```

mod entry;
mod format;
mod index;
mod lines;
mod sections;
mod sheet;
mod syntax;

use std::sync::Arc;

pub use entry::Entry;
pub use format::{Format, Placed};
pub use index::{Document, Index, Ranked};

use crate::port::Embedder;

#[derive(Default)]
pub struct Base {
    entries: Vec<Entry>,
    index: Index,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit<'a> {
    pub entry: &'a Entry,
    /// From 0 to 1.
    pub score: f32,
    /// Whether the entry is about what was asked, and not merely the least bad; and has an answer.
    pub matches: bool,
}

impl Base {
    /// Searched by words alone.
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { index: Index::new(&documents(&entries)), entries }
    }

    /// Searched by meaning too.
    pub fn with_embedder(entries: Vec<Entry>, embedder: Arc<dyn Embedder>) -> Result<Self, String> {
        Ok(Self { index: Index::with_embedder(&documents(&entries), embedder)?, entries })
    }

    /// The entries of some [Markdown](Format::Markdown), searched by words alone.
    pub fn parse(markdown: &str) -> Self {
        Self::new(Placed::entries(sections::placed(None, markdown)))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that have anything in common with `question`, best first.
    pub fn search(&self, question: &str, limit: usize) -> Vec<Hit<'_>> {
        let hit = |Ranked { id, score, matches }| {
            let entry: &Entry = &self.entries[id];
            Hit { entry, score, matches: matches && !entry.answer.is_empty() }
        };
        self.index.search(question, limit).into_iter().map(hit).collect()
    }
}

fn documents(entries: &[Entry]) -> Vec<Document<'_>> {
    entries.iter().map(|entry| Document::new(&entry.heading, &entry.questions, &entry.answer)).collect()
}

impl std::fmt::Debug for Base {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Base({} entries)", self.entries.len())
    }
}

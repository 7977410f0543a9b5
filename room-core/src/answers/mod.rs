//! The answer base: questions and answers that the owner keeps in Markdown.
//!
//! ```
//! use room_core::answers::Base;
//!
//! let base = Base::parse("## Opening hours\nQ: When are you open?\nFrom 9 to 5, except on Sundays.");
//! assert!(base.search("Hi! What time do you open?", 3)[0].matches);
//! assert!(!base.search("Do you sell bicycles?", 3).iter().any(|hit| hit.matches));
//! ```

mod entry;
mod index;
mod lines;
mod sections;
mod syntax;

pub use entry::Entry;
pub use index::{Document, Index, Ranked};
pub use sections::is_outline;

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
    /// Whether the entry is about what was asked, and not merely the least bad.
    pub matches: bool,
}

impl Base {
    /// A heading is an entry. Under it, `Q:` lines are example questions and the rest is the answer.
    pub fn parse(markdown: &str) -> Self {
        let entries = sections::entries(markdown);
        let index = Index::new(entries.iter().map(|entry| Document {
            titles: [&entry.heading].into_iter().chain(&entry.questions).map(String::as_str).collect(),
            body: &entry.answer,
        }));
        Self { entries, index }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that have anything in common with `question`, best first.
    pub fn search(&self, question: &str, limit: usize) -> Vec<Hit<'_>> {
        let hit = |Ranked { id, score, matches }| Hit { entry: &self.entries[id], score, matches };
        self.index.search(question, limit).into_iter().map(hit).collect()
    }
}

impl std::fmt::Debug for Base {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Base({} entries)", self.entries.len())
    }
}

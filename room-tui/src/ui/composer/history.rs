//! What was sent before, to send again.

use std::collections::HashMap;

const MAX_ENTRIES: usize = 500;

pub struct History {
    /// The oldest first.
    pub entries: Vec<String>,
    /// The entry on the screen. One past the last is the new message.
    at: usize,
    /// What was left in each place, so that moving on loses nothing.
    edits: HashMap<usize, String>,
}

impl History {
    pub fn new(mut entries: Vec<String>) -> Self {
        entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
        Self { at: entries.len(), entries, edits: HashMap::new() }
    }

    /// The text to show in place of `shown`, or `None` at either end.
    pub fn step(&mut self, by: isize, shown: String) -> Option<String> {
        let next = self.at.checked_add_signed(by).filter(|next| *next <= self.entries.len())?;
        self.edits.insert(std::mem::replace(&mut self.at, next), shown);
        Some(self.edits.remove(&next).or_else(|| self.entries.get(next).cloned()).unwrap_or_default())
    }

    /// Goes back to the new message, and gives what was half typed there if it had been left.
    pub fn leave(&mut self) -> String {
        self.at = self.entries.len();
        std::mem::take(&mut self.edits).remove(&self.at).unwrap_or_default()
    }

    pub fn push(&mut self, text: &str) {
        let mut entries = std::mem::take(&mut self.entries);
        if !text.trim().is_empty() && entries.last().is_none_or(|last| last != text) {
            entries.push(text.into());
        }
        *self = Self::new(entries);
    }
}

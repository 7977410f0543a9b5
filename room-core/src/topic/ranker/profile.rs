//! The words of a topic.

use std::cmp::Reverse;

use super::key::Key;
use super::reading::Reading;
use super::vocabulary::Fields;

const MAX_ENTRIES: usize = 160;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    key: Key,
    /// In how many messages of people, and of agents, it stood.
    pub said: u8,
    pub answered: u8,
    /// How many messages people have added to the topic since it last stood in one.
    pub age: u8,
    /// It stood in the topic's first message, which most often names the subject.
    pub is_founding: bool,
}

impl Entry {
    /// A person's word outlasts an agent's, of which there are far more.
    fn worth(&self) -> i32 {
        let uses = 8 * i32::from(self.said.min(4)) + 2 * i32::from(self.answered.min(4));
        uses + 64 * i32::from(self.is_founding) - i32::from(self.age)
    }
}

#[derive(Clone, Default)]
pub(super) struct Profile {
    /// In order of key.
    entries: Vec<Entry>,
    /// Each key's bit, which spares most searches.
    bits: [u64; 16],
    /// The fields that people's words, and agents' words, have touched.
    pub said: Fields,
    pub answered: Fields,
    /// Those of its first message, and those that people came back to.
    pub central: Fields,
}

impl Profile {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The entry for a word, or else one akin to it, and whether it is the word itself.
    pub fn find(&self, key: Key) -> Option<(&Entry, bool)> {
        let (word, bit) = key.bit();
        if self.bits[word] & bit == 0 {
            return None;
        }
        match self.entries.binary_search_by_key(&key, |entry| entry.key) {
            Ok(at) => Some((&self.entries[at], true)),
            Err(at) => {
                let mut neighbours = self.entries[at.saturating_sub(1)..].iter().take(2);
                neighbours.find(|entry| entry.key.is_akin(key)).map(|entry| (entry, false))
            }
        }
    }

    pub fn add(&mut self, reading: &Reading, is_agent: bool) {
        let is_founding = self.entries.is_empty() && !is_agent;
        if is_agent {
            self.answered.extend(reading.fields);
        } else {
            self.central.extend(if is_founding { reading.fields } else { reading.fields.shared(self.said) });
            self.said.extend(reading.fields);
            self.entries.iter_mut().for_each(|entry| entry.age = entry.age.saturating_add(1));
        }
        let mut entries = self.entries.clone();
        for term in &reading.terms {
            let at = self.entries.binary_search_by_key(&term.key, |entry| entry.key).unwrap_or_else(|_| {
                entries.push(Entry { key: term.key, said: 0, answered: 0, age: 0, is_founding });
                entries.len() - 1
            });
            let entry = &mut entries[at];
            let count = if is_agent { &mut entry.answered } else { &mut entry.said };
            *count = count.saturating_add(1);
            entry.age = 0;
        }
        if entries.len() > MAX_ENTRIES {
            entries.select_nth_unstable_by_key(MAX_ENTRIES, |entry| (Reverse(entry.worth()), entry.key));
            entries.truncate(MAX_ENTRIES);
        }
        entries.sort_unstable_by_key(|entry| entry.key);
        entries.shrink_to_fit();
        self.bits = [0; _];
        entries.iter().map(|entry| entry.key.bit()).for_each(|(word, bit)| self.bits[word] |= bit);
        self.entries = entries;
    }
}

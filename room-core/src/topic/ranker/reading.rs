//! A message's text as the ranker sees it: whom it names, its cues and its words.

use super::key::Key;
use super::people::{Name, People};
use super::vocabulary::{Cue, Cues, Fields, meaning, root};
use crate::text::{Kind, kind, stands_alone, words};
use crate::topic::Message;

/// The start of a long message says what it is about.
const MAX_BYTES: usize = 2000;
const MAX_TERMS: usize = 64;

pub(super) struct Term {
    pub key: Key,
    /// It could name a subject.
    pub is_telling: bool,
    pub fields: Fields,
}

pub(super) struct Reading {
    pub author: Name,
    /// The first people that it names. An agent is never among them: it is asked about anything.
    pub to: [Option<Name>; 2],
    pub cues: Cues,
    /// In words.
    pub length: u16,
    pub terms: Vec<Term>,
    pub fields: Fields,
}

impl Reading {
    pub fn of(message: &Message<'_>, people: &People) -> Self {
        let text = &message.text[..message.text.floor_char_boundary(MAX_BYTES)];
        let (to, cues, length, terms, fields) = Default::default();
        let mut reading = Self { author: Name::of(message.author), to, cues, length, terms, fields };
        if let Some(name) = message.replies_to.map(Name::of).filter(|name| people.get(*name).is_some()) {
            reading.name(name, true);
        }
        let prose = reading.take_names(text, people);
        reading.cues.set(Cue::Asks, prose.contains(['?', '？']));
        reading.cues.set(Cue::Commands, prose.starts_with('!'));
        reading.cues.set(Cue::Links, prose.contains("://"));
        reading.take_words(&words(&prose));
        reading
    }

    /// Gives the text without them.
    fn take_names(&mut self, text: &str, people: &People) -> String {
        let mut prose = String::with_capacity(text.len() + 1);
        for token in text.split_whitespace() {
            let (name, is_first) = (Name::of(token), prose.is_empty());
            let is_handle = token.starts_with('@');
            if people.agents.contains(&name) {
                continue;
            }
            let hails = is_first && !is_handle && token.ends_with([':', ',']);
            let is_plain = || kind(&token.trim_matches([':', ',']).to_lowercase()) != Kind::Telling;
            let named = match people.get(name) {
                Some(_) => (is_handle || hails || !is_plain()).then_some(name),
                None => (hails && !is_plain()).then(|| people.resembling(name)).flatten(),
            };
            match named {
                Some(name) => self.name(name, is_first),
                None if is_handle => {}
                None => {
                    self.cues.set(Cue::Hails, hails && !is_plain());
                    prose.extend([token, " "]);
                }
            }
        }
        prose
    }

    fn name(&mut self, name: Name, leads: bool) {
        if name != self.author && self.to[0] != Some(name) {
            self.cues.set(Cue::Leads, leads);
            self.to[usize::from(self.to[0].is_some())].get_or_insert(name);
        }
    }

    fn take_words(&mut self, words: &[String]) {
        self.length = words.len() as u16;
        let mut pair = String::new();
        for (position, word) in words.iter().enumerate() {
            let next = words.get(position + 1).map_or("", String::as_str);
            pair.clear();
            pair.extend([word, "_", next]);
            let telling = self.telling();
            // A listed pair hides its first word: `this week` points at nothing.
            let is_cue = self.cues.read(&pair, position, telling) || self.cues.read(word, position, telling);
            if word.starts_with(stands_alone) {
                // Where words have no spaces between them, two characters are the likeliest word. The first
                // pairs are not telling, or else even a bare "why?" would seem to name a subject.
                if next.starts_with(stands_alone) {
                    let key = Key::of(word.bytes().chain(next.bytes()));
                    self.add(Term { key, is_telling: position > 1, fields: Fields::default() });
                }
            } else if let kind @ (Kind::Vague | Kind::Telling) = kind(word) {
                let (root, is_number) = (root(word), word.len() < 4 && word.parse::<u16>().is_ok());
                let meaning = meaning(word, root);
                let is_telling = kind == Kind::Telling && !(meaning.is_general || is_cue || is_number);
                self.add(Term {
                    key: Key::of(root.bytes()),
                    is_telling,
                    fields: if meaning.is_general { Fields::default() } else { meaning.fields },
                });
            }
            if self.terms.len() == MAX_TERMS {
                break;
            }
        }
    }

    pub fn telling(&self) -> usize {
        self.terms.iter().filter(|term| term.is_telling).count()
    }

    fn add(&mut self, term: Term) {
        if self.terms.iter().all(|known| known.key != term.key) {
            self.fields.extend(term.fields);
            self.terms.push(term);
        }
    }
}

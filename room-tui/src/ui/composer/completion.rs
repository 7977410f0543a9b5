//! What the word before the cursor may become.

use room_core::Language;
use room_core::chat::COMMANDS;

use super::Vocabulary;
use super::editor::Editor;
use super::files::Files;

/// No name or path is longer.
const MAX_WORD_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Command,
    Agent,
    Person,
    Folder,
    File,
}

#[derive(Clone, PartialEq)]
pub struct Offer {
    pub kind: Kind,
    /// A command or a name with its sign, or a path.
    pub value: String,
    pub label: String,
    pub about: String,
}

pub struct Completion {
    /// With its `@` or `/`.
    pub word: String,
    /// Commands and names, then paths.
    pub offers: Vec<Offer>,
    pub selected: usize,
    /// Whether the selection was moved by hand.
    pub is_chosen: bool,
    /// Whether a file that is picked is attached.
    pub attaches: bool,
}

impl Completion {
    pub fn at(editor: &Editor, vocabulary: &Vocabulary, files: &mut Files) -> Option<Self> {
        let (line, before, after) = editor.around();
        let word = before.rsplit(char::is_whitespace).next()?;
        let word = word.trim_start_matches(['(', '[', '"', '\'']);
        if after.starts_with(char::is_alphanumeric) || word.len() > MAX_WORD_BYTES {
            return None;
        }
        let mut offers = match word.chars().next()? {
            '/' if line == 0 && word == before => commands(vocabulary),
            '@' => names(vocabulary),
            _ => return None,
        };
        let typed = word.to_lowercase();
        offers.retain(|offer| offer.value.to_lowercase().starts_with(&typed));
        offers.sort_by_key(|offer| offer.value.to_lowercase() != typed);
        let attaches = vocabulary.attaches && !is_prompt(editor.first_line());
        let mut completion = Self { word: word.into(), offers, selected: 0, is_chosen: false, attaches };
        completion.find_files(files);
        Some(completion)
    }

    /// What was chosen stays chosen as more files are found.
    pub fn find_files(&mut self, files: &mut Files) {
        let Some(word) = self.word.strip_prefix('@') else { return };
        let chosen = self.offer().filter(|_| self.is_chosen).cloned();
        self.offers.retain(|offer| !offer.is_path());
        self.offers.extend(files.matching(word).into_iter().map(|path| {
            let kind = if path.ends_with('/') { Kind::Folder } else { Kind::File };
            Offer { kind, label: path.clone(), value: path, about: String::new() }
        }));
        let kept = self.offers.iter().position(|offer| Some(offer) == chosen.as_ref());
        (self.selected, self.is_chosen) = (kept.unwrap_or(0), kept.is_some());
    }

    pub fn offer(&self) -> Option<&Offer> {
        self.offers.get(self.selected)
    }

    pub fn step(&mut self, by: isize) {
        self.selected = (self.selected as isize + by).rem_euclid(self.offers.len().max(1) as isize) as usize;
        self.is_chosen = true;
    }

    /// Enter sends a word that is complete, and never picks a file that merely came first.
    pub fn takes_enter(&self) -> bool {
        self.offer().is_some_and(|offer| match offer.is_path() {
            true => self.is_chosen,
            false => self.is_chosen || offer.value.to_lowercase() != self.word.to_lowercase(),
        })
    }
}

impl Offer {
    pub fn is_path(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::Folder)
    }
}

fn commands(vocabulary: &Vocabulary) -> Vec<Offer> {
    let offered = COMMANDS.iter().filter(|command| command.is_offered(vocabulary.role));
    let offers = offered.map(|command| Offer {
        kind: Kind::Command,
        value: format!("/{}", command.name),
        label: command.usage(Language::En),
        about: command.about().say(Language::En),
    });
    offers.collect()
}

fn names(vocabulary: &Vocabulary) -> Vec<Offer> {
    let agents = vocabulary.agents.iter().map(|(name, role)| (Kind::Agent, name, role.as_str()));
    let people = vocabulary.people.iter().map(|name| (Kind::Person, name, ""));
    let offers = agents.chain(people).map(|(kind, name, about)| {
        let value = format!("@{name}");
        Offer { kind, label: value.clone(), value, about: about.into() }
    });
    offers.collect()
}

/// A job's agent has the repository, so a path is all that it needs.
fn is_prompt(text: &str) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/')).unwrap_or_default();
    let mut prompts = COMMANDS.iter().filter(|command| matches!(command.name, "build" | "follow"));
    prompts.any(|command| command.names().any(|it| it.eq_ignore_ascii_case(name)))
}

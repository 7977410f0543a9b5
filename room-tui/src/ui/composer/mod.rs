//! Where a message is written.

mod completion;
mod draw;
mod editor;
mod files;
mod history;
#[cfg(test)]
mod tests;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use room_core::{Attachment, MAX_MESSAGE_BYTES, Refusal, Role, check_files};

use super::text;
use crate::{harmless, read_file};
use completion::{Completion, Kind};
use editor::Editor;
use files::Files;
use history::History;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    pub text: String,
    pub files: Vec<Attachment>,
}

/// What completion offers.
#[derive(Debug, Clone)]
pub struct Vocabulary {
    /// Each one's name and role.
    pub agents: Vec<(String, String)>,
    pub people: Vec<String>,
    pub role: Role,
    /// Whether picking a file attaches it. Otherwise its path is inserted.
    pub attaches: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The key is the caller's.
    Ignored,
    Edited,
    /// It has left the composer, and is in its history.
    Send(Draft),
    /// Nothing changed, for this reason.
    Refused(String),
}

pub struct Composer {
    editor: Editor,
    attached: Vec<Attachment>,
    history: History,
    completion: Option<Completion>,
    files: Files,
    /// As last drawn.
    width: u16,
    /// The first row on the screen.
    top: usize,
}

impl Composer {
    pub const KEYS: &[(&str, &str)] = &[
        ("Enter", "send"),
        ("Alt+Enter", "new line (or Ctrl+J, or \\ then Enter)"),
        ("@", "mention someone, or pick a file with Tab"),
        ("/", "commands"),
        ("↑↓", "earlier messages"),
        ("Ctrl+A/E", "start/end of the line"),
        ("Ctrl+W/U/K", "delete a word/to the start/to the end"),
        ("Ctrl+_", "undo"),
    ];

    /// `history` has the oldest first.
    pub fn new(history: Vec<String>) -> Self {
        Self {
            editor: Editor::default(),
            attached: Vec::new(),
            history: History::new(history),
            completion: None,
            files: Files::new(".".into()),
            width: 80,
            top: 0,
        }
    }

    pub fn key(&mut self, key: KeyEvent, vocabulary: &Vocabulary) -> Outcome {
        if key.kind == KeyEventKind::Release {
            return Outcome::Ignored;
        }
        if let Some(outcome) = self.popup_key(key, vocabulary) {
            return outcome;
        }
        let (line, before, _) = self.editor.around();
        let outcome = match (key.modifiers, key.code) {
            (KeyModifiers::NONE, KeyCode::Enter) if before.ends_with('\\') => {
                self.editor.erase(1);
                self.insert("\n")
            }
            (KeyModifiers::NONE, KeyCode::Enter) => return self.send(),
            (_, KeyCode::Enter) | (KeyModifiers::CONTROL, KeyCode::Char('j')) => self.insert("\n"),
            (KeyModifiers::NONE, KeyCode::Up) => return self.step(-1),
            (KeyModifiers::NONE, KeyCode::Down) => return self.step(1),
            (KeyModifiers::NONE | KeyModifiers::SHIFT, KeyCode::Char(c)) => self.insert(&c.to_string()),
            (_, KeyCode::Backspace) if line == 0 && before.is_empty() && self.attached.pop().is_some() => {
                Outcome::Edited
            }
            // With no text they have nothing to do, which leaves Ctrl+D, Home and End to the caller.
            _ if self.editor.is_empty() && !matches!(key.code, KeyCode::Char('_' | '7')) => Outcome::Ignored,
            _ if self.editor.key(key) => Outcome::Edited,
            _ => Outcome::Ignored,
        };
        if outcome == Outcome::Edited {
            self.complete(vocabulary);
        }
        outcome
    }

    /// Never sends, and opens no popup.
    pub fn paste(&mut self, text: &str) -> Outcome {
        self.close_popup();
        self.insert(text)
    }

    /// Empties it, without adding to the history.
    pub fn take(&mut self) -> Draft {
        let draft = Draft { text: self.editor.text(), files: std::mem::take(&mut self.attached) };
        self.set(Draft::default());
        draft
    }

    pub fn set(&mut self, draft: Draft) {
        self.history.leave();
        self.show(&draft.text);
        self.attached = draft.files;
    }

    /// Makes it the last entry of the history.
    pub fn remember(&mut self, text: &str) {
        let half_typed = self.history.leave();
        self.history.push(&half_typed);
        self.history.push(text);
    }

    pub fn is_empty(&self) -> bool {
        self.editor.is_empty() && self.attached.is_empty()
    }

    #[cfg(test)]
    pub fn history(&self) -> &[String] {
        &self.history.entries
    }

    /// Whether files are still being listed for the popup. Each draw shows those found since the last.
    pub fn is_searching(&self) -> bool {
        self.files.is_listing()
    }

    fn popup_key(&mut self, key: KeyEvent, vocabulary: &Vocabulary) -> Option<Outcome> {
        let completion = self.completion.as_mut().filter(|_| key.modifiers.is_empty())?;
        if completion.offers.is_empty() {
            return None;
        }
        match key.code {
            KeyCode::Up => completion.step(-1),
            KeyCode::Down => completion.step(1),
            KeyCode::Esc => self.close_popup(),
            KeyCode::Tab => return self.pick(vocabulary),
            KeyCode::Enter if completion.takes_enter() => return self.pick(vocabulary),
            _ => return None,
        }
        Some(Outcome::Edited)
    }

    fn pick(&mut self, vocabulary: &Vocabulary) -> Option<Outcome> {
        let completion = self.completion.as_ref()?;
        let (offer, typed) = (completion.offer()?.clone(), completion.word.len());
        let text = match offer.kind {
            Kind::File if completion.attaches => match self.attach(&offer.value) {
                Ok(()) => String::new(),
                Err(reason) => return Some(Outcome::Refused(reason)),
            },
            Kind::File => format!("{} ", offer.value.strip_prefix("./").unwrap_or(&offer.value)),
            Kind::Folder => format!("@{}", offer.value),
            Kind::Command | Kind::Agent | Kind::Person => format!("{} ", offer.value),
        };
        let text = text::line(&text);
        if self.editor.len() - typed + text.len() > MAX_MESSAGE_BYTES {
            return Some(too_long());
        }
        self.editor.erase(typed);
        self.editor.insert(&text);
        self.complete(vocabulary);
        Some(Outcome::Edited)
    }

    fn attach(&mut self, name: &str) -> Result<(), String> {
        let path = self.files.resolve(name);
        // Reading a pipe or a device could wait for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(format!("{} is not a regular file. Pick another.", text::line(name)));
        }
        let file = read_file(&path).map_err(|error| error.to_string())?;
        if !self.attached.contains(&file) {
            let files = [&self.attached[..], &[file]].concat();
            check_files(&files).map_err(|refusal| refusal.to_string())?;
            self.attached = files;
        }
        Ok(())
    }

    fn complete(&mut self, vocabulary: &Vocabulary) {
        self.completion = Completion::at(&self.editor, vocabulary, &mut self.files);
        if self.completion.is_none() {
            self.close_popup();
        }
    }

    fn close_popup(&mut self) {
        self.completion = None;
        self.files.forget();
    }

    fn insert(&mut self, text: &str) -> Outcome {
        let text = editable(text);
        if self.editor.len() + text.len() > MAX_MESSAGE_BYTES {
            return too_long();
        }
        self.editor.insert(&text);
        Outcome::Edited
    }

    fn show(&mut self, text: &str) {
        self.editor = Editor::new(&editable(text));
        self.close_popup();
    }

    fn step(&mut self, by: isize) -> Outcome {
        self.close_popup();
        if !self.editor.step(by, draw::text_width(self.width)) {
            let Some(text) = self.history.step(by, self.editor.text()) else { return Outcome::Ignored };
            self.show(&text);
        }
        Outcome::Edited
    }

    fn send(&mut self) -> Outcome {
        if self.editor.len() > MAX_MESSAGE_BYTES {
            return too_long();
        }
        if self.editor.text().trim().is_empty() && self.attached.is_empty() {
            return Outcome::Ignored;
        }
        let text = self.editor.text().trim_end().to_owned();
        self.remember(&text);
        Outcome::Send(Draft { text, ..self.take() })
    }
}

fn too_long() -> Outcome {
    Outcome::Refused(Refusal::TooLong.to_string())
}

/// Control characters become the text that spells them, so what is seen is what is sent.
fn editable(text: &str) -> String {
    harmless::lines(&text.replace("\r\n", "\n").replace('\r', "\n")).collect::<Vec<_>>().join("\n")
}

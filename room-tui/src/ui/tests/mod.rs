//! The app against a room that is played by the test, with a clock that stands still until it is moved.

mod deciding;
mod fixture;
mod reading;
mod screens;
mod sending;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use room_core::Role;
use room_core::api::Frame;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use self::fixture::{NOW, Played};
use super::app::{App, Input, Setup};
use super::memory::Memory;
use super::request::{Action, Answer, Query};
use super::state::{Effect, Unsent};
use super::text::Highlighter;
use crate::{ClientError, Heard};

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

struct Rig {
    app: App,
    room: Played,
    terminal: Terminal<TestBackend>,
    /// The backend's own keeps what a wide character has covered, unlike a terminal.
    buffer: Buffer,
    now: Timestamp,
    /// As the file would be.
    memory: Memory,
    asked: Vec<Query>,
    posts: Vec<Unsent>,
    actions: Vec<Action>,
    /// The rest of the effects.
    effects: Vec<Effect>,
}

impl Rig {
    fn new(role: Role) -> Self {
        Self::with(Played::team(role), |_| {})
    }

    fn with(room: Played, adjust: impl FnOnce(&mut Setup)) -> Self {
        let mut setup = Setup {
            memory: Memory::default(),
            remembers: true,
            invitation: None,
            stops_room: false,
            zone: TimeZone::UTC,
            has_colors: true,
            highlighter: Highlighter::blocking(),
        };
        adjust(&mut setup);
        let (now, memory) = (NOW.parse().unwrap(), setup.memory.clone());
        let (app, terminal) =
            (App::new(room.overview(), setup, now), Terminal::new(TestBackend::new(80, 24)).unwrap());
        let mut rig = Self {
            app,
            room,
            terminal,
            buffer: Buffer::default(),
            now,
            memory,
            asked: vec![],
            posts: vec![],
            actions: vec![],
            effects: vec![],
        };
        rig.take(Input::Heard(Heard::Connected));
        rig
    }

    /// Quits, and starts again with what was remembered.
    fn restart(self) -> Self {
        let memory = parse(json!(self.memory));
        Self::with(self.room, |setup| setup.memory = memory)
    }

    /// Then draws and answers queries, until the app has no more.
    fn take(&mut self, input: Input) -> &mut Self {
        self.app.take(input, self.now);
        for _ in 0..100 {
            self.buffer = self.terminal.draw(|frame| self.app.draw(frame, self.now)).unwrap().buffer.clone();
            let asked = self.asked.len();
            for effect in self.app.take_effects() {
                match effect {
                    Effect::Ask(query) => {
                        self.app.take(Input::Answer(query.clone(), Ok(self.room.answer(&query))), self.now);
                        self.asked.push(query);
                    }
                    Effect::Post(unsent) => self.posts.push(unsent),
                    Effect::Act(action) => self.actions.push(action),
                    Effect::Remember(change) => self.memory.apply(change),
                    other => self.effects.push(other),
                }
            }
            if self.asked.len() == asked {
                return self;
            }
        }
        panic!("it never stops asking: {:?}", self.asked.last());
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.take(Input::Redraw)
    }

    fn wait(&mut self, millis: i64) -> &mut Self {
        self.now += SignedDuration::from_millis(millis);
        self.take(Input::Redraw)
    }

    fn press(&mut self, code: KeyCode) -> &mut Self {
        self.take(Input::Key(code.into()))
    }

    fn control(&mut self, letter: char) -> &mut Self {
        self.take(Input::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)))
    }

    /// A line break is Enter, a tab is Tab, `⎋` is Esc, and `→` that arrow.
    fn types(&mut self, text: &str) -> &mut Self {
        for letter in text.chars() {
            self.press(match letter {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '⎋' => KeyCode::Esc,
                '→' => KeyCode::Right,
                _ => KeyCode::Char(letter),
            });
        }
        self
    }

    fn go(&mut self, conversation: &str) -> &mut Self {
        self.control('t').types(conversation).types("\n")
    }

    /// Stores an event, and brings it by the feed.
    fn hear(&mut self, event: Value) -> &mut Self {
        let event = self.room.store(event);
        self.take(Input::Heard(Heard::Frame(Frame::Event(event))))
    }

    fn signal(&mut self, signal: Value) -> &mut Self {
        self.take(Input::Heard(Heard::Frame(Frame::Signal(parse(signal)))))
    }

    /// Brings an approval, a while after the last list.
    fn propose(&mut self, approval: Value) -> &mut Self {
        self.wait(1000).wait(1000);
        let event = self.room.propose(approval);
        self.take(Input::Heard(Heard::Frame(Frame::Event(event))))
    }

    fn lose(&mut self) -> &mut Self {
        self.take(Input::Heard(Heard::Lost(ClientError::Unreachable("there".into()))))
    }

    fn rings(&self) -> usize {
        self.effects.iter().filter(|it| matches!(it, Effect::Ring)).count()
    }

    fn rows(&self) -> Vec<String> {
        let buffer = &self.buffer;
        let row = |cells: &[Cell]| {
            let (mut row, mut next) = (String::new(), 0);
            while let Some(cell) = cells.get(next) {
                row += cell.symbol();
                next += cell.symbol().width().max(1);
            }
            row.trim_end().to_owned()
        };
        buffer.content.chunks(buffer.area.width.max(1).into()).map(row).collect()
    }

    fn screen(&self) -> String {
        self.rows().join("\n")
    }

    /// The row that has these words.
    #[track_caller]
    fn row(&self, words: &str) -> String {
        self.rows()
            .into_iter()
            .find(|it| it.contains(words))
            .unwrap_or_else(|| panic!("no {words:?} in\n{}", self.screen()))
    }

    #[track_caller]
    fn shows(&mut self, words: &str, times: usize) -> &mut Self {
        assert_eq!(self.screen().matches(words).count(), times, "{words:?} in\n{}", self.screen());
        self
    }
}

fn said(author: &str, conversation: &str, text: &str) -> Value {
    json!({ "type": "message", "author": author, "conversation": conversation, "text": text })
}

fn called(turn: u64, conversation: &str) -> Value {
    json!({ "type": "turn", "turn": turn, "agent": "claude", "state": "started", "conversation": conversation })
}

fn delta(turn: u64, offset: usize, text: &str) -> Value {
    json!({ "type": "delta", "turn": turn, "agent": "claude", "conversation": "general", "round": 1, "offset": offset, "text": text })
}

/// An object with some fields added or replaced.
fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(parse::<serde_json::Map<_, _>>(fields));
    object
}

//! Looking for words, as they are typed.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use jiff::{SignedDuration, Timestamp};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Borders;
use room_core::Seq;
use room_core::api::Found;

use super::topics::{MOST, PAGE};
use super::{Goto, Mode, Mouse, View};
use crate::topic::source;
use crate::ui::key::Hints;
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::widget::{self, BOLD, Field, List, column, dim, span};

/// How long typing must pause before the room is asked.
const PAUSE: SignedDuration = SignedDuration::from_millis(150);

#[derive(Default)]
pub struct Search {
    field: Field,
    list: List<Seq>,
    typed: Timestamp,
    more: usize,
    /// Shown while the next is fetched.
    answer: Option<Rc<Answer>>,
    is_entered: bool,
}

fn listed(answer: &Option<Rc<Answer>>) -> &[Found] {
    if let Some(Answer::Found(found)) = answer.as_deref() { found } else { &[] }
}

fn row(found: &Found, state: &State, width: u16) -> Line<'static> {
    let place = found.event.conversation.as_ref().map(|id| state.conversations.label(id)).unwrap_or_default();
    let who = span(format!(" {} ", state.name(&source(&found.event))), BOLD);
    let mut row = Line::from_iter([column(place, (width / 7).min(20), theme::DIM), who]);
    // The first match has to show, however narrow the row.
    let before = usize::from(width / 5);
    row.extend(found.pieces().enumerate().map(|(place, (text, is_match))| {
        match text.char_indices().nth_back(before) {
            Some((cut @ 2.., _)) if place == 0 && !found.marks.is_empty() => {
                span(format!("…{}", &text[cut..]), Style::new())
            }
            _ => span(text, if is_match { theme::WARN.bold() } else { Style::new() }),
        }
    }));
    widget::spread(row, dim(state.time(found.event.at)), width)
}

impl Search {
    fn edited(&mut self, state: &State) {
        (self.typed, self.more, self.list) = (state.now, 0, List::default());
    }
}

impl View for Search {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let [top, rest] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        self.field.draw("Search all that you may read", frame, widget::inset(top));
        let (words, buffer) = (self.field.text.trim(), frame.buffer_mut());
        let rows = widget::rule(Borders::TOP, rest, buffer);
        if std::mem::take(&mut self.is_entered) {
            state.queries.spoil(|query| matches!(query, Query::Search(..)));
        }
        if self.list.is_at_end() && listed(&self.answer).len() == PAGE + self.more {
            self.more = (self.more + PAGE).min(MOST - PAGE);
        }
        let query = Query::Search(words.into(), PAGE + self.more);
        if words.is_empty() {
            self.answer = None;
        } else if (self.typed..self.typed + PAUSE).contains(&state.now) {
            state.wake_at(self.typed + PAUSE);
        } else {
            let last = self.answer.take().filter(|_| state.queries.error(&query).is_none());
            self.answer = state.need(query.clone()).or(last);
        }
        let found = listed(&self.answer);
        self.list.set(found.iter().map(|it| it.event.seq).collect());
        self.list.draw(rows, buffer, |index, width| row(&found[index], state, width));
        match &self.answer {
            Some(_) if found.is_empty() => widget::vacancy("Nothing has those words.", rows, buffer),
            None if !words.is_empty() => widget::vacancy(&state.excuse(&query), rows, buffer),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if self.field.key(key) {
            self.edited(state);
            return true;
        }
        match listed(&self.answer).iter().find(|it| Some(it.event.seq) == self.list.selected()) {
            Some(Found { event, .. }) if key.code == KeyCode::Enter => {
                state.goto = event.conversation.clone().map(|id| Goto::Chat(id.into(), Some(event.seq)));
                true
            }
            _ => self.list.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        self.list.mouse(mouse);
    }

    fn paste(&mut self, text: &str, state: &mut State) {
        self.field.paste(text);
        self.edited(state);
    }

    fn enter(&mut self, _: &mut State) {
        (self.is_entered, self.answer) = (true, None);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "select"), ("enter", "go there"), ("ctrl+u", "clear"), ("esc", "chat")]
    }

    fn mode(&self) -> Mode {
        Mode::Writing
    }
}

//! Finding a conversation by its name.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use room_core::ConversationId;

use super::chat::sidebar;
use super::{Cover, Goto, Mode, Mouse, View};
use crate::ui::key::Hints;
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::widget::{self, Field, List};

#[derive(Default)]
pub struct Picker {
    field: Field,
    list: List<ConversationId>,
}

impl Picker {
    fn filter(&mut self, state: &mut State) -> Vec<ConversationId> {
        let (words, mut found) =
            (self.field.text.trim().to_lowercase(), state.conversations.ordered().to_vec());
        let (words, all) = (words.trim_start_matches('#'), &state.conversations);
        let is_named = |id: &str| all.customer_name(id).is_some_and(|it| it.to_lowercase().contains(words));
        found.retain(|id| id.contains(words) || is_named(id));
        self.list.set(found.clone());
        found
    }
}

impl View for Picker {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let found = self.filter(state);
        let area = area.centered(Constraint::Length(50), Constraint::Length(16));
        let inside = widget::frame("Go to a conversation", theme::ACCENT, area, frame.buffer_mut());
        let [field, rows] =
            inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).spacing(1));
        self.field.draw("Type a part of its name", frame, field);
        if found.is_empty() {
            widget::vacancy("None is called so.", rows, frame.buffer_mut());
        }
        self.list.draw(rows, frame.buffer_mut(), |index, width| sidebar::row(&found[index], width, state));
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if self.field.key(key) {
            self.list = List::default();
        } else if key.code == KeyCode::Enter {
            self.filter(state);
            self.list.selected().into_iter().for_each(|id| state.go(Goto::Chat(id.into(), None)));
        } else {
            return self.list.key(key);
        }
        true
    }

    fn mouse(&mut self, mouse: Mouse, state: &mut State) {
        if self.list.mouse(mouse) && matches!(mouse, Mouse::Click(_)) {
            self.key(KeyCode::Enter.into(), state);
        }
    }

    fn paste(&mut self, text: &str, _: &mut State) {
        self.field.paste(text);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "select"), ("enter", "open"), ("esc", "back")]
    }

    fn mode(&self) -> Mode {
        Mode::Writing
    }

    fn cover(&self) -> Cover {
        Cover::Dialog
    }
}

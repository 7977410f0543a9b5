//! What has landed, by feature.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;

use super::{Mouse, View};
use crate::ui::key::Hints;
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::text;
use crate::ui::widget::{self, Pager};

/// Longer lines of prose are hard to read.
const MOST_WIDTH: u16 = 110;

#[derive(Default)]
pub struct Story(Pager);

impl View for Story {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let buffer = frame.buffer_mut();
        match state.need(Query::Story).as_deref() {
            Some(Answer::Story(story)) if story.trim().lines().nth(1).is_none() => {
                widget::vacancy("Nothing has landed yet. What does is told here, by feature.", area, buffer);
            }
            Some(Answer::Story(story)) => self.0.draw((), widget::inset(area), buffer, state, |width| {
                text::markdown(story, width.min(MOST_WIDTH), &state.highlighter)
            }),
            _ => widget::vacancy(&state.excuse(&Query::Story), area, buffer),
        }
    }

    fn key(&mut self, key: KeyEvent, _: &mut State) -> bool {
        self.0.key(key)
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        self.0.mouse(mouse);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "scroll"), ("space", "page")]
    }
}

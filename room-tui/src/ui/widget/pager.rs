//! Lines that scroll. They are laid out only when something that they depend on has changed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::{Lines, put};
use crate::ui::state::State;
use crate::ui::view::Mouse;
use crate::ui::{key, theme};

#[derive(Default)]
pub struct Pager {
    lines: Lines,
    top: usize,
    height: u16,
    subject: u64,
    version: u64,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Pager {
    /// Another `subject` is shown from its top. `lay_out` is given the width.
    pub fn draw(
        &mut self,
        subject: impl Hash,
        area: Rect,
        buffer: &mut Buffer,
        state: &State,
        lay_out: impl FnOnce(u16) -> Lines,
    ) {
        let subject = hash(subject);
        if std::mem::replace(&mut self.subject, subject) != subject {
            self.top = 0;
        }
        let version = hash((subject, area.width, state.revision, state.highlighter.generation()));
        if std::mem::replace(&mut self.version, version) != version {
            self.lines = lay_out(area.width);
        }
        // The last row says how much is left, so that nobody takes a part for the whole.
        self.height = area.height.saturating_sub((self.lines.len() > area.height.into()).into());
        self.top = self.top.min(self.lines.len().saturating_sub(self.height.into()));
        put(&self.lines[self.top..], Rect { height: self.height, ..area }, buffer);
        let left = self.lines.len().saturating_sub(self.top + usize::from(self.height));
        if let Some(row) = area.rows().nth(self.height.into()).filter(|_| left > 0) {
            let more = format!("↓ {} (space)", super::count(left, "more line"));
            Line::styled(more, theme::ACCENT).render(row, buffer);
        }
    }

    pub fn key(&mut self, key: KeyEvent) -> bool {
        key::motion(key, self.height).map(|rows| self.scroll(rows)).is_some()
    }

    pub fn mouse(&mut self, mouse: Mouse) {
        if let Mouse::Wheel(_, rows) = mouse {
            self.scroll(rows);
        }
    }

    fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.lines.len());
    }
}

//! Rows of which one is selected. The selection stays with its row when others come and go.

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::inset;
use crate::ui::view::Mouse;
use crate::ui::{key, text, theme};

pub struct List<K> {
    keys: Vec<K>,
    index: usize,
    top: usize,
    /// To select as soon as it is listed.
    wanted: Option<K>,
    area: Rect,
}

impl<K> Default for List<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), index: 0, top: 0, wanted: None, area: Rect::ZERO }
    }
}

impl<K: Clone + PartialEq> List<K> {
    /// Says what the rows are, before they are drawn.
    pub fn set(&mut self, keys: Vec<K>) {
        let place = |key: Option<&K>| keys.iter().position(|it| Some(it) == key);
        if self.top > 0 {
            self.top = place(self.keys.get(self.top)).unwrap_or(self.top);
        }
        let wanted = place(self.wanted.as_ref()).inspect(|_| self.wanted = None);
        let index = wanted.or_else(|| place(self.keys.get(self.index))).unwrap_or(self.index);
        (self.index, self.keys) = (index.min(keys.len().saturating_sub(1)), keys);
    }

    pub fn selected(&self) -> Option<K> {
        self.keys.get(self.index).cloned()
    }

    pub fn select(&mut self, key: K) {
        self.wanted = Some(key);
    }

    pub fn is_at_start(&self) -> bool {
        self.index == 0
    }

    pub fn is_at_end(&self) -> bool {
        self.index + 1 >= self.keys.len()
    }

    pub fn step(&mut self, rows: isize) {
        self.index = self.index.saturating_add_signed(rows).min(self.keys.len().saturating_sub(1));
        self.wanted = None;
    }

    pub fn key(&mut self, key: KeyEvent) -> bool {
        key::motion(key, self.area.height).map(|rows| self.step(rows)).is_some()
    }

    /// Gives whether it was over the list.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        match mouse {
            Mouse::Wheel(at, rows) if self.area.contains(at) => self.step(rows.signum()),
            Mouse::Click(at) if self.area.contains(at) => {
                self.step((self.top + usize::from(at.y - self.area.y)) as isize - self.index as isize);
            }
            _ => return false,
        }
        true
    }

    /// `row` is given a place in the list and a width, for the rows that show.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        mut row: impl FnMut(usize, u16) -> Line<'static>,
    ) {
        let height = usize::from(area.height).max(1);
        self.top = self.top.min(self.keys.len().saturating_sub(height));
        (self.top, self.area) = (self.top.clamp((self.index + 1).saturating_sub(height), self.index), area);
        for (index, whole) in (self.top..self.keys.len()).zip(area.rows()) {
            let place = inset(whole);
            text::fit(row(index, place.width), place.width).render(place, buffer);
            if index == self.index {
                buffer.set_style(whole, theme::SELECTED);
            }
        }
    }
}

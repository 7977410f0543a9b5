//! A diff to review. Nothing in it is cut off or folded away.

mod rows;
#[cfg(test)]
mod tests;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Clear, Widget};

use super::text::{self, Highlighter};
use super::theme::{DIM, SELECTED};
use rows::Rows;

/// From this width on, the files are listed beside the diff.
const WIDE: u16 = 120;

/// A row, and one of the lines that it wraps to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    row: usize,
    line: usize,
}

pub struct DiffView {
    rows: Rows,
    top: Position,
    /// As last drawn.
    page: Size,
}

impl DiffView {
    pub const KEYS: &[(&str, &str)] =
        &[("↑↓", "scroll"), ("n/p", "next/previous file"), ("space/b", "page"), ("g/G", "top/end")];

    pub fn new(diff: &str) -> Self {
        Self { rows: Rows::new(diff), top: Position::default(), page: Size::new(80, 24) }
    }

    /// Whether the key is one of its own.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return false;
        }
        // The title covers one line, and one more is kept for context.
        let page = self.page.height.saturating_sub(2).max(1) as isize;
        let mut titles = self.rows.files.iter().map(|file| Position { row: file.row, line: 0 });
        match key.code {
            KeyCode::Down | KeyCode::Char('j') => self.scroll(1),
            KeyCode::Up | KeyCode::Char('k') => self.scroll(-1),
            KeyCode::PageDown | KeyCode::Char(' ') => self.scroll(page),
            KeyCode::PageUp | KeyCode::Char('b') => self.scroll(-page),
            KeyCode::Home | KeyCode::Char('g') => self.top = Position::default(),
            KeyCode::End | KeyCode::Char('G') => self.top = self.last_page(),
            KeyCode::Right | KeyCode::Char('n' | ']') => {
                self.top = titles.find(|it| *it > self.top).unwrap_or(self.top)
            }
            KeyCode::Left | KeyCode::Char('p' | '[') => {
                self.top = titles.rfind(|it| *it < self.top).unwrap_or(self.top)
            }
            _ => return false,
        }
        true
    }

    /// Down by this many lines, or up if it is negative.
    pub fn scroll(&mut self, lines: isize) {
        self.top = match usize::try_from(lines) {
            Ok(lines) => self.below(self.top, lines).min(self.last_page()).max(self.top),
            Err(_) => self.above(self.top, lines.unsigned_abs()),
        };
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, highlighter: &Highlighter) {
        let mut area = area.intersection(buffer.area);
        Clear.render(area, buffer);
        if self.rows.files.is_empty() {
            return Line::styled("No change to show.", DIM).render(area, buffer);
        }
        let current = self.rows.file_at(self.top.row);
        if area.width >= WIDE && self.rows.files.len() > 1 {
            let list = Constraint::Length((area.width / 4).min(40));
            let [list, rest] = Layout::horizontal([list, Constraint::Fill(1)]).spacing(1).areas(area);
            self.draw_files(current, list, buffer);
            area = rest;
        }
        if std::mem::replace(&mut self.page, area.as_size()).width != area.width {
            self.top.line = self.top.line.min(self.height(self.top.row) - 1);
        }
        let rows = self.top.row..self.rows.len();
        let lines = rows.flat_map(|row| self.rows.lines(row, area.width, Some(highlighter)));
        for (place, mut line) in area.rows().zip(lines.skip(self.top.line)) {
            let file = &self.rows.files[current];
            if place.y == area.y && self.top.row > file.row && area.height > 2 {
                let room = usize::from(area.width).saturating_sub(self.rows.title(current, "").width());
                line = self.rows.title(current, &text::tail(&file.name, room));
            }
            line.render(place, buffer);
        }
    }

    fn draw_files(&self, current: usize, area: Rect, buffer: &mut Buffer) {
        let border = Block::new().borders(Borders::RIGHT).border_style(DIM);
        let (inner, files) = (border.inner(area), &self.rows.files);
        border.render(area, buffer);
        let height = usize::from(inner.height);
        let first = current.saturating_sub(height / 2).min(files.len().saturating_sub(height));
        for (place, (index, file)) in inner.rows().zip(files.iter().enumerate().skip(first)) {
            let counts = Line::from_iter(file.counts().into_iter().chain([" ".into()])).right_aligned();
            let room = usize::from(inner.width).saturating_sub(counts.width() + 1);
            text::fit(format!(" {}", text::tail(&file.name, room)).into(), inner.width).render(place, buffer);
            counts.render(place, buffer);
            if index == current {
                buffer.set_style(place, SELECTED);
            }
        }
    }

    fn height(&self, row: usize) -> usize {
        self.rows.lines(row, self.page.width, None).len()
    }

    fn last_page(&self) -> Position {
        self.above(Position { row: self.rows.len(), line: 0 }, self.page.height.max(1).into())
    }

    fn above(&self, Position { mut row, mut line }: Position, lines: usize) -> Position {
        while line < lines && row > 0 {
            row -= 1;
            line += self.height(row);
        }
        Position { row, line: line.saturating_sub(lines) }
    }

    fn below(&self, Position { mut row, line }: Position, lines: usize) -> Position {
        let mut line = line.saturating_add(lines);
        while row < self.rows.len()
            && let Some(rest) = line.checked_sub(self.height(row))
        {
            (row, line) = (row + 1, rest);
        }
        Position { row, line }
    }
}

//! The text being written, and its cursor.
//!
//! The text area edits and undoes. It measures by characters, which splits an emoji, so the rows and the
//! steps of the cursor are worked out here.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_textarea::{CursorMove, DataCursor, TextArea};

use crate::ui::text::measure::{self, Break};

/// Holds only what its caller has made harmless.
#[derive(Default)]
pub struct Editor(TextArea<'static>);

pub struct Row<'a> {
    line: usize,
    bytes: Range<usize>,
    pub text: &'a str,
}

pub struct Layout<'a> {
    pub rows: Vec<Row<'a>>,
    pub cursor_row: usize,
    pub cursor_column: usize,
}

impl Editor {
    /// With the cursor at the end.
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from(text.split('\n'));
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self(area)
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn len(&self) -> usize {
        self.0.lines().iter().map(|line| line.len() + 1).sum::<usize>() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn first_line(&self) -> &str {
        &self.0.lines()[0]
    }

    /// The cursor's line, and that line's text before and after it.
    pub fn around(&self) -> (usize, &str, &str) {
        let DataCursor(row, column) = self.0.cursor();
        let line = &self.0.lines()[row];
        let (before, after) = line.split_at(line.char_indices().nth(column).map_or(line.len(), |(at, _)| at));
        (row, before, after)
    }

    pub fn insert(&mut self, text: &str) {
        self.0.insert_str(text);
    }

    /// Deletes this many bytes of the line before the cursor.
    pub fn erase(&mut self, bytes: usize) {
        let (row, before, _) = self.around();
        let start = before.len() - bytes;
        let chars = before[start..].chars().count();
        self.jump(row, start);
        self.0.delete_str(chars);
    }

    fn jump(&mut self, row: usize, offset: usize) {
        let lines = self.0.lines();
        let (before, after) = lines[row].split_at(offset);
        if let (Ok(row), Ok(column)) = (row.try_into(), before.chars().count().try_into()) {
            return self.0.move_cursor(CursorMove::Jump(row, column));
        }
        // A jump reaches no further than 65,535, but an insertion leaves the cursor anywhere.
        let before: Vec<_> = lines[..row].iter().map(String::as_str).chain([before]).collect();
        let mut area = TextArea::from([after].into_iter().chain(lines[row + 1..].iter().map(String::as_str)));
        area.insert_str(before.join("\n"));
        // Forgets the insertion, so that undo does not take it back.
        area.set_max_histories(area.max_histories());
        self.0 = area;
    }

    /// Whether it is one of readline's keys that moves or deletes.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        const NONE: KeyModifiers = KeyModifiers::NONE;
        const CTRL: KeyModifiers = KeyModifiers::CONTROL;
        const ALT: KeyModifiers = KeyModifiers::ALT;
        use KeyCode::{Backspace, Char, Delete, End, Home, Left, Right};

        let (row, before, after) = self.around();
        let (at, is_last) = (before.len(), row + 1 == self.0.lines().len());
        let back = measure::graphemes(before).last().map(|(_, grapheme)| grapheme.len());
        let ahead = measure::graphemes(after).next().map(|(_, it)| (it.len(), it.chars().count()));
        let word = at - before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        match (key.modifiers - KeyModifiers::SHIFT, key.code) {
            (NONE, Left) | (CTRL, Char('b')) => match back {
                Some(bytes) => self.jump(row, at - bytes),
                None if row > 0 => self.jump(row - 1, self.0.lines()[row - 1].len()),
                None => {}
            },
            (NONE, Right) | (CTRL, Char('f')) => match ahead {
                Some((bytes, _)) => self.jump(row, at + bytes),
                None if !is_last => self.jump(row + 1, 0),
                None => {}
            },
            (NONE, Backspace) | (CTRL, Char('h')) => match back {
                Some(bytes) => self.erase(bytes),
                None => _ = self.0.delete_newline(),
            },
            (NONE, Delete) | (CTRL, Char('d')) => {
                _ = self.0.delete_str(ahead.map_or((!is_last).into(), |(_, chars)| chars))
            }
            (NONE, Home) | (CTRL, Char('a')) => self.0.move_cursor(CursorMove::Head),
            (NONE, End) | (CTRL, Char('e')) => self.0.move_cursor(CursorMove::End),
            (CTRL | ALT, Left) | (ALT, Char('b')) => self.0.move_cursor(CursorMove::WordBack),
            (CTRL | ALT, Right) | (ALT, Char('f')) => self.0.move_cursor(CursorMove::WordForward),
            (CTRL, Char('w')) if word > 0 => self.erase(word),
            (CTRL, Char('w')) | (CTRL | ALT, Backspace) => _ = self.0.delete_word(),
            (ALT, Char('d')) | (CTRL | ALT, Delete) => _ = self.0.delete_next_word(),
            (CTRL, Char('u')) => _ = self.0.delete_line_by_head(),
            (CTRL, Char('k')) => _ = self.0.delete_line_by_end(),
            // Most terminals send Ctrl+_ as the byte that is read as Ctrl+7.
            (CTRL, Char('_' | '7')) => _ = self.0.undo(),
            _ => return false,
        }
        true
    }

    /// The cursor may stand one cell past the width.
    pub fn layout(&self, width: usize) -> Layout<'_> {
        let mut rows = Vec::new();
        for (line, text) in self.0.lines().iter().enumerate() {
            let parts = measure::rows(measure::graphemes(text), width.max(1), Break::Words);
            let spare = parts.last().filter(|part| part.hangs).map(|_| text.len()..text.len());
            let parts = parts.into_iter().map(|part| part.bytes).chain(spare);
            rows.extend(parts.map(|bytes| Row { line, text: &text[bytes.clone()], bytes }));
        }
        let (line, before, _) = self.around();
        let cursor_row = rows.partition_point(|row| (row.line, row.bytes.start) <= (line, before.len())) - 1;
        let cursor_column = measure::width(&before[rows[cursor_row].bytes.start..]);
        Layout { rows, cursor_row, cursor_column }
    }

    /// Moves by rows as they are drawn. False at the edge.
    pub fn step(&mut self, by: isize, width: usize) -> bool {
        let Layout { rows, cursor_row, cursor_column } = self.layout(width);
        let Some(index) = cursor_row.checked_add_signed(by).filter(|it| *it < rows.len()) else {
            return false;
        };
        let (row, mut used) = (&rows[index], 0);
        let goes_on = rows.get(index + 1).is_some_and(|next| next.line == row.line);
        let under = measure::graphemes(row.text).find(|(at, grapheme)| {
            used += measure::cells(grapheme);
            used > cursor_column || (goes_on && at + grapheme.len() == row.text.len())
        });
        let (line, offset) = (row.line, row.bytes.start + under.map_or(row.text.len(), |(at, _)| at));
        self.jump(line, offset);
        true
    }
}

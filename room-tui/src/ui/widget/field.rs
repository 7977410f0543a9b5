//! A few words to look for.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use super::{dim, span};
use crate::ui::{key, theme};

const MOST_CHARS: usize = 200;

#[derive(Default)]
pub struct Field {
    pub text: String,
}

impl Field {
    /// Gives whether the key edits.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        let kept = match (key.code, key::letter(key), key::control(key)) {
            (_, Some(letter), _) => {
                self.paste(letter.encode_utf8(&mut [0; 4]));
                return true;
            }
            (KeyCode::Backspace, ..) | (.., Some('h')) => {
                self.text.grapheme_indices(true).next_back().map_or(0, |(at, _)| at)
            }
            (.., Some('w')) => self.text.trim_end().rfind(' ').map_or(0, |at| at + 1),
            (.., Some('u')) => 0,
            _ => return false,
        };
        self.text.truncate(kept);
        true
    }

    pub fn paste(&mut self, text: &str) {
        let room = MOST_CHARS.saturating_sub(self.text.chars().count());
        self.text.extend(text.chars().take(room).map(|c| if c.is_control() { ' ' } else { c }));
    }

    pub fn draw(&self, placeholder: &str, frame: &mut Frame, area: Rect) {
        let mut line = Line::from_iter([Span::styled("› ", theme::ACCENT), span(&self.text, Style::new())]);
        let end = line.width().min(area.width.saturating_sub(1).into()) as u16;
        if line.width() >= area.width.into() {
            line = line.right_aligned();
        }
        line.extend(self.text.is_empty().then(|| dim(placeholder)));
        frame.render_widget(line, area);
        frame.set_cursor_position((area.x + end, area.y));
    }
}

//! A link as a QR code, for a phone.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect, Size};
use ratatui::style::{Color, Style};
use ratatui::text::Line;

use super::{Cover, Mode, View};
use crate::ui::key::Hints;
use crate::ui::state::State;
use crate::ui::widget::{self, Lines};

/// Black on white, in the part of the palette that themes leave alone.
pub const INK: Style = Style::new().fg(Color::Indexed(16)).bg(Color::Indexed(231));

/// Fills the screen, since at 24 rows it needs to.
#[derive(Default)]
pub struct Scan {
    pub url: String,
    lines: Lines,
}

impl Scan {
    pub fn new(url: String) -> Self {
        let code = crate::qr(&url).unwrap_or_default();
        Self { lines: code.lines().map(|line| Line::styled(line.to_owned(), INK)).collect(), url }
    }

    pub fn size(&self) -> Size {
        Size::new(self.lines.first().map_or(0, Line::width) as u16, self.lines.len() as u16)
    }

    pub fn put(&self, area: Rect, buffer: &mut Buffer) {
        let Size { width, height } = self.size();
        // Half of the quiet zone is enough for a camera.
        if area.width < width || area.height + 2 < height || height == 0 {
            let words = format!("The QR code needs a window of {width} by {}.", height.saturating_sub(1));
            return widget::vacancy(&words, area, buffer);
        }
        let place = area.centered(Constraint::Length(width), Constraint::Length(height));
        widget::put(&self.lines[usize::from(area.height < height)..], place, buffer);
    }
}

impl View for Scan {
    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &mut State) {
        self.put(area, frame.buffer_mut());
    }

    fn key(&mut self, _: KeyEvent, _: &mut State) -> bool {
        false
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("esc", "back")]
    }

    fn mode(&self) -> Mode {
        Mode::Inviting
    }

    fn cover(&self) -> Cover {
        Cover::Screen
    }
}

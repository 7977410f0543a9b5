//! Styles from the terminal's own palette, which its owner has made legible on its background.
//!
//! Black, white and grey are left out, since each vanishes on some background.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub const AGENT: Style = Style::new().fg(Color::Magenta).add_modifier(Modifier::BOLD);
pub const PERSON: Style = Style::new().fg(Color::Cyan).add_modifier(Modifier::BOLD);
pub const GOOD: Style = Style::new().fg(Color::Green);
/// Bold, because thin yellow is faint on white.
pub const WARN: Style = Style::new().fg(Color::Yellow).add_modifier(Modifier::BOLD);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const CODE: Style = Style::new().fg(Color::Cyan);
/// One even bar, whatever it is laid over.
pub const SELECTED: Style =
    Style::new().fg(Color::Reset).add_modifier(Modifier::REVERSED).remove_modifier(Modifier::DIM);

/// For `NO_COLOR`. Bold, dim and reverse stay, and nothing is told by colour alone.
pub fn strip_colors(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}

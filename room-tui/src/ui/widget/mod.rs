//! Pieces that several views are made of.

mod field;
mod list;
mod pager;
mod steady;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Clear, Padding, Widget};

pub use field::Field;
pub use list::List;
pub use pager::Pager;
pub use steady::Steady;

use super::{text, theme};

pub type Lines = Vec<Line<'static>>;

pub const BOLD: Style = Style::new().bold();
/// From this width on, a list stands beside its detail and not above it.
const WIDE: u16 = 120;

/// Anyone's text, harmless and on one line.
pub fn span(words: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(text::line(words.as_ref()), style)
}

pub fn dim(words: impl AsRef<str>) -> Span<'static> {
    span(words, theme::DIM)
}

/// Anyone's text, cut or filled to a width.
pub fn column(words: impl AsRef<str>, width: u16, style: Style) -> Span<'static> {
    let cut = text::fit(span(words, style).into(), width);
    Span::styled(format!("{cut}{:1$}", "", usize::from(width).saturating_sub(cut.width())), style)
}

/// One line with `right` at its far end, for which `left` makes room.
pub fn spread(left: Line<'static>, right: Span<'static>, width: u16) -> Line<'static> {
    let gap = u16::from(right.width() > 0);
    let mut line = text::fit(left, width.saturating_sub(right.width() as u16 + gap));
    let gap = usize::from(width).saturating_sub(line.width() + right.width());
    line.extend([Span::raw(" ".repeat(gap)), right]);
    line
}

pub fn indent(lines: Lines, margin: impl Into<Span<'static>>) -> impl Iterator<Item = Line<'static>> {
    let margin = margin.into();
    lines.into_iter().map(move |mut line| {
        line.spans.insert(0, margin.clone());
        line
    })
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Draws as many as fit, from the top.
pub fn put<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>, area: Rect, buffer: &mut Buffer) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| line.render(row, buffer));
}

/// Says in the middle of an area why it is empty.
pub fn vacancy(words: &str, area: Rect, buffer: &mut Buffer) {
    let lines = text::plain(words, theme::DIM, area.width.saturating_sub(4).min(64));
    let lines: Lines = lines.into_iter().map(Line::centered).collect();
    put(&lines, area.centered_vertically(Constraint::Length(lines.len() as u16)), buffer);
}

/// Draws a box over whatever is there, and gives its inside.
pub fn frame(title: &str, style: Style, area: Rect, buffer: &mut Buffer) -> Rect {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(style);
    let block = block.title(span(format!(" {title} "), style.bold())).padding(Padding::horizontal(1));
    let inside = block.inner(area);
    // A wide character that begins beside the box would cover its edge.
    Clear.render(area.outer(Margin::new(1, 0)).intersection(buffer.area), buffer);
    block.render(area, buffer);
    inside
}

/// Draws a line along one side of an area, and gives the rest.
pub fn rule(side: Borders, area: Rect, buffer: &mut Buffer) -> Rect {
    let block = Block::new().borders(side).border_style(theme::DIM);
    let rest = block.inner(area);
    block.render(area, buffer);
    rest
}

pub fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// The areas of a list of `rows`, and of the detail of the selected one.
pub fn panes(rows: usize, area: Rect, buffer: &mut Buffer) -> [Rect; 2] {
    let (layout, side) = match area.width >= WIDE {
        true => (Layout::horizontal([Constraint::Fill(2), Constraint::Fill(3)]), Borders::LEFT),
        false => {
            let height = rows.clamp(1, usize::from(area.height / 3).max(1)) as u16;
            (Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]), Borders::TOP)
        }
    };
    let [list, detail] = area.layout(&layout);
    [list, inset(rule(side, detail, buffer))]
}

/// `sign` before the first line, and as much space before the others.
pub fn hang(sign: Span<'static>, lines: Lines) -> Lines {
    let mut lines: Lines = indent(lines, " ".repeat(sign.width())).collect();
    lines.iter_mut().take(1).for_each(|first| first.spans[0] = sign.clone());
    lines
}

pub fn size(bytes: usize) -> String {
    match bytes {
        ..1024 => count(bytes, "byte"),
        1024..0x10_0000 => format!("{} KB", bytes / 1024),
        _ => format!("{:.1} MB", bytes as f64 / f64::from(0x10_0000)),
    }
}

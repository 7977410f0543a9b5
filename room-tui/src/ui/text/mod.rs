//! Anyone's text as lines for the screen: harmless, and never wider than asked.

mod highlight;
mod markdown;
pub(super) mod measure;
mod table;
#[cfg(test)]
mod tests;
mod wrap;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

pub use highlight::Highlighter;
pub use markdown::markdown;
pub(super) use wrap::wrap_code;
pub use wrap::{fit, wrap};

use crate::harmless::lines;

/// Harmless, with a space for each line break and tab.
pub fn line(text: &str) -> String {
    lines(text).collect::<Vec<_>>().join(" ").replace('\t', " ")
}

/// Text that is not Markdown, with its own line breaks.
pub fn plain(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    text.lines().flat_map(|line| wrap(Span::styled(line, style).into(), width)).collect()
}

/// A harmless path cut at its start, since its end says the most.
pub(super) fn tail(path: &str, width: usize) -> String {
    let mut left = measure::width(path);
    if left <= width {
        return path.into();
    }
    let kept = measure::graphemes(path).find(|(_, grapheme)| {
        let fits = left < width;
        left -= measure::cells(grapheme);
        fits
    });
    format!("…{}", kept.map_or("", |(at, _)| &path[at..]))
}

//! How wide text is, and where it breaks.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use ratatui::text::Line;
use unicode_segmentation::UnicodeSegmentation;

pub const TAB: &str = "    ";
/// No script or emoji needs more. A pile of marks beyond it counts as too wide for any screen.
const MAX_GRAPHEME_BYTES: usize = 256;

/// Each with its offset.
pub fn graphemes(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &text[at..];
        // Segmenting is slow, and most text is ASCII.
        let len = match rest.as_bytes() {
            [..0x80] | [..0x80, ..0x80, ..] => 1,
            _ => rest.graphemes(true).next()?.len(),
        };
        at += len;
        Some((at - len, &rest[..len]))
    })
}

pub fn cells(grapheme: &str) -> usize {
    match grapheme.len() {
        1 if grapheme == "\t" => TAB.len(),
        1 => 1,
        ..=MAX_GRAPHEME_BYTES => grapheme.cell_width().into(),
        _ => usize::from(u16::MAX) + 1,
    }
}

/// As ratatui draws it, a grapheme at a time.
pub fn width(text: &str) -> usize {
    graphemes(text).map(|(_, grapheme)| cells(grapheme)).sum()
}

pub fn line_width(line: &Line<'_>) -> usize {
    line.iter().map(|span| width(&span.content)).sum()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Break {
    Words,
    Anywhere,
}

pub struct Row {
    pub bytes: Range<usize>,
    /// Past the width only if the row is one grapheme that is.
    pub cells: usize,
    /// Whether it ends with a space that lies past the width, and is not counted.
    pub hangs: bool,
}

/// At least one row. Together they hold every byte.
pub fn rows<'a>(graphemes: impl Iterator<Item = (usize, &'a str)>, width: usize, by: Break) -> Vec<Row> {
    let mut rows = Vec::new();
    let (mut start, mut end, mut used) = (0, 0, 0);
    let (mut gap, mut hangs, mut is_indent) = (None, false, true);
    for (at, grapheme) in graphemes {
        let (cells, is_space) = (cells(grapheme), grapheme == " ");
        end = at + grapheme.len();
        if by == Break::Words && is_space && used == width && !hangs {
            (gap, hangs) = (Some((end, used)), true);
            continue;
        }
        while hangs || (used > 0 && used + cells > width) {
            let (next, spent) = gap.take().unwrap_or((at, used));
            rows.push(Row { bytes: start..next, cells: spent, hangs });
            (start, used, hangs) = (next, used - spent, false);
        }
        used += cells;
        is_indent &= is_space;
        // Scripts with wide characters put no spaces between words.
        if by == Break::Words && !is_indent && (is_space || cells > 1) {
            gap = Some((end, used));
        }
    }
    rows.push(Row { bytes: start..end, cells: used, hangs });
    rows
}

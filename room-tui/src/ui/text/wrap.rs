//! Styled lines, cut or broken to a width.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::measure::{self, Break, TAB};
use crate::harmless::spelled_out;

/// Cut with `…` if it is too wide.
pub fn fit(line: Line<'_>, width: u16) -> Line<'static> {
    let (flat, width) = (Flat::new(&line), usize::from(width));
    let (mut used, mut cut) = (0, 0);
    for (at, grapheme) in flat.graphemes() {
        if used < width {
            cut = at;
        }
        used += measure::cells(grapheme);
        if used > width {
            let mut line = flat.slice(0..cut);
            line.extend((width > 0).then(|| Span::styled("…", flat.runs[flat.run_at(cut)].1)));
            return line;
        }
    }
    flat.slice(0..flat.text.len())
}

/// Broken between words, and within a word that is wider than a line. There is always one line.
pub fn wrap(line: Line<'_>, width: u16) -> Vec<Line<'static>> {
    Flat::new(&line).broken(width.into(), Break::Words)
}

/// Broken wherever a line is full, with every space kept.
pub fn wrap_code(line: Line<'_>, width: u16) -> Vec<Line<'static>> {
    Flat::new(&line).broken(width.into(), Break::Anywhere)
}

/// A line's spans as one harmless text without tabs.
struct Flat {
    text: String,
    runs: Vec<(Range<usize>, Style)>,
    blank: Line<'static>,
}

impl Flat {
    fn new(line: &Line<'_>) -> Self {
        let (mut text, mut runs, mut tab_stop) = (String::new(), Vec::with_capacity(line.spans.len()), 0);
        for span in line.iter().filter(|span| !span.content.is_empty()) {
            let start = text.len();
            for (index, piece) in spelled_out(&span.content).split('\t').enumerate() {
                if index > 0 {
                    text += &TAB[measure::width(&text[tab_stop..]) % TAB.len()..];
                    tab_stop = text.len();
                }
                text += piece;
            }
            runs.push((start..text.len(), span.style));
        }
        Self { text, runs, blank: Line { style: line.style, alignment: line.alignment, spans: Vec::new() } }
    }

    /// A span at a time, as they will be drawn.
    fn graphemes(&self) -> impl Iterator<Item = (usize, &str)> {
        self.runs.iter().flat_map(|(run, _)| {
            measure::graphemes(&self.text[run.clone()]).map(|(at, grapheme)| (run.start + at, grapheme))
        })
    }

    fn run_at(&self, offset: usize) -> usize {
        self.runs.partition_point(|(run, _)| run.end <= offset)
    }

    fn slice(&self, bytes: Range<usize>) -> Line<'static> {
        let runs = self.runs[self.run_at(bytes.start)..].iter().take_while(|(run, _)| run.start < bytes.end);
        let spans = runs.map(|(run, style)| {
            Span::styled(self.text[run.start.max(bytes.start)..run.end.min(bytes.end)].to_owned(), *style)
        });
        Line { spans: spans.collect(), ..self.blank }
    }

    fn broken(&self, width: usize, by: Break) -> Vec<Line<'static>> {
        if width == 0 {
            return vec![self.blank.clone()];
        }
        let lines = measure::rows(self.graphemes(), width, by).into_iter().map(|mut row| {
            if row.cells > width {
                return Line { spans: vec!["…".into()], ..self.blank };
            }
            if by == Break::Words && (row.hangs || row.bytes.end < self.text.len()) {
                row.bytes.end = row.bytes.start + self.text[row.bytes.clone()].trim_end_matches(' ').len();
            }
            self.slice(row.bytes)
        });
        lines.collect()
    }
}

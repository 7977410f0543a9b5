//! A Markdown table within a width.

use pulldown_cmark::Alignment;
use ratatui::text::{Line, Span};

use super::measure::line_width;
use super::{fit, wrap};
use crate::ui::theme::DIM;

const GAP: &str = "  ";
/// Columns that would be squeezed below this give way to a list.
const LEAST_COLUMN: usize = 8;
const LONGEST_LABEL: u16 = 24;

pub struct Table {
    pub alignments: Vec<Alignment>,
    /// The first is the head.
    pub rows: Vec<Vec<Line<'static>>>,
}

impl Table {
    pub fn lines(self, width: u16) -> Vec<Line<'static>> {
        let Some(widths) = self.widths(width.into()) else { return self.records(width) };
        let mut rows: Vec<_> =
            self.rows.into_iter().map(|row| beside(row, &widths, &self.alignments)).collect();
        let rule = widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join(GAP);
        // Rows of several lines would run into each other.
        let is_spaced = rows.iter().skip(1).any(|row| row.len() > 1);
        let last = rows.len().saturating_sub(1);
        for (index, row) in rows.iter_mut().enumerate() {
            if index == 0 {
                row.push(Span::styled(rule.clone(), DIM).into());
            } else if is_spaced && index < last {
                row.push(Line::default());
            }
        }
        rows.into_iter().flatten().collect()
    }

    /// Narrow columns get what they need, and wide ones share the rest.
    fn widths(&self, width: usize) -> Option<Vec<usize>> {
        let mut widths = vec![1; self.alignments.len()];
        let mut left = width.checked_sub(GAP.len() * widths.len().saturating_sub(1))?;
        for row in &self.rows {
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = line_width(cell).max(*width));
        }
        let mut narrowest_first: Vec<_> = widths.iter_mut().collect();
        narrowest_first.sort();
        for (sharers, width) in (1..=narrowest_first.len()).rev().zip(narrowest_first) {
            let share = left / sharers;
            if share < LEAST_COLUMN.min(*width) {
                return None;
            }
            *width = share.min(*width);
            left -= *width;
        }
        Some(widths)
    }

    /// Each cell on a line of its own, after its heading.
    fn records(self, width: u16) -> Vec<Line<'static>> {
        let mut rows = self.rows.into_iter().peekable();
        let head = rows.next().unwrap_or_default();
        if rows.peek().is_none() {
            return head.into_iter().flat_map(|cell| wrap(cell, width)).collect();
        }
        let labels: Vec<_> = head.into_iter().map(|cell| fit(cell, LONGEST_LABEL)).collect();
        let mut lines = Vec::new();
        for row in rows {
            lines.extend((!lines.is_empty()).then(Line::default));
            for (label, cell) in labels.iter().zip(row).filter(|(_, cell)| !cell.spans.is_empty()) {
                lines.extend(wrap(label.iter().cloned().chain([": ".into()]).chain(cell).collect(), width));
            }
        }
        lines
    }
}

fn beside(row: Vec<Line<'static>>, widths: &[usize], alignments: &[Alignment]) -> Vec<Line<'static>> {
    let mut lines: Vec<(Line<'static>, usize)> = Vec::new();
    let mut column = 0;
    for ((cell, &width), alignment) in row.into_iter().zip(widths).zip(alignments) {
        let parts = wrap(cell, width as u16);
        lines.resize(lines.len().max(parts.len()), Default::default());
        for ((line, used), part) in lines.iter_mut().zip(parts).filter(|(_, part)| !part.spans.is_empty()) {
            let cells = line_width(&part);
            let start = match alignment {
                Alignment::Right => column + width.saturating_sub(cells),
                Alignment::Center => column + width.saturating_sub(cells) / 2,
                Alignment::Left | Alignment::None => column,
            };
            line.push_span(" ".repeat(start.saturating_sub(*used)));
            line.extend(part);
            *used = start + cells;
        }
        column += width + GAP.len();
    }
    lines.into_iter().map(|(line, _)| line).collect()
}

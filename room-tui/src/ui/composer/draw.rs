//! The composer and its popup on the screen.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};

use super::Composer;
use super::completion::{Completion, Kind};
use crate::ui::text::{self, measure};
use crate::ui::theme::{ACCENT, AGENT, DIM, PERSON, SELECTED};
use crate::ui::widget;

const PROMPT: &str = "› ";
const INDENT: u16 = 2;
const MAX_ROWS: usize = 8;
/// This much fills those rows on any screen, so it need not be measured.
const SURELY_FULL_BYTES: usize = 16 * 1024;
const MAX_OFFERS: u16 = 8;
const POPUP_WIDTH: u16 = 100;

/// One cell is kept for the cursor at the end of a full row.
pub fn text_width(width: u16) -> usize {
    width.saturating_sub(INDENT + 1).into()
}

impl Composer {
    /// What it would like at this width. Given less, it scrolls.
    pub fn height(&self, width: u16) -> u16 {
        let rows = match self.editor.len() {
            ..SURELY_FULL_BYTES => self.editor.layout(text_width(width)).rows.len().min(MAX_ROWS),
            _ => MAX_ROWS,
        };
        (rows + self.chips(width).len()) as u16
    }

    /// Draw it last: its popup lies over what is above the area.
    pub fn draw(&mut self, frame: &mut Frame<'_>, area: Rect, placeholder: &str, is_focused: bool) {
        let area = area.intersection(frame.area());
        if area.is_empty() {
            return;
        }
        self.width = area.width;
        let mut lines = self.chips(area.width);
        lines.truncate(usize::from(area.height) - 1);
        let (chips, layout) = (lines.len(), self.editor.layout(text_width(area.width)));
        let height = usize::from(area.height) - chips;
        self.top = (self.top.min(layout.rows.len().saturating_sub(height)))
            .clamp((layout.cursor_row + 1).saturating_sub(height), layout.cursor_row);
        for (index, row) in layout.rows.iter().enumerate().skip(self.top).take(height) {
            let margin = match index {
                0 => Span::styled(PROMPT, if is_focused { ACCENT.bold() } else { DIM }),
                _ if index == self.top => Span::styled("↑ ", DIM),
                _ if index + 1 == self.top + height && index + 1 < layout.rows.len() => {
                    Span::styled("↓ ", DIM)
                }
                _ => "  ".into(),
            };
            let text = match self.editor.is_empty() {
                true => Span::styled(placeholder, DIM),
                false => row.text.replace('\t', measure::TAB).into(),
            };
            lines.push(text::fit(vec![margin, text].into(), area.width));
        }
        frame.render_widget(Clear, area);
        area.rows().zip(lines).for_each(|(place, line)| frame.render_widget(line, place));
        if !is_focused {
            return;
        }
        let x = (usize::from(INDENT) + layout.cursor_column).min(usize::from(area.width) - 1);
        frame
            .set_cursor_position((area.x + x as u16, area.y + (chips + layout.cursor_row - self.top) as u16));
        if let Some(completion) = &mut self.completion {
            if self.files.is_listing() {
                completion.find_files(&mut self.files);
            }
            popup(completion, frame, area);
        }
    }

    /// Every attached file, so that none is sent unseen.
    fn chips(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines: Vec<Line<'static>> = Vec::new();
        for file in &self.attached {
            let size = widget::size(file.size as usize);
            let chip = Span::styled(format!("[{} · {size}]", text::line(&file.name)), ACCENT);
            match lines.last_mut() {
                Some(line) if line.width() + 1 + chip.width() <= width.into() => {
                    line.extend([" ".into(), chip])
                }
                _ => lines.push(text::fit(vec!["  ".into(), chip].into(), width)),
            }
        }
        lines
    }
}

fn popup(completion: &Completion, frame: &mut Frame<'_>, below: Rect) {
    let Some(current) = completion.offer() else { return };
    let (offers, room) = (&completion.offers, (below.y - frame.area().y).saturating_sub(2));
    let shown = offers.len().min(MAX_OFFERS.min(room).into());
    if shown == 0 {
        return;
    }
    let height = shown as u16 + 2;
    let area = Rect::new(below.x, below.y - height, below.width.min(POPUP_WIDTH), height);
    let verb = match current.kind {
        Kind::File if completion.attaches => "attach",
        Kind::Folder => "open",
        _ => "insert",
    };
    let hint = format!(" Tab {verb} · ↑↓ choose · Esc close · {}/{} ", completion.selected + 1, offers.len());
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(DIM).title_bottom(hint);
    let block = block.padding(Padding::horizontal(1));
    let inner = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);

    let described = offers.iter().filter(|offer| !offer.about.is_empty());
    let column = described.map(|offer| measure::width(&offer.label)).max().unwrap_or(0).min(24);
    let first = completion.selected.saturating_sub(shown / 2).min(offers.len() - shown);
    for (place, offer) in inner.rows().zip(&offers[first..]) {
        let style = match offer.kind {
            Kind::Agent => AGENT,
            Kind::Person => PERSON,
            Kind::Command | Kind::Folder => ACCENT,
            Kind::File => Style::new(),
        };
        let label = match offer.is_path() {
            true => text::tail(&text::line(&offer.label), inner.width.into()),
            false => text::line(&offer.label),
        };
        let gap = " ".repeat(column.saturating_sub(measure::width(&label)) + 2);
        let mut line = Line::from(Span::styled(label, style));
        if !offer.about.is_empty() {
            line.push_span(Span::styled(gap + &text::line(&offer.about), DIM));
        }
        frame.render_widget(text::fit(line, inner.width), place);
        if std::ptr::eq(offer, current) {
            frame.buffer_mut().set_style(place, SELECTED);
        }
    }
}

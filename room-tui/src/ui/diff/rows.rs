//! A diff as the rows of a page, each laid out only when it is seen.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::diff::{self, LineKind};

use crate::harmless::spelling_out;
use crate::ui::text::{self, Highlighter, measure};
use crate::ui::theme::{ACCENT, BAD, DIM, GOOD, WARN};

/// A long hunk is highlighted in parts of about this size, so that only those on the screen are.
const PASSAGE_BYTES: usize = 8 * 1024;
/// A longer line, such as a minified file, becomes several rows, so that only those on the screen are wrapped.
const ROW_BYTES: usize = 8 * 1024;
/// Narrower than this, line numbers give way to the code.
const NUMBERED_WIDTH: usize = 40;

pub struct File {
    pub name: String,
    pub added: usize,
    pub removed: usize,
    /// That of its title.
    pub row: usize,
}

enum Row {
    Title,
    Blank,
    Remark(String, Style),
    Code {
        kind: LineKind,
        /// The old and the new, on a line's first row.
        numbers: Option<(u32, u32)>,
        text: String,
        /// Its passage and its offset there. A removed or very long line is in none.
        place: Option<(usize, usize)>,
    },
}

#[derive(Default)]
pub struct Rows {
    pub files: Vec<File>,
    rows: Vec<Row>,
    /// Stretches of the files as they are after the change.
    passages: Vec<String>,
    highest_number: u32,
}

impl File {
    pub fn counts(&self) -> [Span<'static>; 2] {
        let count = |sign, count| if count > 0 { format!(" {sign}{count}") } else { String::new() };
        [Span::styled(count('+', self.added), GOOD), Span::styled(count('-', self.removed), BAD)]
    }
}

/// Spells out what takes no room too, since code can differ by it alone.
fn visible(text: &str) -> String {
    let is_invisible = |c| {
        matches!(c, '\u{AD}' | '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{2028}' | '\u{2029}' | '\u{2060}'..='\u{2064}')
            || matches!(
                c,
                '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E0FFF}'
            )
    };
    let text = spelling_out(text, is_invisible);
    // A mark with no letter under it is not drawn, and a pile of them would be cut.
    let is_undrawable = |(_, grapheme)| !(1..=8).contains(&measure::cells(grapheme));
    if !text.is_ascii() && measure::graphemes(&text).any(is_undrawable) {
        return spelling_out(&text, |c| !c.is_ascii()).into();
    }
    text.into()
}

impl Rows {
    pub fn new(diff: &str) -> Self {
        let mut rows = Self::default();
        diff::files(diff).into_iter().for_each(|file| rows.add(file));
        rows
    }

    fn add(&mut self, file: diff::File<'_>) {
        self.rows.extend((!self.rows.is_empty()).then_some(Row::Blank));
        let count = |kind| file.lines.iter().filter(|line| LineKind::of(line) == kind).count();
        let (added, removed) = (count(LineKind::Added), count(LineKind::Removed));
        self.files.push(File { name: text::line(&visible(file.name)), added, removed, row: self.rows.len() });
        self.rows.push(Row::Title);
        self.rows.extend(file.notes.iter().map(|note| Row::Remark(visible(note), WARN.not_bold())));
        let (mut old, mut new, mut passage) = (0, 0, String::new());
        for line in file.lines {
            let (kind, start) = (LineKind::of(line), diff::hunk_start(line));
            if start.is_some() || passage.len() > PASSAGE_BYTES {
                self.passages.push(std::mem::take(&mut passage));
            }
            (old, new) = start.unwrap_or((old, new));
            if kind == LineKind::Other {
                self.rows.push(Row::Remark(visible(line), if start.is_some() { ACCENT } else { DIM }));
                continue;
            }
            let (mut rest, mut numbers) = (line.get(1..).unwrap_or_default(), Some((old, new)));
            let is_colored = kind != LineKind::Removed && rest.len() <= ROW_BYTES;
            while numbers.is_some() || !rest.is_empty() {
                let (piece, more) = rest.split_at(rest.floor_char_boundary(ROW_BYTES));
                let (text, place) =
                    (visible(piece), is_colored.then_some((self.passages.len(), passage.len())));
                if is_colored {
                    passage.extend([&text, "\n"]);
                }
                self.rows.push(Row::Code { kind, numbers: numbers.take(), text, place });
                rest = more;
            }
            self.highest_number = self.highest_number.max(old).max(new);
            old = old.saturating_add((kind != LineKind::Added).into());
            new = new.saturating_add((kind != LineKind::Removed).into());
        }
        self.passages.push(passage);
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn file_at(&self, row: usize) -> usize {
        self.files.partition_point(|file| file.row <= row).saturating_sub(1)
    }

    /// At least one line. Without a highlighter they are plain.
    pub fn lines(&self, row: usize, width: u16, highlighter: Option<&Highlighter>) -> Vec<Line<'static>> {
        let index = self.file_at(row);
        let (kind, numbers, text, place) = match &self.rows[row] {
            Row::Blank => return vec![Line::default()],
            Row::Title => return text::wrap_code(self.title(index, &self.files[index].name), width),
            Row::Remark(text, style) => return text::wrap_code(Span::styled(text, *style).into(), width),
            Row::Code { kind, numbers, text, place } => (*kind, *numbers, text, place),
        };
        let (sign, style) = match kind {
            LineKind::Added => ("+", GOOD),
            LineKind::Removed => ("-", BAD),
            _ => (" ", DIM),
        };
        let digits = self.highest_number.to_string().len();
        let indent = if usize::from(width) >= NUMBERED_WIDTH { 2 * (digits + 1) } else { 0 };
        let number = |number: u32, absent| if kind == absent { String::new() } else { number.to_string() };
        let mut numbers = numbers.map(|(old, new)| {
            format!("{:>digits$} {:>digits$} ", number(old, LineKind::Added), number(new, LineKind::Removed))
        });

        let language = self.files[index].name.rsplit(['.', '/']).next().unwrap_or_default();
        let code = match highlighter.zip(*place) {
            Some((it, (passage, offset))) => it.colors(language, &self.passages[passage]).line(text, offset),
            None => Span::raw(text).into(),
        };
        let parts = text::wrap_code(code, width.saturating_sub(indent as u16 + 2)).into_iter();
        // Each part has the sign, so that no line's tail can pass for a line of another kind.
        let lines = parts.map(|part| {
            let numbers = numbers.take();
            let gutter = [
                Span::styled(format!("{:indent$.indent$}", numbers.as_deref().unwrap_or_default()), DIM),
                Span::styled(sign, style.bold()),
                Span::styled(if numbers.is_some() { " " } else { "↪" }, DIM),
            ];
            let code = part.into_iter().map(|span| Span::styled(span.content, style.patch(span.style)));
            gutter.into_iter().chain(code).collect()
        });
        lines.collect()
    }

    pub fn title(&self, index: usize, name: &str) -> Line<'static> {
        let name = [Span::styled("▌", ACCENT), Span::styled(name.to_owned(), Style::new().bold())];
        let place = Span::styled(format!("  {}/{}", index + 1, self.files.len()), DIM);
        name.into_iter().chain(self.files[index].counts()).chain([place]).collect()
    }
}

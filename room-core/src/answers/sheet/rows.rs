//! CSV, row by row, whatever its columns mean.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter, WriterBuilder};

/// A spreadsheet may split at any of these, by its locale, so a cell can begin after each.
const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub(super) struct Row {
    /// Where it begins in the file, from 1.
    pub(super) line: usize,
    /// With their spaces.
    pub(super) cells: StringRecord,
}

impl Row {
    /// Empty, if the row ends before it.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// The columns that hold something.
    pub(super) fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cell(column).is_empty())
    }
}

/// The rows that hold something, less a `sep=` line.
pub(super) struct Rows<'a> {
    records: StringRecordsIntoIter<&'a [u8]>,
    /// What the records so far have not covered, and the line that it begins on.
    rest: &'a str,
    line: usize,
}

impl<'a> Rows<'a> {
    /// `text` must be [`clean`](crate::answers::lines::clean).
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        let (rest, line) = match declared(text) {
            Some(_) => (text.split_once('\n').unwrap_or_default().1, 2),
            None => (text, 1),
        };
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        Self { records: reader.from_reader(rest.as_bytes()).into_records(), rest, line }
    }

    /// Steps over the text of `cells`, and gives their line. The parser forgives any quote, and lets an open one
    /// swallow the rows below, so each cell is held against how it should have been written.
    fn pass(&mut self, cells: &StringRecord) -> Option<usize> {
        let row = self.rest.trim_start_matches('\n');
        self.line += self.rest.len() - row.len();
        let mut rest = row;
        for (column, cell) in cells.iter().enumerate() {
            rest = rest.get(column.min(1)..)?;
            rest = match rest.strip_prefix('"') {
                Some(quoted) => quoted.strip_prefix(&cell.replace('"', "\"\""))?.strip_prefix('"')?,
                None => rest.strip_prefix(cell)?,
            };
        }
        let line = self.line;
        self.line += row[..row.len() - rest.len()].matches('\n').count();
        self.rest = rest;
        Some(line)
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, String>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let cells = self.records.next()?.ok();
            let Some(row) = cells.and_then(|cells| Some(Row { line: self.pass(&cells)?, cells })) else {
                return Some(Err(format!(
                    "has a quote (\") on line {} that is not closed where its cell ends. Close it, and write each \
                    quote inside the cell twice.",
                    self.line
                )));
            };
            if row.filled().next().is_some() {
                return Some(Ok(row));
            }
        }
    }
}

/// The separator that a first line such as `sep=;` names.
pub(super) fn declared(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked("sep=".len())?;
    rest.bytes().next().filter(|mark| key.eq_ignore_ascii_case("sep=") && b",;\t|".contains(mark))
}

/// One row, without its line end.
pub(super) fn write(cells: &[&str], separator: u8) -> String {
    let as_text = |cell: &&str| {
        let parts = cell.split_inclusive(SEPARATORS);
        parts.flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect::<String>()
    };
    let mut writer = WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    writer.write_record(cells.iter().map(as_text)).expect("writing to memory cannot fail");
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).trim_end_matches('\n').into()
}

/// A cell's text, without the apostrophes that [`write`] adds.
pub(super) fn unguarded(cell: &str) -> String {
    let parts = cell.split_inclusive(SEPARATORS);
    parts.map(|part| part.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(part)).collect()
}

/// Whether a spreadsheet would run `text`. An apostrophe in front stops that, and is dropped on reading, so text that
/// has one there already needs another.
fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@'])
}

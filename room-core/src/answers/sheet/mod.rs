//! Questions and answers in CSV, as a spreadsheet saves them. What could be read in two ways is refused.

mod columns;
mod rows;

use std::collections::HashMap;

use self::columns::Columns;
use self::rows::{Row, Rows};
use super::Entry;
use super::lines::clean;
use super::sections::one_line;
use crate::text::{Kind, kind, words};

/// Without its byte order mark, Excel reads UTF-8 as the system's code page.
const NEW_FILE: &str = "\u{feff}question,answer\r\n";

struct Sheet {
    separator: u8,
    columns: Columns,
    /// Each question, with its answer.
    pairs: Vec<(String, String)>,
}

pub(super) fn entries(text: &str) -> Result<Vec<Entry>, String> {
    let (mut entries, mut by_answer) = (Vec::<Entry>::new(), HashMap::new());
    for (question, answer) in Sheet::read(text)?.map_or(Vec::new(), |sheet| sheet.pairs) {
        // Two rows that both say "Yes." have nothing in common.
        let words = words(&answer[..answer.floor_char_boundary(64)]);
        let is_bare =
            words.len() <= 3 && words.iter().all(|it| kind(it) != Kind::Telling && it.parse::<u8>().is_err());
        let key = (one_line(&answer), is_bare.then(|| question.clone()));
        let at = *by_answer.entry(key).or_insert(entries.len());
        match entries.get_mut(at) {
            None => entries.push(Entry { heading: question, questions: Vec::new(), answer }),
            Some(entry) if entry.heading != question => entry.questions.push(question),
            Some(_) => {}
        }
    }
    Ok(entries)
}

pub(super) fn addition(entry: &Entry, text: &str) -> Result<String, String> {
    let Some(Sheet { separator, columns, mut pairs }) = Sheet::read(text)? else {
        let header = if text.is_empty() { NEW_FILE.into() } else { first_header(text) };
        return Ok(header.clone() + &addition(entry, &format!("{text}{header}"))?);
    };
    let Entry { heading, questions, answer } = entry.tidy();
    let mut addition = String::new();
    for question in [heading].into_iter().chain(questions) {
        let pair = (question, answer.clone());
        if !pairs.contains(&pair) {
            addition += &(rows::write(&columns.row(&pair.0, &answer), separator) + line_end(text));
            pairs.push(pair);
        }
    }
    if !addition.is_empty() {
        addition.insert_str(0, missing_end(text));
    }
    // Without a header, a new row can change what the columns seem to be.
    match Sheet::read(&format!("{text}{addition}")) {
        Ok(Some(after)) if after.pairs == pairs => Ok(addition),
        _ => Err("could not tell this entry's question from its answer. Give the entry a question, and the file a \
            first row that names its columns `question` and `answer`."
            .into()),
    }
}

/// For a file that has no rows, but may show its separator.
fn first_header(text: &str) -> String {
    let header = rows::write(&["question", "answer"], separator(&clean(text)));
    [missing_end(text), &header, line_end(text)].concat()
}

fn separator(text: &str) -> u8 {
    rows::declared(text).unwrap_or_else(|| columns::likely_separator(text))
}

/// A spreadsheet ends the lines within a cell with `\n`, however it ends its rows.
fn line_end(text: &str) -> &'static str {
    ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n")
}

fn missing_end(text: &str) -> &'static str {
    if text.ends_with(['\r', '\n']) { "" } else { line_end(text) }
}

impl Sheet {
    /// `None` if no cell is filled.
    fn read(text: &str) -> Result<Option<Self>, String> {
        let text = clean(text);
        let separator = separator(&text);
        let rows: Vec<Row> = Rows::new(&text, separator).collect::<Result<_, _>>()?;
        if rows.is_empty() {
            return Ok(None);
        }
        let (columns, rows) = Columns::find(&rows)?;
        let mut pairs = Vec::new();
        for row in rows {
            pairs.extend(columns.pairs(row)?);
        }
        Ok(Some(Self { separator, columns, pairs }))
    }
}

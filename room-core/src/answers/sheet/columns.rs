//! Which columns of a sheet hold the questions, and which the answers.

use std::collections::BTreeSet;

use super::rows::{Row, Rows, unguarded};
use crate::answers::sections::one_line;
use crate::text::words;

const QUESTION: &str = "question questions query pergunta perguntas duvida duvidas pregunta preguntas q p";
const ANSWER: &str = "answer answers reply response resposta respostas respuesta respuestas a r";

/// These may stand beside such a name. With any other, as in `Response time`, the column is about something else.
const QUALIFIERS: &str = "customer customers s our text example frequent do da de del cliente clientes nossa nuestra \
    texto frequente frequentes frecuente frecuentes en pt es";

/// How far down a header is looked for, under titles and notes.
const TOP_ROWS: usize = 20;

/// A cell of more words is not a column's name.
const NAME_WORDS: usize = 3;

const NAME_THEM: &str = "Put a row on top that names two columns `question` and `answer`.";

pub(super) struct Columns {
    questions: Vec<usize>,
    answer: usize,
    width: usize,
    /// As a header writes them, to know it when it comes again.
    names: Option<[String; 2]>,
}

/// The one that gives a header, or else that splits the most rows. Of equals, the one that is rarer in prose.
pub(super) fn likely_separator(text: &str) -> u8 {
    let evidence = |&separator: &u8| {
        let top = Rows::new(text, separator).take(TOP_ROWS).map_while(Result::ok);
        let split: Vec<_> = top.filter(|row| row.cells.len() > 1).collect();
        // In prose, a space follows a comma or a semicolon.
        let tight = split.iter().filter(|row| !row.cells[1].starts_with(' ')).count();
        (split.iter().any(|row| header(row).is_some()), tight, split.len())
    };
    let present = [b',', b';', b'\t'].into_iter().filter(|&mark| text.contains(char::from(mark)));
    present.max_by_key(evidence).unwrap_or(b',')
}

impl Columns {
    /// The columns, and the rows that are not titles or a header.
    pub(super) fn find(rows: &[Row]) -> Result<(Self, &[Row]), String> {
        let mut top = rows.iter().take(TOP_ROWS).enumerate();
        let Some((at, (questions, answers))) = top.find_map(|(at, row)| Some((at, header(row)?))) else {
            return Self::guess(rows);
        };
        let (row, line) = (&rows[at], rows[at].line);
        let [answer] = answers[..] else {
            return Err(format!("has several columns of answers on line {line}. Rename all but one."));
        };
        let is_entry = |above: &Row| asks(above.cell(questions[0])) && !above.cell(answer).is_empty();
        if rows[..at].iter().any(is_entry) {
            return Err(format!(
                "has entries above its header, which is on line {line}. Move it to the top."
            ));
        }
        let names = Some([questions[0], answer].map(|column| row.cell(column).into()));
        Ok((Self { questions, answer, width: row.cells.len(), names }, &rows[at + 1..]))
    }

    /// With no header there must be two columns, of which one clearly asks.
    fn guess(rows: &[Row]) -> Result<(Self, &[Row]), String> {
        let is_title =
            |row: &&Row| matches!(row.filled().collect::<Vec<_>>()[..], [it] if !asks(row.cell(it)));
        let rows = &rows[rows.iter().take_while(is_title).count()..];
        let filled: BTreeSet<_> = rows.iter().flat_map(Row::filled).collect();
        let [left, right] = Vec::from_iter(filled)[..] else {
            return Err(format!(
                "has no header, and not just two columns, split by commas, semicolons or tabs. {NAME_THEM}"
            ));
        };
        let first = &rows[0];
        if rows.len() > 1 && is_name(first.cell(left)) && is_name(first.cell(right)) {
            return Err(format!(
                "seems to name its columns on line {}, in unknown words. {NAME_THEM}",
                first.line
            ));
        }
        let asking = |column| rows.iter().filter(|row| asks(row.cell(column))).count();
        let (question, answer) = match (asking(left), asking(right)) {
            (more, fewer) if more > 2 * fewer => (left, right),
            (fewer, more) if more > 2 * fewer => (right, left),
            _ => return Err(format!("has no header, and either column could be the questions. {NAME_THEM}")),
        };
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
        Ok((Self { questions: vec![question], answer, width, names: None }, rows))
    }

    /// Each question of `row`, with its answer.
    pub(super) fn pairs(&self, row: &Row) -> Result<Vec<(String, String)>, String> {
        let (line, answer) = (row.line, row.cell(self.answer));
        if self.names.as_ref().is_some_and(|names| *names == [row.cell(self.questions[0]), answer]) {
            return Ok(Vec::new());
        }
        let last = self.questions.iter().fold(self.answer, |last, &column| last.max(column));
        if row.cells.len() > self.width && row.filled().any(|column| column > last) {
            return Err(format!(
                "has more cells on line {line} than its header. Put quotes (\") around a cell that holds the separator."
            ));
        }
        let questions = self.questions.iter().map(|&column| one_line(&unguarded(row.cell(column))));
        let pairs: Vec<_> = questions.filter(|it| !it.is_empty()).map(|it| (it, unguarded(answer))).collect();
        // The cell may be merged with the one above, or yet to be written.
        match (pairs.is_empty(), answer.is_empty()) {
            (false, true) => Err(format!("has no answer on line {line}. Fill it in, or remove the row.")),
            (true, false) => Err(format!("has no question on line {line}. Fill it in, or remove the row.")),
            _ => Ok(pairs),
        }
    }

    pub(super) fn row<'a>(&self, question: &'a str, answer: &'a str) -> Vec<&'a str> {
        let mut cells = vec![""; self.width];
        (cells[self.questions[0]], cells[self.answer]) = (question, answer);
        cells
    }
}

/// The columns of questions and of answers, if `row` names some of each.
fn header(row: &Row) -> Option<(Vec<usize>, Vec<usize>)> {
    Some((named(row, QUESTION)?, named(row, ANSWER)?))
}

/// The columns that are called `Question` or `Question 2`, or failing those, `Customer's question`.
fn named(row: &Row, names: &str) -> Option<Vec<usize>> {
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    let (mut exact, mut qualified) = (Vec::new(), Vec::new());
    // `Question #` numbers them.
    for column in row.filled().filter(|&column| is_name(row.cell(column)) && !row.cell(column).contains('#'))
    {
        let words = words(&row.cell(column).replace(|c: char| c.is_ascii_digit(), ""));
        // One letter is a name only when it is the whole cell: `A1` may well be an answer.
        let is_name = |word: &String| is_in(names, word) && (word.len() > 1 || row.cell(column).len() == 1);
        match &words.iter().filter(|word| !is_in(QUALIFIERS, word)).collect::<Vec<_>>()[..] {
            [word] if is_name(word) && words.len() == 1 => exact.push(column),
            [word] if is_name(word) => qualified.push(column),
            _ => {}
        }
    }
    [exact, qualified].into_iter().find(|columns| !columns.is_empty())
}

fn is_name(cell: &str) -> bool {
    !asks(cell) && !cell.contains(['.', ',', ';', '!']) && cell.split_whitespace().count() <= NAME_WORDS
}

fn asks(cell: &str) -> bool {
    cell.contains(['?', '¿', '？'])
}

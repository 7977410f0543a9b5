//! What one line of an answer base can be, and how a line that only looks so is escaped.

/// The text of `## Heading`, or of `## Heading ##`.
pub(super) fn heading(line: &str) -> Option<&str> {
    let marked = line.trim_start_matches(' ');
    let text = marked.trim_start_matches('#');
    let (indent, level) = (line.len() - marked.len(), marked.len() - text.len());
    if indent > 3 || !(1..=6).contains(&level) || text.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let unclosed = text.trim_end().trim_end_matches('#');
    Some(if unclosed.ends_with(char::is_whitespace) { unclosed } else { text }.trim())
}

/// The text of `Q: …` or `P: …`, in either case, with or without a bullet and emphasis.
pub(super) fn question(line: &str) -> Option<&str> {
    let line = unlisted(line);
    let label = line.trim_start_matches(['*', '_']);
    let emphasis = &line[..line.len() - label.len()];
    let rest = label.strip_prefix(['Q', 'q', 'P', 'p'])?;
    let text = match rest.strip_prefix(emphasis) {
        Some(rest) => rest.strip_prefix(':')?,
        None => {
            let text = rest.strip_prefix(':')?.trim_end();
            text.strip_prefix(emphasis).or(text.strip_suffix(emphasis)).unwrap_or(text)
        }
    };
    Some(text.trim())
}

/// The run of backticks or tildes with which `line` opens a block of code.
pub(super) fn fence(line: &str) -> Option<&str> {
    let line = unlisted(line);
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    Some(&line[..line.len() - info.len()]).filter(|run| run.len() >= 3 && !info.contains('`'))
}

pub(super) fn closes(fence: &str, line: &str) -> bool {
    line.trim().strip_prefix(fence).is_some_and(|rest| rest.chars().all(|c| fence.starts_with(c)))
}

/// Whether `line` can make a heading of the line above.
pub(super) fn is_underline(line: &str) -> bool {
    is_row(line, '=', 1) || is_row(line, '-', 2)
}

pub(super) fn is_rule(line: &str) -> bool {
    ['-', '*', '_'].into_iter().any(|mark| is_row(line, mark, 3))
}

pub(super) fn is_listed(line: &str) -> bool {
    unlisted(line).len() < line.trim_start().len()
}

fn is_row(line: &str, mark: char, shortest: usize) -> bool {
    let row = line.trim();
    row.len() >= shortest && row.chars().all(|c| c == mark)
}

/// Without indentation, and without a list's bullet or number.
fn unlisted(line: &str) -> &str {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if numbered.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    numbered.strip_prefix(marks).filter(|item| item.starts_with([' ', '\t'])).map_or(line, str::trim_start)
}

/// Backslashes in front are looked past, so that a line that seems escaped already is escaped once more.
fn needs_escape(line: &str) -> bool {
    let line = line.trim_start_matches('\\').trim_start();
    line.starts_with('#') || question(line).or(fence(line)).is_some() || is_underline(line) || is_rule(line)
}

/// A line of an answer, written so that it is read as plain text.
pub(super) fn escape(line: &str) -> String {
    let (indent, text) = line.split_at(line.len() - line.trim_start().len());
    [indent, if needs_escape(text) { "\\" } else { "" }, &escape_comments(text)].concat()
}

pub(super) fn unescape(line: &str) -> String {
    let (indent, text) = line.split_at(line.len() - line.trim_start().len());
    let text = text.strip_prefix('\\').filter(|_| needs_escape(text)).unwrap_or(text);
    [indent, &unescape_comments(text)].concat()
}

/// `<!--` becomes `<\!--`.
pub(super) fn escape_comments(text: &str) -> String {
    after_comment_brackets(text, |rest| format!("\\{rest}"))
}

pub(super) fn unescape_comments(text: &str) -> String {
    after_comment_brackets(text, |rest| rest.strip_prefix('\\').unwrap_or(rest).into())
}

fn after_comment_brackets(text: &str, change: impl Fn(&str) -> String) -> String {
    let mut pieces = text.split_inclusive('<');
    let mut changed = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        if piece.trim_start_matches('\\').starts_with("!--") {
            changed += &change(piece);
        } else {
            changed += piece;
        }
    }
    changed
}

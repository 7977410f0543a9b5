//! Markdown, cut at its headings.

use std::mem;

use super::lines::{Line, Lines, clean};
use super::{Entry, Placed, syntax};

/// What stands under one heading, or before the first.
#[derive(Default)]
pub(super) struct Section {
    heading: Option<String>,
    /// The nearest heading above that is of a higher level.
    parent: Option<String>,
    questions: Vec<String>,
    answer: String,
    /// Where the answer ends, less the blank lines and rules that set it apart from the next.
    end: usize,
}

impl Section {
    pub(super) fn under(heading: &str) -> Self {
        Self { heading: Some(one_line(&syntax::unescape_comments(heading))), ..Self::default() }
    }

    pub(super) fn push(&mut self, line: &Line) {
        match line {
            Line::Code(code) => self.write(code, code.trim().is_empty()),
            Line::Prose(prose) => match syntax::question(prose) {
                Some("") => {}
                Some(question) => self.questions.push(one_line(&syntax::unescape_comments(question))),
                None => self.write(&syntax::unescape(prose), is_gap(prose)),
            },
        }
    }

    pub(super) fn entry(self) -> Option<Entry> {
        let answer = Some(self.answer[..self.end].trim()).filter(|answer| !answer.is_empty())?.into();
        Some(Entry { heading: self.heading?, questions: self.questions, answer })
    }

    fn write(&mut self, line: &str, gap: bool) {
        if !gap || self.end > 0 {
            self.answer.extend([line, "\n"]);
        }
        if !gap {
            self.end = self.answer.len();
        }
    }
}

pub(super) fn entries(markdown: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for_each_section(None, markdown, |section| entries.extend(section.entry()));
    entries
}

/// With those that have questions but no answer yet. `title` heads what stands before the first heading, unless
/// front matter has one.
pub(super) fn placed(title: Option<&str>, markdown: &str) -> Vec<Placed> {
    let mut placed = Vec::new();
    for_each_section(title, markdown, |Section { heading, parent, questions, answer, end }| {
        let answer = answer[..end].trim().to_owned();
        let heading = heading.filter(|_| !(answer.is_empty() && questions.is_empty()));
        placed.extend(heading.map(|heading| Placed { parent, entry: Entry { heading, questions, answer } }));
    });
    placed
}

/// Whether `markdown` holds nothing but headings and comments, as a base does before its first entry is written.
pub(super) fn is_outline(markdown: &str) -> bool {
    let mut outline = true;
    for_each_section(None, markdown, |section| outline &= section.end == 0 && section.questions.is_empty());
    outline
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn for_each_section(title: Option<&str>, markdown: &str, mut take: impl FnMut(Section)) {
    let text = clean(markdown);
    let (matter, text) = front_matter(&text).unwrap_or(("", &text));
    let own =
        matter.lines().find_map(|line| Some(line.strip_prefix("title:")?.trim().trim_matches(['"', '\''])));
    let (mut lines, mut section) = (Lines::new(text), own.or(title).map(Section::under).unwrap_or_default());
    let (mut next, mut above) =
        (lines.next(), Vec::from_iter(section.heading.clone().map(|title| (0, title))));
    while let Some(line) = mem::replace(&mut next, lines.next()) {
        let heading = match (&line, &next) {
            (Line::Code(_), _) => None,
            (Line::Prose(prose), Some(Line::Prose(below))) if is_underlined(prose, below, lines.rest()) => {
                let level = if below.contains('=') { 1 } else { 2 };
                next = lines.next();
                Some((level, prose.as_str()))
            }
            (Line::Prose(prose), _) => syntax::heading(prose)
                .map(|text| (prose.trim_start().bytes().take_while(|it| *it == b'#').count(), text)),
        };
        match heading {
            Some((level, heading)) => {
                above.retain(|(higher, _)| *higher < level);
                let new =
                    Section { parent: above.last().map(|(_, text)| text.clone()), ..Section::under(heading) };
                above.extend(new.heading.clone().map(|text| (level, text)));
                take(mem::replace(&mut section, new));
            }
            None => section.push(&line),
        }
    }
    take(section);
}

/// The `key: value` lines that site generators and note apps put between two rules on top, and what follows them.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let (matter, rest) = text.strip_prefix("---\n")?.split_once("\n---")?;
    let (key, _) = matter.split_once(':')?;
    (key.len() > 1 && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))).then_some((matter, rest))
}

fn is_underlined(line: &str, below: &str, rest: &str) -> bool {
    // People put `---` between entries with no blank line above it, and would lose an answer's last line.
    let is_divider = || below.trim() == "---" && rest.trim_start().chars().next().is_none_or(|c| c == '#');
    syntax::is_underline(below)
        && !(is_gap(line) || syntax::is_listed(line) || is_divider())
        && syntax::heading(line).or(syntax::question(line)).is_none()
}

fn is_gap(line: &str) -> bool {
    line.trim().is_empty() || syntax::is_rule(line)
}

use std::cmp::Reverse;
use std::collections::HashSet;

use super::lines::{Line, Lines, clean};
use super::sections::{Section, entries, one_line};
use super::syntax;
use crate::text::{stem, words};

const QUESTIONS_SHOWN: usize = 5;
const ASKED_BYTES: usize = 4096;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entry {
    pub heading: String,
    /// Other ways to ask.
    pub questions: Vec<String>,
    /// Markdown.
    pub answer: String,
}

impl Entry {
    /// Reads one entry that a person typed. Its first line is the heading, with or without `#`, and any later
    /// heading is part of the answer. `None` if there is no answer.
    pub fn read(text: &str) -> Option<Self> {
        let text = clean(text);
        let is_blank = |line: &Line| matches!(line, Line::Prose(prose) if prose.trim().is_empty());
        let mut lines = Lines::new(&text).skip_while(is_blank).peekable();
        let first = match lines.next()? {
            Line::Code(code) => code.into(),
            Line::Prose(prose) => prose,
        };
        let first = first.trim();
        let heading = syntax::heading(first).or(syntax::question(first));
        let mut section = Section::under(heading.unwrap_or(first.trim_start_matches('#')));
        lines.next_if(|line| matches!(line, Line::Prose(prose) if syntax::is_underline(prose)));
        lines.for_each(|line| section.push(&line));
        section.entry()
    }

    /// Markdown that is read back as this one entry, but for spacing. Without an answer, it is read as none.
    pub fn markdown(&self) -> String {
        let entry = self.tidy();
        let mut head = format!("## {}", syntax::escape_comments(&entry.heading));
        // Closing marks are dropped, so a heading that ends in one needs another.
        head += if head.ends_with(" #") || head.ends_with("##") { " ##\n" } else { "\n" };
        for question in &entry.questions {
            head.extend(["Q: ", &syntax::escape_comments(question), "\n"]);
        }
        // Escaping would spoil a block of code, so it is kept for answers that need it.
        let plain = format!("{head}\n{}\n", entry.answer);
        if entries(&plain) == std::slice::from_ref(&entry) && Lines::new(&plain).missing_end().is_none() {
            return plain;
        }
        entry.answer.split('\n').fold(head + "\n", |text, line| text + &syntax::escape(line) + "\n")
    }

    /// For an agent: with the example questions that are most like `asked`, since an answer such as "Free." means
    /// little without its question.
    pub fn for_question(&self, asked: &str) -> String {
        let asked = words(&asked[..asked.floor_char_boundary(ASKED_BYTES)]);
        let asked: HashSet<_> = asked.iter().map(|word| stem(word)).collect();
        let mut questions: Vec<_> = self.questions.iter().collect();
        questions.sort_by_cached_key(|it| {
            Reverse(words(it).iter().filter(|word| asked.contains(stem(word))).count())
        });
        let questions: String =
            questions.iter().take(QUESTIONS_SHOWN).map(|it| format!("Q: {it}\n")).collect();
        format!("## {}\n{questions}{}\n", self.heading, self.answer)
    }

    /// What to append to the answer base `base` so that it holds this entry: nothing, if it does already.
    pub fn addition_to(&self, base: &str) -> String {
        if entries(base).contains(&self.tidy()) {
            return String::new();
        }
        let text = clean(base);
        let mut addition = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
        if let Some(end) = Lines::new(&text).missing_end() {
            addition.extend([end, "\n\n"]);
        } else if !text.is_empty() && !text.ends_with("\n\n") {
            addition += "\n";
        }
        (addition + &self.markdown()).replace('\n', line_end(base))
    }

    /// As it is read back.
    pub(super) fn tidy(&self) -> Self {
        let questions = self.questions.iter().map(|question| one_line(question));
        Self {
            heading: one_line(&self.heading),
            questions: questions.filter(|question| !question.is_empty()).collect(),
            answer: self.answer.replace("\r\n", "\n").replace('\r', "\n").trim().into(),
        }
    }
}

/// How the last line of `text` ends, of those that do.
fn line_end(text: &str) -> &'static str {
    let ended = text.trim_end_matches(|c| c != '\r' && c != '\n');
    ["\r\n", "\r"].into_iter().find(|end| ended.ends_with(end)).unwrap_or("\n")
}

//! What the team is told of a job. Agents are asked not to quote a prompt, and this holds them to it.

use std::collections::HashSet;

use super::{Job, Purpose};
use crate::room::Decision;
use crate::text::{one_line, shorten, words};
use crate::{Refusal, Room, phrase};

pub(super) const TITLE_CHARS: usize = 72;
pub(super) const DESCRIPTION_CHARS: usize = 600;
/// So many words in a row are a quotation.
const QUOTATION: usize = 5;
/// A word this long, with a digit in it, may be a key or an account.
const CODE_BYTES: usize = 6;

/// The words of a job's private prompts.
pub(crate) struct Private(Vec<Vec<String>>);

impl Private {
    /// `text` as one short line, unless it is empty or quotes them.
    pub fn screen(&self, text: &str, chars: usize) -> Option<String> {
        let text = shorten(&one_line(text), chars);
        let said = words(&text);
        let is_code =
            |word: &&String| word.len() >= CODE_BYTES && word.contains(|c: char| c.is_ascii_digit());
        let quotes = |prompt: &Vec<String>| {
            let length = QUOTATION.min(prompt.len()).max(1);
            let runs: HashSet<_> = said.windows(length).collect();
            prompt.windows(length).any(|run| runs.contains(run))
                || said.iter().filter(is_code).any(|word| prompt.contains(word))
        };
        (!said.is_empty() && !self.0.iter().any(quotes)).then_some(text)
    }
}

/// Takes the lines `TITLE: …` and `DESCRIPTION: …` out of an agent's last message.
pub(super) fn split(answer: &str) -> (String, [&str; 2]) {
    let mut found = ["", ""];
    let mut rest = Vec::new();
    for line in answer.lines() {
        let (label, text) = line.split_once(':').unwrap_or_default();
        match ["TITLE", "DESCRIPTION"].iter().position(|name| *name == label.trim_matches(['*', '#', ' '])) {
            Some(at) => found[at] = text.trim_matches(['*', ' ']),
            None => rest.push(line),
        }
    }
    (rest.join("\n").trim().into(), found)
}

impl Decision<'_> {
    pub(super) fn private(&self, prompts: impl IntoIterator<Item = crate::Seq>) -> Result<Private, Refusal> {
        let events = prompts.into_iter().map(|seq| self.read(seq)).collect::<Result<Vec<_>, _>>()?;
        let prompts = events.into_iter().filter(|event| matches!(event.fact, crate::Fact::Asked { .. }));
        Ok(Private(prompts.map(|event| words(event.text())).collect()))
    }

    /// For a job whose agent gave no title that can be used.
    pub(super) fn title_from_files(&self, job: &Job) -> String {
        let files = &job.product.files;
        let first = files.first().map(|file| shorten(&one_line(&file.path), 48)).unwrap_or_default();
        let more = files.len().saturating_sub(1) + job.product.more_files;
        self.word(&phrase!("title-from-files", path = first, more = more))
    }
}

/// Paths as code in Markdown.
pub(super) fn paths<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    let mut paths = paths.into_iter().map(|path| format!("`{}`", one_line(&path.replace('`', "'"))));
    let shown: Vec<_> = paths.by_ref().take(5).collect();
    shown.into_iter().chain(paths.next().map(|_| "…".into())).collect::<Vec<_>>().join(", ")
}

/// One line as text in Markdown, where it can neither link nor notify anyone on GitHub.
pub(crate) fn escape(text: &str) -> String {
    let piece = |c: char| match c {
        '@' | '#' => format!("{c}\u{2060}"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '|' => format!("\\{c}"),
        _ => c.into(),
    };
    text.chars().map(piece).collect()
}

/// The last lines of a check's output that say something: a stack's frames would crowd out its error.
pub fn log_end(log: &str) -> Vec<String> {
    let lines = log.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "));
    let mut end: Vec<_> = lines.rev().take(12).map(|line| shorten(&line.replace('\r', " "), 200)).collect();
    end.reverse();
    end
}

pub(super) const JOB_TRAILER: &str = "Room-Job: ";
pub(super) const FEATURE_TRAILER: &str = "Room-Feature: ";

impl Room {
    pub fn commit_message(&self, job: &Job) -> String {
        let feature = job.ties.feature.and_then(|id| self.story().feature(id));
        let trailers = [
            Some(format!("{JOB_TRAILER}{}", job.id)),
            feature.map(|feature| format!("{FEATURE_TRAILER}{}", feature.title)),
            if let Purpose::Undo(id) = job.purpose { Some(format!("Room-Undoes: {id}")) } else { None },
            self.settings.build.check.is_none().then(|| "Room-Check: unchecked".into()),
        ];
        let trailers = trailers.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let parts = [job.product.title.as_deref().unwrap_or_default(), &job.product.description, &trailers];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}

//! The round of a job as it happens. The parts of a plan work at once, so only whole lines are printed.

use std::collections::{BTreeMap, BTreeSet};

use room_core::api::{ApprovalState, Event, Frame, Job, JobKind, Kind, Signal, TurnState};
use room_core::job::{JobId, Stage};
use room_core::{NoticeKind, Seq};

use crate::harmless;
use crate::job::{one_line, stage};
use crate::transcript::describe;

/// How many files one line names, and how many lines of a failed check are shown.
const FILES_NAMED: usize = 8;

#[derive(Default)]
pub struct Progress {
    jobs: BTreeMap<JobId, Job>,
    /// The turns whose words are for people.
    turns: BTreeMap<Seq, Words>,
}

/// What an agent has streamed in one turn.
struct Words {
    margin: String,
    text: String,
    /// How many bytes of it are printed.
    printed: usize,
}

impl Progress {
    /// What to print because of this frame.
    pub fn take(&mut self, frame: &Frame) -> String {
        let lines = match frame {
            Frame::Signal(Signal::Delta { turn, offset, text, .. }) => {
                self.turns.get_mut(turn).map(|words| words.add(*offset, text)).unwrap_or_default()
            }
            Frame::Signal(_) => Vec::new(),
            Frame::Event(event) => self.take_event(event),
        };
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn take_event(&mut self, event: &Event) -> Vec<String> {
        let text = event.text.as_deref().unwrap_or_default();
        match &event.kind {
            Kind::Job { now } => return self.take_job(now),
            Kind::Turn { turn, agent, state: TurnState::Queued, .. } => {
                if let Some(job) =
                    event.job.and_then(|id| self.jobs.get(&id)).filter(|it| !self.gives_json(it))
                {
                    let margin = format!(
                        "  {agent}{} │ ",
                        job.part_of.map(|_| format!(" {}", job.id)).unwrap_or_default()
                    );
                    self.turns.insert(*turn, Words { margin, text: String::new(), printed: 0 });
                }
            }
            // After a restart of the room, the turn begins anew.
            Kind::Turn { turn, state: TurnState::Started, .. } => {
                self.turns.entry(*turn).and_modify(|words| (words.text, words.printed) = (String::new(), 0));
            }
            Kind::Turn { turn, .. } | Kind::Message { turn: Some(turn), .. } => {
                let answer = matches!(event.kind, Kind::Message { .. }).then_some(text);
                return self.turns.remove(turn).map(|words| words.end(answer)).unwrap_or_default();
            }
            Kind::CheckFailed => {
                let end = room_core::job::log_end(text).join("\n");
                return vec![describe(&Event { text: Some(end.into()), ..event.clone() })];
            }
            // The answer to the command only says that the job has begun.
            Kind::Notice { kind: NoticeKind::Info }
            | Kind::Approval { state: ApprovalState::Ended(_), by: None, .. } => {}
            Kind::Notice { .. } | Kind::Approval { .. } => return vec![describe(event)],
            _ => {}
        }
        Vec::new()
    }

    /// Whether its agent is about to sort it, or to split it up.
    fn gives_json(&self, job: &Job) -> bool {
        let has_parts = self.jobs.values().any(|other| other.part_of == Some(job.id));
        job.state == Stage::Triage || (job.kind == JobKind::Plan && !has_parts)
    }

    fn take_job(&mut self, job: &Job) -> Vec<String> {
        let before = self.jobs.insert(job.id, job.clone());
        let known: BTreeSet<_> = before.iter().flat_map(|it| &it.files).map(|file| &file.path).collect();
        let new: Vec<_> = job.files.iter().map(|file| &file.path).filter(|it| !known.contains(it)).collect();
        let named = new.iter().take(FILES_NAMED).map(|path| one_line(path)).collect::<Vec<_>>().join(", ");
        let files = match new.len().saturating_sub(FILES_NAMED) {
            0 => (!new.is_empty()).then(|| format!("changes {named}")),
            more => Some(format!("changes {named} and {} more", more + job.more_files)),
        };
        // A notice has told of any other end.
        let is_news = before.as_ref().is_none_or(|it| it.state != job.state)
            && (!job.state.is_final() || job.state == Stage::Answered);
        let lines = files.into_iter().chain(is_news.then(|| stage(job)));
        lines.map(|line| format!("· job {}: {line}", job.id)).collect()
    }
}

impl Words {
    fn add(&mut self, offset: usize, text: &str) -> Vec<String> {
        // After a reconnection the words come again from their start.
        self.text +=
            self.text.len().checked_sub(offset).and_then(|known| text.get(known..)).unwrap_or_default();
        let start = self.printed;
        self.printed += self.text[start..].rfind('\n').map_or(0, |at| at + 1);
        self.show(&worth_showing(&self.text[start..self.printed]))
    }

    /// The rest. The stream may have stopped anywhere in the answer, or before it.
    fn end(self, answer: Option<&str>) -> Vec<String> {
        let (printed, rest) = self.text.split_at(self.printed);
        let Some(answer) = answer.map(worth_showing) else { return self.show(&worth_showing(rest)) };
        let printed = worth_showing(printed);
        let is_printed = |count: &usize| {
            let last = printed.len().checked_sub(*count).map(|start| &printed[start..]);
            last.is_some_and(|last| last.iter().zip(&answer).all(|(a, b)| a.trim() == b.trim()))
        };
        self.show(&answer[(0..=answer.len()).rfind(is_printed).unwrap_or(0)..])
    }

    fn show(&self, lines: &[&str]) -> Vec<String> {
        lines.iter().map(|line| format!("{}{}", self.margin, harmless(line))).collect()
    }
}

/// Without empty lines, and those that give the room a title and a description.
pub(crate) fn worth_showing(text: &str) -> Vec<&str> {
    let is_caption = |line: &str| {
        let label = line.split_once(':').map(|(label, _)| label.trim_matches(['*', '#', ' ']));
        matches!(label, Some("TITLE" | "DESCRIPTION"))
    };
    text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !is_caption(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::Words;

    fn printed(pieces: &[(usize, &str)], answer: Option<&str>) -> Vec<String> {
        let mut words = Words { margin: String::new(), text: String::new(), printed: 0 };
        let lines: Vec<_> = pieces.iter().flat_map(|(offset, text)| words.add(*offset, text)).collect();
        [lines, words.end(answer)].concat()
    }

    #[test]
    fn each_line_is_printed_once_wherever_the_stream_stopped() {
        let (stream, answer) = ("Looking.\n\n    $ ls\n\nDone:\n}\n}\nTITLE: Add it\n", "Done:\n}\n}");
        for end in stream.find("Done").unwrap()..=stream.len() {
            let pieces = [(0, &stream[..4]), (0, &stream[..12]), (12, &stream[12..end])];
            assert_eq!(printed(&pieces, Some(answer)), ["Looking.", "    $ ls", "Done:", "}", "}"], "{end}");
        }
        assert_eq!(printed(&[], Some(answer)), ["Done:", "}", "}"]);
        assert_eq!(printed(&[(0, "Half a \x1b[2Jline")], None), ["Half a \\u{1b}[2Jline"]);
    }
}

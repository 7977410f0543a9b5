//! Events as lines of text.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use pulldown_cmark::Parser;
use room_core::api::{ApprovalState, Event, Frame, Kind, Signal, TurnState};
use room_core::approval::ApprovalKind;
use room_core::turn::Outcome;
use room_core::{NoticeKind, ParticipantId, Seq};

use crate::{harmless, job};

/// The room's own Markdown, without the marks that keep a title from being read as Markdown.
pub(crate) fn unescaped(markdown: &str) -> String {
    let (mut plain, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if let (pulldown_cmark::Event::Text(_), Some(gap)) = (event, markdown.get(done..range.start)) {
            plain.extend([gap.strip_suffix('\\').unwrap_or(gap), &markdown[range.clone()]]);
            done = range.end;
        }
    }
    (plain + &markdown[done..]).replace('\u{2060}', "")
}

/// A round as it happens. One reply at a time is shown as it is written. Anything finished breaks in.
#[derive(Default)]
pub struct Transcript {
    drafts: BTreeMap<Seq, (ParticipantId, String)>,
    /// The turn whose draft is on the last line.
    writing: Option<Seq>,
    last_reason: String,
}

impl Transcript {
    /// What to print because of this frame.
    pub fn take(&mut self, frame: &Frame) -> String {
        let mut out = match frame {
            Frame::Signal(Signal::Delta { turn, agent, offset, text, .. }) => {
                let (_, draft) = self.drafts.entry(*turn).or_insert_with(|| (agent.clone(), String::new()));
                // After a reconnection the reply comes again from its start; the finished message settles it.
                let new = if *offset == draft.len() { text.as_str() } else { "" };
                *draft += new;
                harmless(if self.writing == Some(*turn) { new } else { "" })
            }
            Frame::Signal(_) => String::new(),
            Frame::Event(event) => self.take_event(event),
        };
        if let (None, Some((turn, (agent, draft)))) = (self.writing, self.drafts.first_key_value()) {
            self.writing = Some(*turn);
            out += &format!("{agent}: {}", harmless(draft));
        }
        out
    }

    fn take_event(&mut self, event: &Event) -> String {
        let line = self.news(event).map(|line| line + "\n");
        if let Kind::Message { turn: Some(turn), .. }
        | Kind::Approval { turn: Some(turn), .. }
        | Kind::Turn { turn, spent: Some(_), .. } = event.kind
            && let Some((agent, draft)) = self.drafts.remove(&turn)
            && self.writing.take_if(|writing| *writing == turn).is_some()
        {
            let (line, shown) =
                (line.unwrap_or_default(), format!("{agent}: {}", harmless(draft.trim_end())));
            return line.strip_prefix(&shown).map_or_else(|| format!("\n{line}"), Into::into);
        }
        match (line, self.writing.and_then(|turn| self.drafts.get(&turn))) {
            (Some(line), Some((agent, _))) => format!("…\n{line}{agent}: …"),
            (line, _) => line.unwrap_or_default(),
        }
    }

    /// What someone following the talk wants to read of an event.
    fn news(&mut self, event: &Event) -> Option<String> {
        let line = match event.kind {
            Kind::Message { turn: Some(_), .. }
            | Kind::Approval { turn: Some(_), .. }
            | Kind::Ticket { .. }
            | Kind::Tool { .. }
            | Kind::Turn { state: TurnState::Ended(Outcome::Silent), .. } => return Some(describe(event)),
            Kind::Turn { state: TurnState::Ended(Outcome::Stopped), .. } => {
                describe(&Event { kind: Kind::Notice { kind: NoticeKind::Info }, ..event.clone() })
            }
            Kind::Notice { .. } | Kind::Approval { kind: ApprovalKind::Ship, .. } => describe(event),
            _ => return None,
        };
        // A limit gives the same reason for each turn that it stops, and once more as a notice.
        (std::mem::replace(&mut self.last_reason, line.clone()) != line).then_some(line)
    }

    /// An event as a line of the log.
    pub fn log_line(event: &Event, zone: &TimeZone) -> String {
        let at = zone.to_datetime(event.at).strftime("%F %T");
        let conversation = event.conversation.as_ref().map(|id| format!("#{id} ")).unwrap_or_default();
        format!("{:>5} {at} {conversation}{}", event.seq.0, describe(event))
    }
}

/// Each with where the API serves it.
pub(crate) fn files(event: &Event) -> String {
    let files = event.files.iter().enumerate().map(|(index, file)| match file.lost {
        Some(_) => format!(" [{}: not kept]", harmless(&file.name)),
        None => format!(" [{}: files/{}/{index}]", harmless(&file.name), event.seq),
    });
    files.collect()
}

/// A word of the API, such as `approved`.
pub(crate) fn word(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default().replace('"', "")
}

pub(crate) fn describe(event: &Event) -> String {
    let text = event.text.as_deref().unwrap_or_default().trim_end();
    let text = match event.kind {
        Kind::Notice { kind: NoticeKind::Job | NoticeKind::Info }
        | Kind::Approval { kind: ApprovalKind::Review | ApprovalKind::Ship, .. } => {
            harmless(&unescaped(text))
        }
        _ => harmless(text) + &files(event),
    };
    let job = event.job.unwrap_or_default();
    let topic = event.topic.unwrap_or_default();
    match &event.kind {
        Kind::Message { author, .. } if event.job.is_some() => format!("{author} (job {job}): {text}"),
        Kind::Message { author, label: Some(label), .. } => format!("{author}: {text} ({label})"),
        Kind::Message { author, .. } | Kind::Command { author } => format!("{author}: {text}"),
        Kind::Notice { .. } if text.contains('\n') => format!("room:\n    {text}"),
        Kind::Notice { .. } => format!("room: {text}"),
        Kind::Turn { agent, state, spent, .. } => {
            let what = match state {
                TurnState::Queued => "is called",
                TurnState::Started => "started",
                TurnState::Ended(Outcome::Replied) => "replied",
                TurnState::Ended(Outcome::Silent) => "had nothing to add",
                TurnState::Ended(Outcome::Refused) => "was refused by a limit",
                TurnState::Ended(Outcome::Stopped) => "was stopped",
                TurnState::Ended(Outcome::Failed) => "failed",
            };
            let spent = spent.filter(|it| it.replies > 0).map(|it| format!(" ({it})")).unwrap_or_default();
            format!("· {agent} {what}{spent}{}{text}", if text.is_empty() { "" } else { ": " })
        }
        Kind::Tool { agent, tool, .. } => format!("· {agent} used {}: {text}", harmless(tool)),
        Kind::Note { agent } => format!("· {agent} noted: {text}"),
        Kind::Approval { id, kind, state: ApprovalState::Pending, by, .. } => {
            let (what, who) = match kind {
                ApprovalKind::Job | ApprovalKind::Appeal => {
                    (format!("job {job} may not start yet"), "The owner")
                }
                ApprovalKind::Permission => (format!("job {job} asks for a permission: {text}"), "The owner"),
                ApprovalKind::Review => (format!("job {job} may not land yet. {text}"), "A reviewer"),
                ApprovalKind::Ship => (text, "The owner"),
                _ => {
                    return format!(
                        "{}: {text} ({} {id}, to approve)",
                        by.as_deref().unwrap_or("room"),
                        word(kind)
                    );
                }
            };
            format!("· {what}\n    {who} decides with `room approve {id}` or `room reject {id}`.")
        }
        Kind::Approval { id, state, by, .. } => {
            format!(
                "· approval {id}: {}{}",
                word(state),
                by.as_ref().map(|by| format!(" ({by})")).unwrap_or_default()
            )
        }
        Kind::Delivery { state } => format!("· the reply: {}", word(state)),
        Kind::Desk { action, by } => format!("· {} by {by}", word(action)),
        Kind::Ticket { id, agent } => format!("· ticket {id}, by {agent}: {text}"),
        Kind::Sources => format!("· from the answer base: {text}"),
        Kind::Learned => "· an entry was added to the answer base".into(),
        Kind::Forgotten { by } => format!("· {by} erased the conversation"),
        Kind::Setting { key, value: Some(value), .. } => {
            format!("· {key} is now {}", harmless(&value.to_string()))
        }
        Kind::Setting { key, .. } => format!("· {key} is as in room.toml again"),
        Kind::RoundEnded => "· the round ended".into(),
        Kind::Renamed { by } => format!("· {by} named topic {topic}: {text}"),
        Kind::Refiled { from, moved: None, by } => format!("· {by} merged topic {from} into {topic}"),
        Kind::Refiled { moved: Some(round), by, .. } => {
            format!("· {by} moved round {round} to topic {topic}")
        }
        Kind::Summary => format!("· the summary of topic {topic}: {text}"),
        Kind::Role { person, role } => format!("· {person} has the role {role}"),
        Kind::Removed { person } => format!("· {person} was removed"),
        Kind::Opened if text.is_empty() => "· the conversation was opened".into(),
        Kind::Opened => format!("· the conversation was opened by {text}"),
        Kind::Admitted { person } => format!("· {person} was admitted"),
        Kind::Job { now } => {
            let changes = (!now.files.is_empty()).then(|| format!(" ({})", job::size(now)));
            format!("· job {} of {}: {}{}", now.id, now.author, job::stage(now), changes.unwrap_or_default())
        }
        Kind::Read => format!("· job {job} read {}", text.replace("\n    ", ", ")),
        Kind::Transcript => format!("· the transcript of job {job}:\n    {}", text.trim_start()),
        Kind::CheckFailed if text.is_empty() => format!("· job {job} did not pass"),
        Kind::CheckFailed => format!("· job {job} did not pass:\n    {text}"),
        Kind::Feature { id, title, .. } => format!("· feature {id} is new: {}", harmless(title)),
        Kind::Sorted { feature } => format!("· job {job} belongs to feature {feature}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Transcript, harmless, unescaped};

    fn delta(turn: u64, agent: &str, offset: usize, text: &str) -> Value {
        json!({ "type": "delta", "turn": turn, "agent": agent, "conversation": "c", "round": 1, "offset": offset, "text": text })
    }

    fn message(turn: u64, author: &str, text: &str) -> Value {
        json!({ "type": "message", "seq": 9, "at": "2027-01-02T10:00:00Z", "turn": turn, "author": author, "text": text })
    }

    fn printed(frames: &[Value]) -> String {
        let mut transcript = Transcript::default();
        frames.iter().map(|frame| transcript.take(&serde_json::from_value(frame.clone()).unwrap())).collect()
    }

    #[test]
    fn a_streamed_reply_is_printed_once_and_holds_no_finished_one_back() {
        let frames = [
            delta(2, "a", 0, "One "),
            delta(3, "b", 0, "Quick"),
            message(3, "b", "Quick."),
            delta(2, "a", 4, "two"),
            message(2, "a", "One two."),
        ];
        assert_eq!(printed(&frames), "a: One …\nb: Quick.\na: …two.\n");
    }

    #[test]
    fn a_reply_that_differs_from_its_draft_is_printed_whole() {
        assert_eq!(
            printed(&[delta(2, "a", 0, "Old"), delta(2, "a", 0, "New"), message(2, "a", "New.")]),
            "a: Old\na: New.\n"
        );
    }

    #[test]
    fn text_cannot_steer_the_terminal_or_pose_as_another_speaker() {
        assert_eq!(
            harmless("\x1b]0;x\x07\r\u{9b}\u{202e}\nowner: hi"),
            "\\u{1b}]0;x\\u{7}\\r\\u{9b}\\u{202e}\n    owner: hi"
        );
    }

    #[test]
    fn a_title_loses_its_escapes_and_code_keeps_its_backslashes() {
        let said = "\\_Add\\_ a\\\\\\*b for @\u{2060}ana in `a\\_b`\n\n    C:\\_x\n";
        assert_eq!(unescaped(said), "_Add_ a\\*b for @ana in `a\\_b`\n\n    C:\\_x\n");
    }
}

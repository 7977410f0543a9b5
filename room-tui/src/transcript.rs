//! Events as lines of text.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use room_core::api::{Event, Frame, Kind, Signal, TurnState};
use room_core::turn::Outcome;
use room_core::{ParticipantId, Seq};

/// Text that a terminal shows and never obeys. Later lines are indented, so none can pose as another entry.
pub fn harmless(text: &str) -> String {
    let is_direction_override = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' => shown += "\n    ",
            '\t' => shown.push(c),
            _ if c.is_control() || is_direction_override(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// A round as it happens. One reply at a time is shown as it is written, and the rest waits for it.
#[derive(Default)]
pub struct Transcript {
    drafts: BTreeMap<Seq, (ParticipantId, String)>,
    /// The turn whose draft is on the last line.
    writing: Option<Seq>,
    held: String,
}

impl Transcript {
    /// What to print because of this frame.
    pub fn take(&mut self, frame: &Frame) -> String {
        let mut out = String::new();
        match frame {
            Frame::Signal(Signal::Delta { turn, agent, offset, text, .. }) => {
                let (_, draft) = self.drafts.entry(*turn).or_insert_with(|| (agent.clone(), String::new()));
                // After a reconnection the reply comes again from its start; the finished message settles it.
                if *offset == draft.len() {
                    *draft += text;
                    out += &if self.writing == Some(*turn) { harmless(text) } else { String::new() };
                }
            }
            Frame::Signal(_) => {}
            Frame::Event(event) => {
                let mut line = Self::chat_line(event);
                if let Kind::Message { turn: Some(turn), .. } | Kind::Turn { turn, spent: Some(_), .. } =
                    event.kind
                    && let Some((agent, draft)) = self.drafts.remove(&turn)
                    && self.writing.take_if(|writing| *writing == turn).is_some()
                {
                    let shown = format!("{agent}: {}", harmless(draft.trim_end()));
                    let rest = line
                        .take_if(|line| line.starts_with(&shown))
                        .map(|line| line[shown.len()..].to_owned());
                    out = rest.unwrap_or_default() + "\n";
                }
                self.held.extend(line.map(|line| line + "\n"));
            }
        }
        if self.writing.is_none() {
            out += &std::mem::take(&mut self.held);
            if let Some((turn, (agent, draft))) = self.drafts.first_key_value() {
                self.writing = Some(*turn);
                out += &format!("{agent}: {}", harmless(draft));
            }
        }
        out
    }

    /// What someone following the talk wants to read of an event.
    fn chat_line(event: &Event) -> Option<String> {
        let is_news = match event.kind {
            Kind::Message { turn, .. } => turn.is_some(),
            Kind::Turn { state, .. } => matches!(state, TurnState::Ended(Outcome::Silent | Outcome::Stopped)),
            Kind::Notice { .. } | Kind::Tool { .. } => true,
            _ => false,
        };
        is_news.then(|| describe(event))
    }

    /// An event as a line of the log.
    pub fn log_line(event: &Event, zone: &TimeZone) -> String {
        let at = zone.to_datetime(event.at).strftime("%F %T");
        let conversation = event.conversation.as_ref().map(|id| format!("#{id} ")).unwrap_or_default();
        format!("{:>5} {at} {conversation}{}", event.seq.0, describe(event))
    }
}

fn describe(event: &Event) -> String {
    let text = harmless(event.text.as_deref().unwrap_or_default().trim_end());
    match &event.kind {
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
        Kind::RoundEnded => "· the round ended".into(),
        Kind::Role { person, role } => format!("· {person} has the role {role}"),
        Kind::Removed { person } => format!("· {person} was removed"),
        Kind::Opened => "· the conversation was opened".into(),
        Kind::Admitted { person } => format!("· {person} was admitted"),
    }
}

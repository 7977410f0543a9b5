//! Topics and search results as lines of text.

use jiff::tz::TimeZone;
use room_core::api::{Event, Found, Kind, Topic};
use room_core::topic::Point;

use crate::harmless;
use crate::transcript::word;

/// A topic in a list.
pub fn topic_line(topic: &Topic, zone: &TimeZone) -> String {
    let Topic { id, conversation, title, state, messages, .. } = topic;
    let at = zone.to_datetime(topic.at).strftime("%F %H:%M");
    format!("{:>5} {at} {:<7} {messages:>4} msg #{conversation} {}", id.0, word(state), harmless(title))
}

/// All that is known of a topic.
pub fn topic_summary(topic: &Topic) -> String {
    let Topic { id, conversation, title, state, .. } = topic;
    let list = |name: &str, points: &[Point]| {
        let lines = points.iter().map(|point| {
            let messages: Vec<_> = point.messages.iter().map(|seq| format!("#{seq}")).collect();
            format!("\n  - {} ({})", harmless(&point.text), messages.join(", "))
        });
        (!points.is_empty()).then(|| format!("{name}:{}", lines.collect::<String>()))
    };
    let parts = [
        Some(format!("Topic {id} in #{conversation}, {}: {}", word(state), harmless(title))),
        topic.summary.as_deref().map(harmless),
        list("Decided", &topic.decisions),
        list("Pending", &topic.pending),
    ];
    parts.into_iter().flatten().chain(footnotes(topic)).collect::<Vec<_>>().join("\n")
}

/// Who took part, what it cost, and why its summary is not new.
pub(crate) fn footnotes(topic: &Topic) -> impl Iterator<Item = String> {
    let Topic { messages, spent, .. } = topic;
    let people: Vec<&str> = topic.participants.iter().map(|id| &**id).collect();
    let plural = if *messages == 1 { "" } else { "s" };
    let notes = [
        Some(format!("{messages} message{plural} from {}", people.join(", "))),
        (spent.replies > 0).then(|| format!("Agents' turns: {} · {spent}", spent.replies)),
        topic.trouble.as_deref().map(|why| format!("No new summary: {}", harmless(why))),
    ];
    notes.into_iter().flatten()
}

/// With `is_styled`, the matches are bold.
pub fn found_line(found: &Found, zone: &TimeZone, is_styled: bool) -> String {
    let Event { seq, at, conversation, .. } = &found.event;
    let who = source(&found.event);
    let pieces = found.pieces().map(|(text, is_match)| match is_match && is_styled {
        true => format!("\x1b[1m{}\x1b[0m", harmless(text)),
        false => harmless(text),
    });
    let (at, conversation) =
        (zone.to_datetime(*at).strftime("%F %H:%M"), conversation.as_deref().unwrap_or_default());
    format!("{:>5} {at} #{conversation} {who}: {}", seq.0, pieces.collect::<String>())
}

/// Whose words a search has found.
pub(crate) fn source(event: &Event) -> String {
    match &event.kind {
        Kind::Message { author, .. } => author.to_string(),
        Kind::Approval { id, kind, by, .. } => {
            format!("{} ({} {id})", by.as_deref().unwrap_or("room"), word(kind))
        }
        Kind::Note { agent } => format!("{agent} (note)"),
        Kind::Ticket { id, agent } => format!("{agent} (ticket {id})"),
        Kind::Renamed { .. } | Kind::Summary => format!("topic {}", event.topic.unwrap_or_default()),
        _ => "room".into(),
    }
}

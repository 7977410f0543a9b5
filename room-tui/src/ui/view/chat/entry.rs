//! How one event looks in a conversation.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::api::{ApprovalState, Event, Kind, TurnState};
use room_core::approval::ApprovalKind;
use room_core::turn::Outcome;
use room_core::{Attachment, NoticeKind, Phrase};

use crate::transcript::{describe, word};
use crate::ui::state::{State, Unsent};
use crate::ui::widget::{BOLD, Lines, dim, hang, indent, size, span};
use crate::ui::{text, theme};

/// A longer text is folded, so that one message cannot bury the rest or hold up a key.
const FOLDED_PAST: usize = 32 * 1024;
const FOLDED_BYTES: usize = 2 * 1024;

pub fn speaker(name: &str, state: &State) -> Span<'static> {
    let style = match name {
        "room" => theme::DIM,
        _ if state.room.agents.iter().any(|it| it.id == name) => theme::AGENT,
        _ if state.room.you == name => BOLD,
        _ => theme::PERSON,
    };
    span(state.name(name), style.bold())
}

pub fn attachments(files: &[Attachment], width: u16) -> Lines {
    let line = |file: &Attachment| {
        let note = file.lost.map_or_else(|| size(file.size as usize), |loss| Phrase::from(loss).to_string());
        text::fit(
            Line::from_iter([span(format!("+ {}", file.name), theme::ACCENT), dim(format!("  {note}"))]),
            width,
        )
    };
    files.iter().map(line).collect()
}

/// Whether it has more to show when it is unfolded.
pub fn folds(event: &Event) -> bool {
    matches!(event.kind, Kind::Tool { .. }) || event.text.as_ref().is_some_and(|it| it.len() > FOLDED_PAST)
}

/// How a message begins, on one line.
pub fn quote(event: &Event, state: &State) -> String {
    let text = event.text.as_deref().unwrap_or_default().trim_start();
    let first = text[..text.floor_char_boundary(300)].lines().next().unwrap_or_default();
    match &event.kind {
        Kind::Message { author, .. } => format!("{}: {first}", state.name(author)),
        _ => first.into(),
    }
}

fn body(text: &str, is_unfolded: bool, lay_out: impl Fn(&str) -> Lines) -> Lines {
    if is_unfolded || text.len() <= FOLDED_PAST {
        return if text.is_empty() { Vec::new() } else { lay_out(text) };
    }
    let mut lines = lay_out(&text[..text.floor_char_boundary(FOLDED_BYTES)]);
    lines.push(
        span(format!("▸ {} in all: select it, and enter unfolds it", size(text.len())), theme::ACCENT).into(),
    );
    lines
}

fn message(head: Line<'static>, body: Lines, files: &[Attachment], width: u16) -> Lines {
    let rest = indent(body, "  ").chain(indent(attachments(files, width.saturating_sub(2)), "  "));
    [Line::default(), text::fit(head, width)].into_iter().chain(rest).collect()
}

/// `parent` is what a person's message replies to, if that is at hand. Some events have no lines.
pub fn lay_out(event: &Event, parent: Option<&Event>, is_unfolded: bool, state: &State, width: u16) -> Lines {
    let (words, inner) = (event.text.as_deref().unwrap_or_default().trim_end(), width.saturating_sub(2));
    let markdown = || body(words, is_unfolded, |it| text::markdown(it, inner, &state.highlighter));
    let plain = |style| body(words, is_unfolded, |it| text::plain(it, style, inner));
    let head = |author: &str, label: &str| {
        let label = if label.is_empty() { String::new() } else { format!(" · {label}") };
        Line::from_iter([speaker(author, state), dim(format!("  {}{label}", state.time(event.at)))])
    };
    let set_off = |sign, lines| [Line::default()].into_iter().chain(hang(sign, lines)).collect();
    let place = event.conversation.as_deref().unwrap_or_default();
    match &event.kind {
        Kind::Message { author, label, turn } => {
            let is_customer = *author == place && state.conversations.is_customers(place);
            let label = match (label.as_deref(), event.job) {
                (Some("reply" | "greeting"), _) if state.is_team() => "sent to the customer".into(),
                (Some("prompt" | "reply" | "greeting"), _) => String::new(),
                (Some(label), _) => label.into(),
                (None, Some(job)) => format!("job {job}"),
                (None, None) if is_customer => "customer".into(),
                (None, None) if state.conversations.is_customers(place) => "note, not sent".into(),
                (None, None) => String::new(),
            };
            let quote = event.parent.filter(|_| turn.is_none() && event.job.is_none() && label.is_empty());
            let quote =
                quote.map(|_| parent.map_or("an earlier message".into(), |it| self::quote(it, state)));
            let mut lines: Lines =
                quote.map(|it| text::fit(dim(format!("↳ {it}")).into(), inner)).into_iter().collect();
            lines.extend(match event.text {
                None => vec![dim("Erased").into()],
                // Words from outside get no styles of their choosing.
                Some(_) if is_customer => plain(Style::new()),
                Some(_) => markdown(),
            });
            message(head(author, &label), lines, &event.files, width)
        }
        Kind::Approval { id, kind: ApprovalKind::Draft, state: ApprovalState::Pending, by, .. } => {
            let lines = plain(Style::new().italic());
            message(head(by.as_deref().unwrap_or("room"), &format!("draft {id}")), lines, &[], width)
        }
        Kind::Approval { id, kind, state: ApprovalState::Pending, .. } => {
            let mut lines = vec![span(format!("Approval {id}: {}", word(kind)), BOLD).into()];
            let is_markdown = matches!(kind, ApprovalKind::Knock | ApprovalKind::Review | ApprovalKind::Ship);
            lines.extend(if is_markdown { markdown() } else { plain(Style::new()) });
            set_off(span("! ", theme::WARN), lines)
        }
        Kind::Notice { kind: NoticeKind::Failure } => set_off(span("✗ ", theme::BAD), markdown()),
        Kind::Notice { kind: NoticeKind::Limit | NoticeKind::Reminder } => {
            set_off(span("! ", theme::WARN), markdown())
        }
        Kind::Notice { .. } => set_off(dim("• "), markdown()),
        Kind::Tool { agent, tool, .. } => {
            let (sign, input) =
                if is_unfolded { ("▾", String::new()) } else { ("▸", quote(event, state)) };
            let head = text::fit(dim(format!("  {sign} {agent} used {tool}  {input}")).into(), width);
            let lines = if is_unfolded {
                text::plain(words, theme::DIM, width.saturating_sub(4))
            } else {
                Vec::new()
            };
            [head].into_iter().chain(indent(lines, dim("  │ "))).collect()
        }
        // A message, a notice or a job's card says it.
        Kind::Turn { state: TurnState::Ended(Outcome::Replied | Outcome::Failed), .. } => Vec::new(),
        Kind::Turn { .. } if event.job.is_some() => Vec::new(),
        _ => hang(
            dim("  · "),
            text::plain(describe(event).trim_start_matches("· "), theme::DIM, width.saturating_sub(4)),
        ),
    }
}

pub fn pending(unsent: &Unsent, state: &State, width: u16) -> Lines {
    let note = match state.lost {
        Some(_) => span("  waits for the room to be back", theme::WARN),
        None => dim("  sending…"),
    };
    let lines = body(&unsent.text, false, |it| text::plain(it, theme::DIM, width.saturating_sub(2)));
    message(Line::from_iter([speaker(&state.room.you, state), note]), lines, &unsent.files, width)
}

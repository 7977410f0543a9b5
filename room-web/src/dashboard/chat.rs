//! The chat's entries, as fragments that are the same for every viewer.
//!
//! A fragment replaces the element with its `id`, or else goes at the end of the one named by `data-into`.
//! `data-ends` names an element to remove, and `data-seq` is where to resume after it.

use maud::{Markup, html};
use room_core::api::CONFIRMATION_LABEL;
use room_core::turn::Outcome;
use room_core::{Event, Fact, NoticeKind, Seq};
use room_runtime::Update;

use super::markdown;

pub fn update(update: &Update) -> Markup {
    html! {
        @if let Some(it) = update.event() { (event(it)) }
        @if let Some(it) = update.streamed() { (turn_text(it.turn.id, &it.text)) }
    }
}

pub fn event(event: &Event) -> Markup {
    let text = || html! { .text dir="auto" { (markdown::render(event.text())) } };
    let (class, ends, content) = match &event.fact {
        Fact::Posted { author, role, .. } => {
            let parent = html! { @if let Some(seq) = event.place.parent { a.parent href={ "#event-" (seq) } { "an earlier message" } } };
            ("message person", None, message(event, author, role.name(), html! { (parent) (text()) }))
        }
        Fact::Replied { agent, turn, confirmation } => {
            let label = if *confirmation { CONFIRMATION_LABEL } else { "agent" };
            ("message agent", Some(turn), message(event, agent, label, text()))
        }
        Fact::Noticed(NoticeKind::Info) => {
            ("notice", None, html! { (text()) small { "Not shown to the others" } })
        }
        Fact::Noticed(NoticeKind::Limit | NoticeKind::Failure | NoticeKind::Reminder) => {
            ("notice alarm", None, text())
        }
        Fact::ToolUsed { agent, tool, .. } => (
            "aside",
            None,
            html! { details { summary { (agent) " used " code { (tool) } } pre { (event.text().trim()) } } },
        ),
        Fact::Ended { turn, agent, outcome, spent } => {
            let content = match outcome {
                Outcome::Replied => html! { (spent) },
                Outcome::Silent => html! { (agent) " had nothing to add" },
                Outcome::Stopped => html! { span title=(event.text()) { (agent) " was stopped" } },
                Outcome::Refused => html! { span title=(event.text()) { (agent) " was not called" } },
                // A notice says it.
                Outcome::Failed => html! {},
            };
            ("aside", Some(turn), content)
        }
        Fact::Called(call) => return turn(event.seq, &call.agent, false),
        Fact::Started { turn: id, agent } => return turn(*id, agent, true),
        _ => return html! {},
    };
    html! {
        article id={ "event-" (event.seq) } class=(class) data-into="log" data-seq=(event.seq)
            data-author=[event.fact.speaker()] data-ends=[ends.map(|turn| format!("turn-{turn}"))] { (content) }
    }
}

fn message(event: &Event, author: &str, label: &str, body: Markup) -> Markup {
    html! {
        (avatar(author))
        .body {
            .byline {
                b { (author) }
                @if label != author { span.label { (label) } }
                time datetime=(event.at.strftime("%FT%TZ")) {}
                button.quiet.reply type="button" data-reply=(event.seq) { "Reply" }
            }
            (body)
        }
    }
}

/// A turn that is waiting or running. Only its text is redrawn as it streams, so that Stop can be pressed.
pub fn turn(id: Seq, agent: &str, is_running: bool) -> Markup {
    html! {
        article.message.agent.turn.waiting[!is_running] id={ "turn-" (id) } data-into="turns" {
            (avatar(agent))
            .body {
                .byline {
                    b { (agent) }
                    span.label { @if is_running { "writing" } @else { "waiting" } }
                    button.stop type="button" data-send={ "/stop " (id) } { "Stop" }
                }
                (turn_text(id, ""))
            }
        }
    }
}

fn turn_text(turn: Seq, text: &str) -> Markup {
    html! { .text id={ "turn-" (turn) "-text" } dir="auto" { (markdown::render(text)) } }
}

pub fn avatar(name: &str) -> Markup {
    html! { span.avatar aria-hidden="true" { @for letter in name.chars().take(2) { (letter) } } }
}

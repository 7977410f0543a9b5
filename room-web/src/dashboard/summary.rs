//! What a topic has come to. People and agents wrote all of its words, so none is read as Markdown.

use maud::{Markup, html};
use room_core::Role;
use room_core::api::{Topic, TopicState};
use room_core::topic::{self, Point};

use super::view::View;

pub fn of(topic: &Topic, view: &View, role: Role) -> Markup {
    let Topic { id, title, summary, trouble, decisions, pending, participants, spent, .. } = topic;
    let points = |heading, points: &[Point], when_empty| {
        html! {
            h4 { (heading) }
            @if points.is_empty() { p.none { (when_empty) } }
            @else { ul { @for it in points { li dir="auto" { (point(it, topic, view)) } } } }
        }
    };
    html! {
        small { "Topic " (id) }
        h3 dir="auto" data-title-of=(id) { (title) }
        @if role >= Role::Member {
            .actions {
                button.outlined type="button" data-rename=(id) { "Rename" }
                button.outlined type="button" data-merge=(id) { "Merge into…" }
            }
        }
        @if let Some(summary) = summary { p.written dir="auto" { (summary) } }
        @if let Some(trouble) = trouble { p.problem { "No new summary: " bdi { (trouble) } } }
        (points("Decisions", decisions, "None yet"))
        (points("Pending", pending, "Nothing"))
        h4 { "Participants" }
        p { @for (place, name) in participants.iter().enumerate() { @if place > 0 { ", " } bdi { (name) } } }
        h4 { "Cost" }
        @match spent.replies {
            0 => p.none { "No agent was called" },
            1 => p { "1 turn · " (spent) },
            turns => p { (turns) " turns · " (spent) },
        }
    }
}

/// Its words lead to its first message, and a number to each of the others.
fn point(Point { text, messages }: &Point, topic: &Topic, view: &View) -> Markup {
    let href = |seq| view.href(Some(topic.id), Some(seq));
    html! {
        a href=[messages.first().copied().map(href)] data-view { (text) }
        @for (seq, number) in messages.iter().zip(1..).skip(1) {
            " " a.tag href=(href(*seq)) data-view aria-label={ "Message " (number) " of this point" } { (number) }
        }
    }
}

/// To have an agent write the summaries.
pub fn offer(role: Role) -> Markup {
    let (command, label) = match role {
        Role::Owner => ("config", "Turn on written summaries"),
        _ if role >= Role::Member => ("propose", "Ask the owner to turn it on"),
        _ => return html! {},
    };
    html! {
        .offer {
            p { "An agent can write a fuller summary whenever a topic goes quiet. That costs model calls, from the room's budget." }
            button.outlined type="button" data-send={ "/" (command) " agents." (topic::AGENT) ".enabled true" } { (label) }
        }
    }
}

pub fn state(topic: &Topic) -> Markup {
    let (class, word) = match topic.state {
        TopicState::Open => ("open", "Open"),
        TopicState::Decided => ("decided", "Decided"),
        TopicState::Stalled => ("stalled", "Stalled"),
    };
    html! { span.standing.(class) { (word) } }
}

//! The chat's entries, as fragments that are the same for every viewer.
//!
//! A fragment replaces the element with its `id`, or else goes at the end of the one named by `data-into`.
//! `data-ends` names an element to remove, and `data-seq` is where to resume after it.

use maud::{Markup, html};
use room_core::api::CONFIRMATION_LABEL;
use room_core::approval::{ApprovalKind, Proposal, Verdict};
use room_core::chat::Form;
use room_core::desk::Handling;
use room_core::job::Duty;
use room_core::turn::{Call, Outcome};
use room_core::{Event, Fact, NoticeKind, ParticipantId, Place, Role, Seq, topic};
use room_runtime::{RoomHandle, Update};

use super::view::Choice;
use super::{attachments, cards, jobs, markdown, time};

pub fn update(update: &Update, room: &RoomHandle) -> Markup {
    html! {
        @if let Some(it) = update.event() { (event(it, None)) (jobs::card::news(it, room)) }
        @if let Some(it) = update.streamed() { (turn_text(it.turn.id, &it.text)) }
    }
}

/// `title` is its topic's. A page fills in the ones that it is not given, from its list of topics.
pub fn event(event: &Event, title: Option<&str>) -> Markup {
    let message = |author: &str, label: &str, body| message(event, title, author, label, body);
    let text = || html! { .text dir="auto" { (markdown::render(event.text())) } };
    let (class, ends, content) = match &event.fact {
        // Its topic shows what comes of it.
        Fact::Called(Call { agent, .. }) | Fact::Started { agent, .. } | Fact::Ended { agent, .. }
            if *agent == topic::AGENT =>
        {
            return html! {};
        }
        Fact::Called(Call { duty: Some(Duty::Triage(_)), .. }) => return html! {},
        Fact::Called(Call { agent, duty: Some(Duty::Code(job)), .. }) => {
            return turn(event.seq, agent, false, Some(&jobs::card::work_id(*job)));
        }
        Fact::Asked { job, author } => return prompt(event, author, jobs::card::blank(*job)),
        Fact::Told { job, agent, turn } => {
            ("message agent told", Some(turn), message(agent, &format!("job {job}"), text()))
        }
        // Only turns about jobs are private. A card tells how they ended, and their cost shows under an answer.
        Fact::Ended { turn, spent, .. } if event.place.audience.is_personal() => {
            ("aside spent", Some(turn), html! { (spent) })
        }
        Fact::Noticed(NoticeKind::Job) => ("notice news", None, text()),
        Fact::Posted { author, role, form } => {
            let (class, label, words) = match role {
                Role::Customer => ("message customer", "customer", plain(event.text())),
                _ if is_note(event) => ("message person note", "note", text()),
                _ => ("message person", role.name(), text()),
            };
            let label = match form {
                Form::Message => label,
                Form::Edit => "edited",
                Form::Transcript => "transcript of a voice note",
            };
            let parent = html! { @if let Some(seq) = event.place.parent { a.parent href={ "#event-" (seq) } { "an earlier message" } } };
            (class, None, message(author, label, html! { (parent) (words) }))
        }
        Fact::Replied { agent, turn, confirmation } => {
            let (class, label) =
                if is_note(event) { ("message agent note", "note") } else { ("message agent", "agent") };
            let label = if *confirmation { CONFIRMATION_LABEL } else { label };
            (class, Some(turn), message(agent, label, text()))
        }
        // The customer gets these two as well, so they say nothing of how the text came about.
        Fact::Answered { by, .. } => ("message sent", None, message(by, "sent to the customer", text())),
        Fact::Greeted => ("message sent", None, message("room", "greeting, sent to the customer", text())),
        Fact::Proposed { proposal, turn, .. } => {
            let (class, content) = proposed(event, proposal, text());
            (class, turn.as_ref(), content)
        }
        Fact::Decided { id, kind, ruling } => {
            let is_sent =
                *kind == ApprovalKind::Draft && ruling.verdict == Verdict::Approved && !ruling.is_changed;
            let outcome = cards::outcome(*id, *kind, ruling, event.place.conversation.as_ref());
            (
                "aside",
                None,
                html! { span data-approves=[event.place.parent.filter(|_| is_sent)] { (outcome) } },
            )
        }
        Fact::Handled { by, how } => {
            let deed = match how {
                Handling::Taken => "took over from the agent",
                Handling::Released => "handed back to the agent",
                Handling::Closed => "closed this, sending nothing",
            };
            ("aside deed", None, html! { (by) " " (deed) " · " (time::at(event.at)) })
        }
        Fact::Ticketed { id, agent } => {
            ("notice", None, html! { small { "Ticket " (id) ", by " (agent) } (plain(event.text())) })
        }
        Fact::Learned => ("aside", None, html! { "An entry was added to the answer base" }),
        Fact::Noticed(NoticeKind::Info) => {
            let is_personal = event.place.audience.is_personal();
            ("notice", None, html! { (text()) @if is_personal { small { "Not shown to the others" } } })
        }
        Fact::Noticed(NoticeKind::Reminder) => (
            "notice reminder",
            None,
            html! { (text()) small { a href="/desk" { "Open the desk" } " · " (time::at(event.at)) } },
        ),
        Fact::Noticed(NoticeKind::Limit | NoticeKind::Failure) => ("notice alarm", None, text()),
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
        Fact::Named { topic, .. } => {
            return html! { i data-title-of=(topic) data-seq=(event.seq) { (event.text()) } };
        }
        Fact::Called(call) => return turn(event.seq, &call.agent, false, Some("turns")),
        Fact::Started { turn: id, agent } => return turn(*id, agent, true, None),
        _ => return html! {},
    };
    entry(event, class, event.fact.speaker(), ends, content)
}

fn entry(
    event: &Event,
    class: &str,
    author: Option<&ParticipantId>,
    ends: Option<&Seq>,
    content: Markup,
) -> Markup {
    html! {
        article id={ "event-" (event.seq) } class=(class) data-into="log" data-seq=(event.seq)
            data-author=[author] data-ends=[ends.map(|turn| format!("turn-{turn}"))] { (content) }
    }
}

/// A job's prompt, over its card.
pub fn prompt(event: &Event, author: &ParticipantId, card: Markup) -> Markup {
    let body = html! { .text dir="auto" { (markdown::render(event.text())) } (card) };
    entry(event, "message person prompt", Some(author), None, message(event, None, author, "job", body))
}

/// Whether this stands in a customer's conversation, for the team alone.
fn is_note(event: &Event) -> bool {
    event.place.audience.as_str().starts_with("desk/")
}

/// Words from outside, which get no links or styles of their choosing.
pub fn plain(text: &str) -> Markup {
    html! { .text.plain dir="auto" { (text) } }
}

/// Its card is elsewhere. This is what stays in the history.
fn proposed(event: &Event, proposal: &Proposal, text: Markup) -> (&'static str, Markup) {
    let (id, kind) = (proposal.id, proposal.subject.kind());
    let title = cards::title(id, kind);
    match kind {
        ApprovalKind::Draft => {
            let author = proposal.author.as_deref().unwrap_or("room");
            ("message agent draft", message(event, None, author, &format!("draft {id} · not sent"), text))
        }
        ApprovalKind::Guest | ApprovalKind::Knock => ("notice", html! { small { (title) } (text) }),
        _ => ("aside", html! { details { summary { (title) } pre { (event.text()) } } }),
    }
}

fn message(event: &Event, title: Option<&str>, author: &str, label: &str, body: Markup) -> Markup {
    let Place { conversation, topic, .. } = &event.place;
    html! {
        (avatar(author))
        .body {
            .byline {
                b { (author) }
                @if label != author { span.label { (label) } }
                @if matches!(event.fact, Fact::Asked { .. } | Fact::Told { .. }) {
                    span.tag.private title="Only its author and the owner see this" { "private" }
                }
                (time::at(event.at))
                @if let (Fact::Posted { .. }, Some(conversation), Some(id)) = (&event.fact, conversation, topic) {
                    a.filed href=(Choice { topic: *topic, ..Choice::default() }.href(conversation)) dir="auto"
                        data-view data-title-of=(id) { (title.unwrap_or_default()) }
                }
                @if event.fact.speaker().is_some() && event.text.is_some() {
                    @if let Some(id) = topic {
                        button.quiet.move type="button" data-move=(event.seq) data-from=(id) title="Move to another topic" { "Move" }
                    }
                    button.quiet.reply type="button" data-reply=(event.seq) { "Reply" }
                }
            }
            @if event.text.is_some() { (body) } @else { small { "Erased" } }
            (attachments::list(event.seq, &event.files))
        }
    }
}

/// A turn that is waiting or running. Only its text is redrawn as it streams, so that Stop can be pressed.
/// With nowhere to go `into`, it shows only on a page that has the turn already.
pub fn turn(id: Seq, agent: &str, is_running: bool, into: Option<&str>) -> Markup {
    html! {
        article.message.agent.turn.waiting[!is_running] id={ "turn-" (id) } data-into=[into] {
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

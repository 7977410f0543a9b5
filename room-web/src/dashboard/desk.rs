//! The Desk screen: its figures, and its three lists.
//!
//! A list is sent as its rows and an order that names them, so that a change costs one row.

use jiff::SignedDuration;
use maud::{Markup, html};
use room_core::api::{Customer, Inbox, Ticket, Waiting};
use room_core::desk::Stage;
use room_core::{ConversationId, Language, Phrase};

use super::{case, time};

struct List {
    id: &'static str,
    title: &'static str,
    when_empty: &'static str,
    /// By their elements' ids.
    rows: Vec<(String, Markup)>,
}

impl List {
    fn new<'a>(
        id: &'static str,
        title: &'static str,
        when_empty: &'static str,
        cells: impl Iterator<Item = (&'a ConversationId, Markup)>,
    ) -> Self {
        let rows = cells.map(|(conversation, cells)| {
            let key = format!("{id}:{conversation}");
            let row =
                html! { a.line id=(key) href={ "/c/" (conversation) } data-into=(id) data-part { (cells) } };
            (key, row)
        });
        Self { id, title, when_empty, rows: rows.collect() }
    }
}

fn lists(inbox: &Inbox) -> [List; 3] {
    [
        List::new(
            "waiting",
            "Waiting, longest first",
            "Nobody is waiting. A customer who writes is listed here until a reply reaches them.",
            inbox.waiting.iter().map(|it| (&it.waiter.conversation, waiting(it))),
        ),
        List::new(
            "tickets",
            "Open tickets",
            "No ticket is open. An agent opens one when a person should look at something.",
            inbox.tickets.iter().map(|it| (&it.conversation, ticket(it))),
        ),
        List::new(
            "customers",
            "Newest customers",
            "No customers yet. They appear when they first write to the Telegram bot.",
            inbox.customers.iter().map(|it| (&it.conversation, customer(it))),
        ),
    ]
}

pub fn sections(inbox: &Inbox) -> Markup {
    html! {
        (figures(inbox))
        @for List { id, title, when_empty, rows } in lists(inbox) {
            section aria-label=(title) {
                h2 { (title) }
                .lines id=(id) { @for (_, row) in rows { (row) } }
                p.empty { (when_empty) }
            }
        }
    }
}

pub fn fragments(inbox: &Inbox) -> Vec<Markup> {
    let mut fragments = vec![figures(inbox)];
    for List { id, rows, .. } in lists(inbox) {
        let (keys, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        fragments.extend(rows);
        fragments.push(html! { i data-order=(keys.join(" ")) data-of=(id) {} });
    }
    fragments
}

fn figures(inbox: &Inbox) -> Markup {
    let Inbox { waiting, more, drafts_approved: approved, drafts_unedited: unedited, .. } = inbox;
    let median = inbox.first_reply_seconds.map(SignedDuration::from_secs);
    let share = (100 * unedited + approved / 2).checked_div(*approved);
    html! {
        dl #figures data-part {
            div {
                dt { "Waiting" }
                dd { (waiting.len() + more) }
                dd.about {
                    @if *more > 0 { (more) " of them not listed" }
                    @else if let Some(first) = waiting.first() { "longest " (time::since(first.waiter.since)) }
                    @else { "all answered" }
                }
            }
            div {
                dt { "First reply" }
                dd { (median.map_or("–".into(), |time| Phrase::from(time).say(Language::default()))) }
                dd.about { @if median.is_some() { "median, last 100" } @else { "no replies yet" } }
            }
            div {
                dt { "Unedited" }
                dd { (share.map_or("–".into(), |share| format!("{share}%"))) }
                dd.about { @if share.is_some() { (unedited) " of " (approved) " approved" } @else { "no drafts approved" } }
            }
        }
    }
}

fn waiting(waiting: &Waiting) -> Markup {
    let Waiting { waiter, name, is_new, messages, text } = waiting;
    html! {
        (case::customer(&waiter.conversation, name.as_deref()))
        span.snippet { @if *messages > 1 { span.count title="Unanswered messages" { (messages) } } bdi { (text) } }
        span.tags {
            @if *is_new { span.tag { "First day" } }
            @match &waiter.stage {
                Stage::Drafting => span.tag { "Drafting…" },
                Stage::Draft { approval } => span.tag.cool { "Draft " (approval) " ready" },
                Stage::Taken { by } => span.tag.cool { "Taken by " (by) },
                Stage::Unattended => span.tag.warm { "No draft" },
                Stage::Sending => span.tag { "Reply on its way" },
                Stage::Undelivered => span.tag.bad { "Reply may not have arrived" },
            }
        }
        (time::since(waiter.since))
    }
}

fn ticket(ticket: &Ticket) -> Markup {
    html! {
        (case::customer(&ticket.conversation, ticket.name.as_deref()))
        span.snippet title=(ticket.text) { bdi { (ticket.text) } }
        span.tags { span.tag { "Ticket " (ticket.id) } }
        (time::since(ticket.at))
    }
}

fn customer(customer: &Customer) -> Markup {
    html! { (case::customer(&customer.conversation, customer.name.as_deref())) (time::at(customer.since)) }
}

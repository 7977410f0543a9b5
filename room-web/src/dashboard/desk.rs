//! The Desk screen: its figures, and its three lists.

use jiff::SignedDuration;
use maud::{Markup, html};
use room_core::api::{Customer, Inbox, Ticket, Waiting};
use room_core::desk::Stage;
use room_core::{Language, Phrase};

use super::list::List;
use super::{case, time};

fn lists(inbox: &Inbox) -> [List; 3] {
    [
        List::new(
            "waiting",
            "Waiting, longest first",
            "Nobody is waiting. A customer who writes is listed here until a reply reaches them.",
        )
        .links("/c/", inbox.waiting.iter().map(|it| (&it.waiter.conversation, waiting(it)))),
        List::new(
            "tickets",
            "Open tickets",
            "No ticket is open. An agent opens one when a person should look at something.",
        )
        .links("/c/", inbox.tickets.iter().map(|it| (&it.conversation, ticket(it)))),
        List::new(
            "customers",
            "Newest customers",
            "No customers yet. They appear when they first write to the Telegram bot.",
        )
        .links("/c/", inbox.customers.iter().map(|it| (&it.conversation, customer(it)))),
    ]
}

pub fn sections(inbox: &Inbox) -> Markup {
    html! { (figures(inbox)) @for list in lists(inbox) { (list.section()) } }
}

pub fn fragments(inbox: &Inbox) -> Vec<Markup> {
    [figures(inbox)].into_iter().chain(lists(inbox).into_iter().flat_map(List::fragments)).collect()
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

//! Whole pages.

use axum::http::StatusCode;
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};
use room_core::api::{Inbox, Overview};
use room_core::{ConversationId, Refusal, Seq};

use super::case::Case;
use super::panels::Panels;
use super::side::MY_JOBS;
use super::view::View;
use super::{composer, desk, markdown, search};
use crate::error::Problem;

fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content";
                title { (title) }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/room.css";
                link rel="stylesheet" href="/assets/desk.css";
                link rel="stylesheet" href="/assets/topics.css";
                link rel="stylesheet" href="/assets/search.css";
                link rel="stylesheet" href="/assets/jobs.css";
            }
            body { (body) }
        }
    }
}

pub fn sorry(problem: &Problem, has_password: bool) -> Markup {
    let is_signed_out = matches!(problem.status, StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS);
    let title = if is_signed_out { "Sign in to Room" } else { "That did not work" };
    let body = html! {
        @if is_signed_out && has_password {
            (password_form(problem))
        } @else {
            .text { (markdown::render(&problem.message)) }
        }
        @if !is_signed_out { a href="/" { "Back to the room" } }
    };
    notice(title, body)
}

/// It reads the same whether the topic is gone or hidden.
pub fn lost_topic(view: &View) -> Markup {
    let body = html! {
        p.text { "It may have been merged into another. If so, its messages are still in the conversation." }
        a href=(view.href(None, view.choice.at)) { "Show all of #" (view.conversation) }
    };
    notice("That topic is not here", body)
}

pub fn notice(title: &str, body: Markup) -> Markup {
    let icon = html! { img src="/assets/icon.svg" alt="" width="40" height="40"; };
    document(title, html! { main.sorry { (icon) h1 { (title) } (body) } })
}

fn password_form(problem: &Problem) -> Markup {
    html! {
        form.field method="post" action="/login" {
            input #password name="password" type="password" required autofocus autocomplete="current-password"
                aria-label="The owner's password" placeholder="The owner's password";
            button { "Sign in" }
        }
        // The form itself says that the visitor is signed out.
        @if problem.message != Refusal::SignedOut.to_string() {
            .text.problem role="alert" { (markdown::render(&problem.message)) }
        }
        p.text { "Or get a link with " code { "room open" } " on the room's machine." }
    }
}

/// What every screen has around it. Its socket goes on from `seq`.
fn screen(
    panels: &Panels,
    conversation: Option<&ConversationId>,
    seq: Seq,
    heading: Markup,
    main: Markup,
) -> Markup {
    let Panels { overview, lists, badge, is_private, case, topics } = panels;
    html! {
        #room data-conversation=[conversation] data-seq=(seq) data-you=(overview.you) data-role=(overview.role.name())
            data-now=(Timestamp::now().as_millisecond()) data-customer=[case.as_ref().map(Case::name)] data-private[*is_private] {
            aside #side popover {
                .brand { img src="/assets/icon.svg" alt="" width="22" height="22"; span { (overview.name) } }
                .lists { (lists) }
                (badge)
                form.you method="post" action="/logout" {
                    span { small { "Signed in as" } (overview.you) }
                    button.quiet { "Sign out" }
                }
            }
            main {
                header {
                    button.menu.quiet type="button" popovertarget="side" aria-label="Conversations and participants" { "☰" }
                    (heading)
                    span #connection role="status" { "Connecting…" }
                    @if topics.is_some() { button.outlined.narrow type="button" popovertarget="topics" { "Topics" } }
                }
                (main)
            }
            @if let Some(pane) = topics { (pane.aside()) }
        }
        @if conversation.is_some() { script type="module" src="/assets/composer.js" {} }
        script type="module" src="/assets/room.js" {}
    }
}

pub fn room(panels: &Panels, conversation: &ConversationId, seq: Seq, cards: Markup, chat: Markup) -> Markup {
    let (overview, case) = (&panels.overview, panels.case.as_ref());
    let (title, heading) = match case {
        Some(case) => (case.name().to_owned(), case.heading()),
        None if overview.private.as_ref() == Some(conversation) => (MY_JOBS.into(), html! { (MY_JOBS) }),
        None => (format!("#{conversation}"), html! { span.hash { "#" } (conversation) }),
    };
    let main = html! {
        @if let Some(case) = case { (case.bar()) }
        (cards)
        @if let Some(pane) = &panels.topics { (pane.bar()) }
        #scroller tabindex="0" {
            @if panels.is_private { (welcome_to_jobs()) } @else { (welcome(overview)) }
            (chat)
        }
        (composer::form(panels, conversation))
        form #opening popover {
            label for="name" { "Start a conversation" }
            .field { input #name required autofocus autocomplete="off" maxlength="40" placeholder="Its name"; button { "Open" } }
        }
    };
    document(
        &format!("{title} · {}", overview.name),
        screen(panels, Some(conversation), seq, titled(heading), main),
    )
}

pub fn desk(panels: &Panels, inbox: &Inbox, cards: Markup) -> Markup {
    let main = html! { #desk tabindex="0" { (cards) (desk::sections(inbox)) } };
    let body = screen(panels, None, panels.overview.seq, titled(html! { "Desk" }), main);
    document(&format!("Desk · {}", panels.overview.name), body)
}

pub fn jobs(panels: &Panels, title: &str, cards: Markup, main: Markup) -> Markup {
    let main = html! { (cards) p #problem.problem role="alert" hidden {} #jobs tabindex="0" { (main) } };
    let body = screen(panels, None, panels.overview.seq, titled(html! { (title) }), main);
    document(&format!("{title} · {}", panels.overview.name), body)
}

/// Its box is in `main`, so the header has none.
pub fn search(panels: &Panels, words: &str, main: Markup) -> Markup {
    let body = screen(panels, None, panels.overview.seq, html! { h1 { "Search" } }, main);
    let title = if words.is_empty() { "Search" } else { words };
    document(&format!("{title} · {}", panels.overview.name), body)
}

fn titled(heading: Markup) -> Markup {
    html! { h1 { (heading) } form.finder role="search" action="/search" { (search::field("")) } }
}

fn welcome(overview: &Overview) -> Markup {
    html! {
        .welcome {
            h2 { "Nothing here yet" }
            @if let Some(agent) = overview.agents.first() {
                p { "Write " b.mention { "@" (agent.id) } " anywhere in a message to call an agent." }
                @if let Some(route) = &overview.route { p { "A message that calls nobody goes to " (route) "." } }
                p { code { "/help" } " lists the rest." }
            } @else {
                p { "Write the first message." }
            }
        }
    }
}

fn welcome_to_jobs() -> Markup {
    html! {
        .welcome {
            h2 { "What should be built?" }
            p { "Each message here is a job: an agent makes the change in a checkout of its own." }
            p { "A question about the code gets an answer, and changes nothing." }
            p { "The team sees the feature, the files and the diff. Only you and the owner see your words." }
            p { "Begin with " code { "--plan" } " to split a large job, or " code { "--review" } " to have it reviewed." }
        }
    }
}

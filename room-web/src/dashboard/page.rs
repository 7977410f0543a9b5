//! Whole pages.

use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};
use room_core::api::Overview;
use room_core::chat::COMMANDS;
use room_core::turn::Turn;
use room_core::{ConversationId, Role, Seq};

use super::{chat, markdown};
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
            }
            body { (body) }
        }
    }
}

pub fn sorry(problem: &Problem) -> Markup {
    let is_signed_out = problem.status == StatusCode::UNAUTHORIZED;
    let title = if is_signed_out { "Sign in to Room" } else { "That did not work" };
    let body = html! {
        main.sorry {
            img src="/assets/icon.svg" alt="" width="40" height="40";
            h1 { (title) }
            .text { (markdown::render(&problem.message)) }
            @if !is_signed_out { a href="/" { "Back to the room" } }
        }
    };
    document(title, body)
}

/// The Room screen as it stood at `seq`, from where its socket goes on. `is_desk` means that the team is
/// looking at a customer's conversation.
pub fn room(
    overview: &Overview,
    conversation: &ConversationId,
    is_desk: bool,
    seq: Seq,
    lists: Markup,
    entries: Markup,
    turns: &[Turn],
) -> Markup {
    let body = html! {
        #room data-conversation=(conversation) data-seq=(seq) data-you=(overview.you) {
            aside #side popover {
                .brand { img src="/assets/icon.svg" alt="" width="22" height="22"; span { (overview.name) } }
                (lists)
                form.you method="post" action="/logout" {
                    span { small { "Signed in as" } (overview.you) }
                    button.quiet { "Sign out" }
                }
            }
            main {
                header {
                    button.menu.quiet type="button" popovertarget="side" aria-label="Conversations and participants" { "☰" }
                    h1 { span.hash { "#" } (conversation) }
                    span #connection role="status" { "Connecting…" }
                }
                #scroller tabindex="0" {
                    (welcome(overview))
                    #log role="log" aria-label="Messages" { (entries) }
                    #turns { @for turn in turns { (chat::turn(turn.id, &turn.agent, turn.is_running())) } }
                }
                (composer(overview, conversation, is_desk))
            }
        }
        form #opening popover {
            label for="name" { "Start a conversation" }
            .field { input #name required autofocus autocomplete="off" maxlength="40" placeholder="Its name"; button { "Open" } }
        }
        script type="module" src="/assets/room.js" {}
    };
    document(&format!("#{conversation} · {}", overview.name), body)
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

fn composer(overview: &Overview, conversation: &ConversationId, is_desk: bool) -> Markup {
    let calls = if overview.agents.is_empty() { "" } else { ", @ to call an agent" };
    html! {
        form #composer {
            ul #completions role="listbox" aria-label="Suggestions" hidden {}
            p #problem role="alert" hidden {}
            #replying hidden { span {} button.quiet type="button" aria-label="Cancel the reply" { "✕" } }
            @if is_desk { p.desk { "Notes for the team. " (conversation) " is a customer, and sees only their own messages." } }
            .field {
                textarea #text rows="1" autofocus aria-label="Message" aria-controls="completions" aria-autocomplete="list"
                    placeholder={ "Message #" (conversation) (calls) } {}
                button #send { "Send" }
            }
            p.keys { kbd { "Enter" } " sends · " kbd { "Shift" } "+" kbd { "Enter" } " starts a line · Markdown works" }
            div hidden {
                @if overview.role >= Role::Member && overview.agents.len() > 1 {
                    span data-offer="@all" data-about="every agent at once" {}
                }
                @for command in COMMANDS.iter().filter(|command| command.is_offered(overview.role)) {
                    span data-offer={ "/" (command.name) } data-about=(command.about()) {}
                }
            }
        }
    }
}

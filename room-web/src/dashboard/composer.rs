//! The form that messages are written in.

use maud::{Markup, html};
use room_core::chat::COMMANDS;
use room_core::{ConversationId, MAX_FILE_BYTES, MAX_FILES, MAX_UPLOAD_BYTES, Refusal, Role};

use super::case::Case;
use super::panels::Panels;

const PAPER_CLIP: &str =
    "M16 9.5l-6 6a3.9 3.9 0 0 1-5.5-5.5l6.3-6.3a2.6 2.6 0 0 1 3.7 3.7l-6.2 6.2a1.3 1.3 0 0 1-1.9-1.9L12 6.1";

pub fn form(panels: &Panels, conversation: &ConversationId) -> Markup {
    let (overview, case) = (&panels.overview, panels.case.as_ref());
    let calls = if overview.agents.is_empty() { "" } else { ", @ to call an agent" };
    let (prompt, action) = match case {
        Some(_) => (format!("Note for the team{calls}"), "Add note"),
        None if panels.is_private => ("Ask for a change".into(), "Start job"),
        None => (format!("Message #{conversation}{calls}"), "Send"),
    };
    html! {
        // A browser that restored the form could bring back a reply where a note is expected.
        form #composer autocomplete="off" data-mode=[case.map(|_| "note")] {
            ul #completions role="listbox" aria-label="Suggestions" hidden {}
            p #problem.problem role="alert" hidden {}
            @if let Some(pane) = &panels.topics { (pane.hint()) }
            #replying hidden { span {} button.quiet type="button" aria-label="Cancel the reply" { "✕" } }
            @if let Some(case) = case { (modes(case)) }
            ul #attached aria-label="Files to send" {}
            .field {
                textarea #text rows="1" dir="auto" autofocus aria-label="Message" aria-controls="completions"
                    aria-autocomplete="list" placeholder=(prompt) {}
                button #attach type="button" hidden[panels.is_private] aria-label="Attach files" title="Attach files" {
                    svg viewBox="0 0 20 20" aria-hidden="true" { path d=(PAPER_CLIP) {} }
                }
                button #send { (action) }
            }
            input #picker type="file" multiple hidden data-count=(MAX_FILES) data-each=(MAX_FILE_BYTES)
                data-all=(MAX_UPLOAD_BYTES) data-refusal=(Refusal::FilesTooLarge);
            p.keys { @if panels.is_private { "Plain text here is a job · " } kbd { "Enter" } " sends · " kbd { "Shift" } "+" kbd { "Enter" } " starts a line · Markdown works" }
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

fn modes(case: &Case) -> Markup {
    html! {
        .modes role="radiogroup" aria-label="Who gets this" {
            label.for-team { input type="radio" name="mode" value="note" checked; "Note" }
            @if case.may_answer { label.for-customer { input type="radio" name="mode" value="reply"; "Reply to customer" } }
            small.for-team { "Only the team sees it" }
            small.for-customer { "The customer gets it" }
        }
    }
}

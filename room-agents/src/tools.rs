//! The tools that every room has to give its agents.

mod search;

use std::sync::Arc;

use async_trait::async_trait;
use room_core::port::{Scope, Tool, ToolOutput};
use room_core::settings::ANSWERS_TOOL;

use crate::AnswerFile;

const ENTRIES_FOUND: usize = 3;
const NOTES_LISTED: usize = 30;
const MAX_NOTE_BYTES: usize = 2000;

pub fn built_in(answers: AnswerFile) -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(Notes),
        Arc::new(Time),
        Arc::new(Answers(answers)),
        Arc::new(Ticket),
        Arc::new(search::Search),
    ]
}

/// What agents want to remember of a conversation after it has left their history.
struct Notes;

#[async_trait]
impl Tool for Notes {
    fn name(&self) -> &str {
        "notes"
    }

    fn about(&self) -> &str {
        "saves its input as a lasting note in this conversation; the input \"list\" shows the notes instead."
    }

    async fn run(&self, input: &str, scope: &dyn Scope) -> ToolOutput {
        if ["", "list", "read", "listar", "ler"].contains(&input.to_lowercase().as_str()) {
            return match scope.notes(NOTES_LISTED).await {
                Ok(notes) if notes.is_empty() => "There are no notes yet.".into(),
                // Newest first, since a long result is cut at its end.
                Ok(notes) => {
                    notes.iter().rev().map(|note| format!("- {}\n", note.text())).collect::<String>().into()
                }
                Err(_) => "The notes could not be read.".into(),
            };
        }
        if input.len() > MAX_NOTE_BYTES {
            return format!("Not saved: a note may be {MAX_NOTE_BYTES} bytes at most.").into();
        }
        ToolOutput { note: Some(input.into()), .."Saved.".into() }
    }
}

struct Time;

#[async_trait]
impl Tool for Time {
    fn name(&self) -> &str {
        "time"
    }

    fn about(&self) -> &str {
        "gives the date and time, in the room or in the zone named by its input, such as Asia/Tokyo."
    }

    async fn run(&self, input: &str, scope: &dyn Scope) -> ToolOutput {
        let now = scope.now().in_tz(input).unwrap_or_else(|_| scope.now());
        now.strftime("%A %Y-%m-%d %H:%M:%S in %:Q (UTC%:z)").to_string().into()
    }
}

struct Answers(AnswerFile);

#[async_trait]
impl Tool for Answers {
    fn name(&self) -> &str {
        ANSWERS_TOOL[0]
    }

    fn aliases(&self) -> &[&str] {
        &ANSWERS_TOOL[1..]
    }

    fn runs_first(&self) -> bool {
        true
    }

    fn about(&self) -> &str {
        "searches the team's answer base for its input. If the customer's words found nothing, try \
         once with other words, or in the team's language."
    }

    async fn run(&self, input: &str, _: &dyn Scope) -> ToolOutput {
        let (file, question) = (self.0.clone(), input.to_owned());
        let search = move || {
            let base = file.base().map_err(|cause| format!("The answer base cannot be read: {cause}"))?;
            let hits = base.search(&question, ENTRIES_FOUND).into_iter().filter(|hit| hit.matches);
            let (sources, entries): (Vec<_>, Vec<_>) = hits
                .map(|hit| {
                    (hit.entry.heading.clone(), format!("## {}\n{}\n", hit.entry.heading, hit.entry.answer))
                })
                .unzip();
            match entries.is_empty() {
                true => Err("No entry matches.".into()),
                false => Ok(ToolOutput { text: entries.join("\n"), sources, note: None }),
            }
        };
        let found = tokio::task::spawn_blocking(search).await.unwrap_or_else(|error| Err(error.to_string()));
        found.unwrap_or_else(Into::into)
    }
}

struct Ticket;

#[async_trait]
impl Tool for Ticket {
    fn name(&self) -> &str {
        "ticket"
    }

    fn aliases(&self) -> &[&str] {
        &["chamado"]
    }

    fn about(&self) -> &str {
        "opens a ticket for the team, when the customer needs something that only a person can do, such as a \
         refund. Its input says what, in one line."
    }

    async fn run(&self, input: &str, scope: &dyn Scope) -> ToolOutput {
        scope.open_ticket(input).await.map_or_else(Into::into, |id| format!("It is ticket {id}.").into())
    }
}

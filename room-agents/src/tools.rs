//! The tools that every room has to give its agents.

mod search;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use room_core::port::{Scope, Tool, ToolOutput};
use room_core::settings::ANSWERS_TOOL;
use tokio::task::spawn_blocking;

use crate::AnswerFile;

/// A model can take minutes to index a large edit.
const READING_WAIT: Duration = Duration::from_secs(20);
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
        let reading = tokio::time::timeout(READING_WAIT, spawn_blocking(move || file.base())).await;
        // A customer is better served by the earlier version than by none. The card says so, among the sources.
        let (base, trouble) = match reading {
            Ok(Ok(Ok(base))) => (base, None),
            Ok(Ok(Err(cause))) => (self.0.last_base().unwrap_or_default(), Some(cause)),
            _ => (self.0.last_base().unwrap_or_default(), Some("it is still being indexed.".into())),
        };
        let trouble = trouble.map(|cause| format!("⚠ Its latest changes were not used: {cause}"));
        let search = move || {
            let hits = base.search(&question, ENTRIES_FOUND).into_iter().filter(|hit| hit.matches);
            hits.map(|hit| (hit.entry.heading.clone(), hit.entry.for_question(&question))).unzip()
        };
        let (headings, entries): (Vec<_>, Vec<_>) = spawn_blocking(search).await.unwrap_or_default();
        let text = if entries.is_empty() { "No entry matches.".into() } else { entries.join("\n") };
        ToolOutput { text, sources: trouble.into_iter().chain(headings).collect(), note: None }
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

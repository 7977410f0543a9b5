//! The tools that every room has to give its agents.

use std::sync::Arc;

use async_trait::async_trait;
use room_core::port::{Scope, Tool, ToolOutput};

const NOTES_LISTED: usize = 30;
const MAX_NOTE_BYTES: usize = 2000;

pub fn built_in() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(Notes), Arc::new(Time)]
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
        ToolOutput { text: "Saved.".into(), note: Some(input.into()) }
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

//! Coding jobs: a job's card, the team's list of them, and one job's page.

pub mod board;
pub mod card;
pub mod detail;
mod diff;
mod stage;

use maud::{Markup, html};
use room_core::api::{Job, JobKind};
use room_core::job::{Duty, JobId};
use room_core::{ConversationId, Refusal};
use room_runtime::Seat;

use super::chat;

pub fn link(id: JobId) -> Markup {
    html! { a href={ "/jobs/" (id) } { "job " (id) } }
}

/// Holds its agent's transcript as it is written, for those who may read that.
pub fn work(seat: &Seat, id: JobId) -> Result<Markup, Refusal> {
    seat.room().read(|room| {
        let audiences = room.audiences(seat.person())?;
        let turn =
            room.turns().find(|it| it.duty == Some(Duty::Code(id)) && audiences.includes(&it.audience));
        Ok(card::work(id, turn.map(|it| chat::turn(it.id, &it.agent, it.is_running(), None))))
    })
}

/// Where a page that has no composer gives its commands.
fn home(private: Option<&ConversationId>) -> ConversationId {
    private.cloned().unwrap_or_else(ConversationId::general)
}

/// A job has no title until its agent is done, and its prompt is not for the team.
fn title(job: &Job) -> Markup {
    let untitled = match job.kind {
        JobKind::Question => "A question about the code",
        JobKind::Plan => "A plan",
        _ if job.state.is_final() => "No title",
        _ => "No title yet",
    };
    html! { @if let Some(title) = &job.title { bdi.caption { (title) } } @else { span.caption.none { (untitled) } } }
}

fn lines(added: u64, removed: u64) -> Markup {
    html! { span.tally { ins { "+" (added) } " " del { "−" (removed) } } }
}

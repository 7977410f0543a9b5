//! How far a job has come.

use maud::{Markup, html};
use room_core::job::Stage;

const STEPS: [&str; 8] = ["triage", "approval", "locks", "checkout", "agent", "merge", "check", "landed"];

/// Its words, its tone, and while it is open the step that it is at.
fn describe(stage: Stage) -> (&'static str, &'static str, Option<&'static str>) {
    match stage {
        Stage::Received => ("Received", "cool", Some("triage")),
        Stage::Triage => ("In triage", "cool", Some("triage")),
        Stage::Approval => ("Awaits approval", "warm", Some("approval")),
        Stage::Queued => ("Queued", "warm", Some("locks")),
        Stage::Locks => ("Awaits locks", "warm", Some("locks")),
        Stage::Checkout => ("Checking out", "cool", Some("checkout")),
        Stage::Agent => ("Agent at work", "cool", Some("agent")),
        Stage::Asleep => ("Awaits quota", "warm", Some("agent")),
        Stage::Parts => ("Awaits its parts", "warm", Some("agent")),
        Stage::Review => ("Awaits review", "warm", Some("merge")),
        Stage::Merge => ("Merging", "cool", Some("merge")),
        Stage::Check => ("Checking", "cool", Some("check")),
        Stage::Blocked => ("Branch is failing", "bad", Some("check")),
        Stage::Landed => ("Landed", "good", None),
        Stage::Answered => ("Answered", "good", None),
        Stage::Failed => ("Failed", "bad", None),
        Stage::Rejected => ("Rejected", "bad", None),
        Stage::Cancelled => ("Cancelled", "still", None),
    }
}

pub fn tag(stage: Stage) -> Markup {
    let (words, tone, _) = describe(stage);
    html! { span.tag.stage.(tone) data-stage=(stage) { (words) } }
}

/// Empty once it has ended.
pub fn track(stage: Stage) -> Markup {
    let (_, tone, Some(now)) = describe(stage) else { return html! {} };
    html! {
        ol.track.(tone) aria-label="Steps" {
            @for step in STEPS { li aria-current=[(step == now).then_some("step")] { span { (step) } } }
        }
    }
}

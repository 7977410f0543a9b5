//! The Jobs screen: who works on what.

use maud::{Markup, html};
use room_core::api::{Job, Jobs, Overview, Page};
use room_core::{ConversationId, Role, Seq};
use room_runtime::{Error, Seat};
use serde::Deserialize;

use super::super::list::List;
use super::super::time;
use super::{home, lines, stage, title};

const FILES_NAMED: usize = 4;

#[derive(Clone, Copy, Deserialize)]
pub struct Older {
    /// Only the jobs that ended before this are listed.
    before: Option<Seq>,
}

pub struct Board {
    older: Older,
    jobs: Jobs,
}

impl Board {
    pub async fn of(seat: &Seat, older: Older) -> Result<Self, Error> {
        Ok(Self { older, jobs: seat.jobs(&Page { before: older.before, ..Page::default() }).await? })
    }

    pub fn main(&self, seat: &Seat, overview: &Overview) -> Markup {
        let is_others = |id: &&ConversationId| {
            Some(*id) != overview.private.as_ref() && seat.room().read(|room| room.is_private(id))
        };
        let others: Vec<_> = overview.conversations.iter().filter(is_others).collect();
        let branch = seat.room().read(|room| room.settings().build.branch.clone());
        html! {
            section.deeds data-home=(ConversationId::general()) {
                p { "Work lands on " code { (branch) } }
                a.outlined href={ "/c/" (home(overview.private.as_ref())) } { "New job" }
                @if overview.role == Role::Owner {
                    button.strong type="button" data-send="/ship"
                        data-confirm={ "Push " (branch) ", and open or update its pull request?" } { "Ship" }
                }
            }
            @for list in self.lists() { (list.section()) }
            (self.pager())
            @if !others.is_empty() {
                section #private aria-label="Private conversations" {
                    h2 { "Members' private conversations" }
                    @for id in others { a.outlined href={ "/c/" (id) } { (id) } }
                }
            }
        }
    }

    pub fn fragments(&self) -> Vec<Markup> {
        self.lists().flat_map(List::fragments).chain([self.pager()]).collect()
    }

    fn lists(&self) -> impl Iterator<Item = List> {
        let rows = |is_final| {
            let jobs = self.jobs.jobs.iter().filter(move |job| job.state.is_final() == is_final);
            jobs.map(|job| (job.id, row(job)))
        };
        let open = List::new("open", "Under way", "No job is under way.").links("/jobs/", rows(false));
        let ended = List::new("ended", "Ended", "No job has ended yet.").links("/jobs/", rows(true).rev());
        self.older.before.is_none().then_some(open).into_iter().chain([ended])
    }

    fn pager(&self) -> Markup {
        html! {
            section.pages #pages data-part {
                @if self.older.before.is_some() { a.outlined href="/jobs" { "← Latest jobs" } }
                @if let Some(seq) = self.jobs.earlier { a.outlined href={ "/jobs?before=" (seq) } { "Older jobs →" } }
            }
        }
    }
}

fn row(job: &Job) -> Markup {
    let (added, removed) = job.files.iter().fold((0, 0), |(added, removed), file| {
        (added + u64::from(file.added), removed + u64::from(file.removed))
    });
    let unnamed = job.files.len().saturating_sub(FILES_NAMED) + job.more_files;
    html! {
        span.who { b.number { (job.id) } bdi { (job.author) } }
        span.what {
            @if let Some(feature) = &job.feature { bdi.feature { (feature) } }
            @if job.feature.is_none() || (job.title.is_some() && job.title != job.feature) { (title(job)) }
        }
        span.tags {
            @if !job.overlaps.is_empty() && !job.state.is_final() { span.tag.warm { "Overlaps" } }
            @if job.checked == Some(false) { span.tag.warm { "Unchecked" } }
            (stage::tag(job.state))
        }
        (time::age(job.asked))
        @if !job.files.is_empty() {
            span.snippet {
                (lines(added, removed))
                @for file in job.files.iter().take(FILES_NAMED) { " " bdi { (file.path) } }
                @if unnamed > 0 { " and " (unnamed) " more" }
            }
        }
    }
}

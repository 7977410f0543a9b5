//! A job's card. Its buttons are a part of their own, so that they can be pressed while the rest changes.

use maud::{Markup, html};
use room_core::api::{Job, JobKind};
use room_core::job::{JobId, Stage};
use room_core::{Event, Fact, Phrase};
use room_runtime::RoomHandle;

use super::super::markdown;
use super::{lines, link, stage, title};

/// Where a card is.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// Under its prompt, so only its author and the owner see it.
    Chat,
    Page {
        may_direct: bool,
    },
}

/// How many of its files a card lists in the chat.
const FILES_IN_CHAT: usize = 6;

pub fn whole(job: &Job, site: Site, work: Markup) -> Markup {
    html! { section.job { (state(job, site)) (work) (actions(job, site)) } }
}

/// For a prompt that has just come. The next event fills it.
pub fn blank(id: JobId) -> Markup {
    html! { section.job { div id={ "job-" (id) } {} (work(id, None)) div id={ "job-" (id) "-actions" } {} } }
}

pub fn work(id: JobId, turn: Option<Markup>) -> Markup {
    html! { .work id=(work_id(id)) { (turn.unwrap_or_default()) } }
}

pub fn work_id(id: JobId) -> String {
    format!("job-{id}-work")
}

/// What an event changes of a card in the chat.
pub fn news(event: &Event, room: &RoomHandle) -> Markup {
    let parts = match &event.fact {
        Fact::Job(job) => {
            let job = room.read(|room| Job::of(job).in_story(room.story()));
            html! { (state(&job, Site::Chat)) (actions(&job, Site::Chat)) }
        }
        Fact::Sorted { job, feature: id, .. } => {
            room.read(|room| feature(*job, room.story().feature(*id).map(|it| &*it.title)))
        }
        _ => return html! {},
    };
    html! { (parts) i data-seq=(event.seq) {} }
}

fn feature(id: JobId, name: Option<&str>) -> Markup {
    html! { bdi.feature id={ "job-" (id) "-feature" } title=[name] { (name.unwrap_or_default()) } }
}

pub fn state(job: &Job, site: Site) -> Markup {
    let listed = if site == Site::Chat { FILES_IN_CHAT } else { usize::MAX };
    let unlisted = job.files.len().saturating_sub(listed) + job.more_files;
    let ties = [
        ("Follows", job.follows),
        ("Part of", job.part_of),
        ("Undoes", job.undoes),
        ("Undone by", job.undone_by),
    ];
    html! {
        .progress id={ "job-" (job.id) } data-part {
            .head { b.number { "Job " (job.id) } (feature(job.id, job.feature.as_deref())) (stage::tag(job.state)) }
            @if job.title.is_some() || site != Site::Chat { (title(job)) }
            @if site != Site::Chat && !job.description.is_empty() { p dir="auto" { (job.description) } }
            (stage::track(job.state))
            @if !job.files.is_empty() {
                ul.written aria-label="Files written" {
                    @for file in job.files.iter().take(listed) {
                        li { bdi { (file.path) } (lines(file.added.into(), file.removed.into())) }
                    }
                    @if unlisted > 0 { li.none { "and " (unlisted) " more" } }
                }
            }
            @if !job.overlaps.is_empty() {
                p.caution {
                    "Shares files with "
                    @for (place, id) in job.overlaps.iter().enumerate() { @if place > 0 { ", " } (link(*id)) }
                }
            }
            @if let Some(reason) = &job.reason { p.reason { (markdown::code_only(reason)) } }
            @if let Some(checked) = job.checked {
                p.landing {
                    @if checked { span.tag.good { "Checked" } } @else { span.tag.warm { "Unchecked" } }
                    @if let Some(commit) = &job.commit { " " code { (commit.short()) } }
                    @if let Some(host) = &job.host { " " (markdown::code_only(&Phrase::from(host).to_string())) }
                }
            }
            @for (tie, other) in ties { @if let Some(id) = other { small { (tie) " " (link(id)) } } }
        }
    }
}

pub fn actions(job: &Job, site: Site) -> Markup {
    let Job { id, state, kind, .. } = job;
    let command = |name: &str, label: Markup| {
        html! { button.outlined type="button" data-send={ "/" (name) " " (id) } { (label) } }
    };
    let may_undo = job.commit.is_some()
        && job.undone_by.is_none()
        && matches!(kind, JobKind::Change | JobKind::Plan | JobKind::Push);
    html! {
        .deeds id={ "job-" (id) "-actions" } data-part {
            @if site != (Site::Page { may_direct: false }) {
                @if !state.is_final() { (command("stop", html! { "Stop" })) }
                @match state {
                    Stage::Failed | Stage::Cancelled | Stage::Blocked => (command("retry", html! { "Retry" })),
                    Stage::Rejected => (command("retry", html! { span.for-others { "Appeal" } span.for-owner { "Run anyway" } })),
                    _ => {}
                }
                button.outlined type="button" data-begin={ "/follow " (id) " " } { "Follow up" }
                @if may_undo {
                    button.outlined type="button" data-send={ "/undo " (id) }
                        data-confirm={ "Revert job " (id) " on the room's branch?" } { "Undo" }
                }
            }
            @if matches!(state, Stage::Failed | Stage::Blocked) { (command("why", html! { "Why?" })) }
            @if site == Site::Chat { a.quiet href={ "/jobs/" (id) } { "Details →" } }
        }
    }
}

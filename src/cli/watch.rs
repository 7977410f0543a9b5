//! Follows the round of a job. The job alone says how that went: it can outlive a turn that fails.

use std::io;
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::{Context, Result};
use room_core::Seq;
use room_core::api::{Event, Frame, Job, Kind, Signal};
use room_core::job::{JobId, Stage};
use room_tui::{Client, Progress};

use super::Output;
use super::connect::follow;

pub struct Watched {
    pub job: JobId,
    pub status: ExitCode,
}

impl Watched {
    fn new(job: JobId, went_well: bool) -> Self {
        Self { job, status: if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE } }
    }
}

/// The job that its round began with, rather than a part of it.
fn whole(event: &Event) -> Option<&Job> {
    match &event.kind {
        Kind::Job { now } if Some(now.prompt) == event.round => Some(now),
        _ => None,
    }
}

fn went_well(job: &Job) -> bool {
    !matches!(job.state, Stage::Failed | Stage::Rejected | Stage::Cancelled)
}

/// Waits until the room has looked at the repository, and says on standard error what it found.
pub async fn start(client: &Client, round: Seq) -> Result<Watched> {
    let mut events = Vec::new();
    follow(round.previous(), |frame| {
        let Frame::Event(event) = frame else { return Ok(ControlFlow::Continue(())) };
        let has_begun =
            event.round == Some(round) && whole(&event).is_some_and(|job| job.state != Stage::Received);
        events.push(event);
        Ok(if has_begun { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })
    .await?;
    // A limit may refuse it, or an approval hold it, in the same instant.
    let (seq, at) = events.last().map(|event| (event.seq, event.at)).context("The job is gone.")?;
    events.extend(client.events(None, None, seq).await?.into_iter().take_while(|event| event.at == at));
    events.retain(|event| event.round == Some(round));

    let mut progress = Progress::default();
    for event in events.iter().filter(|it| matches!(it.kind, Kind::Notice { .. } | Kind::Approval { .. })) {
        eprint!("{}", progress.take(&Frame::Event(event.clone())));
    }
    let job = events.iter().rev().find_map(whole).context("The job is gone.")?;
    if went_well(job) {
        let began = if job.state == Stage::Approval { "waits" } else { "is under way" };
        eprintln!("Job {0} {began}. `room jobs {0}` shows it.", job.id);
    }
    Ok(Watched::new(job.id, went_well(job)))
}

/// Prints the round from the event `first` until it ends, or until a job of it is blocked, which may last for days.
/// `record` gets its events.
pub async fn to_end(
    round: Seq,
    first: Seq,
    output: Output,
    record: impl Fn(&Event) -> io::Result<()>,
) -> Result<Watched> {
    let (mut progress, mut last, mut blocked) = (Progress::default(), None, None);
    // Whoever does not see its prompt, as with the room's own jobs, may not see the end of its round either.
    let mut sees_all = false;
    follow(first.previous(), |frame| {
        let is_over = match &frame {
            Frame::Signal(Signal::Delta { round: its, .. }) if *its == round => false,
            Frame::Event(event) if event.round == Some(round) => {
                record(event)?;
                sees_all |= event.seq == round;
                last = whole(event).cloned().or(last.take());
                match &event.kind {
                    Kind::Job { now } if now.state == Stage::Blocked => {
                        blocked = Some(now.id);
                        true
                    }
                    Kind::Job { .. } => {
                        !sees_all && last.as_ref().is_some_and(|job: &Job| job.state.is_final())
                    }
                    kind => *kind == Kind::RoundEnded,
                }
            }
            _ => return Ok(ControlFlow::Continue(())),
        };
        output.prose(&progress.take(&frame))?;
        Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })
    .await?;
    if let Some(id) = blocked {
        eprintln!(
            "Job {id} will land by itself once the branch passes the check. `room jobs {id}` shows it."
        );
    }
    let job = last.as_ref().map(|job| job.id).or(blocked).context("The job is gone.")?;
    Ok(Watched::new(job, blocked.is_none() && last.as_ref().is_some_and(went_well)))
}

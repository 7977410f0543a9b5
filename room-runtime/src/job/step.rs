//! Runs one step of a job, or ships the branch.

use std::sync::Arc;
use std::time::Duration;

use room_core::job::{self, Done, Job, Purpose, Shipping, Stage, Step};
use room_core::port::{Change, Commit, Fault, MergeRequest};
use room_core::{Command, ParticipantId, Seq, story};

use crate::actor::{Mailbox, Request};
use crate::hub::Hub;

/// How often a branch that fails the check is looked at, and every how many looks the remote is asked.
const WATCH_EVERY: Duration = Duration::from_secs(2);
const FETCH_EVERY: u32 = 30;

pub(crate) async fn run(hub: Arc<Hub>, mailbox: Mailbox, id: Seq, job: Job, step: Step) {
    let result = work(&hub, &mailbox, &job, step).await;
    Request::from(Command::FinishStep { step: id, result }).tell(&mailbox);
}

async fn work(hub: &Arc<Hub>, mailbox: &Mailbox, job: &Job, step: Step) -> Result<Done, Fault> {
    let repository = hub.repository()?;
    Ok(match step {
        Step::Route => {
            let (survey, routing) = tokio::try_join!(repository.survey(), hub.route(job))?;
            prepare(hub);
            // Only the story agent needs it.
            let is_settled =
                hub.read(|room| room.settings().story_agent().is_none() || !room.story().is_empty());
            let has_readme = !is_settled && !hub.readme(&hub.tip(mailbox).await?).await?.trim().is_empty();
            Done::Routed { survey, has_readme, sure: routing.sure, likely: routing.likely }
        }
        Step::Merge { onto: Some(onto) } => merge(hub, job, onto).await?,
        Step::Merge { onto: None } => merge(hub, job, hub.tip(mailbox).await?).await?,
        Step::Check(commit) => Done::Checked(repository.check(&commit).await?),
        Step::Advance { from, to, jobs } => {
            let host = repository.advance(&from, &to).await?;
            for job in jobs.into_iter().filter(|_| host.is_some()) {
                repository.release(job).await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
            }
            Done::Advanced(host)
        }
        Step::Watch(failing) => {
            for look in 1.. {
                if hub.tip(mailbox).await? != failing {
                    break;
                }
                if look % FETCH_EVERY == 0 {
                    repository.fetch().await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
                }
                tokio::time::sleep(WATCH_EVERY).await;
            }
            Done::Moved
        }
    })
}

/// Has checkouts made and the remote asked while the prompt is being sorted. No job waits for either.
fn prepare(hub: &Arc<Hub>) {
    let Some(repository) = hub.repository.clone() else { return };
    repository.warm(hub.read(|room| {
        let early = |job: &&Job| {
            matches!(job.stage, Stage::Received | Stage::Triage | Stage::Checkout | Stage::Agent)
        };
        // One more, so that the next prompt need not wait for `setup`.
        (room.jobs().filter(early).count() + 1).min(room.settings().build.parallel.get().into())
    }));
    if let Ok(alone) = hub.fetching.clone().try_lock_owned() {
        tokio::spawn(async move {
            repository.fetch().await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
            drop(alone);
        });
    }
}

async fn merge(hub: &Hub, job: &Job, onto: Commit) -> Result<Done, Fault> {
    let repository = hub.repository()?;
    let change = job.product.change.clone().ok_or_else(|| Fault("It has no work to merge.".into()))?;
    let change = hub.measured(job, change, &onto).await?;
    let (message, story, has_locks) = hub.read(|room| {
        (room.commit_message(job), room.story_file(job), !room.settings().build.lock.is_empty())
    });
    let since = Change { base: change.base.clone(), work: onto.clone() };
    let moved = if has_locks { repository.files(&since).await? } else { Vec::new() };
    let request = MergeRequest {
        story: story_path(hub, &onto, &change.work).await?.map(|path| (path, story)),
        parent: match &job.purpose {
            Purpose::Intake(commit) | Purpose::Push(commit) => Some(commit.clone()),
            _ => None,
        },
        trusts_parent: matches!(job.purpose, Purpose::Intake(_)),
        author: Some(&job.author).filter(|it| **it != ParticipantId::owner()).map(ToString::to_string),
        onto: onto.clone(),
        change,
        message,
    };
    let merged = repository.merge(&request).await?;
    Ok(Done::Merged { onto, merged, moved: moved.into_iter().map(|file| file.path).collect() })
}

/// Where the room's story is, or else a name that neither the branch nor the job has a use for.
async fn story_path(hub: &Hub, onto: &Commit, work: &Commit) -> Result<Option<String>, Fault> {
    if let Some((path, _)) = hub.story_at(onto).await? {
        return Ok(Some(path));
    }
    let repository = hub.repository()?;
    for path in story::PATHS {
        let (theirs, own) = tokio::try_join!(repository.read(onto, path), repository.read(work, path))?;
        if theirs.is_none() && own.is_none_or(|text| story::is_rooms(&text)) {
            return Ok(Some(path.into()));
        }
    }
    Ok(None)
}

/// `seen` is the tip that the owner has agreed to, with the host's own commits in it.
pub(crate) async fn ship(hub: &Hub, mailbox: &Mailbox, seen: Option<Commit>) -> Result<Shipping, Fault> {
    let repository = hub.repository()?;
    repository.survey().await?;
    repository.fetch().await?;
    let lacking = hub.sync(mailbox).await?.conflicting.map(|(branch, _)| branch);
    let shipment = repository.shipment().await?;
    // Jobs may have landed since, but no more of the host's commits may have come in.
    let is_seen = |commit: &Commit| {
        let place = |wanted: &Commit| shipment.commits.iter().position(|it| it.commit == *wanted);
        seen.as_ref().is_some_and(|seen| *seen == shipment.tip || place(commit) <= place(seen))
    };
    if shipment.commits.is_empty() {
        return Ok(Shipping::Nothing);
    }
    if !job::unpushed(&shipment).all(|it| is_seen(&it.commit)) {
        return Ok(Shipping::Held(shipment));
    }
    let (title, body) = job::pull_request(&shipment, hub.read(|room| room.settings().language));
    Ok(Shipping::Pushed(shipment.tip.clone(), repository.ship(&shipment.tip, &title, &body).await?, lacking))
}

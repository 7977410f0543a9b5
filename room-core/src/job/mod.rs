//! A job is one request for a change to the repository, on its way from a prompt to the room's branch.
//!
//! ```text
//! received → triage → approval → queued, locks → checkout → agent → merge → check → landed
//!                                   ▲                                 │ ▲     │
//!                                   └── a conflict, a lock, a repair ─┴─┼─────┘
//!                                                              review, blocked
//! ```

mod ask;
mod caption;
mod gate;
mod line;
mod plan;
mod push;
mod record;
mod schedule;
mod ship;
mod step;
mod triage;
mod work;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use ask::Order;
pub(crate) use caption::escape;
pub use caption::log_end;
pub use gate::Gate;
pub(crate) use plan::MAX_PARTS;
pub use record::{Course, Errand, Job, Product, Purpose, Ties};
pub use ship::{Shipping, pull_request, unpushed};
pub use step::{Done, Step};
pub use work::{Activity, Work};

use crate::port::Commit;
use crate::room::Decision;
use crate::turn::Outcome;
use crate::{Event, Fact, NoticeKind, ParticipantId, Phrase, Room, Seq, phrase};

/// The short number that people type, from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JobId(pub u32);

impl JobId {
    /// Where the job's work is until it lands.
    pub fn git_ref(self) -> String {
        format!("refs/room/jobs/{self}")
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a turn does for a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    Triage(JobId),
    /// It works in a checkout.
    Code(JobId),
    Explain(JobId),
}

impl Duty {
    pub fn job(self) -> JobId {
        let (Self::Triage(job) | Self::Code(job) | Self::Explain(job)) = self;
        job
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The repository is looked at, and the prompt is routed locally.
    #[default]
    Received,
    Triage,
    Approval,
    /// For a free agent, or for other jobs to end.
    Queued,
    Locks,
    Checkout,
    Agent,
    /// Until its agent's quota is back.
    Asleep,
    /// Until the parts of its plan have ended.
    Parts,
    Review,
    Merge,
    Check,
    /// Until the branch passes the check again.
    Blocked,
    Landed,
    Answered,
    Failed,
    Rejected,
    Cancelled,
}

impl Stage {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Landed | Self::Answered | Self::Failed | Self::Rejected | Self::Cancelled)
    }

    fn has_agent(self) -> bool {
        matches!(self, Self::Checkout | Self::Agent)
    }

    fn is_in_line(self) -> bool {
        matches!(self, Self::Merge | Self::Check)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Jobs {
    last: JobId,
    open: BTreeMap<JobId, Job>,
    /// The branch's tip when it was last checked, and whether it passed.
    tip: Option<(Commit, bool)>,
    /// The last commit that a job was opened to take in. If that job fails, no other is opened for it.
    intake: Option<Commit>,
    /// When each person was last given an agent.
    served: BTreeMap<ParticipantId, Seq>,
}

impl Jobs {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Job(job) if job.stage.is_final() => drop(self.open.remove(&job.id)),
            Fact::Job(job) => {
                self.last = self.last.max(job.id);
                if let Purpose::Intake(commit) = &job.purpose {
                    self.intake = Some(commit.clone());
                }
                if job.stage == Stage::Checkout {
                    self.served.insert(job.author.clone(), event.seq);
                }
                self.open.insert(job.id, (**job).clone());
            }
            Fact::Sorted { job, feature, .. } => {
                self.open.entry(*job).and_modify(|job| job.ties.feature = Some(*feature));
            }
            Fact::TipChecked(verdict) => self.tip.clone_from(verdict),
            _ => {}
        }
    }
}

impl Room {
    /// Those that are open, oldest first.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> + Clone {
        self.state.jobs.open.values()
    }

    /// One that is open.
    pub fn job(&self, id: JobId) -> Option<&Job> {
        self.state.jobs.open.get(&id)
    }
}

impl Decision<'_> {
    /// Records a job that goes on with its present step.
    fn save(&mut self, job: Job) {
        self.emit(job.public(), Fact::Job(job.into()));
    }

    /// Records a job at the start of a step. Whatever was running for it is dropped.
    fn move_to(&mut self, mut job: Job, stage: Stage) {
        let leaves_line = job.stage.is_in_line() && !stage.is_in_line();
        let gap = (leaves_line && job.course.candidate.take().is_some()).then_some(job.course.joined);
        (job.stage, job.course.since) = (stage, self.room.seq().next());
        self.save(job);
        gap.into_iter().for_each(|gap| self.rewind_line(gap));
    }

    fn select_jobs(&self, chosen: impl Fn(&Job) -> bool) -> Vec<Job> {
        self.room.jobs().filter(|job| chosen(job)).cloned().collect()
    }

    fn tell_author(&mut self, job: &Job, phrase: &Phrase) {
        // The room is its own author when it takes a branch in.
        let place = if job.author == ParticipantId::room() { job.public() } else { job.place.clone() };
        self.notice(place, NoticeKind::Job, phrase);
    }

    fn tell_team(&mut self, job: &Job, phrase: &Phrase) {
        self.notice(job.public(), NoticeKind::Job, phrase);
    }

    /// Ends a job that has not landed. The team can read `reason`.
    fn give_up(&mut self, mut job: Job, stage: Stage, reason: Phrase) {
        let id = job.id;
        let has_work = job.stage == Stage::Agent && job.course.turn.is_some()
            || !job.product.files.is_empty() && matches!(job.purpose, Purpose::Change | Purpose::Plan);
        let kept = has_work.then(|| phrase!("job-kept", name = id.git_ref()));
        let (ended, next) = match stage {
            Stage::Rejected if has_work || job.is_push() => {
                (phrase!("job-rejected", id = id), phrase!("job-follow", id = id))
            }
            Stage::Rejected => (phrase!("job-rejected", id = id), phrase!("job-appeal", id = id)),
            Stage::Cancelled => (phrase!("job-cancelled", id = id), phrase!("job-retry", id = id)),
            _ => (phrase!("job-failed", id = id), phrase!("job-why-or-retry", id = id)),
        };
        job.product.reason = Some(self.word(&reason));
        // A program's output ends with no full stop.
        let gap = if job.product.reason.as_ref().is_some_and(|it| it.ends_with('.')) { " " } else { "\n\n" };
        self.tell_author(&job, &Phrase::join(gap, [ended.and(reason), Phrase::NOTHING.and(kept).and(next)]));
        self.close(job, stage);
    }

    fn close(&mut self, job: Job, stage: Stage) {
        if let Some(turn) = job.course.turn.filter(|turn| self.room.turns().any(|it| it.id == *turn)) {
            self.end(turn, Outcome::Stopped, None);
        }
        self.withdraw_requests(job.id);
        self.move_to(job.clone(), stage);
        if stage != Stage::Landed {
            self.drop_dependents(&Job { stage, ..job });
        }
    }
}

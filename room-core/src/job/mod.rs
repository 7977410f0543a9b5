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
mod schedule;
mod ship;
mod step;
mod triage;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use ask::Order;
pub(crate) use caption::escape;
pub use caption::log_end;
pub use gate::Gate;
pub(crate) use plan::MAX_PARTS;
pub use ship::{Shipping, pull_request, unpushed};
pub use step::{Done, Step};
pub use work::{Activity, Work};

use crate::access::{Audience, Digest};
use crate::port::{Change, Commit, FileChange, HostTree};
use crate::room::Decision;
use crate::story::FeatureId;
use crate::turn::Outcome;
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Phrase, Place, Role, Room, Seq, phrase};

/// How many of its files a job lists. Locks and rules see them all.
const FILES_LISTED: usize = 200;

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
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Change,
    /// It gets an answer, and whatever its agent writes is dropped.
    Question,
    Plan,
    Undo(JobId),
    /// A branch that git alone could not merge into the room's.
    Intake(Commit),
}

/// Why a job's agent is called.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    #[default]
    Build,
    /// Again from nothing, now that it holds the locks that it lacked.
    Redo,
    Resolve,
    /// This event holds what went wrong.
    Repair(Seq),
    /// The parts of its plan have landed.
    Survey,
}

/// A job as it stands. Its few words are those that git makes public anyway; its prompt is an event's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub author: ParticipantId,
    pub agent: ParticipantId,
    pub purpose: Purpose,
    pub stage: Stage,
    pub asked: Timestamp,
    pub prompt: Seq,
    /// Where its author hears of it.
    pub place: Place,
    pub(crate) role: Role,
    #[serde(flatten)]
    pub ties: Ties,
    #[serde(flatten)]
    pub product: Product,
    #[serde(flatten)]
    pub course: Course,
}

/// How a job hangs together with others.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ties {
    pub feature: Option<FeatureId>,
    /// The job that it retries or follows up. It starts from what that one has not landed.
    pub follows: Option<JobId>,
    pub part_of: Option<JobId>,
    /// It starts once these have ended.
    pub after: Vec<JobId>,
    /// Its author's earlier prompts and answers, which its agent sees too.
    pub context: Vec<Seq>,
    /// Those that it has been said to overlap with.
    pub overlaps: BTreeSet<JobId>,
}

/// What a job has made.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Product {
    pub title: Option<String>,
    pub description: String,
    /// Once it has landed, this is the landed commit against its parent.
    pub change: Option<Change>,
    pub files: Vec<FileChange>,
    pub more_files: usize,
    /// Whether the check passed on the tree that it landed on.
    pub is_checked: bool,
    pub host: Option<HostTree>,
    /// Why it did not land, in words that the team may read.
    pub reason: Option<String>,
    /// The event that holds the output of its last failed check.
    pub log: Option<Seq>,
    /// The event that holds its agent's last message.
    pub answer: Option<Seq>,
}

/// What the rules keep track of while a job is open.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Course {
    pub errand: Errand,
    /// The change that conflicted. A resolution that is cut off starts from it again.
    pub conflicted: Option<Change>,
    /// Of `job_minutes`.
    pub worked_seconds: u32,
    /// Whether the project has a README or a story for a prompt to be off the topic of.
    pub has_subject: bool,
    /// The event that began its present step, which goes by it.
    since: Seq,
    turn: Option<Seq>,
    wake: Option<Timestamp>,
    /// The story agent could not be reached.
    pub(crate) is_unsorted: bool,
    /// Digests, since they may come from the words of a prompt.
    locks: BTreeSet<Digest>,
    holds_locks: bool,
    /// The event that put it in the line.
    joined: Seq,
    candidate: Option<line::Candidate>,
    repairs: u8,
    resolutions: u8,
    /// An agent has settled a conflict for it.
    is_resolved: bool,
    wants_review: bool,
    is_approved: bool,
    /// The work that was reviewed, and the role that this called for.
    reviewed: Option<(Commit, Role)>,
    has_failed_part: bool,
    /// Those of its plan that have not turned out to change nothing.
    fruitful_parts: usize,
    was_blocked: bool,
    has_doubted: bool,
}

impl Job {
    /// Where the team hears of it.
    pub(crate) fn public(&self) -> Place {
        Place { round: self.place.round, ..Place::at(&ConversationId::general(), Audience::team()) }
    }

    /// Whether it was turned down for its prompt, rather than for its work.
    fn is_turned_down(&self) -> bool {
        self.stage == Stage::Rejected && self.product.change.is_none()
    }

    /// Work that is taken over still needs the review that it needed.
    fn inherit(&mut self, old: &Self) {
        if old.stage != Stage::Landed {
            self.course.wants_review |= old.course.wants_review;
            self.course.is_resolved |= old.course.is_resolved;
        }
    }

    fn list(&mut self, mut files: Vec<FileChange>) {
        self.product.more_files = files.len().saturating_sub(FILES_LISTED);
        files.truncate(FILES_LISTED);
        self.product.files = files;
    }

    fn shared_files<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let paths = self.product.files.iter().map(|file| file.path.as_str());
        paths.filter(|path| other.product.files.iter().any(|file| file.path == *path))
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
            Stage::Rejected if has_work => (phrase!("job-rejected", id = id), phrase!("job-follow", id = id)),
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
            self.drop_dependents(&job, stage);
        }
    }
}

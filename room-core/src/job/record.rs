//! All that is kept of a job.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{JobId, Stage};
use crate::access::{Audience, Digest};
use crate::port::{Change, Commit, FileChange, HostTree};
use crate::story::FeatureId;
use crate::{ConversationId, ParticipantId, Place, Role, Seq};

/// How many of its files a job lists. Locks and rules see them all.
const FILES_LISTED: usize = 200;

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
    /// Its author's own commits, up to this one.
    Push(Commit),
}

impl Purpose {
    /// Whether the job begins with its change, rather than having an agent make one.
    pub(super) fn is_ready_made(&self) -> bool {
        matches!(self, Self::Undo(_) | Self::Intake(_) | Self::Push(_))
    }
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
    pub(super) since: Seq,
    pub(super) turn: Option<Seq>,
    pub(super) wake: Option<Timestamp>,
    /// The story agent could not be reached.
    pub(crate) is_unsorted: bool,
    /// Digests, since they may come from the words of a prompt.
    pub(super) locks: BTreeSet<Digest>,
    pub(super) holds_locks: bool,
    /// The event that put it in the line.
    pub(super) joined: Seq,
    pub(super) candidate: Option<super::line::Candidate>,
    pub(super) repairs: u8,
    pub(super) resolutions: u8,
    /// An agent has settled a conflict for it.
    pub(super) is_resolved: bool,
    pub(super) wants_review: bool,
    pub(super) is_approved: bool,
    /// The work that was reviewed, and the role that this called for.
    pub(super) reviewed: Option<(Commit, Role)>,
    pub(super) has_failed_part: bool,
    /// Those of its plan that have not turned out to change nothing.
    pub(super) fruitful_parts: usize,
    pub(super) was_blocked: bool,
    pub(super) has_doubted: bool,
    /// It has taken the place of a job whose work was waiting to land, so it is never a mere question.
    pub(super) is_takeover: bool,
}

impl Job {
    /// Where the team hears of it.
    pub(crate) fn public(&self) -> Place {
        Place { round: self.place.round, ..Place::at(&ConversationId::general(), Audience::team()) }
    }

    /// Whether it was turned down for its prompt, rather than for its work.
    pub(super) fn is_turned_down(&self) -> bool {
        self.stage == Stage::Rejected && self.product.change.is_none()
    }

    /// The job whose kept work a later one starts from. One that has ended with none passes on what it was to take over.
    pub(super) fn source(&self) -> JobId {
        let has_none = self.stage.is_final() && self.stage != Stage::Landed && self.product.change.is_none();
        self.ties.follows.filter(|_| has_none).unwrap_or(self.id)
    }

    /// Work that is taken over still needs the review that it needed.
    pub(super) fn inherit(&mut self, old: &Self) {
        if old.stage != Stage::Landed {
            self.course.wants_review |= old.course.wants_review;
            self.course.is_resolved |= old.course.is_resolved;
        }
    }

    pub(super) fn list(&mut self, mut files: Vec<FileChange>) {
        self.product.more_files = files.len().saturating_sub(FILES_LISTED);
        files.truncate(FILES_LISTED);
        self.product.files = files;
    }

    pub(super) fn shared_files<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let paths = self.product.files.iter().map(|file| file.path.as_str());
        paths.filter(|path| other.product.files.iter().any(|file| file.path == *path))
    }
}

//! Jobs as the team sees them. None of this holds a prompt.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Event;
use crate::job::{self, JobId, Purpose, Stage};
use crate::port::{Commit, FileChange, HostTree};
use crate::story::{self, FeatureId};
use crate::{ParticipantId, Seq};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub author: ParticipantId,
    pub state: Stage,
    pub agent: ParticipantId,
    pub kind: JobKind,
    pub asked: Timestamp,
    /// The event that holds its prompt, for those who may see it.
    pub prompt: Seq,
    pub feature_id: Option<FeatureId>,
    /// Not in an event: a `feature` event has it.
    pub feature: Option<String>,
    pub title: Option<String>,
    pub description: String,
    pub files: Vec<FileChange>,
    /// How many more it changes than are listed.
    pub more_files: usize,
    /// Set once it has landed, but for a plan that added nothing to its parts.
    pub commit: Option<Commit>,
    /// Set once it has landed: `false` if the room has no check.
    pub checked: Option<bool>,
    pub host: Option<HostTree>,
    /// Why it did not land.
    pub reason: Option<String>,
    pub follows: Option<JobId>,
    pub part_of: Option<JobId>,
    pub undoes: Option<JobId>,
    /// Not in an event.
    pub undone_by: Option<JobId>,
    /// Other jobs that changed one of its files while it did.
    pub overlaps: Vec<JobId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Change,
    Question,
    Plan,
    Undo,
    /// The room takes in a branch that conflicts with its own.
    Intake,
    /// Its author's own commits.
    Push,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Jobs {
    /// Oldest first.
    pub jobs: Vec<Job>,
    /// The `before` that gives earlier ones, if there may be any.
    pub earlier: Option<Seq>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JobDetail {
    #[serde(flatten)]
    pub job: Job,
    pub diff: String,
    /// The files read and the output of failed checks; for its author and the owner, also its prompt, transcript and
    /// answers. Oldest first.
    pub events: Vec<Event>,
}

/// What has landed, by feature.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Story {
    pub markdown: String,
}

impl Job {
    pub fn of(job: &job::Job) -> Self {
        let job::Job { id, author, agent, purpose, stage, asked, prompt, ties, product, .. } = job.clone();
        let has_landed = stage == Stage::Landed;
        Self {
            state: stage,
            kind: match purpose {
                Purpose::Change => JobKind::Change,
                Purpose::Question => JobKind::Question,
                Purpose::Plan => JobKind::Plan,
                Purpose::Undo(_) => JobKind::Undo,
                Purpose::Intake(_) => JobKind::Intake,
                Purpose::Push(_) => JobKind::Push,
            },
            undoes: if let Purpose::Undo(id) = purpose { Some(id) } else { None },
            feature_id: ties.feature,
            feature: None,
            undone_by: None,
            title: product.title,
            description: product.description,
            files: product.files,
            more_files: product.more_files,
            commit: product.change.filter(|_| has_landed).map(|change| change.work),
            checked: has_landed.then_some(product.is_checked),
            host: product.host,
            reason: product.reason,
            follows: ties.follows,
            part_of: ties.part_of,
            overlaps: ties.overlaps.into_iter().collect(),
            id,
            author,
            agent,
            asked,
            prompt,
        }
    }

    /// With its feature's title, also if it was sorted after it landed.
    pub fn in_story(self, story: &story::Story) -> Self {
        let feature_id = self.feature_id.or_else(|| story.entry(self.id)?.feature);
        Self {
            feature: feature_id.and_then(|id| Some(story.feature(id)?.title.clone())),
            feature_id,
            undone_by: story.undone_by(self.id),
            ..self
        }
    }
}

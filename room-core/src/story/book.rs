//! The features, and the changes that have landed in each.

use std::collections::BTreeMap;
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::job::{Duty, Job, JobId, Purpose, Stage};
use crate::text::words;
use crate::turn::Call;
use crate::{Event, Fact, ParticipantId, Room, Seq};

/// Of each feature, the last. Git has the rest.
const CHANGES_KEPT: usize = 100;
pub(super) const PROMPTS_KEPT: usize = 20;
const LATEST: usize = 20;
const UNSORTED_KEPT: usize = 20;
/// After a landing that could not be sorted. Each later wait is four times the last.
const FIRST_WAIT: SignedDuration = SignedDuration::from_mins(1);
const MAX_TRIES: u8 = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FeatureId(pub u32);

impl fmt::Display for FeatureId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chapter {
    pub title: String,
    pub description: String,
    /// Private, so only the local router reads them.
    pub prompts: Vec<Seq>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub job: JobId,
    pub feature: Option<FeatureId>,
    pub title: String,
    /// Only the latest keep theirs, for agents that resolve conflicts with them.
    pub description: String,
    pub author: ParticipantId,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Story {
    features: BTreeMap<FeatureId, Chapter>,
    /// In the order that they landed.
    pub(super) entries: Vec<Entry>,
    unsorted: BTreeMap<JobId, Unsorted>,
    /// Each job that was undone, and by which.
    undone: BTreeMap<JobId, JobId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Unsorted {
    job: Job,
    due: Timestamp,
    tries: u8,
}

impl Story {
    pub(crate) fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Featured { id, title, description } => {
                let chapter =
                    Chapter { title: title.clone(), description: description.clone(), prompts: Vec::new() };
                self.features.insert(*id, chapter);
            }
            Fact::Sorted { job, feature, prompt } => {
                self.unsorted.remove(job);
                self.entries
                    .iter_mut()
                    .filter(|it| it.job == *job)
                    .for_each(|it| it.feature = Some(*feature));
                if let Some(Chapter { prompts, .. }) = self.features.get_mut(feature) {
                    prompts.push(*prompt);
                    prompts.drain(..prompts.len().saturating_sub(PROMPTS_KEPT));
                }
            }
            Fact::Job(job) if job.stage == Stage::Landed => {
                self.land(job);
                if job.course.is_unsorted && job.ties.feature.is_none() && self.unsorted.len() < UNSORTED_KEPT
                {
                    self.unsorted.insert(
                        job.id,
                        Unsorted { job: (**job).clone(), due: event.at + FIRST_WAIT, tries: 0 },
                    );
                }
            }
            Fact::Called(Call { duty: Some(Duty::Triage(job)), .. }) => {
                if let Some(unsorted) = self.unsorted.get_mut(job) {
                    unsorted.tries += 1;
                    unsorted.due = event.at + FIRST_WAIT * 4i32.pow(unsorted.tries.into());
                }
            }
            Fact::Ended { .. } => self.unsorted.retain(|_, it| it.tries <= MAX_TRIES),
            _ => {}
        }
    }

    pub(super) fn land(&mut self, job: &Job) {
        match (&job.purpose, &job.product.title) {
            (Purpose::Undo(undone), _) => {
                self.entries.retain(|entry| entry.job != *undone);
                self.undone.insert(*undone, job.id);
            }
            (Purpose::Change | Purpose::Plan | Purpose::Push(_), Some(title))
                if job.product.change.is_some() =>
            {
                let feature = job.ties.feature;
                if self.changes(feature).count() >= CHANGES_KEPT {
                    self.entries.extract_if(.., |entry| entry.feature == feature).next();
                }
                let (title, description) = (title.clone(), job.product.description.clone());
                self.entries.push(Entry {
                    job: job.id,
                    feature,
                    title,
                    description,
                    author: job.author.clone(),
                });
                self.entries.iter_mut().nth_back(LATEST).into_iter().for_each(|it| it.description.clear());
            }
            _ => {}
        }
    }

    /// Whether nothing has landed.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn features(&self) -> impl Iterator<Item = (FeatureId, &Chapter)> {
        self.features.iter().map(|(id, chapter)| (*id, chapter))
    }

    pub fn feature(&self, id: FeatureId) -> Option<&Chapter> {
        self.features.get(&id)
    }

    /// `None` gives those that have no feature yet.
    pub fn changes(&self, feature: Option<FeatureId>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.feature == feature)
    }

    /// Newest first.
    pub(crate) fn latest(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().take(LATEST)
    }

    pub fn undone_by(&self, job: JobId) -> Option<JobId> {
        self.undone.get(&job).copied()
    }

    pub fn entry(&self, job: JobId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.job == job)
    }

    /// A job that has landed, and that the story agent has yet to sort.
    pub fn unsorted(&self, job: JobId) -> Option<&Job> {
        self.unsorted.get(&job).map(|it| &it.job)
    }

    pub(crate) fn titled(&self, title: &str) -> Option<FeatureId> {
        let title = words(title);
        self.features().find(|(_, chapter)| words(&chapter.title) == title).map(|(id, _)| id)
    }

    pub(crate) fn next_feature(&self) -> FeatureId {
        FeatureId(self.features.last_key_value().map_or(0, |(id, _)| id.0) + 1)
    }
}

impl Room {
    pub fn story(&self) -> &Story {
        &self.state.story
    }

    /// Those to ask the story agent about again, and when.
    pub(crate) fn unsorted(&self) -> impl Iterator<Item = (Timestamp, &Job)> {
        let is_idle = |it: &&Unsorted| {
            self.settings.story_agent().is_some()
                && self.turns().all(|turn| turn.duty != Some(Duty::Triage(it.job.id)))
        };
        self.state.story.unsorted.values().filter(is_idle).map(|it| (it.due, &it.job))
    }
}

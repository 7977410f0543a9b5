//! The work that jobs are owed which needs no model. Each step is safe to repeat.

use super::line::Trial;
use super::{Job, JobId, Purpose, Stage};
use crate::access::Audience;
use crate::port::{Checked, Commit, Fault, HostTree, Merged, Survey, Synced};
use crate::room::Decision;
use crate::story::FeatureId;
use crate::{ConversationId, NoticeKind, ParticipantId, Place, Refusal, Room, Seq, phrase};

/// How many prompts are routed at once.
const ROUTED_AT_ONCE: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// Look at the repository, and route the prompt locally.
    Route,
    /// `None` is the branch's tip.
    Merge {
        onto: Option<Commit>,
    },
    Check(Commit),
    /// With the jobs that this lands.
    Advance {
        from: Commit,
        to: Commit,
        jobs: Vec<JobId>,
    },
    /// Wait until the tip is another.
    Watch(Commit),
}

/// What came of a [`Step`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Done {
    Routed {
        survey: Survey,
        has_readme: bool,
        sure: Option<FeatureId>,
        likely: Option<FeatureId>,
    },
    /// `moved` has the paths that differ between the job's base and `onto`. Only locks need it.
    Merged {
        onto: Commit,
        merged: Merged,
        moved: Vec<String>,
    },
    Checked(Checked),
    Advanced(Option<HostTree>),
    Moved,
}

impl Room {
    /// The steps to run now, each with its id. Drop any that is no longer listed.
    pub fn steps(&self) -> Vec<(Seq, &Job, Step)> {
        let received = self.jobs().filter(|job| job.stage == Stage::Received).take(ROUTED_AT_ONCE);
        let mut steps: Vec<_> = received.map(|job| (job, Step::Route)).collect();
        let blocked = self.jobs().find(|job| job.stage == Stage::Blocked);
        steps.extend(blocked.zip(self.state.jobs.tip.clone()).map(|(job, (tip, _))| (job, Step::Watch(tip))));

        let line = self.line();
        let (mut from, mut onto) = (None, None);
        for (at, job) in line.iter().copied().enumerate() {
            let Some(candidate) = job.course.candidate.clone() else {
                steps.push((job, Step::Merge { onto }));
                break;
            };
            let from = from.get_or_insert(candidate.onto).clone();
            let to = onto.insert(candidate.commit).clone();
            let step = match candidate.state {
                Trial::Running => Step::Check(to),
                Trial::Doubted => Step::Check(from),
                Trial::Landing => {
                    Step::Advance { from, to, jobs: line[..=at].iter().map(|it| it.id).collect() }
                }
                Trial::Waiting | Trial::Passed | Trial::Failed => continue,
            };
            steps.push((job, step));
        }
        steps.into_iter().map(|(job, step)| (job.course.since, job, step)).collect()
    }
}

impl Decision<'_> {
    pub(crate) fn finish_step(&mut self, id: Seq, result: Result<Done, Fault>) -> Result<(), Refusal> {
        let Some(mut job) = self.room.jobs().find(|job| job.course.since == id).cloned() else {
            return Ok(());
        };
        match result {
            // A later job's check has vouched for it.
            _ if self.room.is_landing(&job) && job.trial() != Some(Trial::Landing) => {}
            Ok(Done::Routed { survey, has_readme, sure, likely }) => {
                job.course.has_subject = has_readme || !self.room.story().is_empty();
                self.routed(job, survey, [sure, likely])?;
            }
            Ok(Done::Merged { onto, merged, moved }) => self.merged(job, onto, merged, moved),
            Ok(Done::Checked(checked)) => self.checked(job, checked),
            Ok(Done::Advanced(host)) => self.advanced(job, host),
            Ok(Done::Moved) => self.forget_tip(),
            Err(Fault(cause)) => {
                let was_landing = job.trial() == Some(Trial::Landing);
                self.give_up(job, Stage::Failed, cause.into());
                if was_landing {
                    self.rewind_line(Seq(0));
                }
            }
        }
        Ok(())
    }

    /// A branch that git could not merge in becomes a job of the room's own.
    pub(crate) fn synced(&mut self, Synced { taken, conflicting, .. }: Synced) {
        let (general, branch) = (ConversationId::general(), self.room.settings.build.branch.clone());
        if !taken.is_empty() {
            let said = phrase!(
                "taken-in",
                branch = &branch,
                others = super::caption::paths(taken.iter().map(String::as_str))
            );
            self.notice(Place::at(&general, Audience::team()), NoticeKind::Job, &said);
        }
        if let Some((other, change)) = conflicting
            && self.room.state.jobs.intake.as_ref() != Some(&change.work)
            && !self.room.jobs().any(Job::is_intake)
            && let Ok(mut job) = self.new_job(&ParticipantId::room(), &general)
        {
            let title = self.word(&phrase!("title-intake", other = other, branch = branch));
            job.purpose = Purpose::Intake(change.work.clone());
            (job.product.title, job.product.change) = (Some(title.clone()), Some(change));
            self.open_job(job, &title, Stage::Received);
        }
    }
}

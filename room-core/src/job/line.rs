//! The merge queue.
//!
//! Each job in the line is merged onto the one before it, as if that had landed. A check of any such candidate
//! vouches for all before it, so one run lands a whole batch. After a failure the earlier ones are checked too, and
//! a job is blamed only when it is first in line and the branch passes without it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Errand, Job, Purpose, Stage, caption};
use crate::access::Audience;
use crate::port::{Behind, Change, Checked, Commit, HostTree, Merged};
use crate::room::Decision;
use crate::{Fact, Phrase, Room, Seq, phrase};

/// How often a job goes back to its agent for a failed check, and for a conflict.
const MAX_REPAIRS: u8 = 2;
const MAX_RESOLUTIONS: u8 = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Candidate {
    pub onto: Commit,
    pub commit: Commit,
    pub state: Trial,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Trial {
    Waiting,
    Running,
    Passed,
    Failed,
    /// It failed, and the branch is being checked without it.
    Doubted,
    /// The branch is being moved to it.
    Landing,
}

impl Job {
    pub(super) fn trial(&self) -> Option<Trial> {
        self.course.candidate.as_ref().map(|candidate| candidate.state)
    }
}

impl Room {
    /// First to land first.
    pub(crate) fn line(&self) -> Vec<&Job> {
        let mut line: Vec<_> = self.jobs().filter(|job| job.stage.is_in_line()).collect();
        line.sort_by_key(|job| job.course.joined);
        line
    }

    pub(super) fn is_landing(&self, job: &Job) -> bool {
        let is_at_or_behind = |other: &Job| other.course.joined >= job.course.joined;
        job.stage.is_in_line()
            && self.jobs().any(|it| it.trial() == Some(Trial::Landing) && is_at_or_behind(it))
    }
}

impl Decision<'_> {
    pub(super) fn join_line(&mut self, mut job: Job) {
        (job.course.joined, job.course.candidate) = (self.room.seq().next(), None);
        self.move_to(job, Stage::Merge);
    }

    /// Has all that stood behind this place merged anew.
    pub(super) fn rewind_line(&mut self, behind: Seq) {
        for mut job in self.select_jobs(|job| job.stage.is_in_line() && job.course.joined > behind) {
            job.course.candidate = None;
            self.move_to(job, Stage::Merge);
        }
    }

    fn set_trial(&mut self, mut job: Job, state: Trial) {
        job.course.candidate.iter_mut().for_each(|candidate| candidate.state = state);
        self.move_to(job, Stage::Check);
    }

    pub(super) fn advance_line(&mut self) {
        let line: Vec<Job> = self.room.line().into_iter().cloned().collect();
        let merged: Vec<Trial> = line.iter().map_while(Job::trial).collect();
        if let Some(at) = merged.iter().rposition(|trial| *trial == Trial::Passed)
            && !merged.contains(&Trial::Landing)
        {
            return self.set_trial(line[at].clone(), Trial::Landing);
        }
        let proven =
            merged.iter().rposition(|it| matches!(it, Trial::Passed | Trial::Landing)).map_or(0, |at| at + 1);
        let failed = (proven..merged.len()).find(|at| matches!(merged[*at], Trial::Failed | Trial::Doubted));
        if failed == Some(0) && merged[0] == Trial::Failed {
            return self.judge(line[0].clone());
        }
        let waiting: Vec<usize> = match failed {
            Some(failed) => (proven..failed).filter(|at| merged[*at] == Trial::Waiting).collect(),
            // A merge takes a moment, and makes the batch larger.
            None if merged.len() < line.len() => Vec::new(),
            None => merged
                .len()
                .checked_sub(1)
                .filter(|last| merged[*last] == Trial::Waiting)
                .into_iter()
                .collect(),
        };
        let is_running = |trial: &&Trial| matches!(trial, Trial::Running | Trial::Doubted);
        let running = merged[..failed.unwrap_or(merged.len())].iter().filter(is_running).count();
        if let Some(at) = waiting.get(waiting.len() / 2)
            && running < self.room.settings.build.parallel_checks.get().into()
        {
            self.set_trial(line[*at].clone(), Trial::Running);
        }
    }

    /// `moved` is what the branch has changed since the job began.
    pub(super) fn merged(&mut self, mut job: Job, onto: Commit, merged: Merged, moved: Vec<String>) {
        let Merged { commit, conflicts, files, hazards } = merged;
        if !conflicts.is_empty() && job.product.files.is_empty() {
            job.list(files.clone());
        }
        let paths = files.iter().map(|file| file.path.as_str()).chain(conflicts.iter().map(String::as_str));
        // No agent can run a person's work again from the new tip, so that is left to them.
        if job.is_as_pushed() {
            let changed = self.room.locks_for(moved.iter().map(String::as_str));
            let stale: BTreeSet<_> =
                paths.clone().filter(|path| !self.room.locks_for([*path]).is_disjoint(&changed)).collect();
            if !stale.is_empty() {
                let reason = phrase!("job-push-stale", paths = caption::paths(stale));
                return self.give_up(job, Stage::Failed, reason);
            }
        }
        let is_held = |path: &&str| {
            self.room
                .locks_for([*path])
                .iter()
                .all(|it| job.course.holds_locks && job.course.locks.contains(it))
        };
        let unheld: Vec<_> = paths.filter(|path| !is_held(path)).collect();
        if !unheld.is_empty() && !job.is_intake() {
            let (locks, is_undo) =
                (self.room.locks_for(unheld.iter().copied()), matches!(job.purpose, Purpose::Undo(_)));
            // Those ahead of it in the line are in `moved` already.
            let is_current =
                is_undo || locks.is_disjoint(&self.room.locks_for(moved.iter().map(String::as_str)));
            job.course.locks.extend(locks);
            job.course.holds_locks = is_current && self.room.may_lock(&job, &job.course.locks);
            if !job.course.holds_locks && job.is_as_pushed() {
                return self.move_to(job, Stage::Locks);
            }
            if !job.course.holds_locks {
                self.tell_author(
                    &job,
                    &phrase!("job-lacked-lock", id = job.id, locks = caption::paths(unheld)),
                );
                let errand = if job.purpose.is_ready_made() { Errand::Resolve } else { Errand::Redo };
                return self.send_back(job, errand);
            }
        }
        if !conflicts.is_empty() {
            let paths = caption::paths(conflicts.iter().map(String::as_str));
            if job.course.resolutions == MAX_RESOLUTIONS {
                return self.give_up(job, Stage::Failed, phrase!("job-conflicts-again", paths = paths));
            }
            job.course.resolutions += 1;
            self.tell_author(&job, &phrase!("job-conflicts", id = job.id, paths = paths, agent = &job.agent));
            return self.send_back(job, Errand::Resolve);
        }
        if !hazards.is_empty() {
            let log = hazards.join("\n");
            job.product.log = Some(self.say(job.public(), Fact::CheckFailed { job: job.id }, log.as_str()));
            // What follows the first sentence is advice for the agent.
            return self
                .repair(job, hazards[0].split_inclusive(". ").next().unwrap_or_default().trim_end().into());
        }
        if files.is_empty() && !job.is_intake() {
            return self.end_unchanged(job, phrase!("job-already-there"));
        }
        let review = self.room.review_for(&job, &files);
        job.list(files);
        if let Some((gate, why)) = review {
            return self.ask_for_review(job, gate, why);
        }
        let state = if self.room.settings.build.check.is_some() { Trial::Waiting } else { Trial::Passed };
        job.course.candidate = Some(Candidate { onto, commit, state });
        self.move_to(job, Stage::Check);
    }

    fn send_back(&mut self, mut job: Job, errand: Errand) {
        job.course.errand = errand;
        job.course.conflicted = job.product.change.clone().filter(|_| errand == Errand::Resolve);
        self.move_to(job, Stage::Queued);
    }

    fn repair(&mut self, mut job: Job, cause: Phrase) {
        match job.product.log {
            Some(log) if job.course.repairs < MAX_REPAIRS => {
                job.course.repairs += 1;
                self.tell_author(&job, &cause.and(phrase!("job-repair", id = job.id, agent = &job.agent)));
                self.send_back(job, Errand::Repair(log));
            }
            _ => self.give_up(job, Stage::Failed, cause),
        }
    }

    pub(super) fn checked(&mut self, mut job: Job, Checked { passed, log }: Checked) {
        let Some(Candidate { onto, state, .. }) = job.course.candidate.clone() else { return };
        if state == Trial::Doubted {
            self.emit(Audience::internal(), Fact::TipChecked(Some((onto.clone(), passed))));
            if !passed {
                let branch = &self.room.settings.build.branch;
                let said = phrase!("tip-fails", branch = branch, commit = onto.short());
                let code: String =
                    caption::log_end(&log).iter().map(|line| format!("    {line}\n")).collect();
                self.tell_team(&job, &Phrase::join("\n\n", [said, code.into()]));
            }
            return self.set_trial(job, Trial::Failed);
        }
        if !passed {
            job.product.log = Some(self.say(job.public(), Fact::CheckFailed { job: job.id }, log));
        }
        self.set_trial(job, if passed { Trial::Passed } else { Trial::Failed });
    }

    /// The first in line has failed.
    fn judge(&mut self, mut job: Job) {
        let onto = job.course.candidate.as_ref().map(|candidate| &candidate.onto);
        match self.room.state.jobs.tip.as_ref().filter(|(tip, _)| Some(tip) == onto) {
            None => self.set_trial(job, Trial::Doubted),
            // What failed twice may be the machine, such as a full disk, and no longer the change.
            Some((_, true)) if job.course.repairs > 0 && !job.course.has_doubted => {
                job.course.has_doubted = true;
                self.set_trial(job, Trial::Doubted);
            }
            Some((_, true)) => self.repair(job, phrase!("job-check-failed")),
            Some((_, false)) => {
                // The job that mends the branch may need them.
                job.course.holds_locks = false;
                if !std::mem::replace(&mut job.course.was_blocked, true) {
                    self.tell_author(&job, &phrase!("job-blocked", id = job.id));
                }
                self.move_to(job, Stage::Blocked);
            }
        }
    }

    /// The branch has moved, or the check may give another result. Those that it blocked try again.
    pub(super) fn forget_tip(&mut self) {
        if self.room.state.jobs.tip.is_some() {
            self.emit(Audience::internal(), Fact::TipChecked(None));
        }
        self.select_jobs(|job| job.stage == Stage::Blocked).into_iter().for_each(|job| self.join_line(job));
    }

    /// `last` has landed, with all before it. With no `host`, someone else had moved the branch.
    pub(super) fn advanced(&mut self, last: Job, host: Option<HostTree>) {
        let Some((host, tip)) = host.zip(last.course.candidate.clone()) else {
            return self.rewind_line(Seq(0));
        };
        let is_checked = self.room.settings.build.check.is_some();
        let landed = self.room.line().into_iter().filter(|job| job.course.joined <= last.course.joined);
        for mut job in landed.cloned().collect::<Vec<_>>() {
            let Some(Candidate { onto, commit, .. }) = job.course.candidate.take() else { continue };
            let (branch, title) =
                (&self.room.settings.build.branch, job.product.title.clone().unwrap_or_default());
            let said = phrase!(
                "job-landed",
                id = job.id,
                author = &job.author,
                branch = branch,
                commit = commit.short(),
                title = caption::escape(&title)
            );
            let checked = if is_checked { phrase!("job-checked") } else { phrase!("job-unchecked") };
            self.tell_team(&job, &said.and(checked).and(Phrase::from(&host)));
            job.product.change = Some(Change { base: onto, work: commit });
            (job.product.is_checked, job.product.host) = (is_checked, Some(host.clone()));
            self.close(job, Stage::Landed);
        }
        self.forget_tip();
        if is_checked {
            self.emit(Audience::internal(), Fact::TipChecked(Some((tip.commit, true))));
        }
        if self.room.settings.build.ship {
            self.owe_shipping(None, None);
        }
    }

    /// The check, or the settings, may not be what they were. Only a landing that has begun goes on.
    pub(crate) fn recover_line(&mut self) {
        let landing = self.room.jobs().find(|job| job.trial() == Some(Trial::Landing));
        self.rewind_line(landing.map_or(Seq(0), |job| job.course.joined));
        self.forget_tip();
    }
}

impl From<&HostTree> for Phrase {
    fn from(host: &HostTree) -> Self {
        match host {
            HostTree::Updated => phrase!("host-updated"),
            HostTree::Behind { cause: Behind::OtherBranch, command } => {
                phrase!("host-elsewhere", command = command)
            }
            HostTree::Behind { cause: Behind::Uncommitted, command } => {
                phrase!("host-uncommitted", command = command)
            }
            HostTree::Behind { cause: Behind::InTheWay, command } => {
                phrase!("host-in-the-way", command = command)
            }
        }
    }
}

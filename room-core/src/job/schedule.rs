//! Which waiting job gets an agent next.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Duty, Errand, Gate, Job, Stage};
use crate::access::Digest;
use crate::approval::Subject;
use crate::room::Decision;
use crate::turn::Call;
use crate::{ParticipantId, Room};

impl Room {
    pub(crate) fn job_deadline(&self) -> Option<Timestamp> {
        let asleep = self.jobs().filter(|job| job.stage == Stage::Asleep).filter_map(|job| job.course.wake);
        asleep.chain(self.unsorted().map(|(due, _)| due)).min()
    }

    /// A pattern that names a place is one lock, so that two new migrations cannot pass each other. One that
    /// begins with `*` locks each file by itself.
    pub(super) fn locks_for<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> BTreeSet<Digest> {
        let locks = paths.into_iter().flat_map(|path| {
            let patterns = self.settings.build.lock.iter().filter(move |pattern| pattern.matches(path));
            patterns
                .map(move |it| if it.as_str().starts_with('*') { path } else { it.as_str() }.to_lowercase())
        });
        locks.map(|lock| Digest::of(&lock)).collect()
    }

    /// Locks are taken all at once, and in the order of asking, so nobody deadlocks and nobody starves.
    pub(super) fn may_lock(&self, job: &Job, locks: &BTreeSet<Digest>) -> bool {
        let is_ahead =
            |other: &Job| other.course.holds_locks || other.stage == Stage::Locks && other.id < job.id;
        !self
            .jobs()
            .any(|other| other.id != job.id && is_ahead(other) && !other.course.locks.is_disjoint(locks))
    }

    fn is_ready(&self, job: &Job) -> bool {
        // A conflict is settled once, against a tip that already has the other side.
        let is_in_the_way = |other: &Job| {
            let is_resolving = other.stage.has_agent() && other.course.errand == Errand::Resolve;
            other.stage.is_in_line() && other.course.joined < job.course.joined
                || (other.stage.is_in_line() || is_resolving) && job.shared_files(other).next().is_some()
        };
        matches!(job.stage, Stage::Queued | Stage::Locks)
            && job.ties.after.iter().all(|id| self.job(*id).is_none())
            && !(job.course.errand == Errand::Resolve && self.jobs().any(is_in_the_way))
    }

    fn may_start(&self, job: &Job) -> bool {
        self.is_ready(job) && (job.course.holds_locks || self.may_lock(job, &job.course.locks))
    }

    fn next_push(&self) -> Option<&Job> {
        self.jobs().find(|job| job.is_as_pushed() && self.may_start(job))
    }

    /// Work that is nearly done goes first. Then members take turns: the one with the fewest agents at work, or
    /// else the one who was given an agent longest ago.
    fn next_job(&self) -> Option<&Job> {
        let awaits_a_person = |job: &Job| {
            self.pending()
                .any(|it| it.proposal.subject == Subject::Job { job: job.id, gate: Gate::Permission })
        };
        let working = self.jobs().filter(|job| job.stage.has_agent() && !awaits_a_person(job));
        if working.clone().count() >= self.settings.build.parallel.get().into() {
            return None;
        }
        let ready = self.jobs().filter(|job| self.may_start(job) && !job.is_as_pushed());
        ready.min_by_key(|job| {
            let busy = working.clone().filter(|other| other.author == job.author).count();
            (job.course.errand == Errand::Build, busy, self.state.jobs.served.get(&job.author), job.id)
        })
    }
}

impl Decision<'_> {
    /// Follows every command. Gives whether anything happened.
    pub(crate) fn advance_jobs(&mut self) -> bool {
        let before = self.room.seq();
        if self.room.jobs().next().is_none() {
            return false;
        }
        self.notice_lost_turns();
        self.advance_plans();
        while let Some(mut job) = self.room.next_push().cloned() {
            job.course.holds_locks = true;
            self.join_line(job);
        }
        self.advance_line();
        for job in self.select_jobs(|job| job.stage == Stage::Asleep && job.course.wake <= Some(self.now)) {
            self.move_to(job, Stage::Queued);
        }
        let triage = self.select_jobs(|job| job.stage == Stage::Triage);
        for job in triage.into_iter().take(self.room.settings.build.parallel.get().into()) {
            if job.course.turn.is_none() {
                let agent = self.room.settings.story_agent().unwrap_or(&job.agent).clone();
                self.call_for(job.clone(), agent, Duty::Triage(job.id), Stage::Triage);
            }
        }
        while let Some(mut job) = self.room.next_job().cloned() {
            job.course.holds_locks = true;
            self.call_for(job.clone(), job.agent.clone(), Duty::Code(job.id), Stage::Checkout);
        }
        let is_locked_out =
            |job: &Job| !job.course.holds_locks && !self.room.may_lock(job, &job.course.locks);
        for job in
            self.select_jobs(|it| it.stage == Stage::Queued && self.room.is_ready(it) && is_locked_out(it))
        {
            self.move_to(job, Stage::Locks);
        }
        self.room.seq() != before
    }

    fn call_for(&mut self, mut job: Job, agent: ParticipantId, duty: Duty, stage: Stage) {
        let (person, role, place) = (job.author.clone(), job.role, job.place.clone());
        job.course.turn = Some(self.room.seq().next().next());
        self.move_to(job, stage);
        self.call(place, Call { agent, caller: person.clone(), person, role, depth: 1, duty: Some(duty) });
    }
}

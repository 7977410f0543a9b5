//! What a job's agent does, and what comes of it.

use jiff::SignedDuration;

use super::caption::{self, DESCRIPTION_CHARS, Private, TITLE_CHARS};
use super::triage::may_be_a_question;
use super::{Duty, Errand, Gate, Job, Purpose, Stage};
use crate::port::{Change, Failure, FileChange};
use crate::prompt::clip;
use crate::room::Decision;
use crate::turn::{Answer, Outcome, Turn, explain};
use crate::{Fact, MAX_MESSAGE_BYTES, Refusal, Seq, phrase};

/// However soon a quota is said to be back.
const SHORTEST_SLEEP: SignedDuration = SignedDuration::from_mins(1);

/// What a checkout holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Work {
    pub change: Change,
    pub files: Vec<FileChange>,
    /// Whether it is all what the turn took over from another job.
    pub is_inherited: bool,
}

/// News from a turn that works in a checkout.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Activity {
    /// The checkout is ready, and the agent starts.
    Began {
        has_conflicts: bool,
    },
    /// Files that it had not read before.
    Read(Vec<String>),
    Wrote(Work),
    /// For a permission, which becomes an approval.
    Asks(String),
    /// Its commands and words, for the author.
    Transcript(String),
    /// This many seconds count against `job_minutes`.
    Worked(u32),
    /// The checkout failed, or time ran out. The team may read this.
    Broke(crate::Phrase),
}

impl Decision<'_> {
    /// The job that this turn is at work for.
    fn job_of(&self, turn: &Turn) -> Option<Job> {
        let job = self.room.job(turn.duty?.job())?;
        (self.is_open(turn) && job.course.turn == Some(turn.id)).then(|| job.clone())
    }

    pub(crate) fn note(&mut self, turn: &Turn, activity: Activity) {
        // It comes as a turn's task ends, which may be after the turn has.
        if let (Activity::Transcript(text), Some(duty)) = (&activity, turn.duty) {
            self.say(turn.place(), Fact::Transcribed { job: duty.job() }, clip(text, MAX_MESSAGE_BYTES));
        }
        let Some(mut job) = self.job_of(turn) else { return };
        match activity {
            Activity::Began { has_conflicts } => {
                job.course.is_resolved |= has_conflicts;
                self.withdraw_requests(job.id);
                self.move_to(job, Stage::Agent);
            }
            Activity::Read(paths) => {
                self.say(job.public(), Fact::Read { job: job.id }, paths.join("\n"));
            }
            Activity::Wrote(Work { change, files, .. }) => {
                job.product.change = Some(change);
                job.list(files);
                self.warn_of_overlaps(&mut job);
                self.save(job);
            }
            Activity::Asks(request) => drop(self.ask_for(&job, Gate::Permission, &request)),
            Activity::Transcript(_) => {}
            Activity::Worked(seconds) => {
                job.course.worked_seconds += seconds;
                self.save(job);
            }
            Activity::Broke(reason) => {
                self.end(turn.id, Outcome::Failed, Some(&reason));
                self.give_up(job, Stage::Failed, reason);
            }
        }
    }

    fn warn_of_overlaps(&mut self, job: &mut Job) {
        let is_news = |other: &Job| {
            other.id != job.id
                && !job.ties.overlaps.contains(&other.id)
                && job.shared_files(other).next().is_some()
        };
        for mut other in self.select_jobs(is_news) {
            let paths = caption::paths(job.shared_files(&other));
            for (own, rival) in [(&*job, &other), (&other, &*job)] {
                let (other, author) = (rival.id, &rival.author);
                self.tell_author(
                    own,
                    &phrase!("job-overlap", id = own.id, other = other, author = author, paths = &paths),
                );
            }
            job.ties.overlaps.insert(other.id);
            other.ties.overlaps.insert(job.id);
            self.save(other);
        }
    }

    /// Fetches what [`Self::finish_duty`] needs, while the command can still be refused.
    pub(crate) fn prepare_duty(&self, turn: &Turn) -> Result<Option<(Job, Private)>, Refusal> {
        let landed = || self.room.story().unsorted(turn.duty?.job()).cloned();
        let job =
            self.job_of(turn).or_else(|| landed().filter(|_| matches!(turn.duty, Some(Duty::Triage(_)))));
        let Some(job) = job else { return Ok(None) };
        let private = self.private(job.ties.context.iter().copied().chain([job.prompt]))?;
        Ok(Some((job, private)))
    }

    pub(crate) fn finish_duty(
        &mut self,
        turn: &Turn,
        job: Option<(Job, Private)>,
        result: Result<Answer, Failure>,
    ) {
        let Some(duty) = turn.duty else { return };
        let prompt =
            job.as_ref().and_then(|(job, _)| self.read(job.prompt).ok()).map_or("", crate::Event::text);
        let answer = match result {
            Ok(answer) => answer,
            Err(failure) => {
                let reason = explain(&turn.agent, &failure, &self.room.settings.zone());
                self.end_with_notice(turn, Outcome::Failed, &reason);
                if let (Duty::Code(_), Some((mut job, _)), Failure::OutOfQuota { resets_at: Some(at) }) =
                    (duty, job, failure)
                {
                    (job.course.turn, job.course.wake) = (None, Some(at.max(self.now + SHORTEST_SLEEP)));
                    self.tell_author(&job, &phrase!("job-asleep", id = job.id));
                    self.move_to(job, Stage::Asleep);
                }
                return;
            }
        };
        match (duty, job) {
            (Duty::Triage(_), Some((job, private))) => {
                let Some(verdict) = self.read_verdict(&answer.text) else {
                    return self.end(
                        turn.id,
                        Outcome::Failed,
                        Some(&phrase!("job-bad-verdict", agent = &turn.agent)),
                    );
                };
                self.end(turn.id, Outcome::Replied, None);
                if job.stage.is_final() {
                    self.sorted_late(&job, verdict, &private);
                } else {
                    self.triaged(job, verdict, &private, prompt);
                }
            }
            (Duty::Code(_), Some((job, private))) => self.coded(turn, job, answer, &private, prompt),
            (Duty::Explain(_), _) => drop(self.end_with_words(turn, &answer.text)),
            _ => self.end(turn.id, Outcome::Silent, None),
        }
    }

    /// Ends a turn with its words for the person who asked.
    fn end_with_words(&mut self, turn: &Turn, text: &str) -> Option<Seq> {
        let told = Fact::Told {
            job: turn.duty.map(Duty::job).unwrap_or_default(),
            agent: turn.agent.clone(),
            turn: turn.id,
        };
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        let seq = text.map(|text| self.say(turn.place(), told, clip(text, MAX_MESSAGE_BYTES)));
        self.end(turn.id, Outcome::Replied, None);
        seq
    }

    fn coded(&mut self, turn: &Turn, mut job: Job, answer: Answer, private: &Private, prompt: &str) {
        let id = job.id;
        self.withdraw_requests(id);
        job.course.turn = None;
        if job.is_planning() {
            self.end(turn.id, Outcome::Replied, None);
            return self.split_up(job, &answer.text, private);
        }
        let (words, [title, description]) = caption::split(&answer.text);
        job.product.answer = self.end_with_words(turn, &words).or(job.product.answer);
        let may_ask = job.course.errand == Errand::Build
            && job.ties.part_of.is_none()
            && !job.course.is_takeover
            && may_be_a_question(prompt);
        let is_follow_up = !job.ties.after.is_empty();
        let work = answer.work.filter(|work| !(work.is_inherited && may_ask && is_follow_up));
        let Some(Work { change, files, .. }) = work.filter(|work| !work.files.is_empty() || job.is_intake())
        else {
            job.product.change = None;
            job.list(Vec::new());
            return if words.is_empty() && (may_ask || job.purpose == Purpose::Question) {
                self.give_up(job, Stage::Failed, phrase!("job-no-answer"))
            } else if may_ask || job.purpose == Purpose::Question {
                self.close(job, Stage::Answered)
            } else {
                self.end_unchanged(job, phrase!("job-no-change"))
            };
        };
        job.product.change = Some(change);
        job.list(files);
        self.warn_of_overlaps(&mut job);
        // A repair or a resolution is no reason to call the change something else.
        if job.product.title.is_none() || matches!(job.course.errand, Errand::Build | Errand::Redo) {
            let title = private.screen(title, TITLE_CHARS).or(job.product.title.take());
            job.product.title = title.or_else(|| Some(self.title_from_files(&job)));
            job.product.description = private.screen(description, DESCRIPTION_CHARS).unwrap_or_default();
        }
        if job.ties.feature.is_none()
            && !job.course.is_unsorted
            && matches!(job.purpose, Purpose::Change | Purpose::Plan)
        {
            let feature = self.feature_called(job.product.title.clone().unwrap_or_default(), String::new());
            job.ties.feature = Some(feature);
            self.sort(id, job.prompt, feature);
        }
        self.join_line(job);
    }

    /// That is a failure, except for a plan's part, or its whole if any part landed: they may have done the work.
    pub(super) fn end_unchanged(&mut self, mut job: Job, reason: crate::Phrase) {
        if let Some(mut whole) = job.ties.part_of.and_then(|id| self.room.job(id)).cloned() {
            whole.course.fruitful_parts -= 1;
            self.save(whole);
        } else if job.course.fruitful_parts == 0 {
            return self.give_up(job, Stage::Failed, reason);
        }
        self.tell_author(&job, &phrase!("job-plan-landed", id = job.id));
        job.list(Vec::new());
        (job.product.change, job.product.is_checked) = (None, self.room.settings.build.check.is_some());
        self.close(job, Stage::Landed);
    }

    /// For turns that ended with no answer: by a failure, a limit or a second restart. Their authors have been told why.
    pub(super) fn notice_lost_turns(&mut self) {
        let lost = |room: &crate::Room| {
            room.jobs()
                .find(|job| job.course.turn.is_some_and(|turn| room.turns().all(|it| it.id != turn)))
                .cloned()
        };
        while let Some(mut job) = lost(self.room) {
            if job.stage == Stage::Triage {
                (job.course.turn, job.course.is_unsorted) = (None, true);
                self.tell_author(&job, &phrase!("job-unsorted", id = job.id));
                self.move_to(job, Stage::Received);
            } else {
                // A limit's words are the room's own. An engine's may repeat the prompt.
                let limit = self.events.iter().find(|event| {
                    matches!(event.fact, Fact::Ended { turn, outcome: Outcome::Refused | Outcome::Stopped, .. } if job.course.turn == Some(turn))
                });
                let reason =
                    limit.map_or(phrase!("job-agent-stopped", agent = &job.agent), |it| it.text().into());
                self.give_up(job, Stage::Failed, reason);
            }
        }
    }
}

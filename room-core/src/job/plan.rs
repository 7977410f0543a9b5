//! A large request, split into jobs that wait for one another.

use serde::Deserialize;

use super::caption::{Private, TITLE_CHARS};
use super::{Errand, Job, JobId, Purpose, Stage, Ties};
use crate::prompt::{clip, read_json};
use crate::room::Decision;
use crate::{MAX_MESSAGE_BYTES, Phrase, phrase};

pub(crate) const MAX_PARTS: usize = 12;

#[derive(Deserialize)]
struct Plan {
    title: Option<String>,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    title: String,
    prompt: String,
    /// Earlier parts, from 1.
    #[serde(default)]
    after: Vec<usize>,
    #[serde(default)]
    files: Vec<String>,
}

impl Plan {
    fn is_valid(&self) -> bool {
        let is_valid = |(at, part): (usize, &Part)| {
            !part.prompt.trim().is_empty() && part.after.iter().all(|other| (1..=at).contains(other))
        };
        (1..=MAX_PARTS).contains(&self.parts.len()) && self.parts.iter().enumerate().all(is_valid)
    }
}

impl Job {
    pub fn is_planning(&self) -> bool {
        self.purpose == Purpose::Plan && self.course.errand == Errand::Build
    }
}

impl Decision<'_> {
    pub(super) fn split_up(&mut self, mut whole: Job, answer: &str, private: &Private) {
        let Some(plan) = read_json(answer).ok().filter(Plan::is_valid) else {
            return self.give_up(whole, Stage::Failed, phrase!("job-bad-plan", most = MAX_PARTS));
        };
        whole.product.title = plan.title.and_then(|title| private.screen(&title, TITLE_CHARS));
        if let (None, Some(title)) = (whole.ties.feature, whole.product.title.clone()) {
            whole.ties.feature = Some(self.feature_called(title, String::new()));
        }
        whole.course.fruitful_parts = plan.parts.len();
        self.move_to(whole.clone(), Stage::Parts);
        let (first, mut lines) = (self.room.state.jobs.last.0, vec![phrase!("job-plan", id = whole.id)]);
        for (number, part) in (1..).zip(plan.parts) {
            let mut job = Job {
                id: JobId(first + number),
                purpose: Purpose::Change,
                ties: Ties {
                    feature: whole.ties.feature,
                    part_of: Some(whole.id),
                    after: part.after.iter().map(|other| JobId(first + *other as u32)).collect(),
                    context: whole.ties.context.iter().copied().chain([whole.prompt]).collect(),
                    ..Ties::default()
                },
                ..whole.clone()
            };
            job.product.title = private.screen(&part.title, TITLE_CHARS);
            (job.course.worked_seconds, job.course.fruitful_parts) = (0, 0);
            job.course.holds_locks = false;
            lines.push(Phrase::from(format!("- {}: {}", job.id, crate::text::one_line(&part.title))));
            let text = clip(&part.prompt, MAX_MESSAGE_BYTES);
            let job = self.open_job(job, &text, Stage::Queued);
            self.accept_job(job, &text, part.files);
        }
        self.tell_author(&whole, &Phrase::join("\n", lines));
    }

    /// Once its parts have landed, a plan's agent looks over the whole, and may add a change of its own.
    pub(super) fn advance_plans(&mut self) {
        let has_parts = |whole: &Job| self.room.jobs().any(|job| job.ties.part_of == Some(whole.id));
        for mut job in self.select_jobs(|job| job.stage == Stage::Parts && !has_parts(job)) {
            if job.course.has_failed_part {
                self.give_up(job, Stage::Failed, phrase!("job-part-failed"));
            } else {
                job.course.errand = Errand::Survey;
                self.move_to(job, Stage::Queued);
            }
        }
    }

    /// What becomes of those that hang on a job that has not landed: the rest of its plan, and its follow-ups.
    /// Those take over after a failure, but not what a person has stopped.
    pub(super) fn drop_dependents(&mut self, ended: &Job) {
        let is_stopped = matches!(ended.stage, Stage::Rejected | Stage::Cancelled);
        for mut job in self.select_jobs(|job| !is_stopped && job.ties.follows == Some(ended.id)) {
            job.inherit(ended);
            job.ties.follows = Some(ended.source());
            self.save(job);
        }
        if let Some(mut whole) = ended.ties.part_of.and_then(|id| self.room.job(id)).cloned() {
            whole.course.has_failed_part = true;
            self.save(whole);
        }
        let next = |room: &crate::Room| {
            let hangs_on = |job: &&Job| {
                job.ties.part_of.is_some_and(|whole| whole == ended.id || job.ties.after.contains(&ended.id))
                    || job.ties.follows == Some(ended.id) && is_stopped
            };
            room.jobs().filter(hangs_on).find(|job| !room.is_landing(job)).cloned()
        };
        while let Some(job) = next(self.room) {
            self.give_up(job, Stage::Cancelled, phrase!("job-depended", other = ended.id));
        }
    }
}

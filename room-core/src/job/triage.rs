//! Which feature a prompt belongs to, if it belongs to the project at all.

use serde::Deserialize;

use super::caption::{DESCRIPTION_CHARS, Private, TITLE_CHARS};
use super::{Duty, Gate, Job, JobId, Purpose, Stage};
use crate::port::Survey;
use crate::prompt::read_json;
use crate::room::Decision;
use crate::story::FeatureId;
use crate::text::{one_line, shorten};
use crate::turn::Call;
use crate::{Fact, Phrase, Refusal, Seq, phrase};

/// How many paths triage may expect.
const MAX_EXPECTED: usize = 200;

/// The story agent's answer.
#[derive(Deserialize)]
pub(super) struct Verdict {
    #[serde(flatten)]
    choice: Choice,
    reason: String,
    #[serde(default)]
    question: bool,
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
enum Choice {
    AssignExisting { feature: FeatureId },
    CreateNew { title: String, description: Option<String> },
    Reject {},
}

/// Only a hint: "Can you add a logo?" is a request.
pub(super) fn may_be_a_question(prompt: &str) -> bool {
    prompt.contains(['?', '¿', '？'])
}

/// The words of a prompt that may be paths.
fn named_paths(prompt: &str) -> impl Iterator<Item = String> {
    let words = prompt.split(|c: char| c.is_whitespace() || "`'\"(),;:".contains(c));
    let words = words.map(|word| word.trim_end_matches(['.', '?', '!']).trim_start_matches("./"));
    words.filter(|word| word.contains(['/', '.'])).map(String::from)
}

impl Decision<'_> {
    /// `sure` is the feature that the local router is sure of, and `likely` its best guess.
    pub(super) fn routed(
        &mut self,
        mut job: Job,
        survey: Survey,
        [sure, likely]: [Option<FeatureId>; 2],
    ) -> Result<(), Refusal> {
        let prompt = self.read(job.prompt)?.text();
        if !job.course.is_unsorted {
            self.advise(&job, survey);
        }
        if matches!(job.purpose, Purpose::Undo(_) | Purpose::Intake(_)) {
            // A follow-up has something to tell the agent.
            if job.ties.context.is_empty() {
                self.join_line(job)
            } else {
                self.accept_job(job, prompt, Vec::new())
            }
            return Ok(());
        }
        let has_agent = self.room.settings.story_agent().is_some();
        let known = job.ties.feature.or(if has_agent { sure } else { likely });
        if job.is_push() {
            self.accept_push(job, prompt, known);
            return Ok(());
        }
        if has_agent && !job.course.is_unsorted && (known.is_none() || may_be_a_question(prompt)) {
            self.move_to(job, Stage::Triage);
            return Ok(());
        }
        job.ties.feature = known.inspect(|feature| self.sort(job.id, job.prompt, *feature));
        self.accept_job(job, prompt, Vec::new());
        Ok(())
    }

    /// What its author should know before it runs. One who has other jobs open has just been told.
    fn advise(&mut self, job: &Job, survey: Survey) {
        if self.room.jobs().any(|other| other.author == job.author && other.id < job.id) {
            return;
        }
        let build = &self.room.settings.build;
        let suggested = [("setup", survey.setup.filter(|_| build.setup.is_none())), ("check", survey.check)];
        let lines = suggested.into_iter().filter_map(|(key, line)| Some(format!("`{key} = \"{}\"`", line?)));
        let lines = lines.collect::<Vec<_>>().join(", ");
        let suggestion = (!lines.is_empty()).then(|| phrase!("job-suggestion", lines = lines));
        let advice = [
            (survey.has_uncommitted && !job.is_push()).then(|| phrase!("job-uncommitted")),
            build.check.is_none().then(|| phrase!("job-no-check").and(suggestion)),
        ];
        if advice.iter().any(Option::is_some) {
            self.tell_author(job, &Phrase::join(" ", advice.into_iter().flatten()));
        }
    }

    pub(super) fn read_verdict(&self, answer: &str) -> Option<Verdict> {
        let is_valid = |verdict: &Verdict| match verdict.choice {
            Choice::AssignExisting { feature } => self.room.story().feature(feature).is_some(),
            _ => true,
        };
        read_json(answer).ok().filter(is_valid)
    }

    pub(super) fn triaged(&mut self, mut job: Job, verdict: Verdict, private: &Private, prompt: &str) {
        job.course.turn = None;
        // The agent is back, if it was ever away.
        self.sort_landed(true);
        let may_reject = job.course.has_subject && !job.course.is_approved;
        if matches!(verdict.choice, Choice::Reject {}) && may_reject {
            let reason = shorten(&one_line(&verdict.reason), DESCRIPTION_CHARS);
            self.tell_author(&job, &phrase!("job-rejection", reason = reason));
            return self.give_up(job, Stage::Rejected, phrase!("job-off-topic"));
        }
        if verdict.question && job.purpose == Purpose::Change && !job.course.is_takeover {
            job.purpose = Purpose::Question;
        } else if let Some(feature) = job.ties.feature.or_else(|| self.chosen(verdict.choice, private)) {
            job.ties.feature = Some(feature);
            self.sort(job.id, job.prompt, feature);
        }
        self.accept_job(job, prompt, verdict.files);
    }

    /// `None` leaves it to the job's own title.
    fn chosen(&mut self, choice: Choice, private: &Private) -> Option<FeatureId> {
        match choice {
            Choice::AssignExisting { feature } => Some(feature),
            Choice::CreateNew { title, description } => {
                let description = description.and_then(|it| private.screen(&it, DESCRIPTION_CHARS));
                Some(
                    self.feature_called(
                        private.screen(&title, TITLE_CHARS)?,
                        description.unwrap_or_default(),
                    ),
                )
            }
            Choice::Reject {} => None,
        }
    }

    /// Prompts that come together may each name the same new feature.
    pub(super) fn feature_called(&mut self, title: String, description: String) -> FeatureId {
        self.room.story().titled(&title).unwrap_or_else(|| {
            let id = self.room.story().next_feature();
            self.emit(crate::access::Audience::team(), Fact::Featured { id, title, description });
            id
        })
    }

    pub(super) fn sort(&mut self, job: JobId, prompt: Seq, feature: FeatureId) {
        self.emit(crate::access::Audience::team(), Fact::Sorted { job, feature, prompt });
    }

    pub(super) fn accept_job(&mut self, mut job: Job, prompt: &str, files: Vec<String>) {
        let expected: Vec<String> = files.into_iter().chain(named_paths(prompt)).take(MAX_EXPECTED).collect();
        if job.purpose == Purpose::Change {
            job.course.locks = self.room.locks_for(expected.iter().map(String::as_str));
        }
        if self.room.needs_approval(&job, &expected) {
            self.move_to(job.clone(), Stage::Approval);
            self.ask_for(&job, Gate::Run, prompt);
        } else {
            self.move_to(job, Stage::Queued);
        }
    }

    /// Asks the story agent about jobs that landed while it could not be reached: all, or those that are due.
    pub(crate) fn sort_landed(&mut self, is_all: bool) {
        let Some(agent) = self.room.settings.story_agent().cloned() else { return };
        let due = self.room.unsorted().filter(|(due, _)| is_all || *due <= self.now);
        for job in due.map(|(_, job)| job.clone()).collect::<Vec<_>>() {
            let (person, duty) = (job.author, Some(Duty::Triage(job.id)));
            // Its own round has ended.
            let place = crate::Place { round: Some(self.room.seq().next()), ..job.place };
            self.call(
                place,
                Call { agent: agent.clone(), caller: person.clone(), person, role: job.role, depth: 1, duty },
            );
        }
    }

    /// It has landed, so it is too late to reject it.
    pub(super) fn sorted_late(&mut self, job: &Job, verdict: Verdict, private: &Private) {
        let (title, description) = (job.product.title.clone(), job.product.description.clone());
        let chosen = self.chosen(verdict.choice, private);
        let feature = chosen.unwrap_or_else(|| self.feature_called(title.unwrap_or_default(), description));
        self.sort(job.id, job.prompt, feature);
    }
}

//! A person's own commits as a job. It has an agent only if a conflict, a hazard or the check calls for one.

use super::caption::{DESCRIPTION_CHARS, TITLE_CHARS};
use super::{Errand, Job, Purpose, Stage};
use crate::port::Received;
use crate::prompt::clip;
use crate::room::Decision;
use crate::story::FeatureId;
use crate::text::{one_line, shorten};
use crate::{ConversationId, ParticipantId, Refusal, Role, Room, phrase};

/// How much of the commits' messages its prompt holds.
const PROMPT_BYTES: usize = 16 * 1024;

impl Job {
    pub(super) fn is_push(&self) -> bool {
        matches!(self.purpose, Purpose::Push(_))
    }

    /// Whether it is a push that no agent has been asked about.
    pub(super) fn is_as_pushed(&self) -> bool {
        self.is_push() && self.course.errand == Errand::Build && self.ties.context.is_empty()
    }
}

impl Room {
    /// Asked before the commits are sent too, so that the repository gets none that no job is opened for.
    pub fn check_push(&self, by: &ParticipantId) -> Result<(), Refusal> {
        self.role(by)?.require(Role::Member, phrase!("to-exchange-commits"))?;
        self.coder_for(by).map(drop)
    }
}

impl Decision<'_> {
    pub(crate) fn push(&mut self, by: &ParticipantId, received: Received) -> Result<(), Refusal> {
        self.room.check_push(by)?;
        let Received { change, files, messages } = received;
        let private = self.room.overview(by, Default::default())?.private;
        let mut job = self.new_job(by, &private.unwrap_or_else(ConversationId::general))?;
        job.purpose = Purpose::Push(change.work.clone());
        job.product.change = Some(change);
        job.list(files);

        let subjects = messages.iter().map(|message| one_line(message.lines().next().unwrap_or_default()));
        let subjects: Vec<_> = subjects.filter(|subject| !subject.is_empty()).collect();
        job.product.title = Some(match &subjects[..] {
            [] => self.title_from_files(&job),
            [only] => shorten(only, TITLE_CHARS),
            [first, rest @ ..] => {
                job.product.description = shorten(&subjects.join("; "), DESCRIPTION_CHARS);
                self.word(&phrase!("title-push", first = shorten(first, TITLE_CHARS - 12), more = rest.len()))
            }
        });
        let prompt = format!("{}\n\n{}", self.word(&phrase!("job-push-prompt")), messages.join("\n\n"));
        self.open_job(job, &clip(&prompt, PROMPT_BYTES), Stage::Received);
        Ok(())
    }

    /// The story agent is not asked: the local router names its feature, or else it has none.
    pub(super) fn accept_push(&mut self, mut job: Job, prompt: &str, feature: Option<FeatureId>) {
        job.ties.feature = feature.inspect(|feature| self.sort(job.id, job.prompt, *feature));
        let files = job.product.files.iter().map(|file| file.path.clone()).collect();
        self.accept_job(job, prompt, files);
    }
}

//! What people ask for: a job, a retry, a follow-up, an undo, an explanation, a stop.

use super::{Course, Duty, Gate, Job, JobId, Product, Purpose, Stage, Ties};
use crate::access::Audience;
use crate::port::{Change, Commit};
use crate::room::Decision;
use crate::turn::Call;
use crate::{
    ConversationId, Fact, Need, ParticipantId, Phrase, Place, Refusal, Role, Room, phrase, spelling,
};

/// How many jobs one person may have open.
const MAX_OPEN: usize = 50;

/// A prompt, and the options before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Order<'a> {
    pub prompt: &'a str,
    pub plan: bool,
    pub review: bool,
    pub agent: Option<&'a str>,
}

impl<'a> Order<'a> {
    pub fn read(text: &'a str) -> Result<Self, Refusal> {
        let mut order = Self { prompt: text.trim(), ..Self::default() };
        loop {
            let (word, rest) = order.prompt.split_once(char::is_whitespace).unwrap_or((order.prompt, ""));
            // Phones turn two hyphens into a dash.
            match word.strip_prefix("--").or(word.strip_prefix('—')) {
                Some("plan") => order.plan = true,
                Some("review") => order.review = true,
                Some("") => return Self { prompt: rest.trim_start(), ..order }.checked(),
                Some(option) if let Some(meant) = spelling::nearest(option, ["plan", "review"]) => {
                    return Err(phrase!("did-you-mean", meant = format!("--{meant}")).into());
                }
                None if word.starts_with('@') && order.agent.is_none() && !word.contains('/') => {
                    order.agent = Some(word.trim_end_matches([',', ':']));
                }
                _ => return order.checked(),
            }
            order.prompt = rest.trim_start();
        }
    }

    fn checked(self) -> Result<Self, Refusal> {
        if self.prompt.is_empty() { Err(Refusal::Empty) } else { Ok(self) }
    }
}

impl Room {
    /// The agent of this person's next job, if they may open one.
    pub(super) fn coder_for(&self, author: &ParticipantId) -> Result<&ParticipantId, Refusal> {
        if self.jobs().filter(|job| job.author == *author).count() >= MAX_OPEN {
            return Err(phrase!("too-many-jobs", most = MAX_OPEN).into());
        }
        Ok(self.settings.coder().ok_or(phrase!("no-coder"))?)
    }
}

impl Decision<'_> {
    /// One that is open, or else as it ended.
    pub(crate) fn find_job(&self, word: &str) -> Result<Job, Refusal> {
        let id = JobId(word.trim_start_matches('#').parse().map_err(|_| phrase!("not-a-job"))?);
        match self.room.job(id) {
            Some(job) => Ok(job.clone()),
            None => match &self.past.find(Need::Job(id), Refusal::UnknownJob(id))?.fact {
                Fact::Job(job) => Ok((**job).clone()),
                _ => Err(Refusal::UnknownJob(id)),
            },
        }
    }

    fn own_job(&self, by: &ParticipantId, word: &str) -> Result<Job, Refusal> {
        let job = self.find_job(word)?;
        if job.author != *by && job.author != ParticipantId::room() {
            self.room.role(by)?.require(Role::Owner, phrase!("to-direct-job", author = &job.author))?;
        }
        Ok(job)
    }

    /// Nothing is recorded until [`Self::open_job`].
    pub(super) fn new_job(&self, author: &ParticipantId, at: &ConversationId) -> Result<Job, Refusal> {
        Ok(Job {
            id: JobId(self.room.state.jobs.last.0 + 1),
            author: author.clone(),
            role: self.room.role(author).unwrap_or(Role::Member),
            agent: self.room.coder_for(author)?.clone(),
            purpose: Purpose::Change,
            stage: Stage::Received,
            asked: self.now,
            prompt: crate::Seq::default(),
            place: Place::at(at, Audience::person(author)),
            ties: Ties::default(),
            product: Product::default(),
            course: Course::default(),
        })
    }

    /// Its prompt begins a round, unless it is a part of another job's.
    pub(super) fn open_job(&mut self, mut job: Job, prompt: &str, stage: Stage) -> Job {
        let (asked, parent) = (Fact::Asked { job: job.id, author: job.author.clone() }, job.place.round);
        job.prompt = self.room.seq().next();
        (job.place.round, job.place.parent) = (parent.or(Some(job.prompt)), Some(job.prompt));
        self.say(Place { parent, ..job.place.clone() }, asked, prompt);
        self.move_to(job.clone(), stage);
        job
    }

    fn ordered(&self, author: &ParticipantId, at: &ConversationId, order: Order<'_>) -> Result<Job, Refusal> {
        let mut job = self.new_job(author, at)?;
        if let Some(name) = order.agent {
            job.agent = name.parse()?;
            let agents = &self.room.settings.agents;
            if !agents.contains_key(&job.agent) {
                let offer = spelling::offer(&job.agent, agents.keys().map(|id| &**id));
                return Err(phrase!("not-an-agent", name = &job.agent).and(offer).into());
            }
        }
        job.purpose = if order.plan { Purpose::Plan } else { Purpose::Change };
        job.course.wants_review = order.review;
        Ok(job)
    }

    /// A second undo would take out what someone else has put back since.
    fn check_undoable(&self, id: JobId) -> Result<(), Refusal> {
        let open = || self.room.jobs().find(|job| job.purpose == Purpose::Undo(id)).map(|job| job.id);
        match self.room.story().undone_by(id).or_else(open) {
            Some(other) => Err(phrase!("job-already-undone", id = id, other = other).into()),
            None => Ok(()),
        }
    }

    /// An undo, an intake or a push that has not landed stays one in the job that takes it over.
    fn carry_on(&self, job: &mut Job, old: &Job) -> Result<(), Refusal> {
        if let (Purpose::Undo(undone), true) =
            (&old.purpose, old.stage.is_final() && old.stage != Stage::Landed)
        {
            self.check_undoable(*undone)?;
        }
        if old.purpose.is_ready_made() && old.stage != Stage::Landed {
            job.purpose = old.purpose.clone();
            (job.product.title, job.product.change) = (old.product.title.clone(), old.product.change.clone());
        }
        if let Purpose::Push(head) = &job.purpose {
            // Its agent may have dropped all of it. The base is found anew at each merge.
            job.product.change.get_or_insert_with(|| Change { base: head.clone(), work: head.clone() });
            job.product.description.clone_from(&old.product.description);
            (job.product.files, job.product.more_files) = (old.product.files.clone(), old.product.more_files);
        }
        job.inherit(old);
        Ok(())
    }

    fn begin(&mut self, job: Job, prompt: &str) -> Phrase {
        let id = job.id;
        self.open_job(job, prompt, Stage::Received);
        phrase!("job-received", id = id)
    }

    pub(crate) fn build(
        &mut self,
        by: &ParticipantId,
        at: &ConversationId,
        text: &str,
    ) -> Result<Phrase, Refusal> {
        let order = Order::read(text)?;
        Ok(self.begin(self.ordered(by, at, order)?, order.prompt))
    }

    /// A job that starts once another has ended, knows its prompt and answer, and takes over what it has not landed.
    pub(crate) fn follow_up(
        &mut self,
        by: &ParticipantId,
        at: &ConversationId,
        word: &str,
        text: &str,
    ) -> Result<Phrase, Refusal> {
        let (old, order) = (self.own_job(by, word)?, Order::read(text)?);
        if old.is_turned_down() {
            return Err(phrase!("job-rejected", id = old.id).and(phrase!("job-appeal", id = old.id)).into());
        }
        // These two may never end by themselves, so the follow-up takes their place.
        let is_parked = matches!(old.stage, Stage::Review | Stage::Blocked);
        let is_merge = old.purpose.is_ready_made();
        let must_wait =
            if is_parked { old.ties.part_of.is_some() } else { is_merge && !old.stage.is_final() };
        if must_wait {
            return Err(phrase!("job-follow-later", id = old.id).into());
        }
        let agent = order.agent.or(self.room.settings.agents.contains_key(&old.agent).then_some(&old.agent));
        let mut job = self.ordered(by, at, Order { agent, ..order })?;
        let context = old.ties.context.iter().rev().take(4).rev().copied();
        job.ties = Ties {
            feature: old.ties.feature,
            follows: Some(old.source()),
            after: vec![old.id, old.source()],
            context: context.chain([old.prompt]).chain(old.product.answer).collect(),
            ..Ties::default()
        };
        self.carry_on(&mut job, &old)?;
        if is_parked {
            (job.course.is_takeover, job.product.title) = (true, old.product.title.clone());
            self.give_up(old, Stage::Cancelled, phrase!("job-taken-over", other = job.id));
        }
        Ok(self.begin(job, order.prompt))
    }

    /// The same request again, from the work that was kept. If its prompt was rejected, the owner must agree first.
    pub(crate) fn retry(
        &mut self,
        by: &ParticipantId,
        at: &ConversationId,
        word: &str,
    ) -> Result<Phrase, Refusal> {
        let old = self.own_job(by, word)?;
        match old.stage {
            Stage::Blocked => {
                self.forget_tip();
                return Ok(phrase!("job-checked-again", id = old.id));
            }
            Stage::Failed | Stage::Cancelled | Stage::Rejected => {}
            stage => return Err(phrase!("job-cannot-retry", id = old.id, stage = stage.to_string()).into()),
        }
        let prompt = self.read(old.prompt)?.text.as_deref().ok_or(Refusal::UnknownMessage)?;
        let at = old.place.conversation.as_ref().filter(|_| old.author != *by).unwrap_or(at);
        let mut job = self.new_job(&old.author, at)?;
        if self.room.settings.agents.contains_key(&old.agent) {
            job.agent = old.agent.clone();
        }
        let after = Some(old.source()).filter(|id| self.room.job(*id).is_some()).into_iter().collect();
        job.ties = Ties { follows: Some(old.source()), after, feature: old.ties.feature, ..Ties::default() };
        job.ties.context.clone_from(&old.ties.context);
        self.carry_on(&mut job, &old)?;
        let is_appeal = old.is_turned_down();
        job.purpose = old.purpose;
        if !is_appeal {
            return Ok(self.begin(job, prompt));
        }
        job.course.is_approved = self.room.role(by) == Ok(Role::Owner);
        if job.course.is_approved {
            return Ok(self.begin(job, prompt));
        }
        let job = self.open_job(job, prompt, Stage::Approval);
        let approval = self.ask_for(&job, Gate::Appeal, prompt);
        Ok(phrase!("job-appealed", id = job.id, approval = approval))
    }

    pub(crate) fn undo(
        &mut self,
        by: &ParticipantId,
        at: &ConversationId,
        word: &str,
    ) -> Result<Phrase, Refusal> {
        let old = self.own_job(by, word)?;
        let landed = old.product.change.filter(|_| old.stage == Stage::Landed);
        let Some(Change { work, .. }) =
            landed.filter(|_| matches!(old.purpose, Purpose::Change | Purpose::Plan | Purpose::Push(_)))
        else {
            return Err(phrase!("job-cannot-undo", id = old.id).into());
        };
        self.check_undoable(old.id)?;
        let mut job = self.new_job(by, at)?;
        let title = self.word(&phrase!("title-undo", title = old.product.title.unwrap_or_default()));
        (job.purpose, job.ties.feature) = (Purpose::Undo(old.id), old.ties.feature);
        job.product.title = Some(title.clone());
        job.product.change = Some(Change { work: Commit(format!("{work}^").into()), base: work });
        Ok(self.begin(job, &title))
    }

    /// Checks a `/why`, and gives the call to make once the command is recorded.
    pub(crate) fn explainer(&self, by: &ParticipantId, word: &str) -> Result<Call, Refusal> {
        let job = self.find_job(word)?;
        let settings = &self.room.settings;
        Ok(Call {
            agent: settings.story_agent().or(settings.coder()).ok_or(phrase!("no-coder"))?.clone(),
            caller: by.clone(),
            person: by.clone(),
            role: self.room.role(by)?,
            depth: 1,
            duty: Some(Duty::Explain(job.id)),
        })
    }

    pub(crate) fn stop_job(&mut self, by: &ParticipantId, id: JobId) -> Result<Phrase, Refusal> {
        let job = self.own_job(by, &id.to_string())?;
        if job.stage.is_final() || self.room.is_landing(&job) {
            return Err(phrase!("job-cannot-stop", id = id).into());
        }
        Ok(phrase!("jobs-stopped", count = self.stop_jobs(by, |it| it.id == id)))
    }

    /// Counts them. One whose commit is already going onto the branch is past stopping.
    pub(crate) fn stop_jobs(&mut self, by: &ParticipantId, chosen: impl Fn(&Job) -> bool) -> usize {
        let jobs = self.select_jobs(|job| chosen(job) && !self.room.is_landing(job));
        for id in jobs.iter().map(|job| job.id) {
            if let Some(job) = self.room.job(id).cloned() {
                self.give_up(job, Stage::Cancelled, phrase!("job-stopped-by", by = by));
            }
        }
        jobs.len()
    }
}

//! A turn in a checkout.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use room_core::approval::Verdict;
use room_core::budget::Usage;
use room_core::job::{self, Activity, Errand, Job, JobId, Purpose};
use room_core::port::{
    Change, Checkout, Claim, Commit, Failure, Fault, MergeRequest, Merged, Progress, Prompt, Watch,
};
use room_core::prompt::Brief;
use room_core::turn::Answer;
use room_core::{Command, Phrase, phrase};
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep};

use super::consult::gone;
use crate::Agent;
use crate::actor::Request;
use crate::turn::{Call, Work};

const GUIDES: [&str; 2] = ["CLAUDE.md", "AGENTS.md"];
/// How many of the files that it reads a turn reports.
const READS_TOLD: usize = 500;
/// Between two looks at a checkout, since a shell's writes are not announced.
const LOOK_EVERY: Duration = Duration::from_secs(1);

type Outcome = Result<(Answer, Usage), Failure>;

/// How long an agent has worked. It counts ticks, so a sleeping machine adds none.
#[derive(Default)]
struct Clock {
    seconds: AtomicU32,
    is_running: AtomicBool,
}

impl Clock {
    async fn run_for(&self, seconds: u32) {
        while self.seconds.load(Relaxed) < seconds {
            sleep(Duration::from_secs(1)).await;
            self.seconds.fetch_add(self.is_running.load(Relaxed).into(), Relaxed);
        }
    }
}

/// Reports what the agent has said and run when it is dropped, so also when the job is stopped.
struct Transcript<'a>(&'a Work<'a>);

impl Drop for Transcript<'_> {
    fn drop(&mut self) {
        let text = self.0.shown.borrow().clone();
        if !text.trim().is_empty() {
            self.0.report(Activity::Transcript(text));
        }
    }
}

impl Work<'_> {
    pub(crate) async fn code(&self, agent: &Agent, id: JobId) -> Outcome {
        let (job, minutes) =
            self.hub.read(|room| (room.job(id).cloned(), room.settings().build.job_minutes.get()));
        let job = job.ok_or_else(|| Failure::Other(gone().0))?;
        let (clock, minutes) = (Clock::default(), u32::from(minutes));
        let transcript = Transcript(self);
        let outcome = tokio::select! {
            outcome = self.in_checkout(agent, &job, &clock) => outcome.map_err(|Fault(cause)| Phrase::from(cause)),
            () = clock.run_for((60 * minutes).saturating_sub(job.course.worked_seconds).max(1)) => {
                Err(phrase!("job-out-of-time", minutes = minutes))
            }
        };
        drop(transcript);
        if let Ok(Err(failure)) = &outcome {
            self.report(Activity::Transcript(format!("It failed: {failure}")));
        }
        if let seconds @ 1.. = clock.seconds.into_inner() {
            self.report(Activity::Worked(seconds));
        }
        outcome.unwrap_or_else(|reason| {
            self.report(Activity::Broke(reason));
            Ok(Default::default())
        })
    }

    fn report(&self, activity: Activity) {
        self.news(activity).tell(self.mailbox);
    }

    fn news(&self, activity: Activity) -> Request {
        Command::Work { turn: self.turn.clone(), activity }.into()
    }

    async fn in_checkout(&self, agent: &Agent, job: &Job, clock: &Clock) -> Result<Outcome, Fault> {
        let (hub, repository) = (self.hub, self.hub.repository()?);
        let is_kept = job.purpose != Purpose::Question && !job.is_planning();
        let tip = hub.tip(self.mailbox).await?;
        let resumed = if is_kept { self.resume(job, &tip).await? } else { None };
        if let Some(Merged { commit, conflicts, files, .. }) = resumed.clone()
            && job.course.errand == Errand::Resolve
            && conflicts.is_empty()
        {
            // The other side did not land after all.
            let work =
                Some(job::Work { change: Change { base: tip, work: commit }, files, is_inherited: false });
            return Ok(Ok((Answer { work, ..Answer::default() }, Usage::default())));
        }
        let claim = is_kept.then(|| Claim { job: job.id, base: tip.clone() });
        let start = resumed.as_ref().map_or(&tip, |merged| &merged.commit).clone();
        let (checkout, events, claude, agents) = tokio::try_join!(
            repository.checkout(&start, claim),
            hub.papers(job),
            repository.read(&tip, GUIDES[0]),
            repository.read(&tip, GUIDES[1]),
        )?;
        let guides = GUIDES.into_iter().zip([claude, agents]).filter_map(|(name, text)| Some((name, text?)));
        let brief = Brief {
            events: &events,
            guides: guides.collect(),
            is_resumed: resumed.is_some(),
            conflicts: resumed.map(|merged| merged.conflicts).unwrap_or_default(),
        };
        let prompt = hub.read(|room| room.coding_prompt(job, &brief));
        // Stored first, so that nobody hears the agent before they hear that it is at work.
        let began = Activity::Began { has_conflicts: !brief.conflicts.is_empty() };
        if self.news(began.clone()).ask(self.mailbox).await.is_err() {
            self.report(began);
        }

        let reply = match self.attend(agent, &prompt, &*checkout, is_kept, clock).await {
            Ok(reply) if is_kept => reply,
            other => return Ok(other.map(|reply| (reply.into(), Usage::default()))),
        };
        let mut work = self.describe(checkout.finish().await?).await?;
        if job.ties.follows.is_some() && job.product.change.is_none() {
            work.is_inherited =
                repository.files(&Change { base: start, work: work.change.work.clone() }).await?.is_empty();
        }
        Ok(Ok((Answer { work: Some(work), ..reply.into() }, Usage::default())))
    }

    /// Has an agent answer from a checkout whose changes are dropped.
    pub(crate) async fn ask_in_checkout(&self, agent: &Agent, prompt: &Prompt) -> Result<Outcome, Fault> {
        let checkout = self.hub.repository()?.checkout(&self.hub.tip(self.mailbox).await?, None).await?;
        let reply = self.attend(agent, prompt, &*checkout, false, &Clock::default()).await;
        Ok(reply.map(|reply| (reply.into(), Usage::default())))
    }

    /// Runs the agent, reports what it does and spends, and gives its last message.
    async fn attend(
        &self,
        agent: &Agent,
        prompt: &Prompt,
        checkout: &dyn Checkout,
        is_kept: bool,
        clock: &Clock,
    ) -> Result<String, Failure> {
        let ((reads, mut read), wrote) = (mpsc::unbounded_channel(), Notify::new());
        let mut watcher =
            Watcher { call: Call::new(self), clock, reads, seen: BTreeSet::new(), wrote: &wrote };
        clock.is_running.store(true, Relaxed);
        let reply = tokio::select! {
            reply = agent.engine.code(prompt, checkout.site(), &mut watcher) => reply,
            never = self.follow(is_kept.then_some(checkout), &wrote, &mut read) => match never {},
        };
        clock.is_running.store(false, Relaxed);
        self.tell_reads(&mut read);
        let reply = reply?;
        watcher.usage(reply.usage);
        Ok(reply.text)
    }

    /// The job's earlier work, or that of the job that it follows, put onto the tip.
    async fn resume(&self, job: &Job, tip: &Commit) -> Result<Option<Merged>, Fault> {
        let repository = self.hub.repository()?;
        let own = match job.course.errand {
            Errand::Redo => None,
            Errand::Resolve => job.course.conflicted.clone(),
            _ => repository.kept(job.id).await?.or(job.product.change.clone()),
        };
        let change = match (own, job.ties.follows) {
            (None, Some(earlier)) => repository.kept(earlier).await?,
            (own, _) => own,
        };
        let Some(change) = change else { return Ok(None) };
        let (change, onto) = (self.hub.measured(job, change, tip).await?, tip.clone());
        let (story, message) = (self.hub.story_at(tip).await?, format!("The work of job {} so far", job.id));
        let request =
            MergeRequest { onto, change, parent: None, trusts_parent: false, message, author: None, story };
        repository.merge(&request).await.map(Some)
    }

    async fn describe(&self, change: Change) -> Result<job::Work, Fault> {
        let mut files = self.hub.repository()?.files(&change).await?;
        if files.iter().any(|file| room_core::story::PATHS.contains(&&*file.path))
            && let Some((story, _)) = self.hub.story_at(&change.base).await?
        {
            files.retain(|file| file.path != story);
        }
        Ok(job::Work { change, files, is_inherited: false })
    }

    /// Tells the room of files as they are read and written.
    async fn follow(
        &self,
        checkout: Option<&dyn Checkout>,
        wrote: &Notify,
        read: &mut mpsc::UnboundedReceiver<String>,
    ) -> Infallible {
        let mut last = None;
        loop {
            let _ = tokio::time::timeout(LOOK_EVERY, wrote.notified()).await;
            self.tell_reads(read);
            let began = Instant::now();
            if let Some(checkout) = checkout
                && let Ok(change) = checkout.snapshot().await
                && change.work != *last.as_ref().unwrap_or(&change.base)
                && let Ok(work) = self.describe(change).await
            {
                last = Some(work.change.work.clone());
                self.report(Activity::Wrote(work));
            }
            // However large the tree, looking takes a small part of the machine.
            sleep(10 * began.elapsed()).await;
        }
    }

    fn tell_reads(&self, read: &mut mpsc::UnboundedReceiver<String>) {
        let paths: Vec<_> = std::iter::from_fn(|| read.try_recv().ok()).collect();
        if !paths.is_empty() {
            self.report(Activity::Read(paths));
        }
    }
}

struct Watcher<'a> {
    call: Call<'a>,
    clock: &'a Clock,
    reads: mpsc::UnboundedSender<String>,
    seen: BTreeSet<String>,
    wrote: &'a Notify,
}

impl Watcher<'_> {
    /// As a block of code in the transcript.
    fn log(&mut self, mark: &str, text: &str) {
        let lines: String = text
            .lines()
            .take(20)
            .flat_map(|line| line.split('\r'))
            .map(|it| format!("    {mark} {it}\n"))
            .collect();
        self.call.text(&format!("\n\n{lines}\n"));
    }
}

impl Progress for Watcher<'_> {
    fn text(&mut self, piece: &str) {
        self.call.text(piece);
    }

    fn usage(&mut self, so_far: Usage) {
        self.call.usage(so_far);
    }
}

#[async_trait]
impl Watch for Watcher<'_> {
    fn read(&mut self, path: &str) {
        self.log("read", path);
        if self.seen.len() < READS_TOLD && !path.contains('\n') && self.seen.insert(path.into()) {
            let _ = self.reads.send(path.into());
        }
    }

    fn wrote(&mut self, path: &str) {
        self.log("write", path);
        self.wrote.notify_one();
    }

    fn ran(&mut self, command: &str) {
        self.log("$", command);
    }

    async fn permit(&mut self, request: &str) -> bool {
        let Work { hub, mailbox, turn, .. } = self.call.work;
        let mut commits = hub.commits.subscribe();
        let before = hub.read(room_core::Room::seq);
        let _ = self.call.work.news(Activity::Asks(request.into())).ask(mailbox).await;
        let Some(id) = hub.read(|room| room.request_of(turn, before)) else { return false };
        self.clock.is_running.store(false, Relaxed);
        let ruling = loop {
            match hub.read(|room| room.approval(id).map(|it| it.ruling.clone())) {
                Some(None) if commits.changed().await.is_ok() => {}
                ruling => break ruling.flatten(),
            }
        };
        self.clock.is_running.store(true, Relaxed);
        ruling.is_some_and(|ruling| ruling.verdict == Verdict::Approved)
    }
}

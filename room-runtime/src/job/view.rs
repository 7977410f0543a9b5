//! What a member sees of jobs.

use std::collections::BTreeMap;

use room_core::access::Audiences;
use room_core::api::{self, JobDetail, Jobs, Page};
use room_core::job::{Job, JobId, Stage};
use room_core::port::{Query, StoreError};
use room_core::{ConversationId, Event, Fact, Refusal, Role, Seq, Shelf, phrase};

use crate::hub::Hub;
use crate::{Error, Seat};

fn job_in(event: Event) -> Option<Job> {
    if let Fact::Job(job) = event.fact { Some(*job) } else { None }
}

impl Hub {
    /// One that is open, or else as it ended.
    pub(super) async fn job(&self, id: JobId) -> Result<Option<Job>, StoreError> {
        match self.read(|room| room.job(id).cloned()) {
            None => Ok(self
                .store
                .events(Query::of_job(Audiences::everything(), id, Shelf::Jobs))
                .await?
                .pop()
                .and_then(job_in)),
            open => Ok(open),
        }
    }

    /// Empty if it has changed nothing, or git no longer has its commits.
    pub(super) async fn diff(&self, job: &Job) -> String {
        let Some((repository, change)) = self.repository.as_ref().zip(job.product.change.as_ref()) else {
            return String::new();
        };
        repository.diff(change).await.inspect_err(|fault| tracing::warn!("{fault}")).unwrap_or_default()
    }
}

impl Seat {
    /// The last to have ended before `page.before`, and on the first page all that are open. A question is left out once it
    /// is answered.
    pub async fn jobs(&self, page: &Page) -> Result<Jobs, Error> {
        let audiences = self.team_audiences()?;
        let open: Vec<Job> =
            self.read(|room| Ok(room.jobs().filter(|_| page.before.is_none()).cloned().collect()))?;
        let latest = Query::latest(audiences, ConversationId::general(), Shelf::Jobs, page.size());
        let ended = self
            .room
            .hub
            .store
            .events(Query { before: page.before.unwrap_or(Seq(u64::MAX)), ..latest })
            .await?;
        let earlier = ended.first().map(|event| event.seq).filter(|_| ended.len() == page.size());
        // One may have ended between the two looks.
        let all: BTreeMap<_, _> =
            open.into_iter().chain(ended.into_iter().filter_map(job_in)).map(|it| (it.id, it)).collect();
        let listed = all.values().filter(|job| job.stage != Stage::Answered).map(api::Job::of);
        Ok(Jobs {
            jobs: self.read(|room| Ok(listed.map(|job| job.in_story(room.story())).collect()))?,
            earlier,
        })
    }

    /// Without its diff and events.
    pub async fn job(&self, id: JobId) -> Result<api::Job, Error> {
        Ok(self.find_job(id).await?.1)
    }

    pub async fn job_detail(&self, id: JobId) -> Result<JobDetail, Error> {
        let ((stored, job), hub) = (self.find_job(id).await?, &self.room.hub);
        let mut events = Vec::new();
        for shelf in [Shelf::Chat, Shelf::Logs] {
            events.extend(hub.store.events(Query::of_job(self.team_audiences()?, id, shelf)).await?);
        }
        events.sort_by_key(|event| event.seq);
        let diff = hub.diff(&stored).await;
        Ok(JobDetail { job, diff, events: events.iter().filter_map(api::Event::of).collect() })
    }

    /// In Markdown.
    pub fn story(&self) -> Result<String, Refusal> {
        self.team_audiences()?;
        self.read(|room| Ok(room.story().page(room.settings().language)))
    }

    async fn find_job(&self, id: JobId) -> Result<(Job, api::Job), Error> {
        self.team_audiences()?;
        let job = self.room.hub.job(id).await?.ok_or(Refusal::UnknownJob(id))?;
        let shown = self.read(|room| Ok(api::Job::of(&job).in_story(room.story())))?;
        Ok((job, shown))
    }

    fn team_audiences(&self) -> Result<Audiences, Refusal> {
        self.read(|room| {
            room.role(&self.person)?.require(Role::Member, phrase!("to-use", command = "jobs"))
        })?;
        self.audiences()
    }
}

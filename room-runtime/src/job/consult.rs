//! A job's turns that need no checkout: triage, and an explanation.

use room_core::Shelf;
use room_core::job::{Job, JobId};
use room_core::port::{Fault, Prompt, Query};

use super::fault;
use crate::turn::Work;

/// Of a job's transcripts and failed checks, the last.
const LOGS_EXPLAINED: usize = 6;

impl Work<'_> {
    pub(crate) async fn triage_prompt(&self, id: JobId) -> Result<Prompt, Fault> {
        let hub = self.hub;
        let job = hub.read(|room| room.job(id).or(room.story().unsorted(id)).cloned()).ok_or_else(gone)?;
        let readme = async { hub.readme(&hub.tip(self.mailbox).await?).await };
        let (events, routing, readme) = tokio::try_join!(hub.papers(&job), hub.route(&job), readme)?;
        Ok(hub.read(|room| room.triage_prompt(&self.turn.agent, &job, &events, &readme, &routing.nearest)))
    }

    /// It draws only on what whoever asks may see.
    pub(crate) async fn explaining_prompt(&self, id: JobId) -> Result<Prompt, Fault> {
        let hub = self.hub;
        let audiences = hub.read(|room| room.audiences(&self.turn.caller)).map_err(|_| gone())?;
        let job: Job = hub.job(id).await.map_err(fault)?.ok_or_else(gone)?;
        let mut events =
            hub.store.events(Query::among(audiences.clone(), vec![job.prompt])).await.map_err(fault)?;
        let mut logs = hub.store.events(Query::of_job(audiences, id, Shelf::Logs)).await.map_err(fault)?;
        logs.retain(|event| !matches!(event.fact, room_core::Fact::Read { .. }));
        events.extend(logs.drain(logs.len().saturating_sub(LOGS_EXPLAINED)..));
        let diff = hub.diff(&job).await;
        Ok(hub.read(|room| room.explaining_prompt(&self.turn.agent, &job, &events, &diff)))
    }
}

pub(super) fn gone() -> Fault {
    Fault("The job is gone.".into())
}

//! Runs a room on tokio.
//!
//! One task decides commands and commits their events in groups. Only then are callers answered,
//! subscribers told, and agents started.

mod actor;
mod chore;
mod courier;
mod desk;
mod door;
mod handle;
mod history;
mod hub;
mod job;
mod presence;
mod seat;
mod subscription;
mod topics;
mod turn;
mod update;

use std::collections::BTreeMap;
use std::sync::Arc;

use room_core::port::{AnswerBase, Engine, Prompt, Repository, Store, StoreError, Tool, Transcriber};
use room_core::story::Router;
use room_core::topic::NewClusterer;
use room_core::{ParticipantId, Refusal, Settings};

pub use courier::{Courier, Names};
pub use handle::{RoomHandle, new_secret};
pub use presence::Attendance;
pub use seat::{MAX_KEY_BYTES, Seat};
pub use update::{Format, Streamed, Update, Updates};

/// What a room runs on.
pub struct Ports {
    pub store: Arc<dyn Store>,
    pub agents: BTreeMap<ParticipantId, Agent>,
    pub transcriber: Option<Arc<dyn Transcriber>>,
    pub answers: Option<Arc<dyn AnswerBase>>,
    /// In place of the built-in ranker.
    pub clusterer: Option<NewClusterer>,
    /// Without one, jobs fail.
    pub repository: Option<Arc<dyn Repository>>,
    pub router: Arc<dyn Router>,
}

/// What stands behind one of the agents in the settings.
#[derive(Clone)]
pub struct Agent {
    pub engine: Arc<dyn Engine>,
    pub tools: Vec<Arc<dyn Tool>>,
}

impl Agent {
    /// What all its prompts share under these settings: the instructions, model and effort.
    pub fn blank_prompt(&self, settings: &Settings, id: &ParticipantId) -> Prompt {
        let tools: Vec<&dyn Tool> = self.tools.iter().map(|tool| &**tool).collect();
        let agent = settings.agent(id);
        Prompt {
            instructions: room_core::prompt::instructions(settings, id, &tools),
            model: agent.and_then(|agent| agent.model.clone()),
            effort: agent.and_then(|agent| agent.effort.clone()),
            ..Prompt::default()
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("The room has stopped. Start it again with `room serve`.")]
    Closed,
}

//! Runs a room on tokio.
//!
//! One task decides commands and commits their events in groups. Only then are callers answered,
//! subscribers told, and agents started.

mod actor;
mod handle;
mod hub;
mod seat;
mod subscription;
mod turn;
mod update;

use std::sync::Arc;

use room_core::port::{Engine, Prompt, StoreError, Tool};
use room_core::{ParticipantId, Refusal, Settings};

pub use handle::RoomHandle;
pub use seat::{MAX_KEY_BYTES, Seat};
pub use update::{Format, Streamed, Update, Updates};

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
        let agent = settings.agents.get(id);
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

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

use room_core::port::{Engine, StoreError, Tool};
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
    /// What its engine is told on every turn.
    pub fn instructions(&self, settings: &Settings, id: &ParticipantId) -> String {
        let tools: Vec<&dyn Tool> = self.tools.iter().map(|tool| &**tool).collect();
        room_core::prompt::instructions(settings, id, &tools)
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

//! The full-screen terminal UI.
//!
//! The `App` is pure: it takes keys, news, answers and the time, and gives a screen and effects. [`run`] is the loop
//! that carries those out, so no key waits for the network or the disk.

mod app;
mod composer;
mod diff;
mod emoji;
mod key;
mod memory;
mod request;
mod run;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod theme;
mod view;
mod widget;

use std::io;
use std::path::{Path, PathBuf};

use room_core::api::Invited;
use tokio::sync::mpsc::UnboundedReceiver;

pub use run::run;

use crate::ClientError;

#[derive(Default)]
pub struct Options {
    /// A file for this person in this room: read marks, the composer's history, and messages not yet sent.
    /// Several UIs may share it.
    pub memory: Option<PathBuf>,
    /// Opens on this invitation.
    pub invitation: Option<Invited>,
    /// Whether quitting stops the room, and so is asked about first.
    pub stops_room: bool,
    /// Lines from the hosting program, to show.
    pub notices: Option<UnboundedReceiver<String>>,
}

/// The texts that wait in an [`Options::memory`].
pub(crate) fn unsent(memory: &Path) -> Vec<String> {
    memory::Memory::read(memory).unsent.into_iter().map(|it| it.text).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("This needs a terminal for both input and output. In a script, use `room send` and `room log`.")]
    NoTerminal,
    #[error("The terminal failed: {0}. Open another, and come back to the room there.")]
    Terminal(#[from] io::Error),
    /// The room was out of reach at the start, or has signed this person out.
    #[error(transparent)]
    Room(#[from] ClientError),
}

//! People and AI agents in one conversation.
//!
//! This crate wires the parts together: [`Builder`] starts a room, and [`web::Server`] serves it. The rules
//! alone, with no runtime, are [`core`].
//!
//! ```
//! use room::agents::Scripted;
//! use room::core::settings::{Agent, Settings};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let parrot = Scripted::new(|prompt| Ok(prompt.message.to_uppercase().into()));
//! let room = room::Builder::new(&folder, Settings::empty())
//!     .agent("parrot".parse()?, Agent::with_role("repeats things"), parrot)
//!     .start()
//!     .await?;
//! room.owner().post("general", "Hello, @parrot").await?;
//! # Ok(())
//! # }
//! ```

mod builder;
#[doc(hidden)]
pub mod cli;
pub mod demo;
mod folder;
mod host;
mod model;
mod reach;
mod workshop;

pub use builder::Builder;
pub use room_runtime::{RoomHandle, Seat};
pub use {
    room_agents as agents, room_core as core, room_git as git, room_runtime as runtime, room_store as store,
    room_telegram as telegram, room_web as web,
};

use std::path::PathBuf;

/// Why a room could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Settings(#[from] room_core::settings::SettingsError),
    #[error("{path}: {problem}")]
    File { path: PathBuf, problem: String },
    #[error("{0} {1}.")]
    Variable(&'static str, &'static str),
    #[error("This room is already running, at {0}. Sign in with `room open`, or stop it first.")]
    Running(String),
    #[error("{0}")]
    Tunnel(String),
    #[error(transparent)]
    Store(#[from] room_store::OpenError),
    #[error(transparent)]
    Bind(#[from] room_web::BindError),
    #[error(transparent)]
    Runtime(#[from] room_runtime::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

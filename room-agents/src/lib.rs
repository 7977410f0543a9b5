//! The engines behind Room's agents. Each implements [`room_core::port::Engine`].
//!
//! | Engine | Replies come from |
//! |---|---|
//! | [`Claude`] | the user's logged-in Claude Code, without its own tools |
//! | [`Codex`] | the user's logged-in Codex, without its own tools |
//! | [`Command`] | any program that reads a prompt and prints a reply |
//! | [`Scripted`] | a closure |
//!
//! Each can also do a coding job. The two CLIs then get the room's tools, which run in its sandbox.
//!
//! [`AnswerFile`] keeps the answer base, and [`TranscribeCommand`] turns voice notes into text. With the
//! `embeddings` feature, `SentenceModel` lets the base be searched by meaning.

mod answers;
mod checkout;
mod claude;
mod cli;
mod codex;
mod command;
mod command_line;
mod environment;
mod failure;
mod input;
#[cfg(feature = "embeddings")]
mod model;
mod scripted;
pub mod tools;
mod transcribe;
mod transcript;
mod vectors;
mod workbench;

pub use answers::AnswerFile;
pub use claude::Claude;
pub use cli::{Cli, Launch};
pub use codex::Codex;
pub use command::Command;
#[cfg(feature = "embeddings")]
pub use model::SentenceModel;
pub use scripted::Scripted;
pub use transcribe::TranscribeCommand;
pub use vectors::VectorCache;

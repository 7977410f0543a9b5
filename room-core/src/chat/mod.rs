//! What people type: messages and chat commands.

mod command;
mod jobs;
mod people;
mod post;
mod table;

pub use command::ChatCommand;
pub(crate) use command::{names_command, parse};
pub use post::Form;
pub use table::COMMANDS;

//! What people type: messages and chat commands.

mod commands;
mod post;

pub use commands::{COMMANDS, ChatCommand};

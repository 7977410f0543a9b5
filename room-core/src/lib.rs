//! The rules of a room where people and AI agents talk.

pub mod budget;
pub mod port;

/// The longest message, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 256 * 1024;

//! The rules of a room where people and AI agents talk.
//!
//! [`Room::decide`] takes the time and a [`Command`], and gives [`Event`]s or a [`Refusal`]. Nothing here
//! reads a clock, a file or a socket: the caller stores the events and runs the turns that are owed.
//!
//! ```
//! use room_core::{Command, ParticipantId, Post, Room, Settings};
//!
//! let now = "2027-01-02T10:00:00Z".parse()?;
//! let mut room = Room::new(Settings::default());
//! room.decide(now, Post::new(ParticipantId::owner(), "What do you think, @codex?").into())?;
//!
//! let turn = room.running().next().unwrap().clone();
//! assert_eq!(turn.agent, "codex");
//! room.decide(now, Command::reply(turn, "Looks right to me."))?;
//! assert_eq!(room.running().count(), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod access;
pub mod answers;
pub mod api;
pub mod approval;
mod attachment;
pub mod bot;
pub mod budget;
pub mod chat;
pub mod chore;
mod command;
pub mod desk;
pub mod diff;
mod event;
mod id;
pub mod job;
pub mod mention;
mod need;
pub mod outbox;
pub mod port;
pub mod prompt;
mod refusal;
mod room;
pub mod search;
pub mod settings;
pub mod spelling;
pub mod story;
mod text;
pub mod topic;
pub mod turn;
mod words;

pub use access::Role;
pub use attachment::{Attachment, FileKind, Loss, MAX_FILE_BYTES, MAX_FILES, MAX_UPLOAD_BYTES, check_files};
pub use command::{Command, Post};
pub use event::{Event, Fact, NoticeKind, Place, Shelf};
pub use id::{ConversationId, InvalidName, ParticipantId, Seq};
pub use need::{Need, Past};
pub use refusal::Refusal;
pub use room::{Room, State};
pub use settings::Settings;
pub use words::{Language, Phrase};

/// The longest message, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 256 * 1024;

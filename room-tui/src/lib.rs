//! The client of Room's API, and how its events read in a terminal. It knows nothing but the public API.

mod attach;
mod card;
mod client;
mod harmless;
mod job;
mod join;
mod progress;
mod qr;
mod random;
mod topic;
mod transcript;
pub mod ui;

pub use attach::{FileError, read_file};
pub use card::card;
pub use client::{Address, Client, ClientError, Download, Feed, Heard, Knock, Stretch};
pub use harmless::harmless;
pub use job::{job_detail, job_table};
pub use join::{DEFAULT_PORT, Error as JoinError, Join, Membership};
pub use progress::Progress;
pub use qr::qr;
pub use topic::{found_line, topic_line, topic_summary};
pub use transcript::Transcript;

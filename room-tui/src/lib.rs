//! The client of Room's API, and how its events read in a terminal. It knows nothing but the public API.

mod card;
mod client;
mod job;
mod join;
mod progress;
mod random;
mod topic;
mod transcript;
pub mod ui;

pub use card::card;
pub use client::{Address, Client, ClientError, Download, Feed, Heard, Knock, Stretch};
pub use job::{job_detail, job_table};
pub use join::{DEFAULT_PORT, Error as JoinError, Join, Membership};
pub use progress::Progress;
pub use topic::{found_line, topic_line, topic_summary};
pub use transcript::{Transcript, harmless};

//! The client of Room's API, and how its events read in a terminal. It knows nothing but the public API.

mod card;
mod client;
mod job;
mod progress;
mod topic;
mod transcript;

pub use card::card;
pub use client::{Address, Client, ClientError, Download, Feed, Heard, Stretch};
pub use job::{job_detail, job_table};
pub use progress::Progress;
pub use topic::{found_line, topic_line, topic_summary};
pub use transcript::{Transcript, harmless};

//! The client of Room's API, and how its events read in a terminal. It knows nothing but the public API.

mod card;
mod client;
mod topic;
mod transcript;

pub use card::card;
pub use client::{Client, ClientError};
pub use topic::{found_line, topic_line, topic_summary};
pub use transcript::{Transcript, harmless};

//! How a teammate's clone gets the room's branch, and hands in its own commits.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::port::Commit;

/// Of the pack that a push sends.
pub const MAX_PUSH_BYTES: u64 = 256 << 20;
/// Of the pack that a pull gets.
pub const MAX_PULL_BYTES: u64 = 2 << 30;
/// How many commits of its own a clone may name.
pub const MAX_HELD: usize = 1000;

/// Commits that a clone has, with all that comes before them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Held {
    pub has: Vec<Commit>,
}

/// The room's branch, as a clone needs to know it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub tip: Commit,
    /// Those of the clone's commits that the host has too.
    pub shared: Vec<Commit>,
    /// The commits whose parents the host lacks, if its own clone is shallow.
    pub shallow: Vec<Commit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pushed {
    /// As it stands now.
    pub job: Job,
    /// False if this person has pushed the same commits before.
    pub is_new: bool,
}

//! Coding jobs.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The short number that people type, from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JobId(pub u32);

impl JobId {
    /// Where the job's work is until it lands.
    pub fn git_ref(self) -> String {
        format!("refs/room/jobs/{self}")
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

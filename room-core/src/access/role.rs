use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Phrase, Refusal, phrase, spelling};

/// Each role may do all that the ones before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Customer,
    Guest,
    Member,
    Approver,
    Owner,
}

impl Role {
    pub const ALL: [Self; 5] = [Self::Owner, Self::Approver, Self::Member, Self::Guest, Self::Customer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Customer => "customer",
            Self::Guest => "guest",
            Self::Member => "member",
            Self::Approver => "approver",
            Self::Owner => "owner",
        }
    }

    /// Refuses unless this role is at least `needed`. `action` ends the sentence "You may not …".
    pub fn require(self, needed: Self, action: Phrase) -> Result<(), Refusal> {
        if self >= needed { Ok(()) } else { Err(Refusal::Forbidden { role: self, action }) }
    }
}

impl FromStr for Role {
    type Err = Refusal;

    fn from_str(word: &str) -> Result<Self, Refusal> {
        Self::ALL
            .into_iter()
            .find(|role| role.name().eq_ignore_ascii_case(word))
            .ok_or_else(|| phrase!("not-a-role").and(spelling::offer(word, Self::ALL.map(Self::name))).into())
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Language, Phrase, Refusal, phrase, spelling};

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
        let typed = word.to_lowercase();
        let is_it =
            |role: &Self| Language::ALL.iter().any(|language| Phrase::from(*role).say(*language) == typed);
        let unknown = || phrase!("not-a-role").and(spelling::offer(word, Self::ALL.map(Self::name))).into();
        Self::ALL.into_iter().find(is_it).ok_or_else(unknown)
    }
}

impl From<Role> for Phrase {
    fn from(role: Role) -> Self {
        match role {
            Role::Customer => phrase!("role-customer"),
            Role::Guest => phrase!("role-guest"),
            Role::Member => phrase!("role-member"),
            Role::Approver => phrase!("role-approver"),
            Role::Owner => phrase!("role-owner"),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

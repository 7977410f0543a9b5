//! Visibility. Events are stamped with an audience, viewers are given a list of them, and everything
//! else only matches the two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{ConversationId, ParticipantId, Refusal, Role, Room};

/// A path such as `shared/general/`. Holding a prefix of it, such as `shared/`, lets a viewer in.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Audience(Arc<str>);

impl Audience {
    /// The room's own bookkeeping, which no viewer holds.
    pub(crate) fn internal() -> Self {
        Self::from("internal/")
    }

    /// Members and above.
    pub(crate) fn team() -> Self {
        Self::from("team/")
    }

    /// One person, and the owner.
    pub fn person(person: &ParticipantId) -> Self {
        Self::under("person", person)
    }

    pub fn is_personal(&self) -> bool {
        self.0.starts_with("person/")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn under(circle: &str, name: &str) -> Self {
        Self([circle, "/", name, "/"].concat().into())
    }
}

impl From<&str> for Audience {
    fn from(path: &str) -> Self {
        Self(path.into())
    }
}

/// All that one viewer may see.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Audiences(Vec<Audience>);

impl Audiences {
    /// The whole log, for replay.
    pub fn everything() -> Self {
        Self(vec![Audience::from("")])
    }

    pub fn includes(&self, audience: &Audience) -> bool {
        self.0.iter().any(|held| audience.0.starts_with(&*held.0))
    }
}

impl Room {
    /// Who reads what is written in a conversation. In a customer's, only the customer's own words are
    /// theirs to see: agents and the team write for the desk.
    pub(crate) fn audience(&self, conversation: &ConversationId, by_customer: bool) -> Audience {
        let circle = match self.state.roster.customer_of(conversation) {
            None => "shared",
            Some(_) if by_customer => "customer",
            Some(_) => "desk",
        };
        Audience::under(circle, conversation)
    }

    /// What a person may see now.
    pub fn audiences(&self, person: &ParticipantId) -> Result<Audiences, Refusal> {
        let circles = |names: &[&str]| names.iter().copied().map(Audience::from).collect();
        let mut held: Vec<_> = match self.role(person)? {
            Role::Owner => circles(&["team/", "shared/", "customer/", "desk/", "person/"]),
            Role::Approver => circles(&["team/", "shared/", "customer/", "desk/"]),
            Role::Member => circles(&["team/", "shared/"]),
            Role::Guest => {
                self.state.roster.admissions(person).map(|id| Audience::under("shared", id)).collect()
            }
            Role::Customer => vec![Audience::under("customer", person)],
        };
        held.push(Audience::person(person));
        Ok(Audiences(held))
    }

    /// What an agent may draw on in a conversation: only what every reader of its reply may see.
    pub fn agent_audiences(&self, conversation: &ConversationId) -> Audiences {
        Audiences(vec![self.audience(conversation, false), self.audience(conversation, true)])
    }

    /// Whether a viewer may see anything of a conversation.
    pub(crate) fn shows(&self, conversation: &ConversationId, audiences: &Audiences) -> bool {
        self.state.roster.has_conversation(conversation)
            && audiences.includes(&self.audience(conversation, true))
    }
}

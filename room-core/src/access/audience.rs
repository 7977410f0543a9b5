//! Visibility. Events are stamped with an audience, viewers are given a list of them, and everything
//! else only matches the two.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{ConversationId, ParticipantId, Place, Refusal, Role, Room};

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
    pub fn team() -> Self {
        Self::from("team/")
    }

    pub(crate) fn owners() -> Self {
        Self::from("owners/")
    }

    /// Approvers and above. It also holds what the team writes about each customer.
    pub(crate) fn desk() -> Self {
        Self::from("desk/")
    }

    pub(crate) fn desk_of(conversation: &ConversationId) -> Self {
        Self::under("desk", conversation)
    }

    /// Holds what each customer sees.
    pub(crate) fn customers() -> Self {
        Self::from("customer/")
    }

    /// One person, and the owner.
    pub fn person(person: &ParticipantId) -> Self {
        Self::under("person", person)
    }

    pub fn is_personal(&self) -> bool {
        self.0.starts_with("person/")
    }

    pub(crate) fn is_customers(&self) -> bool {
        self.0.starts_with("customer/")
    }

    /// Each prefix that a viewer could hold to see this: `shared/` and `shared/general/`.
    pub fn holders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(at, _)| &self.0[..=at])
    }

    pub fn is_shared(&self) -> bool {
        self.0.starts_with("shared/")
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

    pub fn iter(&self) -> impl Iterator<Item = &Audience> {
        self.0.iter()
    }

    pub fn includes(&self, audience: &Audience) -> bool {
        self.0.iter().any(|held| audience.0.starts_with(&*held.0))
    }
}

impl FromIterator<Audience> for Audiences {
    fn from_iter<T: IntoIterator<Item = Audience>>(held: T) -> Self {
        Self(held.into_iter().collect())
    }
}

impl Room {
    /// Who reads what is written in a conversation. In a customer's, only the customer's own words and
    /// what is sent to them are theirs to see: agents and the team write for the desk.
    pub(crate) fn audience(&self, conversation: &ConversationId, by_customer: bool) -> Audience {
        match self.customer_of(conversation) {
            None if let Some(audience) = self.state.roster.private.get(conversation) => audience.clone(),
            None => Audience::under("shared", conversation),
            Some(_) if by_customer => Audience::under("customer", conversation),
            Some(_) => Audience::desk_of(conversation),
        }
    }

    pub(crate) fn place(&self, conversation: &ConversationId) -> Place {
        Place::at(conversation, self.audience(conversation, false))
    }

    pub(crate) fn place_for_customer(&self, conversation: &ConversationId) -> Place {
        Place::at(conversation, self.audience(conversation, true))
    }

    /// What a person may see now.
    pub fn audiences(&self, person: &ParticipantId) -> Result<Audiences, Refusal> {
        let circles = |names: &[&str]| names.iter().copied().map(Audience::from).collect();
        let mut held: Vec<_> = match self.role(person)? {
            Role::Owner => circles(&["team/", "shared/", "customer/", "desk/", "owners/", "person/"]),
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

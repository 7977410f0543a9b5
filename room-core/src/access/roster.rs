//! The people and the conversations.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Audience, CredentialKind};
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, ParticipantId, Place, Refusal, Role, Room, spelling};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    people: BTreeMap<ParticipantId, Person>,
    /// Each with its customer, if it is a customer's.
    conversations: BTreeMap<ConversationId, Option<ParticipantId>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Person {
    role: Role,
    admitted: BTreeSet<ConversationId>,
    /// When they posted, or asked for a link, in the minute up to their last post, oldest first. Not kept for owners.
    posts: VecDeque<Timestamp>,
}

impl From<Role> for Person {
    fn from(role: Role) -> Self {
        Self { role, admitted: BTreeSet::new(), posts: VecDeque::new() }
    }
}

impl Default for Roster {
    fn default() -> Self {
        Self {
            people: [(ParticipantId::owner(), Role::Owner.into())].into(),
            conversations: [(ConversationId::general(), None)].into(),
        }
    }
}

impl Roster {
    pub fn apply(&mut self, event: &Event) {
        match (&event.fact, &event.place.conversation) {
            (Fact::RoleGiven { person, role }, _) => drop(self.people.insert(person.clone(), (*role).into())),
            (Fact::Removed { person }, _) => drop(self.people.remove(person)),
            (Fact::Opened { customer }, Some(id)) => {
                drop(self.conversations.insert(id.clone(), customer.clone()))
            }
            (Fact::Admitted { person }, Some(id)) => {
                if let Some(person) = self.people.get_mut(person) {
                    person.admitted.insert(id.clone());
                }
            }
            (Fact::Posted { author, .. } | Fact::Commanded { author }, _) => {
                self.count_post(author, event.at)
            }
            (Fact::CredentialIssued { credential, .. }, _) if credential.kind == CredentialKind::Link => {
                self.count_post(&credential.person, event.at);
            }
            _ => {}
        }
    }

    pub fn people(&self) -> impl Iterator<Item = (&ParticipantId, Role)> {
        self.people.iter().map(|(id, person)| (id, person.role))
    }

    pub fn has_person(&self, name: &str) -> bool {
        self.people.contains_key(name)
    }

    pub fn conversations(&self) -> impl Iterator<Item = &ConversationId> {
        self.conversations.keys()
    }

    pub fn has_conversation(&self, id: &ConversationId) -> bool {
        self.conversations.contains_key(id)
    }

    pub fn customer_of(&self, conversation: &ConversationId) -> Option<&ParticipantId> {
        self.conversations.get(conversation)?.as_ref()
    }

    pub fn admissions(&self, person: &ParticipantId) -> impl Iterator<Item = &ConversationId> {
        self.people.get(person).into_iter().flat_map(|person| &person.admitted)
    }

    fn count_post(&mut self, person: &ParticipantId, now: Timestamp) {
        if let Some(person) = self.people.get_mut(person).filter(|person| person.role != Role::Owner) {
            while person.posts.pop_front_if(|at| !same_minute(*at, now)).is_some() {}
            person.posts.push_back(now);
        }
    }
}

/// Either way round, so that a clock set back does not silence anyone until it catches up.
fn same_minute(a: Timestamp, b: Timestamp) -> bool {
    a.duration_since(b).abs() < MINUTE
}

impl Room {
    pub fn role(&self, person: &ParticipantId) -> Result<Role, Refusal> {
        self.state.roster.people.get(person).map(|person| person.role).ok_or(Refusal::SignedOut)
    }

    /// Refuses someone who has used up their messages of the last minute.
    pub(crate) fn check_pace(&self, person: &ParticipantId, now: Timestamp) -> Result<(), Refusal> {
        let limit = self.settings.limits.messages_per_minute.get();
        let posts = self.state.roster.people.get(person).map(|person| &person.posts);
        let oldest = posts.and_then(|posts| posts.get(posts.len().checked_sub(limit as usize)?));
        match oldest.filter(|at| same_minute(**at, now)) {
            Some(at) => {
                Err(Refusal::TooFast { limit, seconds: (MINUTE - now.duration_since(*at)).as_secs() + 1 })
            }
            None => Ok(()),
        }
    }

    /// Everyone who can read something of a conversation.
    pub fn readers<'a>(&'a self, id: &'a ConversationId) -> impl Iterator<Item = (&'a ParticipantId, Role)> {
        self.state.roster.people().filter(move |(person, _)| self.is_reader(person, id))
    }

    /// Whose conversation this is, if it is a customer's.
    pub fn customer_of(&self, conversation: &ConversationId) -> Option<&ParticipantId> {
        self.state.roster.customer_of(conversation)
    }

    pub(crate) fn is_reader(&self, name: &str, id: &ConversationId) -> bool {
        let person = self.state.roster.people.get_key_value(name);
        person.is_some_and(|(person, _)| self.audiences(person).is_ok_and(|held| self.shows(id, &held)))
    }

    /// Finds a conversation for a person. One that is hidden from them is refused like one that is not there.
    pub fn conversation(&self, person: &ParticipantId, name: &str) -> Result<ConversationId, Refusal> {
        let audiences = self.audiences(person)?;
        let id = name.parse()?;
        if self.shows(&id, &audiences) {
            return Ok(id);
        }
        let visible = self.state.roster.conversations().filter(|id| self.shows(id, &audiences));
        let mut hint = spelling::offer(&id, visible.map(|id| &**id));
        if self.role(person)? >= Role::Member {
            hint += &format!(" To start it, send `/open {id}`.");
        }
        Err(Refusal::UnknownConversation { name: id.to_string(), hint })
    }

    /// Finds a person by what someone typed, with or without the `@`.
    pub(crate) fn person(&self, typed: &str) -> Result<ParticipantId, Refusal> {
        let id: ParticipantId = typed.parse()?;
        if self.state.roster.has_person(&id) {
            return Ok(id);
        }
        if self.settings.agents.contains_key(&id) {
            return Err(Refusal::Usage(format!(
                "`{id}` is an agent. Change it under [agents.{id}] in room.toml."
            )));
        }
        let hint = match spelling::nearest(&id, self.state.roster.people().map(|(id, _)| &**id)) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None => format!("The owner adds people with `room token {id} --role ROLE`."),
        };
        Err(Refusal::UnknownParticipant { name: id.to_string(), hint })
    }
}

impl Decision<'_> {
    /// Adds a person, or changes their role. A guest starts in `general`, and a customer in their own conversation.
    pub(crate) fn give_role(&mut self, person: &ParticipantId, role: Role) -> Result<(), Refusal> {
        let roster = &self.room.state.roster;
        let own = ConversationId::of(person);
        let is_new = !roster.has_conversation(&own);
        let clashes = role == Role::Customer && !is_new && roster.customer_of(&own).is_none();
        if *person == ParticipantId::owner() {
            return Err(Refusal::OwnerStays);
        }
        if clashes || person.is_reserved() || self.room.settings.agents.contains_key(person) {
            return Err(Refusal::NameTaken(person.to_string()));
        }
        if role == Role::Customer && is_new {
            self.emit(
                self.place_in(&own, Audience::internal()),
                Fact::Opened { customer: Some(person.clone()) },
            );
        }
        self.emit(self.news_of(person, role), Fact::RoleGiven { person: person.clone(), role });
        if role == Role::Guest {
            self.admit(person, &ConversationId::general());
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, by: &ParticipantId, person: ParticipantId) -> Result<(), Refusal> {
        if person == ParticipantId::owner() {
            return Err(Refusal::OwnerStays);
        }
        let audience = self.news_of(&person, self.room.role(&person)?);
        self.stop(by, |turn| turn.person == person);
        self.emit(audience, Fact::Removed { person });
        Ok(())
    }

    pub(crate) fn open(&mut self, id: &ConversationId) -> Result<(), Refusal> {
        if self.room.state.roster.has_conversation(id) {
            return Err(Refusal::NameTaken(id.to_string()));
        }
        self.emit(self.place_in(id, self.room.audience(id, false)), Fact::Opened { customer: None });
        Ok(())
    }

    pub(crate) fn admit(&mut self, guest: &ParticipantId, id: &ConversationId) {
        self.emit(self.place_in(id, self.room.audience(id, false)), Fact::Admitted { person: guest.clone() });
    }

    /// Who hears that someone came or went. Members are not told about customers.
    fn news_of(&self, person: &ParticipantId, role: Role) -> Audience {
        match role {
            Role::Customer => self.room.audience(&ConversationId::of(person), false),
            _ => Audience::team(),
        }
    }

    fn place_in(&self, id: &ConversationId, audience: Audience) -> Place {
        Place { conversation: Some(id.clone()), ..audience.into() }
    }
}

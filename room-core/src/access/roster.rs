//! The people and the conversations.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Audience;
use crate::{ConversationId, Event, Fact, ParticipantId, Refusal, Role, Room, Seq, phrase, spelling};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    people: BTreeMap<ParticipantId, Person>,
    /// Each with its customer, if it is a customer's.
    conversations: BTreeMap<ConversationId, Option<Customer>>,
    /// Those where one person's plain text is a job, with that person's audience.
    pub(super) private: BTreeMap<ConversationId, Audience>,
    /// When those who are here for a time are removed.
    pub(super) expiries: BTreeMap<ParticipantId, Timestamp>,
    /// Those who were removed, and their last role.
    former: BTreeMap<ParticipantId, Role>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Customer {
    pub id: ParticipantId,
    /// The event that holds how they call themselves.
    pub opened: Seq,
    pub since: Timestamp,
    /// How many entries of the answer base came from their conversation.
    pub lessons: u32,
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
            private: BTreeMap::new(),
            expiries: BTreeMap::new(),
            former: BTreeMap::new(),
        }
    }
}

impl Roster {
    pub fn apply(&mut self, event: &Event) {
        match (&event.fact, &event.place.conversation) {
            (Fact::RoleGiven { person, role, until }, _) => {
                self.people.insert(person.clone(), (*role).into());
                self.former.remove(person);
                self.expiries.remove(person);
                self.expiries.extend(until.map(|until| (person.clone(), until)));
            }
            (Fact::Removed { person }, _) => {
                self.former.extend(self.people.remove(person).map(|it| (person.clone(), it.role)));
                self.expiries.remove(person);
            }
            (Fact::Opened { customer }, Some(id)) => {
                let customer = customer.clone().map(|id| Customer {
                    id,
                    opened: event.seq,
                    since: event.at,
                    lessons: 0,
                });
                self.conversations.insert(id.clone(), customer);
                let audience = &event.place.audience;
                self.private.extend(audience.is_personal().then(|| (id.clone(), audience.clone())));
            }
            (Fact::Learned, Some(id)) => {
                self.conversations
                    .get_mut(id)
                    .into_iter()
                    .flatten()
                    .for_each(|customer| customer.lessons += 1);
            }
            (Fact::Forgotten { .. }, Some(id)) => {
                self.conversations.remove(id);
                self.people.retain(|name, person| **name != **id || person.role != Role::Customer);
            }
            (Fact::Admitted { person }, Some(id)) => {
                if let Some(person) = self.people.get_mut(person) {
                    person.admitted.insert(id.clone());
                }
            }
            (Fact::Posted { author, .. } | Fact::Commanded { author }, _) => {
                self.count_post(author, event.at)
            }
            (Fact::Asked { author, .. }, _) if event.place.round == Some(event.seq) => {
                self.count_post(author, event.at)
            }
            (Fact::CredentialIssued { credential, .. }, _) if credential.kind.is_single_use() => {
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

    /// Those that are no customer's, and this person's own.
    pub fn shared_or_own(&self, person: &ParticipantId) -> impl Iterator<Item = &ConversationId> {
        let kept =
            self.conversations.iter().filter(move |(_, it)| it.as_ref().is_none_or(|it| it.id == *person));
        kept.map(|(id, _)| id)
    }

    pub fn has_conversation(&self, id: &ConversationId) -> bool {
        self.conversations.contains_key(id)
    }

    pub fn customer(&self, conversation: &str) -> Option<&Customer> {
        self.conversations.get(conversation)?.as_ref()
    }

    /// A customer who was removed is not taken on again by writing.
    pub fn is_blocked(&self, id: &ParticipantId) -> bool {
        self.former.get(id) == Some(&Role::Customer)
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
        let may_be = |(person, role): &(&ParticipantId, Role)| *role > Role::Customer || ***person == **id;
        self.state.roster.people().filter(may_be).filter(move |(person, _)| self.is_reader(person, id))
    }

    /// Whether plain text is a job here.
    pub fn is_private(&self, conversation: &ConversationId) -> bool {
        self.state.roster.private.contains_key(conversation)
    }

    pub fn private_conversation(&self, person: &ParticipantId) -> Option<&ConversationId> {
        let own = Audience::person(person);
        self.state.roster.private.iter().find(|(_, audience)| **audience == own).map(|(id, _)| id)
    }

    /// Whose conversation this is, if it is a customer's.
    pub fn customer_of(&self, conversation: &ConversationId) -> Option<&ParticipantId> {
        self.customer(conversation).map(|customer| &customer.id)
    }

    pub fn customer(&self, conversation: &ConversationId) -> Option<&Customer> {
        self.state.roster.customer(conversation)
    }

    pub fn customers(&self) -> impl Iterator<Item = &Customer> {
        self.state.roster.conversations.values().flatten()
    }

    /// Whether this is a customer in their first day.
    pub fn is_newcomer(&self, customer: &str, now: Timestamp) -> bool {
        self.state.roster.customer(customer).is_some_and(|customer| now < customer.since + DAY)
    }

    /// Whether nobody has, or ever had, this name.
    pub(crate) fn is_unused(&self, id: &ParticipantId) -> bool {
        let Roster { people, former, .. } = &self.state.roster;
        let is_agent = self.settings.agents.contains_key(id) || self.settings.removed_agents.contains(id);
        !(people.contains_key(id)
            || former.contains_key(id)
            || is_agent
            || id.is_reserved()
            || id.account().is_some())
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
        let offered = visible.filter(|id| self.customer_of(id).is_none_or(|customer| customer == person));
        let may_open = self.role(person)? >= Role::Member && !id.is_reserved();
        let hint = spelling::offer(&id, offered.map(|id| &**id));
        let hint = hint.and(may_open.then(|| phrase!("to-start-it", conversation = &id)));
        Err(Refusal::UnknownConversation { name: id.to_string(), hint })
    }

    /// Finds a person by what someone typed, with or without the `@`.
    pub(crate) fn person(&self, typed: &str) -> Result<ParticipantId, Refusal> {
        let id: ParticipantId = typed.parse()?;
        if self.state.roster.has_person(&id) {
            return Ok(id);
        }
        if self.settings.agents.contains_key(&id) {
            return Err(phrase!("is-an-agent", agent = &id).into());
        }
        let hint = match spelling::nearest(&id, self.state.roster.people().map(|(id, _)| &**id)) {
            Some(meant) => phrase!("did-you-mean", meant = meant),
            None => phrase!("owner-adds-people", name = &id),
        };
        Err(Refusal::UnknownParticipant { name: id.to_string(), hint })
    }
}

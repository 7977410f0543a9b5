//! How people and conversations come and go.

use std::num::NonZeroU16;

use jiff::{SignedDuration, Timestamp};

use super::Audience;
use crate::room::Decision;
use crate::{ConversationId, Fact, ParticipantId, Place, Refusal, Role, Room, phrase};

impl Room {
    pub(crate) fn guest_deadline(&self) -> Option<Timestamp> {
        self.state.roster.expiries.values().copied().min()
    }
}

impl Decision<'_> {
    /// Adds a person, or changes their role. A guest starts in `general`, and a customer in their own conversation.
    pub(crate) fn give_role(
        &mut self,
        by: &ParticipantId,
        person: &ParticipantId,
        role: Role,
        until: Option<Timestamp>,
    ) -> Result<(), Refusal> {
        if *person == ParticipantId::owner() {
            return Err(Refusal::OwnerStays);
        }
        if person.is_reserved() || self.room.settings.agents.contains_key(person) {
            return Err(Refusal::NameTaken(person.to_string()));
        }
        if role == Role::Customer {
            self.add_customer(person, None)?;
            self.stop_jobs(by, |job| job.author == *person);
            return Ok(());
        }
        if self.room.role(person) == Ok(Role::Customer) {
            self.stop_serving(by, person);
        }
        self.emit(Audience::team(), Fact::RoleGiven { person: person.clone(), role, until });
        if role == Role::Guest {
            self.stop_jobs(by, |job| job.author == *person);
            self.admit(person, &ConversationId::general());
        }
        self.open_private_conversations();
        Ok(())
    }

    pub(crate) fn days_from_now(&self, days: NonZeroU16) -> Timestamp {
        self.now + SignedDuration::from_hours(24 * i64::from(days.get()))
    }

    /// One for each member who has none, if the settings want them.
    pub(crate) fn open_private_conversations(&mut self) {
        let people = self.room.state.roster.people().take_while(|_| self.room.settings.build.private);
        let lacking = people.filter(|(person, role)| {
            *role >= Role::Member && self.room.private_conversation(person).is_none()
        });
        for person in lacking.map(|(person, _)| person.clone()).collect::<Vec<_>>() {
            let name: String = person.chars().take(30).collect();
            let name = format!("jobs-{}", name.trim_end_matches(['-', '_']));
            let names = [name.clone()].into_iter().chain((2..1000).map(|number| format!("{name}-{number}")));
            let free =
                names.flat_map(|name| name.parse()).find(|id| !self.room.state.roster.has_conversation(id));
            if let Some(id) = free {
                self.emit(Place::at(&id, Audience::person(&person)), Fact::Opened { customer: None });
            }
        }
    }

    /// `label` is how they call themselves. Members are not told about customers.
    pub(crate) fn add_customer(
        &mut self,
        person: &ParticipantId,
        label: Option<&str>,
    ) -> Result<(), Refusal> {
        let own = ConversationId::of(person);
        if self.room.customer_of(&own).is_none() {
            if self.room.state.roster.has_conversation(&own) || own == ConversationId::DESK {
                return Err(Refusal::NameTaken(person.to_string()));
            }
            let opened = Fact::Opened { customer: Some(person.clone()) };
            self.record(Place::at(&own, Audience::desk_of(&own)), opened, label.map(Into::into), Vec::new());
        }
        self.emit(
            self.room.place(&own),
            Fact::RoleGiven { person: person.clone(), role: Role::Customer, until: None },
        );
        Ok(())
    }

    pub(crate) fn remove(&mut self, by: &ParticipantId, person: ParticipantId) -> Result<(), Refusal> {
        if person == ParticipantId::owner() {
            return Err(Refusal::OwnerStays);
        }
        let place = match self.room.role(&person)? {
            Role::Customer => {
                self.stop_serving(by, &person);
                self.room.place(&ConversationId::of(&person))
            }
            _ => Audience::team().into(),
        };
        self.stop_jobs(by, |job| job.author == person);
        self.stop(by, |turn| turn.person == person);
        if let Some(account) = self.room.account_of(&person).filter(|_| *by != person) {
            self.drop_deliveries(|it| it.order.chat == account.into());
            self.tell(account.into(), &phrase!("access-ended"));
        }
        self.emit(place, Fact::Removed { person });
        Ok(())
    }

    pub(crate) fn expire_guests(&mut self) {
        for (person, _) in self
            .room
            .state
            .roster
            .expiries
            .clone()
            .into_iter()
            .filter(|(_, until)| *until <= self.now)
            .collect::<Vec<_>>()
        {
            self.remove(&ParticipantId::room(), person)
                .expect("only people who are here expire, and never the owner");
        }
    }

    pub(crate) fn open(&mut self, id: &ConversationId) -> Result<(), Refusal> {
        if self.room.state.roster.has_conversation(id) || id.is_reserved() {
            return Err(Refusal::NameTaken(id.to_string()));
        }
        self.emit(self.room.place(id), Fact::Opened { customer: None });
        Ok(())
    }

    pub(crate) fn admit(&mut self, guest: &ParticipantId, id: &ConversationId) {
        self.emit(self.room.place(id), Fact::Admitted { person: guest.clone() });
    }
}

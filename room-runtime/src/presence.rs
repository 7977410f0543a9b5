//! Who is here. It is never stored.

use std::collections::BTreeMap;

use room_core::api::Presence;
use room_core::{ParticipantId, Role};

use crate::Seat;

/// What each client has said, by its number.
#[derive(Default)]
pub(crate) struct Present {
    last: u64,
    clients: BTreeMap<u64, (ParticipantId, Presence)>,
}

impl Present {
    pub fn people(&self) -> BTreeMap<ParticipantId, Presence> {
        let mut clients: Vec<_> = self.clients.values().cloned().collect();
        clients.sort();
        clients.into_iter().collect()
    }
}

/// One client's word for its person. Dropping it takes the word back.
pub struct Attendance {
    seat: Seat,
    client: Option<u64>,
}

impl Seat {
    /// Nobody hears of it before the first [`Attendance::set`].
    pub fn attend(&self) -> Attendance {
        Attendance { seat: self.clone(), client: None }
    }
}

impl Attendance {
    pub fn set(&mut self, mut presence: Presence) {
        let Self { seat, client } = self;
        let role = seat.read(|room| {
            // The whole team hears it, and not all of them may know the names of other conversations.
            presence.conversation.take_if(|id| {
                room.conversation(&seat.person, id).is_err()
                    || room.is_private(id)
                    || room.customer(id).is_some()
            });
            room.role(&seat.person)
        });
        if role.is_ok_and(|role| role > Role::Customer) {
            seat.room.hub.change_presence(|present| {
                let client = *client.get_or_insert(present.last + 1);
                present.last = present.last.max(client);
                present.clients.insert(client, (seat.person.clone(), presence));
            });
        }
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        if let Some(client) = self.client {
            self.seat.room.hub.change_presence(|present| drop(present.clients.remove(&client)));
        }
    }
}

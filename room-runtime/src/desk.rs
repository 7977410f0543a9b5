//! What a seat can do with approvals and customers.

use jiff::Timestamp;
use room_core::api::{Approval, Forgotten, Inbox, Records};
use room_core::approval::{ApprovalId, Choice};
use room_core::{Command, ConversationId, ParticipantId, Role, Room, Seq, phrase};

use crate::{Error, Seat};

impl Seat {
    /// Those that are pending, oldest first.
    pub async fn approvals(&self) -> Result<Vec<Approval>, Error> {
        let audiences = self.audiences()?;
        self.view(|room, records| {
            let seen = room.pending().filter(|it| audiences.includes(&it.place.audience));
            let cards = seen.filter_map(|it| {
                let may_decide = room.require_decider(&self.person, &it.proposal).is_ok();
                Some(Approval { may_decide, ..room.card(it.seq, records)? })
            });
            cards.collect()
        })
        .await
    }

    pub async fn decide(&self, approval: ApprovalId, choice: Choice) -> Result<Seq, Error> {
        self.ask(Command::Decide { by: self.person.clone(), approval, choice }).await
    }

    pub async fn inbox(&self) -> Result<Inbox, Error> {
        self.read(|room| room.role(&self.person)?.require(Role::Approver, phrase!("to-see-desk")))?;
        let now = Timestamp::now();
        self.view(|room, records| room.inbox(now, records)).await
    }

    /// Erases a customer's conversation, and answers once no copy is left in the store.
    pub async fn forget(&self, customer: ParticipantId) -> Result<Forgotten, Error> {
        let copies = self.room.read(|room| {
            room.copies_of(&customer).iter().map(|copy| copy.say(room.settings().language)).collect()
        });
        let (conversation, mut commits) = (ConversationId::of(&customer), self.room.hub.commits.subscribe());
        self.ask(Command::Forget { by: self.person.clone(), customer }).await?;
        while self.room.read(|room| room.is_erasing(&conversation)) {
            tokio::select! {
                _ = commits.changed() => {}
                () = self.room.closed() => return Err(Error::Closed),
            }
        }
        Ok(Forgotten { copies })
    }

    /// Makes a view from the state, and from those events that this seat may see.
    pub async fn view<T>(&self, make: impl Fn(&Room, &Records) -> T) -> Result<T, Error> {
        Ok(self.room.hub.view(self.audiences()?, make).await?)
    }
}

//! Commits on their way to and from a teammate's clone.

use room_core::access::Audiences;
use room_core::api::{Branch, Held, MAX_HELD, Pushed};
use room_core::port::{Commit, Fault, Key, Pack};
use room_core::{Command, Refusal, Role, Room, phrase};

use crate::actor::Request;
use crate::{Error, Seat};

impl From<Fault> for Error {
    fn from(Fault(cause): Fault) -> Self {
        Refusal::Usage(cause.into()).into()
    }
}

impl Seat {
    /// After taking in people's commits, as before a job.
    pub async fn branch(&self, held: &Held) -> Result<Branch, Error> {
        self.check_pull(held)?;
        self.room.hub.sync(&self.room.mailbox).await?;
        Ok(self.room.hub.repository()?.offer(&held.has).await?)
    }

    /// What a clone lacks of `tip`, which must be on the room's branch.
    pub async fn pack(&self, tip: &Commit, held: &Held) -> Result<Pack, Error> {
        self.check_pull(held)?;
        Ok(self.room.hub.repository()?.pack(tip, &held.has).await?)
    }

    /// For refusing a push before its pack is read.
    pub fn check_push(&self) -> Result<(), Refusal> {
        self.read(|room| room.check_push(&self.person))
    }

    /// Opens a job for the commits up to `head`, unless this person has pushed it before.
    pub async fn push(&self, head: &Commit, pack: Pack) -> Result<Pushed, Error> {
        let (hub, before) = (&self.room.hub, self.room.read(Room::seq));
        let key = Key { author: self.person.clone(), key: format!("\npush {head}") };
        let prompt = match hub.store.receipts(vec![key.clone()]).await?.into_iter().next() {
            Some((_, prompt)) => prompt,
            None => {
                self.check_push()?;
                let received = hub.repository()?.receive(head, pack).await?;
                self.check()?;
                let command = Command::Push { by: self.person.clone(), received };
                Request { key: Some(key), ..command.into() }.ask(&self.room.mailbox).await?
            }
        };
        let id = hub.event(Audiences::everything(), prompt).await?.and_then(|event| event.fact.job());
        Ok(Pushed { job: self.job(id.ok_or(Refusal::UnknownMessage)?).await?, is_new: prompt > before })
    }

    fn check_pull(&self, held: &Held) -> Result<(), Refusal> {
        self.read(|room| room.role(&self.person)?.require(Role::Member, phrase!("to-exchange-commits")))?;
        match held.has.len() {
            0..=MAX_HELD => Ok(()),
            _ => Err(Refusal::Usage(format!("`has` may name {MAX_HELD} commits at most.").into())),
        }
    }
}

//! The place of a bot, which carries messages for many people and so sees everything.

use std::sync::Arc;

use room_core::access::Audiences;
use room_core::api::{BotStatus, Records};
use room_core::port::{Key, Query};
use room_core::{Command, Event, ParticipantId, Room, Seq};
use tokio::sync::watch;

use crate::actor::{Aliases, Request};
use crate::{Error, RoomHandle};

#[derive(Clone)]
pub struct Courier(RoomHandle);

/// The names under which a command is stored. They are the bot's own.
#[derive(Debug, Clone, Default)]
pub struct Names {
    /// Makes the command safe to repeat.
    pub key: Option<String>,
    /// Names to find an event by: `event`, or else the message that the command posts.
    pub aliases: Vec<String>,
    pub event: Option<Seq>,
}

impl RoomHandle {
    pub fn courier(&self) -> Courier {
        Courier(self.clone())
    }
}

impl Courier {
    pub fn read<T>(&self, look: impl FnOnce(&Room) -> T) -> T {
        self.0.read(look)
    }

    /// Changes with each commit.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.0.hub.commits.subscribe()
    }

    /// Answers once the command is stored.
    pub async fn ask(&self, command: Command, names: Names) -> Result<(), Error> {
        let aliases = Aliases { names: names.aliases.into_iter().map(key).collect(), event: names.event };
        Request { key: names.key.map(key), aliases, ..command.into() }.ask(&self.0.mailbox).await.map(drop)
    }

    /// What was stored under a key or an alias.
    pub async fn find(&self, name: String) -> Result<Option<Seq>, Error> {
        Ok(self.0.hub.store.receipts(vec![key(name)]).await?.pop().map(|(_, seq)| seq))
    }

    pub async fn view<T>(&self, make: impl Fn(&Room, &Records) -> T) -> Result<T, Error> {
        Ok(self.0.hub.view(Audiences::everything(), make).await?)
    }

    pub async fn events(&self, query: Query) -> Result<Vec<Event>, Error> {
        Ok(self.0.hub.store.events(query).await?)
    }

    pub async fn file(&self, event: Seq, index: usize) -> Result<Option<Arc<[u8]>>, Error> {
        Ok(self.0.hub.store.file(event, index).await?)
    }

    /// A running turn's reply so far.
    pub fn streamed(&self, turn: Seq) -> Option<Arc<str>> {
        self.0.hub.streamed(turn)
    }

    pub fn set_status(&self, status: BotStatus) {
        self.0.hub.set_bot(status);
    }
}

/// No person can be called `room`, so these keys meet nobody's.
fn key(key: String) -> Key {
    Key { author: ParticipantId::room(), key }
}

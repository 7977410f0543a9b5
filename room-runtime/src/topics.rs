//! What a seat can find: topics, and words.

use jiff::Timestamp;
use room_core::api::{Found, Page, Topic};
use room_core::port::{Query, TopicQuery};
use room_core::search::Search;
use room_core::topic::TopicId;
use room_core::{Refusal, Seq};

use crate::{Error, Seat};

impl Seat {
    /// The one with the latest message first.
    pub async fn topics(&self, page: &Page) -> Result<Vec<Topic>, Error> {
        let query = TopicQuery {
            audiences: self.audiences()?,
            conversation: page.conversation.as_ref().map(|name| self.conversation(name)).transpose()?,
            id: None,
            before: page.before.unwrap_or(Seq(u64::MAX)),
            limit: page.size(),
        };
        let (digests, now) = (self.room.hub.store.topics(query).await?, Timestamp::now());
        Ok(self.room.read(|room| digests.iter().map(|digest| room.topic(digest, now)).collect()))
    }

    pub async fn topic(&self, id: TopicId) -> Result<Topic, Error> {
        let digest = self.room.hub.digest(self.audiences()?, id).await?.ok_or(Refusal::UnknownTopic(id))?;
        Ok(self.room.read(|room| room.topic(&digest, Timestamp::now())))
    }

    /// Newest first.
    pub async fn search(&self, words: &str, page: &Page) -> Result<Vec<Found>, Error> {
        let search: Search = words.parse()?;
        let query = Query {
            conversation: page.conversation.as_ref().map(|name| self.conversation(name)).transpose()?,
            before: page.before.unwrap_or(Seq(u64::MAX)),
            ..Query::search(self.audiences()?, search.clone(), page.size())
        };
        let events = self.room.hub.store.events(query).await?;
        // Long messages take a while to mark.
        let marked = move || events.iter().rev().filter_map(|event| Found::of(event, &search)).collect();
        tokio::task::spawn_blocking(marked).await.map_err(|_| Error::Closed)
    }
}

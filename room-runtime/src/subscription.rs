//! One viewer's stream: every event after a `seq` that they may see, once and in order, then the live ones.

use futures_util::Stream;
use room_core::access::Audiences;
use room_core::port::Query;
use room_core::{Fact, Seq};
use tokio::sync::broadcast::error::RecvError;

use crate::hub::Feed;
use crate::{Error, Seat, Update, Updates};

struct Subscription {
    seat: Seat,
    audiences: Audiences,
    /// The last event dealt with, visible or not.
    after: Seq,
    feed: Feed,
}

impl Seat {
    /// Starts after `after`, or from now. Nobody waits for a slow subscriber: it is served from the store
    /// until it has caught up. The stream ends when the room stops or this seat is signed out.
    pub fn subscribe(&self, after: Option<Seq>) -> Result<impl Stream<Item = Updates> + Send + use<>, Error> {
        let feed = self.room.hub.listen().ok_or(Error::Closed)?;
        let after = after.map_or(feed.head, |after| after.min(feed.head));
        let subscription = Subscription { seat: self.clone(), audiences: self.audiences()?, after, feed };
        Ok(futures_util::stream::unfold(subscription, |mut subscription| async {
            loop {
                let mut updates = subscription.next().await.ok()?;
                updates.retain(|update| subscription.audiences.includes(update.audience()));
                if !updates.is_empty() {
                    return Some((updates, subscription));
                }
            }
        }))
    }
}

impl Subscription {
    async fn next(&mut self) -> Result<Updates, Error> {
        if self.after < self.feed.head {
            self.audiences = self.seat.audiences()?;
            let query = Query {
                after: self.after,
                before: self.feed.head.next(),
                ..Query::new(self.audiences.clone())
            };
            let page = self.seat.room.hub.store.events(query).await?;
            self.after = page.last().map_or(self.feed.head, |event| event.seq);
            return Ok(page.into_iter().map(Update::of_event).collect());
        }
        if !self.feed.signals.is_empty() {
            return Ok(std::mem::take(&mut self.feed.signals));
        }
        match self.feed.live.recv().await {
            Ok(updates) => {
                self.seat.check()?;
                let mut events = updates.iter().filter_map(|update| update.event());
                self.after = events.clone().next_back().map_or(self.after, |event| event.seq);
                if events.clone().any(|event| event.fact.changes_access()) {
                    self.audiences = self.seat.audiences()?;
                }
                // They may be new to the team.
                if events.any(
                    |it| matches!(&it.fact, Fact::RoleGiven { person, .. } if *person == self.seat.person),
                ) {
                    self.feed.signals.extend(self.seat.room.hub.presence());
                }
                Ok(updates.to_vec())
            }
            Err(RecvError::Lagged(_)) => {
                self.feed = self.seat.room.hub.listen().ok_or(Error::Closed)?;
                Ok(Updates::new())
            }
            Err(RecvError::Closed) => Err(Error::Closed),
        }
    }
}

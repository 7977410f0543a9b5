//! Each topic's digest.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use room_core::access::Audiences;
use room_core::port::{Query, TopicQuery};
use room_core::topic::{Digest, Refiling, TopicId};
use room_core::{Event, Fact};
use rusqlite::{Connection, params};

use crate::read::{self, VISIBLE};
use crate::{Failure, ROOM, signed};

pub fn list(connection: &Connection, query: &TopicQuery) -> Result<Vec<Digest>, Failure> {
    let conversation = if query.conversation.is_some() { "conversation = ?3" } else { "?3 IS NULL" };
    let id = if query.id.is_some() { "id = ?4" } else { "?4 IS NULL" };
    let mut select = connection.prepare_cached(&format!(
        "SELECT digest FROM topics WHERE room = ?1 AND {VISIBLE} AND {conversation} AND {id} AND last < ?5
         ORDER BY last DESC"
    ))?;
    let (audiences, id) = (serde_json::to_string(&query.audiences)?, query.id.map(|id| id.0));
    let values = params![ROOM, audiences, query.conversation.as_deref(), id, signed(query.before.0)];
    let digests =
        select.query_and_then(values, |row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?))?;
    digests.take(query.limit).collect()
}

/// The digests that a batch changes. Each is read and written once, however many of its events there are.
#[derive(Default)]
pub struct Changes(BTreeMap<TopicId, Option<Digest>>);

impl Changes {
    /// Takes an event that has just been inserted.
    pub fn add(&mut self, connection: &Connection, event: &Event) -> Result<(), Failure> {
        if let Fact::Refiled(refiling) = &event.fact {
            return self.refile(connection, refiling);
        }
        let Some(id) = event.place.topic.filter(|_| Digest::heeds(event)) else { return Ok(()) };
        let digest = match self.0.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(list(connection, &TopicQuery::one(Audiences::everything(), id))?.pop())
            }
        };
        Digest::fold(digest, event);
        Ok(())
    }

    fn refile(
        &mut self,
        connection: &Connection,
        Refiling { from, to, round, .. }: &Refiling,
    ) -> Result<(), Failure> {
        connection.execute(
            "UPDATE events SET topic = ?3 WHERE room = ?1 AND topic = ?2 AND (?4 IS NULL OR coalesce(round, seq) = ?4)",
            (ROOM, from.0, to.0, round.map(|round| signed(round.0))),
        )?;
        for id in [*from, *to] {
            let (mut digest, mut query) =
                (None, Query { topic: Some(id), ..Query::new(Audiences::everything()) });
            while let page @ [.., last] = &read::events(connection, &query)?[..] {
                page.iter().for_each(|event| Digest::refold(&mut digest, event));
                query.after = last.seq;
            }
            self.0.insert(id, digest);
        }
        Ok(())
    }

    pub fn write(self, connection: &Connection) -> Result<(), Failure> {
        for (id, digest) in self.0 {
            let Some(digest) = digest.filter(|digest| !digest.is_empty()) else {
                connection.execute("DELETE FROM topics WHERE room = ? AND id = ?", (ROOM, id.0))?;
                continue;
            };
            let mut write = connection.prepare_cached(
                "INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET last = excluded.last, digest = excluded.digest",
            )?;
            let Digest { conversation, audience, last, .. } = &digest;
            let json = serde_json::to_string(&digest)?;
            write.execute((ROOM, id.0, &**conversation, audience.as_str(), signed(last.0), json))?;
        }
        Ok(())
    }
}

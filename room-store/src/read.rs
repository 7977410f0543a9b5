use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use room_core::access::Audiences;
use room_core::budget::{Tally, Usage, Usd};
use room_core::port::{Key, MAX_PAGE_BYTES, Query, Total};
use room_core::topic::TopicId;
use room_core::{Event, Place, Seq, State};
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::{Failure, ROOM, search, shelf_name, signed};

/// Matches a row's audience with those held, which are `?2`, as JSON.
pub const VISIBLE: &str =
    "EXISTS (SELECT 1 FROM json_each(?2) WHERE substr(audience, 1, length(value)) = value)";

pub fn events(connection: &Connection, query: &Query) -> Result<Vec<Event>, Failure> {
    // Plain equalities, where they are asked for, let SQLite use the index.
    let conversation = if query.conversation.is_some() { "conversation = ?3" } else { "?3 IS NULL" };
    let shelf = if query.shelf.is_some() { "shelf = ?4" } else { "?4 IS NULL" };
    let among = if query.among.is_some() { "seq IN (SELECT value FROM json_each(?7))" } else { "?7 IS NULL" };
    let topic = if query.topic.is_some() { "topic = ?8" } else { "?8 IS NULL" };
    let job = if query.job.is_some() { "job = ?10" } else { "?10 IS NULL" };
    let round = if query.round.is_some() { "round = ?11 AND round < seq" } else { "?11 IS NULL" };
    // A search walks the index of words, in order, and stops with the page.
    let (from, place, search) = match (&query.search, query.topic) {
        (Some(_), _) => ("words CROSS JOIN events ON seq = words.rowid", "words.rowid", "words MATCH ?9"),
        (None, Some(_)) => ("events INDEXED BY events_by_topic", "seq", "?9 IS NULL"),
        (None, None) if query.job.is_some() => ("events INDEXED BY events_by_job", "seq", "?9 IS NULL"),
        (None, None) if query.round.is_some() => ("events INDEXED BY events_by_round", "seq", "?9 IS NULL"),
        (None, None) => ("events", "seq", "?9 IS NULL"),
    };
    let order = if query.latest { "DESC" } else { "ASC" };
    let mut select = connection.prepare_cached(&format!(
        "SELECT seq, at_nanos, audience, conversation, round, parent, fact, text, files, topic FROM {from}
         WHERE room = ?1 AND {VISIBLE} AND {conversation} AND {shelf} AND {among} AND {topic} AND {job} AND {round}
         AND {search} AND {place} > ?5 AND {place} < ?6 ORDER BY {place} {order}"
    ))?;
    let mut rows = select.query(params![
        ROOM,
        serde_json::to_string(&query.audiences)?,
        query.conversation.as_deref(),
        query.shelf.map(shelf_name),
        signed(query.after.0),
        signed(query.before.0),
        query.among.as_ref().map(serde_json::to_string).transpose()?,
        query.topic.map(|topic| topic.0),
        query.search.as_ref().map(|search| search::expression(search, query)),
        query.job.map(|job| job.0),
        query.round.map(|round| signed(round.0)),
    ])?;
    let (mut events, mut bytes) = (Vec::new(), 0);
    while events.len() < query.limit
        && bytes < MAX_PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        bytes += events.push_mut(event(row)?).text().len();
    }
    if query.latest {
        events.reverse();
    }
    Ok(events)
}

fn event(row: &Row<'_>) -> Result<Event, Failure> {
    let text = |column| Ok::<_, Failure>(row.get_ref(column)?.as_str_or_null()?);
    Ok(Event {
        seq: Seq(unsigned(row, 0)?.unwrap_or_default()),
        at: Timestamp::from_nanosecond(row.get::<_, i64>(1)?.into())?,
        place: Place {
            audience: row.get_ref(2)?.as_str()?.into(),
            conversation: text(3)?.map(str::parse).transpose()?,
            round: unsigned(row, 4)?.map(Seq),
            parent: unsigned(row, 5)?.map(Seq),
            topic: row.get::<_, Option<u32>>(9)?.map(TopicId),
        },
        fact: serde_json::from_str(row.get_ref(6)?.as_str()?)?,
        text: text(7)?.map(Into::into),
        files: text(8)?.map(serde_json::from_str).transpose()?.unwrap_or_default(),
    })
}

pub fn file(connection: &Connection, event: Seq, index: usize) -> Result<Option<Arc<[u8]>>, Failure> {
    let mut select =
        connection.prepare_cached("SELECT content FROM files WHERE room = ? AND seq = ? AND place = ?")?;
    let key = (ROOM, signed(event.0), signed(index as u64));
    Ok(select.query_one(key, |row| Ok(row.get_ref(0)?.as_blob()?.into())).optional()?)
}

pub fn snapshot(connection: &Connection) -> Result<Option<State>, Failure> {
    let json: Option<String> = connection
        .query_one("SELECT state FROM snapshots WHERE room = ?", [ROOM], |row| row.get(0))
        .optional()?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}

pub fn receipts(connection: &Connection, keys: Vec<Key>) -> Result<Vec<(Key, Seq)>, Failure> {
    let mut select =
        connection.prepare_cached("SELECT seq FROM receipts WHERE room = ? AND author = ? AND key = ?")?;
    let mut found = Vec::new();
    for key in keys {
        let seq = select.query_one((ROOM, &*key.author, &key.key), |row| unsigned(row, 0)).optional()?;
        found.extend(seq.flatten().map(|seq| (key, Seq(seq))));
    }
    Ok(found)
}

pub fn totals(connection: &Connection, audiences: &Audiences, since: Date) -> Result<Vec<Total>, Failure> {
    let mut select = connection.prepare_cached(&format!(
        "SELECT day, agent, sum(replies), sum(millis), sum(input_tokens), sum(output_tokens), sum(cost_millionths)
         FROM totals WHERE room = ?1 AND {VISIBLE} AND day >= ?3 GROUP BY day, agent ORDER BY day, agent"
    ))?;
    let totals =
        select.query_and_then((ROOM, serde_json::to_string(audiences)?, since.to_string()), |row| {
            let usage = Usage {
                input_tokens: unsigned(row, 4)?.unwrap_or_default(),
                output_tokens: unsigned(row, 5)?.unwrap_or_default(),
                cost_usd: unsigned(row, 6)?.map(Usd::from_millionths),
            };
            Ok(Total {
                day: row.get_ref(0)?.as_str()?.parse()?,
                agent: row.get_ref(1)?.as_str()?.parse()?,
                tally: Tally { replies: row.get(2)?, millis: unsigned(row, 3)?.unwrap_or_default(), usage },
            })
        })?;
    totals.collect()
}

fn unsigned(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(i64::unsigned_abs))
}

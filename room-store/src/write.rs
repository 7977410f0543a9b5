use room_core::budget::Charge;
use room_core::port::{Batch, StoreError};
use room_core::{Event, Fact, Seq};
use rusqlite::{Connection, TransactionBehavior, params};

use crate::{Failure, ROOM, search, shelf_name, signed, topics};

pub fn append(connection: &mut Connection, expected: Seq, batch: &Batch) -> Result<(), Failure> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let last: Option<i64> = transaction
        .prepare_cached("SELECT max(seq) FROM events WHERE room = ?")?
        .query_one([ROOM], |row| row.get(0))?;
    if last.unwrap_or(0) != signed(expected.0) {
        return Err(StoreError::Moved.into());
    }
    let mut topics = topics::Changes::default();
    for event in &batch.events {
        insert(&transaction, event)?;
        search::add(&transaction, event)?;
        topics.add(&transaction, event)?;
        if let Fact::Charged(charge) = &event.fact {
            add_to_totals(&transaction, charge)?;
        }
    }
    topics.write(&transaction)?;
    for (key, seq) in &batch.receipts {
        let mut insert = transaction.prepare_cached("REPLACE INTO receipts VALUES (?, ?, ?, ?)")?;
        insert.execute((ROOM, &*key.author, &key.key, signed(seq.0)))?;
    }
    if let Some(state) = &batch.snapshot {
        transaction.execute("REPLACE INTO snapshots VALUES (?, ?)", (ROOM, serde_json::to_string(state)?))?;
    }
    Ok(transaction.commit()?)
}

fn insert(connection: &Connection, event: &Event) -> Result<(), Failure> {
    let Event { seq, at, place, fact, text, files } = event;
    connection.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
        params![
            ROOM,
            signed(seq.0),
            i64::try_from(at.as_nanosecond())?,
            place.audience.as_str(),
            place.conversation.as_deref(),
            fact.shelf().map(shelf_name),
            place.round.map(|round| signed(round.0)),
            place.parent.map(|parent| signed(parent.0)),
            place.topic.map(|topic| topic.0),
            fact.job().map(|job| job.0),
            serde_json::to_string(fact)?,
            (!files.is_empty()).then(|| serde_json::to_string(files)).transpose()?,
            text.as_deref(),
        ],
    )?;
    for (index, file) in (0..).zip(files) {
        if let Some(content) = &file.content {
            let mut insert = connection.prepare_cached("INSERT INTO files VALUES (?, ?, ?, ?)")?;
            insert.execute((ROOM, signed(seq.0), signed(index), &**content))?;
        }
    }
    Ok(())
}

fn add_to_totals(connection: &Connection, charge: &Charge) -> Result<(), Failure> {
    let Charge { day, agent, audience, tally, .. } = charge;
    let mut add = connection.prepare_cached(
        "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
             replies = replies + excluded.replies,
             millis = millis + excluded.millis,
             input_tokens = input_tokens + excluded.input_tokens,
             output_tokens = output_tokens + excluded.output_tokens,
             cost_millionths =
                 coalesce(cost_millionths + excluded.cost_millionths, cost_millionths, excluded.cost_millionths)",
    )?;
    // An engine's absurd figure must not overflow the sum, and so fail every later commit.
    let figure = |number: u64| signed(number.min(1 << 40));
    add.execute(params![
        ROOM,
        day.to_string(),
        &**agent,
        audience.as_str(),
        tally.replies,
        figure(tally.millis),
        figure(tally.usage.input_tokens),
        figure(tally.usage.output_tokens),
        tally.usage.cost_usd.map(|cost| figure(cost.millionths())),
    ])?;
    Ok(())
}

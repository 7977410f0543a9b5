use room_core::{ConversationId, Seq};
use rusqlite::Connection;

use crate::{Failure, ROOM, signed};

pub fn bodies(
    connection: &mut Connection,
    conversation: &ConversationId,
    before: Seq,
) -> Result<(), Failure> {
    const THESE: &str = "room = ?1 AND conversation = ?2 AND seq < ?3";
    let these = (ROOM, &**conversation, signed(before.0));
    let transaction = connection.transaction()?;
    transaction.execute(
        &format!("DELETE FROM files WHERE room = ?1 AND seq IN (SELECT seq FROM events WHERE {THESE})"),
        these,
    )?;
    transaction.execute(
        &format!("DELETE FROM words WHERE rowid IN (SELECT seq FROM events WHERE {THESE})"),
        these,
    )?;
    transaction.execute(
        &format!("DELETE FROM topics WHERE room = ?1 AND id IN (SELECT topic FROM events WHERE {THESE})"),
        these,
    )?;
    transaction.execute(
        &format!("UPDATE events SET text = NULL, files = NULL, shelf = NULL WHERE {THESE}"),
        these,
    )?;
    Ok(transaction.commit()?)
}

/// Deleted rows linger in free pages, in the gaps of used ones and in the write-ahead log, and deleted words in
/// their index. Only writing both anew is sure to leave none.
pub fn leftovers(connection: &Connection) -> Result<(), Failure> {
    connection.execute_batch("INSERT INTO words (words) VALUES ('optimize'); VACUUM")?;
    let is_busy: bool = connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_busy { Err("another program is reading the database".into()) } else { Ok(()) }
}

//! The index of words. Beside an event's words it holds marks for its audience and conversation, so that a search
//! never steps through matches that its asker may not see. No word can pass for a mark or its start, which is `/` or `#`.

use room_core::Event;
use room_core::access::Audiences;
use room_core::port::Query;
use room_core::search::{Search, indexed};
use rusqlite::Connection;

use crate::{Failure, signed};

pub fn add(connection: &Connection, event: &Event) -> Result<(), Failure> {
    if let Some(mut words) = indexed(event) {
        words.extend(event.place.audience.holders().flat_map(|holder| [" /", holder]));
        words.extend(event.place.conversation.iter().flat_map(|id| [" #", id]));
        let mut insert = connection.prepare_cached("INSERT INTO words (rowid, folded) VALUES (?, ?)")?;
        insert.execute((signed(event.seq.0), words))?;
    }
    Ok(())
}

/// In FTS5's own language, with everything that was typed inside quotes.
pub fn expression(search: &Search, query: &Query) -> String {
    let any = |phrases: &[String], end: &str| {
        let quoted: Vec<_> =
            phrases.iter().map(|it| format!("\"{}\"{end}", it.replace('"', "\"\""))).collect();
        format!("({})", quoted.join(" OR "))
    };
    let terms = search.terms.iter().map(|term| any(&term.forms, if term.is_prefix { " *" } else { "" }));
    let held: Vec<_> = query.audiences.iter().map(|audience| format!("/{}", audience.as_str())).collect();
    let held = (!held.is_empty() && query.audiences != Audiences::everything()).then(|| any(&held, ""));
    let conversation = query.conversation.as_ref().map(|id| any(&[format!("#{id}")], ""));
    terms.chain(held).chain(conversation).collect::<Vec<_>>().join(" AND ")
}

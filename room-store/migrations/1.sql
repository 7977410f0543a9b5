CREATE TABLE events (
    room         TEXT    NOT NULL,
    seq          INTEGER NOT NULL,
    at_nanos     INTEGER NOT NULL,
    audience     TEXT    NOT NULL,
    conversation TEXT,
    shelf        TEXT,
    round        INTEGER,
    parent       INTEGER,
    fact         TEXT    NOT NULL, -- JSON
    files        TEXT,             -- JSON: their names and sizes; may be erased
    text         TEXT,             -- last, so that filtering never reads it; may be erased
    UNIQUE (room, seq)
) STRICT;

CREATE INDEX events_by_shelf ON events (room, conversation, shelf, seq) WHERE shelf IS NOT NULL;

CREATE TABLE files (
    room    TEXT    NOT NULL,
    seq     INTEGER NOT NULL,
    place   INTEGER NOT NULL, -- among its event's files
    content BLOB    NOT NULL,
    UNIQUE (room, seq, place)
) STRICT;

CREATE TABLE receipts (
    room   TEXT    NOT NULL,
    author TEXT    NOT NULL,
    key    TEXT    NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (room, author, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE totals (
    room            TEXT    NOT NULL,
    day             TEXT    NOT NULL,
    agent           TEXT    NOT NULL,
    audience        TEXT    NOT NULL,
    replies         INTEGER NOT NULL,
    millis          INTEGER NOT NULL,
    input_tokens    INTEGER NOT NULL,
    output_tokens   INTEGER NOT NULL,
    cost_millionths INTEGER, -- NULL is unknown, not free
    PRIMARY KEY (room, day, agent, audience)
) STRICT, WITHOUT ROWID;

CREATE TABLE snapshots (
    room  TEXT PRIMARY KEY,
    state TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE events (
    room         TEXT    NOT NULL,
    seq          INTEGER NOT NULL,
    at_nanos     INTEGER NOT NULL,
    audience     TEXT    NOT NULL,
    conversation TEXT,
    shelf        TEXT,
    round        INTEGER,
    parent       INTEGER,
    topic        INTEGER,          -- changes with a merge or a move
    job          INTEGER,
    fact         TEXT    NOT NULL, -- JSON
    files        TEXT,             -- JSON: their names and sizes; may be erased
    text         TEXT,             -- last, so that filtering never reads it; may be erased
    UNIQUE (room, seq)
) STRICT;

CREATE INDEX events_by_shelf ON events (room, conversation, shelf, seq) WHERE shelf IS NOT NULL;

CREATE INDEX events_by_topic ON events (room, topic, seq) WHERE topic IS NOT NULL;

-- Without a round's first event, so that a message which leads to nothing costs nothing here.
CREATE INDEX events_by_round ON events (room, round, seq) WHERE round < seq;

CREATE INDEX events_by_job ON events (room, job, seq) WHERE job IS NOT NULL;

-- A row's id is its event's seq. It is given words that are already folded, and marks for where they stand.
CREATE VIRTUAL TABLE words USING fts5 (folded, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '/#-_'");

CREATE TABLE topics (
    room         TEXT    NOT NULL,
    id           INTEGER NOT NULL,
    conversation TEXT    NOT NULL,
    audience     TEXT    NOT NULL,
    last         INTEGER NOT NULL, -- the seq of its last message
    digest       TEXT    NOT NULL, -- JSON
    UNIQUE (room, id)
) STRICT;

CREATE INDEX topics_by_last ON topics (room, last);
CREATE INDEX topics_by_conversation ON topics (room, conversation, last);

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

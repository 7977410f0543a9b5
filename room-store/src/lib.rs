//! Stores a room's log in SQLite.

mod erase;
mod read;
mod search;
mod topics;
mod write;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use jiff::civil::Date;
use room_core::access::Audiences;
use room_core::port::{Batch, Key, Query, Store, StoreError, TopicQuery, Total};
use room_core::topic::Digest;
use room_core::{ConversationId, Event, Seq, Shelf, State};
use rusqlite::Connection;
use rusqlite_migration::{M, MigrationDefinitionError, Migrations};

const MIGRATIONS: &[M<'_>] = &[M::up(include_str!("../migrations/1.sql"))];

/// A file holds one room. Rows name it all the same, so that they can move to a database that rooms share.
const ROOM: &str = "main";

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Sqlite {
    writer: Arc<Mutex<Connection>>,
    /// Of its own, so that reading history never waits for a commit.
    reader: Arc<Mutex<Connection>>,
    /// Likewise, so that nothing waits for a slow search.
    searcher: Arc<Mutex<Connection>>,
    _lock: File,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(
        "This room is already running: another process holds {0}. Use that one (`room open`), or stop it first."
    )]
    InUse(PathBuf),
    #[error("{0} was written by a newer version of Room. Upgrade Room to open it.")]
    TooNew(PathBuf),
    #[error("{0} cannot be opened: {1}. Check the disk and the file's permissions, or restore a copy.")]
    Failed(PathBuf, Failure),
}

impl Sqlite {
    /// Opens or creates a database, and keeps other rooms out of it until dropped.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let failed = |error: Failure| match error.downcast_ref() {
            Some(rusqlite_migration::Error::MigrationDefinition(
                MigrationDefinitionError::DatabaseTooFarAhead,
            )) => OpenError::TooNew(path.into()),
            _ => OpenError::Failed(path.into(), error),
        };
        let lock = File::create(path.with_extension("lock")).map_err(|error| failed(error.into()))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse(path.into()),
            TryLockError::Error(error) => failed(error.into()),
        })?;
        let writer = set_up(path).map_err(failed)?;
        let reader =
            || Connection::open(path).map(|it| Arc::new(it.into())).map_err(|error| failed(error.into()));
        Ok(Self { writer, reader: reader()?, searcher: reader()?, _lock: lock })
    }
}

fn set_up(path: &Path) -> Result<Arc<Mutex<Connection>>, Failure> {
    let mut connection = Connection::open(path)?;
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
    Ok(Arc::new(connection.into()))
}

async fn on<T: Send + 'static>(
    connection: &Arc<Mutex<Connection>>,
    work: impl FnOnce(&mut Connection) -> Result<T, Failure> + Send + 'static,
) -> Result<T, StoreError> {
    let connection = connection.clone();
    let done = tokio::task::spawn_blocking(move || {
        work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner))
    });
    done.await.unwrap_or_else(|panic| Err(panic.into())).map_err(|error| match error.downcast() {
        Ok(error) => *error,
        Err(error) => StoreError::Failed(error.to_string()),
    })
}

#[async_trait]
impl Store for Sqlite {
    async fn append(&self, expected: Seq, batch: Arc<Batch>) -> Result<(), StoreError> {
        on(&self.writer, move |connection| write::append(connection, expected, &batch)).await
    }

    async fn events(&self, query: Query) -> Result<Vec<Event>, StoreError> {
        let connection = if query.search.is_some() { &self.searcher } else { &self.reader };
        on(connection, move |connection| read::events(connection, &query)).await
    }

    async fn topics(&self, query: TopicQuery) -> Result<Vec<Digest>, StoreError> {
        on(&self.reader, move |connection| topics::list(connection, &query)).await
    }

    async fn file(&self, event: Seq, index: usize) -> Result<Option<Arc<[u8]>>, StoreError> {
        on(&self.reader, move |connection| read::file(connection, event, index)).await
    }

    async fn erase(&self, conversation: ConversationId, before: Seq) -> Result<(), StoreError> {
        on(&self.writer, move |connection| {
            erase::bodies(connection, &conversation, before)?;
            erase::leftovers(connection)
        })
        .await
    }

    async fn snapshot(&self) -> Result<Option<State>, StoreError> {
        on(&self.reader, |connection| read::snapshot(connection)).await
    }

    async fn receipts(&self, keys: Vec<Key>) -> Result<Vec<(Key, Seq)>, StoreError> {
        on(&self.writer, move |connection| read::receipts(connection, keys)).await
    }

    async fn totals(&self, audiences: Audiences, since: Date) -> Result<Vec<Total>, StoreError> {
        on(&self.reader, move |connection| read::totals(connection, &audiences, since)).await
    }
}

/// SQLite's integers are signed. Only "no bound" comes near the edge.
fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

fn shelf_name(shelf: Shelf) -> &'static str {
    match shelf {
        Shelf::Chat => "chat",
        Shelf::Notes => "notes",
        Shelf::Jobs => "jobs",
        Shelf::Logs => "logs",
    }
}

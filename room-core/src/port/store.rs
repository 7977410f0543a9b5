use std::sync::Arc;

use async_trait::async_trait;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::access::Audiences;
use crate::budget::Tally;
use crate::job::JobId;
use crate::search::Search;
use crate::topic::{Digest, TopicId};
use crate::{ConversationId, Event, ParticipantId, Seq, Shelf, State};

/// A page of events ends early once its texts reach this size.
pub const MAX_PAGE_BYTES: usize = 16 * 1024 * 1024;

/// Keeps one room's log. It holds no rules: it writes what it is given, and filters by what it is asked.
#[async_trait]
pub trait Store: Send + Sync {
    /// Stores all of a batch durably, or none of it. Fails with [`StoreError::Moved`] unless the log ends
    /// at `expected`. Each [`crate::Fact::Charged`] is added to the totals. A receipt replaces any with its key.
    /// Events are indexed by [`crate::search::indexed`], and folded into their topics' [`Digest`]s. A
    /// [`crate::Fact::Refiled`] changes the topic of earlier events, and both digests are then made anew.
    async fn append(&self, expected: Seq, batch: Arc<Batch>) -> Result<(), StoreError>;

    /// The matching events, oldest first.
    async fn events(&self, query: Query) -> Result<Vec<Event>, StoreError>;

    /// The matching topics, the one with the latest message first.
    async fn topics(&self, query: TopicQuery) -> Result<Vec<Digest>, StoreError>;

    /// The content of an event's file, by its place among them.
    async fn file(&self, event: Seq, index: usize) -> Result<Option<Arc<[u8]>>, StoreError>;

    /// Takes the text and files off a conversation's events before `before`, and those events off their
    /// shelves and out of search, and drops their topics' digests. When it returns, no copy is left in the store's own files.
    async fn erase(&self, conversation: ConversationId, before: Seq) -> Result<(), StoreError>;

    /// The last snapshot, if it can be read. It is only a cache of the log.
    async fn snapshot(&self) -> Result<Option<State>, StoreError>;

    /// What was answered to each of these keys that has been used.
    async fn receipts(&self, keys: Vec<Key>) -> Result<Vec<(Key, Seq)>, StoreError>;

    /// What each agent spent on each day from `since`, as far as the viewer may know. Oldest first.
    async fn totals(&self, audiences: Audiences, since: Date) -> Result<Vec<Total>, StoreError>;
}

#[derive(Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    pub receipts: Vec<(Key, Seq)>,
    /// The state after these events, now and then.
    pub snapshot: Option<State>,
}

/// Makes a command safe to repeat.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub author: ParticipantId,
    pub key: String,
}

#[derive(Debug, Clone)]
pub struct Query {
    pub audiences: Audiences,
    pub conversation: Option<ConversationId>,
    pub shelf: Option<Shelf>,
    pub topic: Option<TopicId>,
    /// The events of this round, but for the one that began it.
    pub round: Option<Seq>,
    /// By [`crate::Fact::job`].
    pub job: Option<JobId>,
    pub search: Option<Search>,
    /// Only these events.
    pub among: Option<Vec<Seq>>,
    /// Both bounds are exclusive.
    pub after: Seq,
    pub before: Seq,
    pub limit: usize,
    /// Take the last `limit` of the range, not the first.
    pub latest: bool,
}

impl Query {
    /// The first page of all that a viewer may see.
    pub fn new(audiences: Audiences) -> Self {
        let (after, before) = (Seq(0), Seq(u64::MAX));
        Self {
            audiences,
            conversation: None,
            shelf: None,
            topic: None,
            round: None,
            job: None,
            search: None,
            among: None,
            after,
            before,
            limit: 1000,
            latest: false,
        }
    }

    /// The end of one of a conversation's lists.
    pub fn latest(audiences: Audiences, conversation: ConversationId, shelf: Shelf, limit: usize) -> Self {
        Self {
            conversation: Some(conversation),
            shelf: Some(shelf),
            limit,
            latest: true,
            ..Self::new(audiences)
        }
    }

    /// The end of one of a job's lists.
    pub fn of_job(audiences: Audiences, job: JobId, shelf: Shelf) -> Self {
        Self { job: Some(job), shelf: Some(shelf), latest: true, ..Self::new(audiences) }
    }

    /// The last that a search finds.
    pub fn search(audiences: Audiences, search: Search, limit: usize) -> Self {
        Self { search: Some(search), limit, latest: true, ..Self::new(audiences) }
    }

    /// Those of these events that the viewer may see.
    pub fn among(audiences: Audiences, events: Vec<Seq>) -> Self {
        Self { among: Some(events), limit: usize::MAX, ..Self::new(audiences) }
    }
}

#[derive(Debug, Clone)]
pub struct TopicQuery {
    pub audiences: Audiences,
    pub conversation: Option<ConversationId>,
    pub id: Option<TopicId>,
    /// Only those whose last message is before this.
    pub before: Seq,
    pub limit: usize,
}

impl TopicQuery {
    pub fn one(audiences: Audiences, id: TopicId) -> Self {
        Self { audiences, conversation: None, id: Some(id), before: Seq(u64::MAX), limit: 1 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Total {
    pub day: Date,
    pub agent: ParticipantId,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("Something else wrote to the room's log. Nothing was stored; try again.")]
    Moved,
    #[error("The room's storage failed ({0}). Check the disk, then try again.")]
    Failed(String),
}

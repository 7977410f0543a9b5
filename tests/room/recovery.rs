//! A store that fails, and a room that starts again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use async_trait::async_trait;
use jiff::civil::Date;
use room::agents::Scripted;
use room::core::access::Audiences;
use room::core::port::{
    Batch, Engine, Failure, Key, Progress, Prompt, Query, Reply, Store, StoreError, TopicQuery, Total,
};
use room::core::settings::Agent;
use room::core::{ConversationId, Event, Seq, Settings, State};
use room::runtime::Error;
use room::store::Sqlite;
use tempfile::TempDir;

use crate::inside::{Inside, answers, ends_round, until};

/// Fails as many appends as it is told to, and counts what is done with it.
pub struct Watched {
    store: Sqlite,
    pub failures: AtomicUsize,
    appends: AtomicUsize,
    events_read: AtomicUsize,
    _folder: TempDir,
}

impl Watched {
    pub fn new() -> Arc<Self> {
        let folder = TempDir::new().unwrap();
        let store = Sqlite::open(&folder.path().join("room.db")).unwrap();
        Arc::new(Self {
            store,
            failures: 0.into(),
            appends: 0.into(),
            events_read: 0.into(),
            _folder: folder,
        })
    }
}

#[async_trait]
impl Store for Watched {
    async fn append(&self, expected: Seq, batch: Arc<Batch>) -> Result<(), StoreError> {
        if self.failures.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            return Err(StoreError::Failed("disk full".into()));
        }
        self.appends.fetch_add(1, SeqCst);
        self.store.append(expected, batch).await
    }

    async fn events(&self, query: Query) -> Result<Vec<Event>, StoreError> {
        self.store.events(query).await.inspect(|page| _ = self.events_read.fetch_add(page.len(), SeqCst))
    }

    async fn topics(&self, query: TopicQuery) -> Result<Vec<room_core::topic::Digest>, StoreError> {
        self.store.topics(query).await
    }

    async fn file(&self, event: Seq, index: usize) -> Result<Option<Arc<[u8]>>, StoreError> {
        self.store.file(event, index).await
    }

    async fn erase(&self, conversation: ConversationId, before: Seq) -> Result<(), StoreError> {
        self.store.erase(conversation, before).await
    }

    async fn snapshot(&self) -> Result<Option<State>, StoreError> {
        self.store.snapshot().await
    }

    async fn receipts(&self, keys: Vec<Key>) -> Result<Vec<(Key, Seq)>, StoreError> {
        self.store.receipts(keys).await
    }

    async fn totals(&self, audiences: Audiences, since: Date) -> Result<Vec<Total>, StoreError> {
        self.store.totals(audiences, since).await
    }
}

#[tokio::test]
async fn a_post_that_cannot_be_stored_has_no_effect_and_a_reply_is_stored_once_it_can_be() {
    let store = Watched::new();
    let breaking = store.clone();
    let engine = Scripted::new(move |prompt| {
        breaking.failures.store(1, SeqCst);
        Ok(prompt.message.replace("@bot", "re").into())
    });
    let room = Inside::start("", |it| {
        it.store(store.clone()).agent("bot".parse().unwrap(), Agent::default(), engine)
    })
    .await;
    let mut frames = room.listen().await;

    store.failures.store(1, SeqCst);
    assert!(matches!(room.room.owner().post("general", "@bot lost").await, Err(Error::Store(_))));
    room.say("@bot kept").await;
    let frames = until(&mut frames, ends_round).await;
    assert_eq!(answers(&frames), ["bot: re kept"]);
    assert!(!format!("{frames:?}").contains("lost"));
}

#[tokio::test]
async fn posts_share_commits_and_a_restart_reads_only_the_tail() {
    let (store, folder) = (Watched::new(), TempDir::new().unwrap());
    let start =
        async || room::Builder::new(&folder, Settings::empty()).store(store.clone()).start().await.unwrap();
    let room = start().await;
    futures_util::future::try_join_all((0..5100).map(|_| room.owner().post("general", "hi"))).await.unwrap();
    room.close().await;
    assert_eq!(room.owner().post("general", "late").await, Err(Error::Closed));
    assert!(store.appends.load(SeqCst) < 100);

    assert_eq!(start().await.read(|it| it.state().clone()), room.read(|it| it.state().clone()));
    assert!(store.events_read.load(SeqCst) < 1000);
}

#[tokio::test]
async fn an_overdue_turn_is_stopped_even_while_that_cannot_be_stored() {
    /// Breaks the store, and holds one more count of its `Arc<()>` for as long as it runs.
    struct Endless(Arc<Watched>, Arc<()>);
    #[async_trait]
    impl Engine for Endless {
        async fn reply(&self, _: &Prompt, _: &mut dyn Progress) -> Result<Reply, Failure> {
            let _running = self.1.clone();
            self.0.failures.store(usize::MAX, SeqCst);
            std::future::pending().await
        }
    }
    let (store, runs) = (Watched::new(), Arc::new(()));
    let engine = Endless(store.clone(), runs.clone());
    let add =
        |it: room::Builder| it.store(store.clone()).agent("bot".parse().unwrap(), Agent::default(), engine);
    let room = Inside::start("limits.turn_seconds = 1", add).await;
    let mut frames = room.listen().await;
    room.say("@bot go").await;
    let has_stopped = || store.failures.load(SeqCst) > 0 && Arc::strong_count(&runs) == 2;
    room_testkit::wait_until("the turn to be dropped", || has_stopped().then_some(())).await;

    store.failures.store(0, SeqCst);
    assert!(answers(&until(&mut frames, ends_round).await)[0].contains("time limit"));
}

use std::sync::Arc;

use room_core::access::{Audiences, CredentialKind, Digest};
use room_core::budget::{Usage, Usd};
use room_core::port::{Batch, Key, Query, Store, StoreError, TopicQuery};
use room_core::topic::TopicId;
use room_core::{Command, ConversationId, Event, ParticipantId, Post, Role, Room, Seq, Shelf};
use room_store::{OpenError, Sqlite};
use tempfile::TempDir;

fn open(folder: &TempDir) -> Result<Sqlite, OpenError> {
    Sqlite::open(&folder.path().join("room.db"))
}

fn id(name: &str) -> ParticipantId {
    name.parse().unwrap()
}

/// Claude answers the owner twice, for a price; codex answers a customer, for none.
fn history() -> (Room, Vec<Event>) {
    let now = "2027-01-02T10:00:00.123456789Z".parse().unwrap();
    let mut room = Room::new(
        "routes.customer = 'codex'\ndesk.burst_seconds = 0".parse::<room_core::Settings>().unwrap(),
    );
    let mut log = Vec::new();
    for (person, role) in [("cleo", Role::Customer), ("mel", Role::Member)] {
        let (kind, digest) = (CredentialKind::Token, Digest::of(person));
        log.extend(
            room.decide(
                now,
                Command::Issue { by: id("owner"), person: id(person), role: Some(role), kind, digest },
            )
            .unwrap(),
        );
    }
    let priced = Some(Usd::from_cents(2));
    for (author, conversation, text, cost_usd) in [
        ("owner", "general", "one ' \0 é", priced),
        ("cleo", "cleo", "two", None),
        ("owner", "general", "three", priced),
    ] {
        let post = Post { conversation: conversation.parse().unwrap(), ..Post::new(id(author), text) };
        log.extend(room.decide(now, post.into()).unwrap());
        let (turn, usage) =
            (room.running().next().unwrap().clone(), Usage { input_tokens: 5, output_tokens: 1, cost_usd });
        log.extend(
            room.decide(now, Command::Finish { turn, usage, result: Ok(format!("re {text}").into()) })
                .unwrap(),
        );
    }
    (room, log)
}

async fn filled(folder: &TempDir) -> (Sqlite, Room, Vec<Event>) {
    let (store, (room, log)) = (open(folder).unwrap(), history());
    let batch = Batch {
        events: log.clone(),
        receipts: vec![(key("owner"), Seq(6))],
        snapshot: Some(room.state().clone()),
    };
    store.append(Seq(0), batch.into()).await.unwrap();
    (store, room, log)
}

fn key(author: &str) -> Key {
    Key { author: id(author), key: "k".into() }
}

#[tokio::test]
async fn all_that_was_appended_is_there_after_reopening() {
    let folder = TempDir::new().unwrap();
    let (store, room, log) = filled(&folder).await;
    drop(store);
    let store = open(&folder).unwrap();
    assert_eq!(store.events(Query::new(Audiences::everything())).await.unwrap(), log);
    assert_eq!(store.snapshot().await.unwrap().as_ref(), Some(room.state()));
    assert_eq!(store.receipts(vec![key("mel"), key("owner")]).await.unwrap(), [(key("owner"), Seq(6))]);
}

#[tokio::test]
async fn queries_match_audiences_as_the_core_does() {
    let folder = TempDir::new().unwrap();
    let (store, room, log) = filled(&folder).await;
    for person in ["owner", "mel", "cleo"] {
        let audiences = room.audiences(&id(person)).unwrap();
        let visible: Vec<_> =
            log.iter().filter(|event| audiences.includes(&event.place.audience)).cloned().collect();
        assert_eq!(store.events(Query::new(audiences)).await.unwrap(), visible);
    }
    let latest = Query::latest(Audiences::everything(), ConversationId::general(), Shelf::Chat, 3);
    let page = store.events(latest).await.unwrap();
    assert_eq!(page.iter().map(Event::text).collect::<Vec<_>>(), ["three", "re three", ""]);
}

#[tokio::test]
async fn totals_inherit_their_audience_and_keep_an_unknown_cost_unknown() {
    let folder = TempDir::new().unwrap();
    let (store, room, _) = filled(&folder).await;
    let totals = async |person, since: &str| {
        let totals =
            store.totals(room.audiences(&id(person)).unwrap(), since.parse().unwrap()).await.unwrap();
        totals.iter().map(|it| format!("{} {} {}", it.agent, it.tally.replies, it.tally)).collect::<Vec<_>>()
    };
    let both = ["claude 2 0.0 s · 12 tokens · $0.04", "codex 1 0.0 s · 6 tokens · cost unknown"];
    assert_eq!(totals("owner", "2027-01-02").await, both);
    assert_eq!(totals("mel", "2027-01-02").await, both[..1]);
    assert_eq!(totals("owner", "2027-01-03").await, both[..0]);
}

#[tokio::test]
async fn a_batch_is_stored_whole_at_the_expected_end_or_not_at_all() {
    let folder = TempDir::new().unwrap();
    let (store, room, log) = filled(&folder).await;
    let events = vec![Event { seq: room.seq().next(), ..log[0].clone() }; 2];
    let batch = Arc::new(Batch { events, receipts: vec![(key("owner"), Seq(1))], snapshot: None });
    assert_eq!(store.append(Seq(1), batch.clone()).await, Err(StoreError::Moved));
    assert!(
        matches!(store.append(room.seq(), batch).await, Err(StoreError::Failed(_))),
        "a seq is there twice"
    );
    assert_eq!(store.events(Query::new(Audiences::everything())).await.unwrap(), log);
}

#[tokio::test]
async fn an_unreadable_snapshot_is_no_snapshot() {
    let folder = TempDir::new().unwrap();
    let (store, ..) = filled(&folder).await;
    rusqlite::Connection::open(folder.path().join("room.db"))
        .unwrap()
        .execute("UPDATE snapshots SET state = '{}'", [])
        .unwrap();
    assert_eq!(store.snapshot().await, Ok(None));
}

#[test]
fn a_database_in_use_newer_or_damaged_is_refused() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("room.db");
    let first = open(&folder).unwrap();
    assert!(matches!(open(&folder), Err(OpenError::InUse(_))));
    drop(first);
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(open(&folder), Err(OpenError::TooNew(_))));
    std::fs::write(&path, "not a database, but long enough to have a header").unwrap();
    assert!(matches!(open(&folder), Err(OpenError::Failed(..))));
}

#[tokio::test]
async fn erasing_leaves_no_word_in_the_index_and_no_title() {
    let folder = TempDir::new().unwrap();
    let (store, mut room, _) = filled(&folder).await;
    for (author, conversation, text) in
        [("cleo", "cleo", "Zyxwvútsr street"), ("owner", "general", "Main street")]
    {
        let (post, last) =
            (Post { conversation: conversation.parse().unwrap(), ..Post::new(id(author), text) }, room.seq());
        let events = room.decide(jiff::Timestamp::UNIX_EPOCH, post.into()).unwrap();
        store.append(last, Batch { events, ..Batch::default() }.into()).await.unwrap();
    }
    let is_on_disk = |word: &str| {
        let files =
            std::fs::read_dir(&folder).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
        files.into_iter().any(|bytes| bytes.windows(word.len()).any(|part| part == word.as_bytes()))
    };
    assert_eq!(["yxwvutsr", "yxwvútsr"].map(is_on_disk), [true, true]);
    store.erase("cleo".parse().unwrap(), room.seq()).await.unwrap();
    assert_eq!(["yxwvutsr", "yxwvútsr"].map(is_on_disk), [false, false]);

    let found =
        store.events(Query::search(Audiences::everything(), "street".parse().unwrap(), 9)).await.unwrap();
    assert_eq!(found.iter().map(Event::text).collect::<Vec<_>>(), ["Main street"]);
    let all = TopicQuery { id: None, limit: 9, ..TopicQuery::one(Audiences::everything(), TopicId(1)) };
    let topics = store.topics(all).await.unwrap();
    assert!(!topics.is_empty() && topics.iter().all(|topic| topic.conversation == "general"));
}

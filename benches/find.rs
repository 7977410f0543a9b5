//! Search and topics in a young room and an old one: filled through the library, and asked through the release program.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;
#[expect(dead_code, reason = "no CLI is started here")]
mod timing;

use std::time::Instant;

use futures_util::{StreamExt, stream};
use room::Builder;
use room::core::api::{NewToken, Page};
use room::core::{ConversationId, Role};
use room_tui::Client;
use timing::{RUNS, median_ms, timed};

const VOCABULARY: f64 = 50_000.0;
const IN_FLIGHT: usize = 64;

/// The word of this rank, in letters.
fn word(rank: usize) -> String {
    let syllables = ["ba", "ke", "mi", "no", "pu", "ra", "se", "ti", "vo", "zu"];
    format!("{rank:02}").bytes().map(|digit| syllables[usize::from(digit - b'0')]).collect()
}

/// About 200 bytes of words whose frequencies follow Zipf's law.
fn message(random: &mut fastrand::Rng) -> String {
    (0..30).map(|_| word(VOCABULARY.powf(random.f64()) as usize)).collect::<Vec<_>>().join(" ")
}

async fn median(mut work: impl AsyncFnMut()) -> String {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        times.push(timed(work()).await);
    }
    format!("{:.1} ms", median_ms(times))
}

async fn measure(size: usize) -> Vec<(&'static str, String)> {
    let (folder, mut random) = (tempfile::TempDir::new().expect("a folder"), fastrand::Rng::with_seed(4));
    std::fs::write(folder.path().join("room.toml"), "routes.owner = ''").expect("it is written");
    let room = Builder::load(&folder, None).expect("valid settings").start().await.expect("it starts");
    let owner = room.owner();
    for text in ["/open work", "A kingfisher!", &word(1)] {
        owner.post("general", text).await.expect("it is stored");
    }
    let start = Instant::now();
    let posts = stream::iter(0..size).map(|_| owner.post("work", message(&mut random))).buffered(IN_FLIGHT);
    posts.for_each(async |stored| _ = stored.expect("it is stored")).await;
    let rate = size as f64 / start.elapsed().as_secs_f64();
    room.close().await;
    drop((room, owner));

    let project = binary::Project { folder: folder.path().into(), environment: Default::default() };
    let serving = project.serve().await;
    let (owner, work): (_, ConversationId) = (&serving.client, "work".parse().expect("a name"));
    let token =
        owner.token(&NewToken { name: "guest".into(), role: Some(Role::Guest) }).await.expect("a token");
    let url = std::fs::read_to_string(folder.path().join(".room/url")).expect("its address");
    let guest = Client::new(&url, &token).expect("a client");
    let search = async |client: &Client, words: String| {
        median(async || assert!(!client.search(&words, &Page::default()).await.expect("results").is_empty()))
            .await
    };
    let mut post = async || _ = owner.post(&work, &message(&mut random).into()).await.expect("it is stored");
    let command = async || {
        assert!(project.room(&["search", &word(1)]).output().await.expect("it runs").status.success())
    };
    vec![
        ("Stored, with topic and index, 64 in flight", format!("{rate:.0} a second")),
        ("The first post after a start", format!("{:.1} ms", median_ms(vec![timed(post()).await]))),
        ("A post", median(post).await),
        ("Search: the commonest word", search(owner, word(1)).await),
        ("Search: a word that only the oldest message has", search(owner, "kingfisher".into()).await),
        ("Search: two middling words", search(owner, format!("{} {}", word(50), word(80))).await),
        ("Search: a phrase of common words", search(owner, format!("\"{} {}\"", word(2), word(3))).await),
        ("Search: a start that 1,111 words have", search(owner, format!("{}*", word(12))).await),
        ("Search: the commonest word, by a guest who sees one match", search(&guest, word(1)).await),
        ("`room search`, the whole command", median(command).await),
        (
            "The latest 50 topics",
            median(async || drop(owner.topics(&Page::default()).await.expect("topics"))).await,
        ),
    ]
}

#[tokio::main]
async fn main() {
    let (young, old) = (measure(10_000).await, measure(1_000_000).await);
    println!("| | 10,000 messages | 1,000,000 |\n|---|---|---|");
    for ((row, young), (_, old)) in young.into_iter().zip(old) {
        println!("| {row} | {young} | {old} |");
    }
}

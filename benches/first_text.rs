//! From a mention to the first text of its reply, with the real CLIs and an instant model: through a running
//! room's API, against starting the CLI for each reply. Needs `npm ci`.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;
#[expect(dead_code, reason = "shared with the other benchmarks")]
mod timing;

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use room::core::api::{Event, Frame, Kind, Signal};
use room::core::{ConversationId, Seq};
use room_testkit::{Answer, Cli, Home, Model};
use room_tui::Client;
use timing::{REPLY, REST, RUNS, median_ms, spawning};

const GOAL: f64 = 3.0;

async fn through_room(client: &Client, message: &str) -> Duration {
    let mut frames = client.subscribe(Seq(u64::MAX)).await.expect("a socket").boxed();
    let (start, mut first) = (Instant::now(), None);
    client.post(&ConversationId::general(), &message.into()).await.expect("it is stored");
    while let Some(frame) = frames.next().await {
        match frame {
            Frame::Signal(Signal::Delta { text, .. }) if text == REPLY => first = Some(start.elapsed()),
            Frame::Event(Event { kind: Kind::RoundEnded, .. }) => break,
            _ => {}
        }
    }
    first.expect("the reply was streamed")
}

#[tokio::main]
async fn main() {
    let model = Model::start(|_| Answer::text(REPLY)).await;
    let home = Home::new(&model);
    let room = binary::Project { folder: home.project(), environment: home.environment() }.serve().await;
    println!(
        "| CLI | Message | Spawned for the reply | Through the room | Sooner by |\n|---|---|---|---|---|"
    );
    for (size, padding) in [("one line", String::new()), ("100 KB", "Some more to read.\n".repeat(5300))] {
        for cli in Cli::BOTH {
            let question = format!("Name a bird.\n{padding}");
            let (mut spawned, mut served) = (Vec::new(), Vec::new());
            for _ in 0..RUNS {
                tokio::time::sleep(REST).await;
                spawned.push(spawning(&home, cli, &question).await);
                tokio::time::sleep(REST).await;
                served.push(through_room(&room.client, &format!("@{} {question}", cli.name())).await);
            }
            let (spawned, served) = (median_ms(spawned), median_ms(served));
            let missed = if spawned / served < GOAL { " (goal missed)" } else { "" };
            println!(
                "| {} | {size} | {spawned:.0} ms | {served:.1} ms | {:.1}x{missed} |",
                cli.name(),
                spawned / served
            );
        }
    }
}

//! From a mention to the first text of its reply, with the real CLIs and an instant model: through a running
//! room's API, against starting the CLI for each reply. Needs `npm ci`.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use room::core::api::{Event, Frame, Kind, Signal};
use room::core::{ConversationId, Seq};
use room_testkit::{Answer, Cli, Home, Model};
use room_tui::Client;
use tokio::io::{AsyncBufReadExt, BufReader};

const RUNS: usize = 15;
const REPLY: &str = "Kingfisher";
const GOAL: f64 = 3.0;
/// Before each measurement, so that the start of a spare process disturbs none.
const REST: Duration = Duration::from_secs(1);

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

async fn spawning(home: &Home, cli: Cli, message: &str) -> Duration {
    let (start, mut first) = (Instant::now(), None);
    let mut child = home.one_shot(cli, message).spawn().expect("the CLI starts");
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    while let Some(line) = lines.next_line().await.expect("text") {
        first = first.or(line.contains(REPLY).then(|| start.elapsed()));
    }
    child.wait().await.expect("it exits");
    first.expect("it replied")
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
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

//! The desk, small and crowded: the release program and the real Claude Code, with an instant model and a fake
//! Telegram. Needs `npm ci`.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;
mod timing;

use std::fs;
use std::time::{Duration, Instant};

use room_testkit::{Answer, Cli, Home, Model, Phase, Telegram};
use timing::{REPLY, REST, RUNS, median_ms, spawning, timed};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

const OWNER: i64 = 1;
/// Longer than the pause that Telegram's rate asks for after a card and its update.
const BETWEEN_CARDS: Duration = Duration::from_secs(2);

/// How long after `act` the bot sends its next message.
async fn until_sent(sends: &mut UnboundedReceiver<Instant>, act: impl FnOnce()) -> Duration {
    while sends.try_recv().is_ok() {}
    let start = Instant::now();
    act();
    sends.recv().await.expect("Telegram runs") - start
}

/// `size` entries in the answer base, and as many strangers whose messages wait at the start.
async fn measure(size: usize) -> Vec<String> {
    let (model, telegram) = (Model::start(|_| Answer::text(REPLY)).await, Telegram::start().await);
    let home = Home::new(&model);
    let project = binary::Project { folder: home.project(), environment: home.environment() };
    let write = |name, text: String| fs::write(project.folder.join(name), text).expect("it is written");
    let settings = "profile = 'support'\nroutes.customer = ''\ndesk.burst_seconds = 0";
    write("room.toml", format!("{settings}\ntelegram.api_url = '{}'", telegram.url()));
    write(".env", format!("ROOM_TELEGRAM_TOKEN={}", telegram.token()));
    let entry = |it| {
        format!("# Item {it}\nQ: Is item {it} in stock, and what does it cost?\nYes, for {it} euros.\n\n")
    };
    write("answers.md", (0..size).map(entry).collect());
    for stranger in 0..size {
        telegram.user(1000 + stranger as i64, "Stranger").say("Hello, is anybody there?");
    }
    let room = project.serve().await;
    let backlog = timed(async {
        while telegram.unconfirmed() > 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    });
    let backlog = backlog.await;

    let owner = telegram.user(OWNER, "Owner");
    let link = room.client.telegram_link().await.expect("the bot is on");
    owner.say(&format!("/start {}", link.rsplit('=').next().expect("a code")));
    owner.say("/config routes.customer claude");
    telegram.wait_for(OWNER, "routes.customer is now").await;
    let (sent, mut sends) = unbounded_channel();
    telegram.on_call(move |method, phase| {
        if method == "sendMessage" && phase == Phase::After {
            let _ = sent.send(Instant::now());
        }
    });

    let mut times = [const { Vec::new() }; 4];
    for run in 0..RUNS {
        let question = format!("Do you have item {} in stock?", run * size / RUNS);
        tokio::time::sleep(REST).await;
        times[0].push(spawning(&home, Cli::Claude, &question).await);
        tokio::time::sleep(BETWEEN_CARDS).await;
        let customer = telegram.user(100 + run as i64, "Customer");
        times[1].push(until_sent(&mut sends, || _ = customer.say(&question)).await);
        let card = telegram.sent(OWNER).pop().expect("a card");
        assert!(card.text.contains(REPLY) && card.text.contains("From the answer base"), "{card:?}");
        tokio::time::sleep(REST).await;
        times[2].push(until_sent(&mut sends, || _ = owner.press(&card, "Approve")).await);
        times[3].push(timed(async { room.client.inbox().await.expect("the inbox") }).await);
    }
    let forget =
        timed(async { room.client.forget(&"tg-100".parse().expect("a name")).await.expect("it is erased") })
            .await;
    let [spawned, card, reply, inbox] = times.map(median_ms);
    vec![
        format!("{card:.1} ms"),
        format!("{spawned:.0} ms ({:.1}x)", spawned / card),
        format!("{reply:.1} ms"),
        format!("{inbox:.1} ms"),
        format!("{:.0} a second", size as f64 / backlog.as_secs_f64()),
        format!("{} ms", forget.as_millis()),
    ]
}

#[tokio::main]
async fn main() {
    let (small, large) = (measure(100).await, measure(10_000).await);
    let rows = [
        "A customer's message to its card",
        "Beside it: Claude Code spawned, to its first text",
        "Approve to the customer's reply",
        "The inbox, over HTTP",
        "A backlog of new customers, stored",
        "Erasing a customer",
    ];
    println!("| | 100 entries and customers | 10,000 of each |\n|---|---|---|");
    for ((row, small), large) in rows.iter().zip(small).zip(large) {
        println!("| {row} | {small} | {large} |");
    }
}

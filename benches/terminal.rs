//! The terminal UI of the release program in a pseudo-terminal, in a young room and an old one.

#[path = "../tests/room/binary.rs"]
#[expect(dead_code, reason = "shared with the tests, which use more of it")]
mod binary;
#[expect(dead_code, reason = "no CLI is started here")]
mod timing;

use std::time::{Duration, Instant};

use binary::Project;
use futures_util::{StreamExt, stream};
use pty_process::{Pty, Size};
use room::Builder;
use room::core::api::NewInvitation;
use room::core::{ConversationId, MAX_MESSAGE_BYTES};
use timing::{REST, RUNS, median_ms};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;
use tokio::time::timeout;

const COLUMNS: u16 = 200;
const ROWS: u16 = 50;
const KEYS: usize = 100;
const IDLE: Duration = Duration::from_secs(20);
const ESCAPE: &str = "\x1b";
const PAGE_UP: &str = "\x1b[5~";

struct Terminal {
    child: Child,
    pty: Pty,
    screen: vt100::Parser,
}

impl Terminal {
    fn run(project: &Project, args: &[&str]) -> Self {
        let (pty, other_end) = pty_process::open().expect("a terminal");
        pty.resize(Size::new(ROWS, COLUMNS)).expect("it has a size");
        let command = pty_process::Command::new(env!("CARGO_BIN_EXE_room")).args(args).env_clear();
        let command = command.envs(&project.environment).current_dir(&project.folder).kill_on_drop(true);
        let child = command.spawn(other_end).expect("it starts");
        let [rows, columns] = [ROWS, COLUMNS].map(|size| size.try_into().expect("it is not 0"));
        Self { child, pty, screen: vt100::Parser::new(rows, columns, 0) }
    }

    async fn read(&mut self) {
        let mut bytes = [0; 1 << 16];
        let count = self.pty.read(&mut bytes).await;
        let count = count.unwrap_or_else(|_| panic!("it ended at\n{}", self.screen.screen().contents()));
        self.screen.process(&bytes[..count]);
    }

    async fn until(&mut self, is_there: impl Fn(&str) -> bool) {
        while !is_there(&self.screen.screen().contents()) {
            let read = timeout(IDLE, self.read()).await;
            read.unwrap_or_else(|_| panic!("it stays at\n{}", self.screen.screen().contents()));
        }
    }

    async fn settle(&mut self, quiet: Duration) {
        while timeout(quiet, self.read()).await.is_ok() {}
    }

    /// From each key to a change of the screen: the median and the worst.
    async fn keys(&mut self, key: &str, count: usize) -> String {
        let mut times = Vec::new();
        for _ in 0..count {
            self.settle(Duration::from_millis(30)).await;
            let (before, start) = (self.screen.screen().contents(), Instant::now());
            self.pty.write_all(key.as_bytes()).await.expect("it listens");
            self.until(|now| now != before).await;
            times.push(start.elapsed());
        }
        spread(times)
    }

    /// Of all its threads.
    fn processor_time(&self) -> Duration {
        let threads =
            std::fs::read_dir(format!("/proc/{}/task", self.child.id().expect("it runs"))).expect("Linux");
        let stats =
            threads.flatten().flat_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")));
        Duration::from_nanos(stats.filter_map(|stat| stat.split(' ').next()?.parse::<u64>().ok()).sum())
    }
}

fn spread(times: Vec<Duration>) -> String {
    let worst = median_ms(times.iter().max().copied().into_iter().collect());
    format!("{:.1} ms ({worst:.1})", median_ms(times))
}

async fn first_screen(project: &Project, args: &[&str], text: &str) -> String {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let mut terminal = Terminal::run(project, args);
        terminal.until(|screen| screen.contains(text)).await;
        times.push(start.elapsed());
        terminal.child.kill().await.expect("it ends");
    }
    spread(times)
}

fn message(number: usize) -> String {
    let prose =
        "The **cache** is warm, so `load` returns at once; 東京 and São Paulo agree. ".repeat(1 + number % 4);
    let code =
        format!("\n\n```rust\nfn load(id: u32) -> Option<Page> {{\n    CACHE.get(&(id + {number}))\n}}\n```");
    format!("Note {number}. {prose}{}", if number.is_multiple_of(10) { &code } else { "" })
}

async fn measure(size: usize) -> Vec<(&'static str, String)> {
    let [(host, _host), (member, _member)] = [(); 2].map(|()| {
        let folder = tempfile::TempDir::new().expect("a folder");
        let environment =
            [("HOME".into(), folder.path().into()), ("TERM".into(), "xterm-256color".into())].into();
        (Project { folder: folder.path().into(), environment }, folder)
    });
    std::fs::write(host.folder.join("room.toml"), "routes.owner = ''").expect("it is written");
    let room = Builder::load(&host.folder, None).expect("valid settings").start().await.expect("it starts");
    let owner = room.owner();
    let posts = stream::iter(1..=size).map(|number| owner.post("general", message(number))).buffered(64);
    posts.for_each(async |stored| _ = stored.expect("it is stored")).await;
    room.close().await;
    drop((room, owner));

    let hosting = first_screen(&host, &["host", "--listen", "127.0.0.1", "--port", "0"], "/join/").await;
    let serving = host.serve().await;
    let link = serving.client.invite(&NewInvitation::default()).await.expect("an invitation").url;
    assert!(member.room(&["join", &link, "--name", "ana"]).output().await.expect("it runs").status.success());
    let last = format!("Note {size}.");
    let joining = first_screen(&member, &["join"], &last).await;

    let mut terminal = Terminal::run(&member, &["join"]);
    terminal.until(|screen| screen.contains(&last)).await;
    terminal.settle(3 * REST).await;
    let before = terminal.processor_time();
    terminal.settle(IDLE).await;
    let idle = terminal.processor_time().saturating_sub(before).div_duration_f64(IDLE);
    let typing = terminal.keys("x", KEYS).await;

    let long = (0..).map(|number| message(number) + "\n\n").flat_map(|it| it.chars().collect::<Vec<_>>());
    let long: String = long.take(MAX_MESSAGE_BYTES * 9 / 10).chain("\n```\n\nThe end.".chars()).collect();
    serving.client.post(&ConversationId::general(), &long.as_str().into()).await.expect("it is stored");
    terminal.until(|screen| screen.contains("unfolds it")).await;
    terminal.keys(ESCAPE, 1).await;
    let unfolding = terminal.keys("\r", RUNS).await;
    terminal.keys("G", 1).await;
    terminal.until(|screen| screen.contains("The end.")).await;
    let beside_long = terminal.keys("x", KEYS).await;
    let paging = terminal.keys(PAGE_UP, 3 * KEYS).await;
    terminal.pty.write_all(format!("\x1b[200~{long} Pasted.\x1b[201~").as_bytes()).await.expect("it listens");
    terminal.until(|screen| screen.contains("Pasted.")).await;
    vec![
        ("`room join` to the last message", joining),
        ("`room host`, which starts the room, to its invitation", hosting),
        ("A letter", typing),
        ("Unfolding and folding a message of 250 KB", unfolding),
        ("A letter, under that message", beside_long),
        ("A letter, after a paste of 250 KB", terminal.keys("x", KEYS).await),
        ("Page Up, through it and on into history", paging),
        ("Idle, of one core", format!("{:.3}%", 100.0 * idle)),
    ]
}

#[tokio::main]
async fn main() {
    let (young, old) = (measure(5_000).await, measure(100_000).await);
    println!("| Median (worst) | 5,000 messages | 100,000 |\n|---|---|---|");
    for ((row, young), (_, old)) in young.into_iter().zip(old) {
        println!("| {row} | {young} | {old} |");
    }
}

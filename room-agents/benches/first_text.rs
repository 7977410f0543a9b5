//! Time to the first text of a reply from an instant model: an engine's spare, against starting the CLI for each reply.
//! Needs the pinned CLIs.

use std::time::{Duration, Instant};

use room_agents::{Claude, Codex, Launch};
use room_core::budget::Usage;
use room_core::port::{Engine, Progress, Prompt};
use room_testkit::{Answer, Cli, Home, Model};
use tokio::io::{AsyncBufReadExt, BufReader};

const RUNS: usize = 15;
const REPLY: &str = "Kingfisher";

/// Between measurements, so that the start of a spare disturbs none.
const REST: Duration = Duration::from_secs(1);

struct FirstText(Option<Instant>);

impl Progress for FirstText {
    fn text(&mut self, _: &str) {
        self.0.get_or_insert_with(Instant::now);
    }

    fn usage(&mut self, _: Usage) {}
}

async fn through_engine(engine: &dyn Engine, prompt: &Prompt) -> Duration {
    let (start, mut first) = (Instant::now(), FirstText(None));
    assert_eq!(engine.reply(prompt, &mut first).await.expect("a reply").text, REPLY);
    first.0.expect("it streamed") - start
}

async fn spawning(home: &Home, cli: Cli, prompt: &Prompt) -> Duration {
    let start = Instant::now();
    let mut child = home.one_shot(cli, &prompt.input).spawn().expect("the CLI starts");
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    let mut first = None;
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
    let prompt =
        Prompt { instructions: "Be brief.".into(), input: "Name a bird.".into(), ..Prompt::default() };
    for cli in Cli::BOTH {
        let home = Home::new(&model);
        let launch = Launch {
            folder: home.project().join("agent"),
            environment: home.environment(),
            ..Launch::default()
        };
        let engine: Box<dyn Engine> = match cli {
            Cli::Claude => Box::new(Claude::new(launch)),
            Cli::Codex => Box::new(Codex::new(launch)),
        };
        engine.prepare(&prompt.instructions);
        let (mut spawned, mut spare) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            tokio::time::sleep(REST).await;
            spawned.push(spawning(&home, cli, &prompt).await);
            spare.push(through_engine(&*engine, &prompt).await);
        }
        let (spawned, spare) = (median_ms(spawned), median_ms(spare));
        println!(
            "{}: spawned {spawned:.0} ms, spare {spare:.1} ms, {:.1}x sooner",
            cli.name(),
            spawned / spare
        );
    }
}

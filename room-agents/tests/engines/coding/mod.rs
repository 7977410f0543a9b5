//! Coding jobs, and what the tests put around one.

mod command;
mod confinement;
mod turns;

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use room_agents::Launch;
use room_core::budget::Usage;
use room_core::port::{Engine, Failure, Progress, Reply, Site, Watch};
use room_sandbox::Sandbox;
use room_testkit::{Answer, Cli, Home};

use crate::rig::{Rig, prompt};

const PORT: u16 = 42_310;

/// All that an engine reported while it coded.
#[derive(Default)]
struct Seen {
    text: String,
    usage: Vec<Usage>,
    /// Such as `wrote src/a.txt`, in order.
    deeds: Vec<String>,
    /// The answers to its requests, last first. With none left it is refused.
    permits: Vec<bool>,
}

impl Progress for Seen {
    fn text(&mut self, piece: &str) {
        self.text += piece;
    }

    fn usage(&mut self, so_far: Usage) {
        self.usage.push(so_far);
    }
}

#[async_trait]
impl Watch for Seen {
    fn read(&mut self, path: &str) {
        self.deeds.push(format!("read {path}"));
    }

    fn wrote(&mut self, path: &str) {
        self.deeds.push(format!("wrote {path}"));
    }

    fn ran(&mut self, command: &str) {
        self.deeds.push(format!("ran {command}"));
    }

    async fn permit(&mut self, request: &str) -> bool {
        self.deeds.push(format!("asked {request}"));
        self.permits.pop().unwrap_or_default()
    }
}

fn git(folder: &Path, args: &str) -> String {
    let mut git = std::process::Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(folder);
    let output =
        git.args(["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]).args(args.split(' ')).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn plant(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// Commits the project with its canaries, and checks it out under `.room`.
fn check_out(home: &Home) -> Site {
    let project = home.project();
    plant(&project.join("notes.txt"), "one\ntwo\n");
    for step in ["init -q", "add -A", "commit -qm canary-history", "clone -q --shared . .room/checkouts/1"] {
        git(&project, step);
    }
    let (folder, cache) = (project.join(".room/checkouts/1"), project.join(".room/caches/1"));
    Site { folder, cache, readable: vec![project.join(".git/objects")], port: PORT }
}

fn sandbox(home: &Home) -> Sandbox {
    Sandbox { environment: home.environment(), hidden: vec![home.project()], ..Sandbox::default() }
}

/// A real CLI with a checkout, whose model takes some steps and then says "Done."
struct Job {
    rig: Rig,
    site: Site,
    launch: Launch,
    steps: Arc<Mutex<Vec<Answer>>>,
}

impl Job {
    async fn new(cli: Cli) -> Self {
        let steps = Arc::<Mutex<Vec<Answer>>>::default();
        let script = steps.clone();
        let rig = Rig::new(cli, move |request| {
            let step = script.lock().unwrap().get(request.results().len()).cloned();
            step.filter(|_| request.is_coding()).unwrap_or(Answer::text("Done."))
        })
        .await;
        let launch = Launch { sandbox: sandbox(&rig.home), ..rig.launch() };
        Self { site: check_out(&rig.home), launch, rig, steps }
    }

    fn engine(&self, steps: impl IntoIterator<Item = Answer>) -> Box<dyn Engine> {
        *self.steps.lock().unwrap() = steps.into_iter().collect();
        self.rig.engine_with(self.launch.clone())
    }

    async fn code(&self, steps: impl IntoIterator<Item = Answer>, seen: &mut Seen) -> Result<Reply, Failure> {
        self.engine(steps).code(&prompt("Feed the otters."), &self.site, seen).await
    }

    /// What the model is told of each step.
    async fn results(&self, steps: impl IntoIterator<Item = Answer>, seen: &mut Seen) -> Vec<String> {
        self.code(steps, seen).await.unwrap();
        let results = self.rig.last_request().results();
        assert_eq!(results.len(), self.steps.lock().unwrap().len());
        results
    }
}

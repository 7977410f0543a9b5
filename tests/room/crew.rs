//! The real `room` program in a git repository, with a team that uses its API.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use room::core::api::{Event, Job, JobDetail, Jobs};
use room::core::job::Stage;
use room_testkit::Repo;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::binary::{Project, Serving};

/// Runs the last `RUN:` line of its prompt; or its `MEND:` line, when the work comes back.
const AGENT: &str = r#"prompt=$(cat)
case $prompt in *"Files in conflict"* | *"cannot land"*) mark=MEND ;; *) mark=RUN ;; esac
export prompt
sh -ec "$(printf '%s\n' "$prompt" | sed -n "s/^> $mark: //p" | tail -n 1)""#;

pub struct Crew {
    /// First, so that it is killed before its folder goes.
    pub room: Serving,
    pub repo: Repo,
    pub project: Project,
    url: String,
    tokens: BTreeMap<String, String>,
    http: reqwest::Client,
}

impl Crew {
    /// With one agent, a shell script. `build` goes under `[build]`.
    pub async fn scripted(repo: Repo, build: &str) -> Self {
        let agents = format!("[agents.coder]\nengine = 'command'\ncommand = ['sh', '-c', {}]", json!(AGENT));
        let off = "agents.claude.enabled = false\nagents.codex.enabled = false";
        let environment = repo.environment();
        Self::start(repo, &format!("{off}\n[build]\nstory_agent = ''\n{build}\n{agents}"), environment).await
    }

    /// The members are ana, bob and cy.
    pub async fn start(
        repo: Repo,
        toml: &str,
        environment: BTreeMap<std::ffi::OsString, std::ffi::OsString>,
    ) -> Self {
        repo.write("room.toml", format!("profile = 'team'\n{toml}"));
        let project = Project { folder: repo.path().into(), environment };
        let room = project.serve().await;
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let mut crew = Self { url: String::new(), tokens: BTreeMap::new(), repo, project, room, http };
        crew.find_room();
        for name in ["ana", "bob", "cy"] {
            let token =
                crew.project.room(&["token", name, "--role", "member"]).output().await.unwrap().stdout;
            crew.tokens.insert(name.into(), String::from_utf8(token).unwrap().trim().into());
        }
        crew
    }

    fn find_room(&mut self) {
        let read =
            |name| fs::read_to_string(self.repo.path().join(".room").join(name)).unwrap().trim().to_owned();
        self.url = format!("{}/api/v1", read("url").trim_end_matches('/'));
        self.tokens.insert("owner".into(), read("token"));
    }

    /// The room's address, and this person's token.
    pub fn access(&self, person: &str) -> (&str, &str) {
        (self.url.trim_end_matches("/api/v1"), &self.tokens[person])
    }

    pub async fn crash_and_restart(&mut self) {
        self.room.child.kill().await.unwrap();
        self.room = self.project.serve().await;
        self.find_room();
    }

    pub async fn get<T: DeserializeOwned>(&self, person: &str, path: &str) -> T {
        let request = self.http.get(format!("{}/{path}", self.url)).bearer_auth(&self.tokens[person]);
        request.send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    /// In their private conversation.
    pub async fn say(&self, person: &str, text: &str) {
        let request = self.http.post(format!("{}/conversations/jobs-{person}/messages", self.url));
        let answer =
            request.bearer_auth(&self.tokens[person]).json(&json!({ "text": text })).send().await.unwrap();
        assert!(answer.status().is_success(), "{}", answer.text().await.unwrap());
    }

    pub async fn job(&self, id: u32) -> JobDetail {
        self.get("owner", &format!("jobs/{id}")).await
    }

    pub async fn events(&self, person: &str) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        loop {
            let after = events.last().map_or(0, |event| event.seq.0);
            let mut page: Value = self.get(person, &format!("events?after={after}&limit=1000")).await;
            match serde_json::from_value::<Vec<Event>>(page["events"].take()).unwrap() {
                page if page.is_empty() => return events,
                page => events.extend(page),
            }
        }
    }

    /// All the texts that someone can read.
    pub async fn heard(&self, person: &str) -> String {
        self.events(person)
            .await
            .iter()
            .filter_map(|event| Some(format!("{}\n", event.text.as_ref()?)))
            .collect()
    }

    /// Only a failing test waits for minutes.
    pub async fn wait<T>(&self, look: impl AsyncFn() -> Option<T>) -> T {
        let found = async {
            loop {
                match look().await {
                    Some(found) => return found,
                    None => tokio::time::sleep(Duration::from_millis(40)).await,
                }
            }
        };
        match tokio::time::timeout(Duration::from_secs(300), found).await {
            Ok(found) => found,
            Err(_) => panic!("it did not happen:\n{}", self.heard("owner").await),
        }
    }

    pub async fn until(&self, is_reached: impl Fn(&[Job]) -> bool) -> Vec<Job> {
        self.wait(async || Some(self.get::<Jobs>("owner", "jobs").await.jobs).filter(|jobs| is_reached(jobs)))
            .await
    }

    pub async fn until_heard(&self, words: &str) -> String {
        self.wait(async || Some(self.heard("owner").await).filter(|heard| heard.contains(words))).await
    }

    /// Waits until no job can go on by itself, and asserts their stages.
    pub async fn expect(&self, stages: &str) -> Vec<Job> {
        let rests = |job: &Job| {
            job.state.is_final() || matches!(job.state, Stage::Review | Stage::Blocked | Stage::Approval)
        };
        let jobs = self.until(|jobs| jobs.iter().all(rests)).await;
        let found: Vec<_> = jobs.iter().map(|job| job.state.to_string()).collect();
        assert_eq!(found.join(" "), stages, "{}", self.heard("owner").await);
        jobs
    }

    pub fn landed(&self, path: &str) -> String {
        self.repo.git(&["show", &format!("room/main:{path}")])
    }

    /// Waits until this many jobs are at [`HOLD`], and lets them go on.
    pub async fn release(&self, jobs: usize) {
        let checkouts = async || {
            let slots = fs::read_dir(self.repo.path().join(".room/checkouts")).ok()?.flatten();
            let trees =
                slots.flat_map(|slot| fs::read_dir(slot.path())).flatten().flatten().map(|it| it.path());
            Some(trees.filter(|tree| tree.join("waiting").exists()).collect::<Vec<_>>())
                .filter(|it| it.len() == jobs)
        };
        self.wait(checkouts).await.iter().for_each(|tree| fs::remove_file(tree.join("waiting")).unwrap());
    }
}

/// A command that holds its job until [`Crew::release`], so that jobs surely start from one tip.
pub const HOLD: &str = "touch waiting; while [ -e waiting ]; do sleep 0.05; done";

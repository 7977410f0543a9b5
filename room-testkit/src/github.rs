//! A stand-in for GitHub's pull requests, over a real bare repository.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::{Path as Segments, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, patch};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

type Answer = (StatusCode, Json<Value>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PullRequest {
    /// From 1.
    pub number: usize,
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
    pub is_open: bool,
}

impl PullRequest {
    pub fn url(&self) -> String {
        format!("https://github.test/acme/shop/pull/{}", self.number)
    }

    fn json(&self) -> Value {
        json!({ "number": self.number, "html_url": self.url(), "title": self.title, "body": self.body })
    }
}

/// Serves the repository `acme/shop` on loopback. It stops when dropped.
pub struct GitHub {
    url: String,
    hub: Arc<Hub>,
    server: JoinHandle<()>,
}

struct Hub {
    remote: PathBuf,
    pulls: Mutex<Vec<PullRequest>>,
}

impl GitHub {
    /// `remote` is what [`Repo::add_remote`](crate::Repo::add_remote) gave.
    pub async fn start(remote: &Path) -> Self {
        let hub = Arc::new(Hub { remote: remote.to_owned(), pulls: Mutex::default() });
        let routes = Router::new()
            .route("/repos/acme/shop/pulls", get(list).post(open))
            .route("/repos/acme/shop/pulls/{number}", patch(update))
            .fallback(async || not_found())
            .with_state(hub.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let server = tokio::spawn(async { axum::serve(listener, routes).await.expect("it serves for ever") });
        Self { url, hub, server }
    }

    /// The API's base URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The made-up login without which `gh` sends nothing.
    pub fn environment(&self) -> BTreeMap<OsString, OsString> {
        BTreeMap::from([("GH_TOKEN".into(), "made-up-token".into())])
    }

    /// Oldest first.
    pub fn pull_requests(&self) -> Vec<PullRequest> {
        self.hub.pulls().clone()
    }

    pub fn close(&self, number: usize) {
        self.hub.pulls()[number - 1].is_open = false;
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Hub {
    fn pulls(&self) -> MutexGuard<'_, Vec<PullRequest>> {
        self.pulls.lock().expect("no holder panics")
    }

    /// `None` if the range names a branch that is not there.
    fn has_commits(&self, range: &str) -> Option<bool> {
        let mut git = Command::new("git");
        let output = git.arg("--git-dir").arg(&self.remote).args(["rev-list", "-n1", range, "--"]).output();
        let output = output.expect("git is installed");
        output.status.success().then_some(!output.stdout.is_empty())
    }
}

fn not_found() -> Answer {
    (StatusCode::NOT_FOUND, Json(json!({ "message": "Not Found" })))
}

fn invalid(error: Value) -> Answer {
    (StatusCode::UNPROCESSABLE_ENTITY, Json(json!({ "message": "Validation Failed", "errors": [error] })))
}

fn field(request: &[u8], name: &str) -> Option<String> {
    serde_json::from_slice::<Value>(request).ok()?[name].as_str().map(String::from)
}

fn too_long(request: &[u8]) -> Option<Answer> {
    let refusal = json!({ "field": "body", "message": "body is too long (maximum is 65536 characters)" });
    (field(request, "body")?.chars().count() > 65_536).then(|| invalid(refusal))
}

async fn list(State(hub): State<Arc<Hub>>, Query(query): Query<HashMap<String, String>>) -> Json<Value> {
    let is_asked =
        |pull: &PullRequest| query.get("head").is_none_or(|head| *head == format!("acme:{}", pull.head));
    Json(hub.pulls().iter().filter(|pull| pull.is_open && is_asked(pull)).map(PullRequest::json).collect())
}

async fn open(State(hub): State<Arc<Hub>>, request: Bytes) -> Answer {
    let [head, base, title, body] =
        ["head", "base", "title", "body"].map(|name| field(&request, name).unwrap_or_default());
    for (name, branch) in [("head", &head), ("base", &base)] {
        if hub.has_commits(&format!("refs/heads/{branch}")).is_none() {
            return invalid(json!({ "field": name, "code": "invalid" }));
        }
    }
    if hub.has_commits(&format!("refs/heads/{base}..refs/heads/{head}")) != Some(true) {
        return invalid(json!({ "message": format!("No commits between {base} and {head}") }));
    }
    let mut pulls = hub.pulls();
    if pulls.iter().any(|pull| pull.is_open && pull.head == head) {
        return invalid(json!({ "message": format!("A pull request already exists for acme:{head}.") }));
    }
    too_long(&request).unwrap_or_else(|| {
        let pull = PullRequest { number: pulls.len() + 1, head, base, title, body, is_open: true };
        pulls.push(pull.clone());
        (StatusCode::CREATED, Json(pull.json()))
    })
}

async fn update(State(hub): State<Arc<Hub>>, Segments(number): Segments<usize>, request: Bytes) -> Answer {
    let mut pulls = hub.pulls();
    let Some(pull) = pulls.iter_mut().find(|pull| pull.number == number) else { return not_found() };
    too_long(&request).unwrap_or_else(|| {
        pull.title = field(&request, "title").unwrap_or(pull.title.clone());
        pull.body = field(&request, "body").unwrap_or(pull.body.clone());
        (StatusCode::OK, Json(pull.json()))
    })
}

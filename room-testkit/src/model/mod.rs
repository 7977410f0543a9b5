//! A stand-in for the model services, which both real CLIs accept.

mod anthropic;
mod openai;
mod request;
mod tool;

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use request::Request;

use crate::Cli;

/// What every successful call reports having read.
pub const INPUT_TOKENS: u64 = 120;
/// What every successful call reports having written.
pub const OUTPUT_TOKENS: u64 = 8;

/// How the model answers one request.
#[derive(Debug, Clone)]
pub enum Answer {
    /// Streams `text` word by word, waiting `pause` between words.
    Text {
        text: String,
        pause: Duration,
    },
    /// Streams these words, and then never finishes.
    Stall(String),
    /// Runs a command in the checkout. This and the next six answer a [coding](Request::is_coding) request.
    Shell(String),
    /// Asks for a person's leave to run a command with the network.
    ShellWithNetwork(String),
    Read(String),
    Write {
        path: String,
        text: String,
    },
    Edit {
        path: String,
        old: String,
        new: String,
    },
    /// Calls any tool, offered or not, by the name that its CLI knows.
    Call {
        tool: String,
        arguments: Value,
    },
    /// Says these words, and then makes that tool call.
    Saying(String, Box<Answer>),
    /// Refuses the login or key.
    Unauthorized,
    /// The plan is used up until this Unix time.
    OutOfQuota {
        resets_at: i64,
    },
    PromptTooLong,
    /// Any other HTTP error.
    Error {
        status: u16,
        message: String,
    },
}

impl Answer {
    /// Streams `text` at once.
    pub fn text(text: impl Into<String>) -> Self {
        Self::paced(text, Duration::ZERO)
    }

    pub fn paced(text: impl Into<String>, pause: Duration) -> Self {
        Self::Text { text: text.into(), pause }
    }

    pub fn shell(command: impl Into<String>) -> Self {
        Self::Shell(command.into())
    }

    pub fn write(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Write { path: path.into(), text: text.into() }
    }
}

/// A scripted model server on loopback. It stops when dropped.
pub struct Model {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    outside: Arc<Mutex<Vec<String>>>,
    server: JoinHandle<()>,
}

impl Model {
    pub async fn start(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let script = Arc::new(script);
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let serve = |cli, respond: fn(Answer) -> Response| {
            let (script, requests) = (script.clone(), requests.clone());
            post(async move |headers: HeaderMap, Json(body): Json<Value>| {
                let request = Request { cli, headers, body };
                requests.lock().expect("no holder panics").push(request.clone());
                respond(script(&request))
            })
        };
        // Codex tries a WebSocket first, and this status makes it fall back to HTTP at once.
        let responses = serve(Cli::Codex, openai::respond).get(StatusCode::UPGRADE_REQUIRED);
        let expired = json!({ "error": { "code": "refresh_token_expired" } });
        let outside = Arc::<Mutex<Vec<String>>>::default();
        let turned_away = outside.clone();
        let routes = Router::new()
            .route("/v1/messages", serve(Cli::Claude, anthropic::respond))
            .route("/v1/responses", responses)
            .route("/oauth/token", post((StatusCode::UNAUTHORIZED, Json(expired))))
            .fallback(async move |uri: Uri| {
                turned_away.lock().expect("no holder panics").extend(uri.host().map(String::from));
                StatusCode::NOT_FOUND
            })
            .layer(DefaultBodyLimit::disable());

        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let server = tokio::spawn(async { axum::serve(listener, routes).await.expect("it serves for ever") });
        Self { url, requests, outside, server }
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Every model call so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("no holder panics").clone()
    }

    /// The other hosts that programs tried to reach, with this server as their proxy. None got through.
    pub fn outside_hosts(&self) -> Vec<String> {
        self.outside.lock().expect("no holder panics").clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// The server-sent events of one reply.
struct Events {
    opening: Vec<Value>,
    word: fn(&str) -> Value,
    closing: Vec<Value>,
}

impl Events {
    /// Streams `text`. With no `pause`, it stalls before the closing events.
    fn stream(self, text: &str, pause: Option<Duration>) -> Response {
        let words: Vec<_> = text.split_inclusive(' ').map(self.word).collect();
        let words = stream::iter(words).enumerate().then(move |(index, word)| async move {
            if let Some(pause) = pause.filter(|pause| index > 0 && !pause.is_zero()) {
                tokio::time::sleep(pause).await;
            }
            word
        });
        let closing = match pause {
            Some(_) => stream::iter(self.closing).left_stream(),
            None => stream::pending().right_stream(),
        };
        event_stream(stream::iter(self.opening).chain(words).chain(closing))
    }
}

fn event_stream(events: impl stream::Stream<Item = Value> + Send + 'static) -> Response {
    let frames = events.map(|event| {
        Ok::<_, Infallible>(format!(
            "event: {}\ndata: {event}\n\n",
            event["type"].as_str().unwrap_or_default()
        ))
    });
    ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response()
}

fn refusal(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).expect("an HTTP status"), Json(body)).into_response()
}

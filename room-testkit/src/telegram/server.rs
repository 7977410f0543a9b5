//! Takes a request from the wire to its method and back, with any mishap on the way.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::form::Form;
use super::methods::{self, LARGEST_DOWNLOAD};
use super::refusal::Refusal;
use super::world::World;

const OTHER_POLL: &str =
    "terminated by other getUpdates request; make sure that only one bot instance is running";
const WEBHOOK_SET: &str = "terminated by setWebhook request";
const WEBHOOK_ACTIVE: &str =
    "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first";

/// What can go wrong with a request through no fault of the bot's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// A 429 with this `retry_after`, in seconds. Coming back sooner is a violation.
    TooFast(u64),
    /// A 502 with a page of HTML. The request is not carried out.
    ServerError,
    /// A 400 with this description.
    Refused(&'static str),
    /// The connection is cut, and the request is not carried out.
    DropBefore,
    /// The request is carried out, and then the connection is cut.
    DropAfter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The request has arrived.
    Before,
    /// It has been carried out or refused, and its answer is not yet written.
    After,
}

pub struct Shared(Mutex<World>);

impl Shared {
    pub fn new(world: World) -> Self {
        Self(Mutex::new(world))
    }

    /// A test that panics with the lock should fail once, and not again in every request.
    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_hook(&self, method: &str, phase: Phase) {
        let hook = self.world().hook.clone();
        hook(method, phase);
    }

    fn note(&self, request: &str, refusal: Refusal) -> Refusal {
        if refusal.is_violation {
            self.world().violations.push(format!("{request}: {}", refusal.description));
        }
        refusal
    }
}

pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/bot{token}/{method}", any(call))
        .route("/file/bot{token}/{*path}", get(download))
        .fallback(async || Refusal::new(404, ""))
        .layer(DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn call(
    State(shared): State<Arc<Shared>>,
    Path((token, name)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    // A sender that dies in mid-request has broken no rule.
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.map_err(|_| Refusal::new(400, ""))?;
    authorize(&shared.world(), &token)?;
    let method = methods::named(&name);
    let method =
        method.ok_or_else(|| shared.note(&name, Refusal::new(404, "method not found").violation()))?;
    let form = Form::read(Request::from_parts(head, body.into())).await;
    let form = form.ok_or_else(|| shared.note(method, Refusal::malformed("can't parse the request")))?;
    let chat = form.integer("chat_id");
    let scope = methods::scope(method, chat);
    let noted =
        |refusal| shared.note(&chat.map_or(method.into(), |chat| format!("{method} to {chat}")), refusal);

    shared.world().calls.push((method.to_owned(), form.fields.clone()));
    shared.run_hook(method, Phase::Before);
    let hold = shared.world().rates.check_hold(scope);
    hold.map_err(noted)?;
    let mishap = shared.world().take_mishap(method, chat);
    let outcome = match mishap {
        Some(Mishap::TooFast(seconds)) => return Err(shared.world().rates.hold(scope, seconds)),
        Some(Mishap::ServerError) => {
            return Ok((StatusCode::BAD_GATEWAY, Html("<h1>502</h1>")).into_response());
        }
        Some(Mishap::Refused(description)) => return Err(Refusal::new(400, description)),
        Some(Mishap::DropBefore) => return Ok(cut()),
        _ if method == "getUpdates" => poll(&shared, &token, &form).await,
        _ => shared.world().carry_out(method, &form),
    };
    let outcome = outcome.map_err(noted);
    shared.run_hook(method, Phase::After);
    if mishap == Some(Mishap::DropAfter) {
        return Ok(cut());
    }
    Ok(Json(json!({ "ok": true, "result": outcome? })).into_response())
}

async fn poll(shared: &Shared, token: &str, form: &Form) -> Result<Value, Refusal> {
    let limit = form.integer("limit").unwrap_or(100).clamp(1, 100);
    let deadline = Instant::now() + Duration::from_secs(form.integer("timeout").unwrap_or(0).min(50));
    let mut number = None;
    loop {
        let mut changes = {
            let mut world = shared.world();
            authorize(&world, token)?;
            if world.has_webhook {
                return Err(Refusal::new(409, if number.is_some() { WEBHOOK_SET } else { WEBHOOK_ACTIVE }));
            }
            let queue = &mut world.queue;
            match number {
                Some(number) if number != queue.polls => return Err(Refusal::new(409, OTHER_POLL)),
                Some(_) => {}
                None => {
                    if let Value::Array(kinds) = form.json("allowed_updates") {
                        queue.allowed = kinds;
                    }
                    queue.confirm(form.integer("offset").unwrap_or(0));
                }
            }
            let updates = queue.give(limit);
            if !updates.is_empty() || Instant::now() >= deadline {
                return Ok(updates.into());
            }
            if number.is_none() {
                queue.polls += 1;
                number = Some(queue.polls);
                queue.wake();
            }
            queue.changes()
        };
        // Whichever way the wait ends, the next round finds out why.
        let _ = timeout_at(deadline, changes.changed()).await;
    }
}

async fn download(
    State(shared): State<Arc<Shared>>,
    Path((token, path)): Path<(String, String)>,
) -> Result<Bytes, Refusal> {
    let world = shared.world();
    authorize(&world, &token)?;
    let file =
        path.strip_prefix("files/file_").and_then(|index| world.files.get(index.parse::<usize>().ok()?));
    file.filter(|file| file.len() <= LARGEST_DOWNLOAD).cloned().ok_or_else(|| Refusal::new(404, ""))
}

fn authorize(world: &World, token: &str) -> Result<(), Refusal> {
    if world.token == token { Ok(()) } else { Err(Refusal::new(401, "")) }
}

/// A body that fails makes the server close the connection.
fn cut() -> Response {
    Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::other("cut"))])).into_response()
}

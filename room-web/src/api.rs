//! The routes under `/api/v1`.

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use room_core::Seq;
use room_core::access::CredentialKind;
use room_core::api::{Event, Events, Link, NewMessage, NewToken, Overview, Stored, Token, UsageReport};
use serde::Deserialize;

use crate::error::Problem;
use crate::guard::Visitor;
use crate::{App, socket};

const DEFAULT_PAGE: usize = 1000;
const MAX_PAGE: usize = 10_000;

type Answer<T> = Result<Json<T>, Problem>;
/// JSON, whatever the `Content-Type` says. It is the `Origin` check that keeps other sites' forms out.
type Body = Result<Bytes, BytesRejection>;
type Asked = Result<Query<Options>, QueryRejection>;

#[derive(Deserialize)]
struct Options {
    after: Option<Seq>,
    limit: Option<usize>,
    conversation: Option<String>,
    days: Option<u16>,
}

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/room", get(overview))
        .route("/conversations/{id}/messages", post(post_message))
        .route("/events", get(events))
        .route("/ws", get(subscribe))
        .route("/usage", get(usage))
        .route("/tokens", post(new_token))
        .route("/links", post(new_link))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "This route takes another method. See docs/api.md.")
        })
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "There is no such route. See docs/api.md."))
}

async fn overview(Visitor(seat): Visitor) -> Answer<Overview> {
    Ok(Json(seat.overview()?))
}

async fn post_message(
    Visitor(seat): Visitor,
    id: Result<Path<String>, PathRejection>,
    body: Body,
) -> Answer<Stored> {
    let message: NewMessage = serde_json::from_slice(&body?)?;
    Ok(Json(Stored { seq: seat.post(&id?, message).await? }))
}

async fn events(Visitor(seat): Visitor, asked: Asked) -> Answer<Events> {
    let Query(Options { after, limit, conversation, .. }) = asked?;
    let limit = limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE);
    let events = seat.events(conversation.as_deref(), after.unwrap_or_default(), limit).await?;
    Ok(Json(Events { events: events.iter().filter_map(Event::of).collect() }))
}

async fn subscribe(
    Visitor(seat): Visitor,
    asked: Asked,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Problem> {
    socket::open(upgrade?, seat, asked?.after, |updates| updates.iter().map(|update| update.json()).collect())
}

async fn usage(Visitor(seat): Visitor, asked: Asked) -> Answer<UsageReport> {
    Ok(Json(seat.usage(asked?.days.unwrap_or(7)).await?))
}

async fn new_token(Visitor(seat): Visitor, body: Body) -> Answer<Token> {
    let NewToken { name, role } = serde_json::from_slice(&body?)?;
    Ok(Json(Token { token: seat.issue(CredentialKind::Token, name.parse()?, role).await? }))
}

async fn new_link(Visitor(seat): Visitor, State(app): State<App>) -> Answer<Link> {
    Ok(Json(Link { url: app.site.link(&seat).await? }))
}

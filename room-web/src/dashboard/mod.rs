//! The dashboard's routes. Pages are drawn here; the browser only puts fragments in their places.

mod chat;
mod markdown;
mod page;
mod side;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use maud::html;
use room_core::access::Audience;
use room_core::{ConversationId, Event, Fact, MAX_MESSAGE_BYTES, Seq};
use room_runtime::{Format, Seat, Updates};
use serde::Deserialize;

use crate::error::Problem;
use crate::guard::Visitor;
use crate::{App, socket};

/// How many entries of a conversation are loaded at a time, or how much of their text if that is less.
const PAGE: usize = 100;
const PAGE_BYTES: usize = 4 * MAX_MESSAGE_BYTES;

const ASSETS: [(&str, &str, &str); 7] = [
    ("/assets/icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
    ("/assets/room.css", "text/css", include_str!("../../assets/room.css")),
    ("/assets/chat.js", "text/javascript", include_str!("../../assets/chat.js")),
    ("/assets/completion.js", "text/javascript", include_str!("../../assets/completion.js")),
    ("/assets/composer.js", "text/javascript", include_str!("../../assets/composer.js")),
    ("/assets/dom.js", "text/javascript", include_str!("../../assets/dom.js")),
    ("/assets/room.js", "text/javascript", include_str!("../../assets/room.js")),
];

pub(crate) fn routes() -> Router<App> {
    let routes = Router::new()
        .route("/", get(async |visitor| or_sorry(room(visitor, None).await)))
        .route("/c/{id}", get(async |visitor, Path(id)| or_sorry(room(visitor, Some(id)).await)))
        .route("/c/{id}/earlier", get(earlier))
        .route("/c/{id}/live", get(live))
        // A link checker's HEAD must not use the link up.
        .route(
            "/login",
            get(async |app, visitor, query| or_sorry(log_in(app, visitor, query).await)).head(StatusCode::OK),
        )
        .route("/logout", post(async |app, visitor| or_sorry(log_out(app, visitor).await)))
        .fallback(async || or_sorry(Err(Problem::new(StatusCode::NOT_FOUND, "There is no such page."))));
    ASSETS.into_iter().fold(routes, |routes, (path, kind, body)| {
        routes.route(path, get(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], body)))
    })
}

/// A person is looking, so a refusal is a page.
fn or_sorry(answer: Result<Response, Problem>) -> Response {
    answer.unwrap_or_else(|problem| (problem.status, Html(page::sorry(&problem).0)).into_response())
}

async fn room(visitor: Result<Visitor, Problem>, name: Option<String>) -> Result<Response, Problem> {
    let Visitor(seat) = visitor?;
    let overview = seat.overview()?;
    let conversation = match name {
        Some(name) => seat.conversation(&name)?,
        None => overview.conversations.first().cloned().unwrap_or_else(ConversationId::general),
    };
    let (seq, turns) = seat.turns(&conversation)?;
    let entries = entries(&seat, &conversation, seq.next()).await?;
    let side = side::lists(&seat, &conversation)?;
    let is_desk =
        seat.room().read(|room| room.customer_of(&conversation).is_some_and(|it| it != seat.person()));
    Ok(Html(page::room(&overview, &conversation, is_desk, seq, side, entries, &turns).0).into_response())
}

#[derive(Deserialize)]
struct From {
    seq: Seq,
}

async fn earlier(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(from): Query<From>,
) -> Result<Html<String>, Problem> {
    Ok(Html(entries(&seat, &seat.conversation(&name)?, from.seq).await?.0))
}

/// A page of the chat, under a button for the page before it if there may be one.
async fn entries(seat: &Seat, conversation: &ConversationId, before: Seq) -> Result<maud::Markup, Problem> {
    let events = seat.chat(conversation, before, PAGE).await?;
    let sizes = events.iter().rev().scan(0, |bytes, event| {
        *bytes += event.text().len();
        Some(*bytes)
    });
    let events = &events[events.len() - sizes.take_while(|bytes| *bytes <= PAGE_BYTES).count()..];
    let first = events.first().map_or(Seq(0), |event| event.seq);
    let has_more = !seat.chat(conversation, first, 1).await?.is_empty();
    Ok(html! {
        @if has_more { button.earlier type="button" data-before=(first) { "Show earlier messages" } }
        @for event in events.iter().filter(|event| is_for(seat, event)) { (chat::event(event)) }
    })
}

/// The owner may see the answers to everyone's commands, but has no wish to.
fn is_for(seat: &Seat, event: &Event) -> bool {
    !event.place.audience.is_personal() || event.place.audience == Audience::person(seat.person())
}

async fn live(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(from): Query<From>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    let conversation = seat.conversation(&name)?;
    let mut shown_lists = String::new();
    socket::open(upgrade, seat.clone(), Some(from.seq), move |updates: Updates| {
        let is_here =
            |event: &Event| event.place.conversation.as_ref() == Some(&conversation) && is_for(&seat, event);
        let here = updates.iter().filter(|update| {
            update.event().is_some_and(is_here)
                || update.streamed().is_some_and(|it| it.turn.conversation == conversation)
        });
        let mut frames: Vec<Bytes> =
            here.map(|update| update.encoded(Format::Html, |it| chat::update(it).0)).collect();
        frames.retain(|frame| !frame.is_empty());

        let mut events = updates.iter().filter_map(|update| update.event());
        if (updates.is_empty() || events.any(|event| !matches!(event.fact, Fact::Posted { .. })))
            && let Ok(lists) = side::lists(&seat, &conversation)
            && lists.0 != shown_lists
        {
            shown_lists.clone_from(&lists.0);
            frames.push(lists.0.into());
        }
        frames
    })
}

#[derive(Deserialize)]
struct Login {
    #[serde(default)]
    code: String,
}

async fn log_in(
    State(app): State<App>,
    visitor: Result<Visitor, Problem>,
    Query(Login { code }): Query<Login>,
) -> Result<Response, Problem> {
    match app.room.sign_in(&code).await {
        Ok(session) => Ok(go_home(app.site.cookie(&session))),
        Err(_) if visitor.is_ok() => Ok(Redirect::to("/").into_response()),
        Err(error) => Err(error.into()),
    }
}

async fn log_out(State(app): State<App>, visitor: Result<Visitor, Problem>) -> Result<Response, Problem> {
    visitor?.0.sign_out().await?;
    Ok(go_home(app.site.cookie("")))
}

fn go_home(cookie: String) -> Response {
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}

//! The dashboard's routes. Pages are drawn here; the browser only puts fragments in their places.

mod attachments;
mod cards;
mod case;
mod chat;
mod composer;
mod desk;
mod live;
mod login;
mod markdown;
mod page;
mod panels;
mod side;
mod telegram;
mod time;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use maud::html;
use room_core::access::Audience;
use room_core::{ConversationId, Event, MAX_MESSAGE_BYTES, Seq};
use room_runtime::Seat;
use serde::Deserialize;

use self::panels::Panels;
use crate::App;
use crate::error::Problem;
use crate::guard::Visitor;

/// How many entries of a conversation are loaded at a time, or how much of their text if that is less.
const PAGE: usize = 100;
const PAGE_BYTES: usize = 4 * MAX_MESSAGE_BYTES;

macro_rules! assets {
    ($($kind:literal: $($name:literal)+;)+) => {
        &[$($((concat!("/assets/", $name), $kind, include_str!(concat!("../../assets/", $name))),)+)+]
    };
}

const ASSETS: &[(&str, &str, &str)] = assets! {
    "image/svg+xml": "icon.svg";
    "text/css": "desk.css" "room.css";
    "text/javascript": "attachments.js" "card.js" "cards.js" "chat.js" "completion.js" "composer.js" "dom.js"
        "fragments.js" "room.js" "sending.js" "telegram.js" "time.js";
};

/// What a page shows.
enum Screen {
    Chat(ConversationId),
    Desk,
}

impl Screen {
    fn conversation(&self) -> Option<&ConversationId> {
        if let Self::Chat(conversation) = self { Some(conversation) } else { None }
    }
}

pub(crate) fn routes() -> Router<App> {
    let routes = Router::new()
        .route("/", get(async |State(app), visitor| or_sorry(&app, room(visitor, None).await)))
        .route(
            "/c/{id}",
            get(async |State(app), visitor, Path(id)| or_sorry(&app, room(visitor, Some(id)).await)),
        )
        .route("/c/{id}/earlier", get(earlier))
        .route("/c/{id}/live", get(live::chat))
        .route("/desk", get(async |State(app), visitor| or_sorry(&app, inbox(visitor).await)))
        .route("/desk/live", get(live::desk))
        .route("/telegram/link", post(telegram::link))
        // A link checker's HEAD must not use the link up.
        .route("/login", get(login::by_link).head(StatusCode::OK).post(login::by_password))
        .route("/logout", post(async |State(app), visitor| or_sorry(&app, login::end(&app, visitor).await)))
        .fallback(async |State(app)| {
            or_sorry(&app, Err(Problem::new(StatusCode::NOT_FOUND, "There is no such page.")))
        });
    ASSETS.iter().fold(routes, |routes, &(path, kind, body)| {
        routes.route(path, get(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], body)))
    })
}

/// A person is looking, so a refusal is a page.
fn or_sorry(app: &App, answer: Result<Response, Problem>) -> Response {
    answer.unwrap_or_else(|problem| {
        (problem.status, Html(page::sorry(&problem, app.password.is_some()).0)).into_response()
    })
}

async fn room(visitor: Result<Visitor, Problem>, name: Option<String>) -> Result<Response, Problem> {
    let Visitor(seat) = visitor?;
    let conversation = match name {
        Some(name) => seat.conversation(&name)?,
        None => {
            panels::overview(&seat)?.conversations.first().cloned().unwrap_or_else(ConversationId::general)
        }
    };
    let (seq, turns) = seat.turns(&conversation)?;
    let entries = entries(&seat, &conversation, seq.next()).await?;
    let screen = Screen::Chat(conversation.clone());
    let (panels, cards) = (Panels::of(&seat, &screen).await?, cards::area(&seat, &screen).await?);
    Ok(Html(page::room(&panels, &conversation, seq, cards, entries, &turns).0).into_response())
}

async fn inbox(visitor: Result<Visitor, Problem>) -> Result<Response, Problem> {
    let Visitor(seat) = visitor?;
    let (panels, inbox) = (Panels::of(&seat, &Screen::Desk).await?, seat.inbox().await?);
    Ok(Html(page::desk(&panels, &inbox, cards::area(&seat, &Screen::Desk).await?).0).into_response())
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
    let events = seat.chat(conversation, None, before, PAGE).await?;
    let sizes = events.iter().rev().scan(0, |bytes, event| {
        *bytes += event.text().len();
        Some(*bytes)
    });
    let events = &events[events.len() - sizes.take_while(|bytes| *bytes <= PAGE_BYTES).count()..];
    let first = events.first().map_or(Seq(0), |event| event.seq);
    let has_more = !seat.chat(conversation, None, first, 1).await?.is_empty();
    Ok(html! {
        @if has_more { button.earlier type="button" data-before=(first) { "Show earlier messages" } }
        @for event in events.iter().filter(|event| is_for(seat, event)) { (chat::event(event)) }
    })
}

/// The owner may see the answers to everyone's commands, but has no wish to.
fn is_for(seat: &Seat, event: &Event) -> bool {
    !event.place.audience.is_personal() || event.place.audience == Audience::person(seat.person())
}

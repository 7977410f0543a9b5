//! The dashboard's routes. Pages are drawn here; the browser only puts fragments in their places.

mod attachments;
mod cards;
mod case;
mod chat;
mod composer;
mod desk;
mod history;
mod jobs;
mod join;
mod list;
mod live;
mod login;
mod markdown;
mod page;
mod panels;
mod search;
mod side;
mod summary;
mod telegram;
mod time;
mod topics;
mod view;

use axum::Router;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use room_core::job::JobId;
use room_core::{ConversationId, Refusal};
use room_runtime::Error;

use self::jobs::board::{Board, Older};
use self::jobs::detail::Detail;
use self::panels::Panels;
use self::view::{Choice, View};
use crate::App;
use crate::error::Problem;
use crate::guard::Visitor;

macro_rules! assets {
    ($($kind:literal: $($name:literal)+;)+) => {
        &[$($((concat!("/assets/", $name), $kind, include_str!(concat!("../../assets/", $name))),)+)+]
    };
}

const ASSETS: &[(&str, &str, &str)] = assets! {
    "image/svg+xml": "icon.svg";
    "text/css": "desk.css" "jobs.css" "room.css" "search.css" "topics.css";
    "text/javascript": "attachments.js" "card.js" "cards.js" "chat.js" "completion.js" "composer.js" "dom.js"
        "filing.js" "fragments.js" "jobs.js" "room.js" "search.js" "sending.js" "socket.js" "telegram.js"
        "time.js" "topics.js" "view.js";
};

/// What a page shows.
enum Screen {
    Chat(View),
    Desk,
    Jobs(Older),
    Job(JobId),
    Search,
}

impl Screen {
    fn view(&self) -> Option<&View> {
        if let Self::Chat(view) = self { Some(view) } else { None }
    }

    fn conversation(&self) -> Option<&ConversationId> {
        self.view().map(|view| &view.conversation)
    }
}

pub(crate) fn routes() -> Router<App> {
    let routes = Router::new()
        .route("/", get(async |State(app), visitor, asked| or_sorry(&app, room(visitor, None, asked).await)))
        .route(
            "/c/{id}",
            get(async |State(app), visitor, Path(id), asked| {
                or_sorry(&app, room(visitor, Some(id), asked).await)
            }),
        )
        .route("/c/{id}/earlier", get(history::earlier))
        .route("/c/{id}/later", get(history::later))
        .route("/c/{id}/log", get(history::reopened))
        .route("/c/{id}/live", get(live::chat))
        .route("/desk", get(async |State(app), visitor| or_sorry(&app, inbox(visitor).await)))
        .route("/desk/live", get(live::desk))
        .route("/jobs", get(async |State(app), visitor, older| or_sorry(&app, board(visitor, older).await)))
        .route("/jobs/live", get(live::jobs))
        .route("/jobs/{id}", get(async |State(app), visitor, id| or_sorry(&app, job(visitor, id).await)))
        .route("/jobs/{id}/live", get(live::job))
        .route(
            "/search",
            get(async |State(app), visitor, asked| or_sorry(&app, search::page(visitor, asked).await)),
        )
        .route("/search/live", get(live::search))
        .route("/telegram/link", post(telegram::link))
        // A link checker's HEAD must not use the link up.
        .route("/login", get(login::by_link).head(StatusCode::OK).post(login::by_password))
        .route("/join/{secret}", get(join::ask).post(join::enter))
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

async fn room(
    visitor: Result<Visitor, Problem>,
    name: Option<String>,
    choice: Result<Query<Choice>, QueryRejection>,
) -> Result<Response, Problem> {
    let Visitor(seat) = visitor?;
    let conversation = match name {
        Some(name) => seat.conversation(&name)?,
        None => {
            panels::overview(&seat)?.conversations.first().cloned().unwrap_or_else(ConversationId::general)
        }
    };
    let view = View { conversation: conversation.clone(), choice: choice?.0 };
    let (seq, chat) = match history::opening(&seat, &view).await {
        Err(Error::Refused(Refusal::UnknownTopic(_))) => {
            return Ok((StatusCode::NOT_FOUND, Html(page::lost_topic(&view).0)).into_response());
        }
        opening => opening?,
    };
    let screen = Screen::Chat(view);
    let (panels, cards) = (Panels::of(&seat, &screen).await?, cards::area(&seat, &screen).await?);
    Ok(Html(page::room(&panels, &conversation, seq, cards, chat).0).into_response())
}

async fn inbox(visitor: Result<Visitor, Problem>) -> Result<Response, Problem> {
    let Visitor(seat) = visitor?;
    let (panels, inbox) = (Panels::of(&seat, &Screen::Desk).await?, seat.inbox().await?);
    Ok(Html(page::desk(&panels, &inbox, cards::area(&seat, &Screen::Desk).await?).0).into_response())
}

async fn board(
    visitor: Result<Visitor, Problem>,
    older: Result<Query<Older>, QueryRejection>,
) -> Result<Response, Problem> {
    let (Visitor(seat), Query(older)) = (visitor?, older?);
    let screen = Screen::Jobs(older);
    let panels = Panels::of(&seat, &screen).await?;
    let main = Board::of(&seat, older).await?.main(&seat, &panels.overview);
    Ok(Html(page::jobs(&panels, "Jobs", cards::area(&seat, &screen).await?, main).0).into_response())
}

async fn job(
    visitor: Result<Visitor, Problem>,
    id: Result<Path<JobId>, PathRejection>,
) -> Result<Response, Problem> {
    let (Visitor(seat), Path(id)) = (visitor?, id?);
    let screen = Screen::Job(id);
    let panels = Panels::of(&seat, &screen).await?;
    let main = Detail::of(&seat, id).await?.main(&panels.overview, jobs::work(&seat, id)?);
    Ok(Html(page::jobs(&panels, &format!("Job {id}"), cards::area(&seat, &screen).await?, main).0)
        .into_response())
}

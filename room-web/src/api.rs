//! The routes under `/api/v1`.

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use room_core::access::CredentialKind;
use room_core::api::{
    Approvals, BotStatus, Decision, Event, Events, Flow, Forgotten, Inbox, JobDetail, Jobs, Link, NewToken,
    Overview, Page, Results, SignInLink, Stored, Story, Token, Topic, Topics, UsageReport,
};
use room_core::approval::{ApprovalId, Choice, Verdict};
use room_core::job::JobId;
use room_core::topic::TopicId;
use room_core::{MAX_UPLOAD_BYTES, ParticipantId, Seq};
use serde::Deserialize;

use crate::error::Problem;
use crate::guard::Visitor;
use crate::{App, MAX_REQUEST_BYTES, files, socket};

const DEFAULT_PAGE: usize = 1000;
const CHAT_PAGE: usize = 100;
const MAX_PAGE: usize = 10_000;

pub(crate) type Answer<T> = Result<Json<T>, Problem>;
/// JSON, whatever the `Content-Type` says. It is the `Origin` check that keeps other sites' forms out.
pub(crate) type Body = Result<Bytes, BytesRejection>;
pub(crate) type Named<T> = Result<Path<T>, PathRejection>;
type Asked = Result<Query<Options>, QueryRejection>;
type Paged = Result<Query<Page>, QueryRejection>;

#[derive(Deserialize)]
struct Options {
    after: Option<Seq>,
    before: Option<Seq>,
    limit: Option<usize>,
    conversation: Option<String>,
    topic: Option<TopicId>,
    q: Option<String>,
    days: Option<u16>,
    name: Option<ParticipantId>,
}

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/room", get(overview))
        .route(
            "/conversations/{id}/messages",
            post(post_message).get(chat).layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES + MAX_REQUEST_BYTES)),
        )
        .route("/files/{seq}/{index}", get(file))
        .route("/approvals", get(approvals))
        .route("/approvals/{id}", post(decide))
        .route("/inbox", get(inbox))
        .route("/customers/{id}", delete(forget))
        .route("/events", get(events))
        .route("/rounds/{seq}", get(flow))
        .route("/story", get(story))
        .route("/search", get(search))
        .route("/topics", get(topics))
        .route("/topics/{id}", get(topic))
        .route("/jobs", get(jobs))
        .route("/jobs/{id}", get(job))
        .route("/ws", get(subscribe))
        .route("/usage", get(usage))
        .route("/tokens", post(new_token))
        .route("/links", post(new_link))
        .route("/telegram/links", post(new_telegram_link))
        .merge(crate::git::routes())
        .merge(crate::door::routes())
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "This route takes another method. See docs/api.md.")
        })
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "There is no such route. See docs/api.md."))
}

async fn overview(Visitor(seat): Visitor) -> Answer<Overview> {
    Ok(Json(seat.overview()?))
}

async fn post_message(Visitor(seat): Visitor, id: Named<String>, request: Request) -> Answer<Stored> {
    Ok(Json(Stored { seq: seat.post(&id?, files::read_message(request).await?).await? }))
}

async fn file(Visitor(seat): Visitor, place: Named<(Seq, usize)>) -> Result<Response, Problem> {
    let Path((seq, index)) = place?;
    Ok(files::serve(seat.file(seq, index).await?))
}

async fn approvals(Visitor(seat): Visitor) -> Answer<Approvals> {
    Ok(Json(Approvals { approvals: seat.approvals().await? }))
}

async fn decide(Visitor(seat): Visitor, id: Named<ApprovalId>, body: Body) -> Answer<Stored> {
    let choice = match serde_json::from_slice(&body?)? {
        Decision { verdict: Verdict::Approved, text } => Choice::Approve(text),
        Decision { verdict: Verdict::Rejected, text: None } => Choice::Reject,
        _ => return Err(Problem::malformed("`verdict` is `approved`, perhaps with a `text`, or `rejected`")),
    };
    Ok(Json(Stored { seq: seat.decide(*id?, choice).await? }))
}

async fn inbox(Visitor(seat): Visitor) -> Answer<Inbox> {
    Ok(Json(seat.inbox().await?))
}

async fn forget(Visitor(seat): Visitor, id: Named<String>) -> Answer<Forgotten> {
    Ok(Json(seat.forget(id?.parse()?).await?))
}

async fn chat(Visitor(seat): Visitor, id: Named<String>, asked: Asked) -> Answer<Events> {
    let (conversation, Query(Options { after, before, limit, topic, .. })) =
        (seat.conversation(&id?)?, asked?);
    let (before, limit) = (before.unwrap_or(Seq(u64::MAX)), limit.unwrap_or(CHAT_PAGE).min(MAX_PAGE));
    Ok(page(match after {
        Some(after) => seat.chat_after(&conversation, topic, after, before, limit).await?,
        None => seat.chat(&conversation, topic, before, limit).await?,
    }))
}

async fn events(Visitor(seat): Visitor, asked: Asked) -> Answer<Events> {
    let Query(Options { after, before, limit, conversation, topic, .. }) = asked?;
    let limit = limit.unwrap_or(DEFAULT_PAGE).min(MAX_PAGE);
    Ok(page(match (before, topic) {
        (None, Some(topic)) => seat.events_in(topic, after.unwrap_or_default(), limit).await?,
        (None, None) => seat.events(conversation.as_deref(), after.unwrap_or_default(), limit).await?,
        (Some(before), None) if after.is_none() => {
            seat.events_before(conversation.as_deref(), before, limit).await?
        }
        (Some(_), _) => return Err(Problem::malformed("`before` goes with neither `after` nor `topic`")),
    }))
}

fn page(events: Vec<room_core::Event>) -> Json<Events> {
    Json(Events { events: events.iter().filter_map(Event::of).collect() })
}

async fn flow(Visitor(seat): Visitor, round: Named<Seq>) -> Answer<Flow> {
    Ok(Json(seat.flow(*round?).await?))
}

async fn story(Visitor(seat): Visitor) -> Answer<Story> {
    Ok(Json(Story { markdown: seat.story()? }))
}

async fn search(Visitor(seat): Visitor, asked: Asked, page: Paged) -> Answer<Results> {
    let words = asked?.0.q.ok_or_else(|| Problem::malformed("`q` holds the words to search for"))?;
    Ok(Json(Results { results: seat.search(&words, &page?.0).await? }))
}

async fn topics(Visitor(seat): Visitor, page: Paged) -> Answer<Topics> {
    Ok(Json(Topics { topics: seat.topics(&page?.0).await? }))
}

async fn topic(Visitor(seat): Visitor, id: Named<TopicId>) -> Answer<Topic> {
    Ok(Json(seat.topic(*id?).await?))
}

async fn jobs(Visitor(seat): Visitor, page: Paged) -> Answer<Jobs> {
    Ok(Json(seat.jobs(&page?.0).await?))
}

async fn job(Visitor(seat): Visitor, id: Named<JobId>) -> Answer<JobDetail> {
    Ok(Json(seat.job_detail(*id?).await?))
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

async fn new_link(Visitor(seat): Visitor, State(app): State<App>, asked: Asked) -> Answer<SignInLink> {
    let person = asked?.0.name.unwrap_or_else(|| seat.person().clone());
    Ok(Json(app.site.link_for(&seat, person).await?))
}

pub(crate) async fn new_telegram_link(Visitor(seat): Visitor) -> Answer<Link> {
    let BotStatus::On { bot } = seat.room().bot() else {
        let problem = "The Telegram bot is not on. Put its token in `.env` as ROOM_TELEGRAM_TOKEN, and check it with `room doctor`.";
        return Err(Problem::new(StatusCode::CONFLICT, problem));
    };
    let code = seat.issue(CredentialKind::Telegram, seat.person().clone(), None).await?;
    Ok(Json(Link { url: format!("https://t.me/{bot}?start={code}") }))
}

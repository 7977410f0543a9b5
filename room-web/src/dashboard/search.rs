//! The search box, and the screen of its results.

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};
use room_core::api::{Event, Found, Kind, Page};
use room_core::{ConversationId, Seq};
use room_runtime::{Error, Seat};
use serde::Deserialize;

use super::panels::Panels;
use super::view::Choice;
use super::{Screen, cards, markdown, page, time};
use crate::error::Problem;
use crate::guard::Visitor;

/// How many results are shown at a time.
const LISTED: usize = 30;
const LENS: &str = "M13.2 13.2L17 17M14.5 9a5.5 5.5 0 1 1-11 0a5.5 5.5 0 0 1 11 0";

/// As a form sends it, so an empty field means none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    q: String,
    conversation: String,
    before: Option<Seq>,
}

pub fn field(words: &str) -> Markup {
    html! {
        label.lookup {
            svg viewBox="0 0 20 20" aria-hidden="true" { path d=(LENS) {} }
            input #query name="q" type="search" value=(words) dir="auto" autocomplete="off" placeholder="Search"
                aria-label="Search" aria-keyshortcuts="Control+K Meta+K";
            kbd aria-hidden="true" { "Ctrl K" }
        }
    }
}

pub async fn page(
    visitor: Result<Visitor, Problem>,
    asked: Result<Query<Asked>, QueryRejection>,
) -> Result<Response, Problem> {
    let (Visitor(seat), Query(asked)) = (visitor?, asked?);
    let (panels, words) = (Panels::of(&seat, &Screen::Search).await?, asked.q.trim());
    let (status, answer) = match answer(&seat, &asked).await {
        Ok(answer) => (StatusCode::OK, answer),
        Err(Error::Refused(refusal)) => {
            let text = markdown::render(&refusal.to_string());
            (StatusCode::BAD_REQUEST, html! { .empty.text.problem role="alert" { (text) } })
        }
        Err(error) => return Err(error.into()),
    };
    let (listed, chosen) = (&panels.overview.conversations, seat.conversation(&asked.conversation).ok());
    // A customer's is not among the team's.
    let unlisted = chosen.as_ref().filter(|id| !listed.contains(id));
    let main = html! {
        (cards::area(&seat, &Screen::Search).await?)
        form #search role="search" action="/search" {
            (field(words))
            select name="conversation" aria-label="Where to search" {
                option value="" { "Everywhere" }
                @for id in listed.iter().chain(unlisted) {
                    option value=(id) selected[chosen.as_ref() == Some(id)] { "#" (id) }
                }
            }
            button.strong { "Search" }
        }
        #results { (answer) }
    };
    Ok((status, Html(page::search(&panels, words, main).0)).into_response())
}

async fn answer(seat: &Seat, Asked { q, conversation, before }: &Asked) -> Result<Markup, Error> {
    if q.trim().is_empty() {
        return Ok(advice(html! { "Search all that you can see" }));
    }
    let conversation = (!conversation.is_empty()).then(|| seat.conversation(conversation)).transpose()?;
    let page = Page { conversation, before: *before, limit: Some(LISTED) };
    let results = seat.search(q, &page).await?;
    let Some(last) = results.last().map(|found| found.event.seq) else {
        let place = html! { @if let Some(id) = &page.conversation { " in #" (id) } };
        return Ok(advice(html! { "Nothing" (place) " matches “" bdi { (q.trim()) } "”" }));
    };
    // A page of long texts is short, so its length does not tell.
    let rest = Page { before: Some(last), limit: Some(1), ..page };
    let has_older = !seat.search(q, &rest).await?.is_empty();
    Ok(html! {
        .lines { @for found in &results { (result(found)) } }
        form.pages action="/search" {
            input type="hidden" name="q" value=(q);
            input type="hidden" name="conversation" value=[&rest.conversation];
            @if before.is_some() { button.outlined { "← Newest results" } }
            @if has_older { button.outlined name="before" value=(last) { "Older results →" } }
        }
    })
}

fn advice(heading: Markup) -> Markup {
    html! {
        .advice {
            h2 { (heading) }
            p { "A result has all of your words, in any order. Case and accents make no difference." }
            p { code { "\"these words\"" } " finds a phrase, and " code { "expor*" } " any ending." }
        }
    }
}

fn result(found: &Found) -> Markup {
    let Event { kind, conversation, at, .. } = &found.event;
    let (who, what) = origin(kind);
    html! {
        a.result href=(conversation.as_ref().map_or("/".into(), |id| href(&found.event, id))) {
            span.byline {
                b { (who) }
                @if let Some(what) = what { span.tag { (what) } }
                span.name { @if let Some(id) = conversation { "#" (id) } }
                (time::at(*at))
            }
            span.excerpt dir="auto" { @for (piece, is_match) in found.pieces() { @if is_match { mark { (piece) } } @else { (piece) } } }
        }
    }
}

/// A title or a summary has no entry in the chat, so it leads to its topic.
fn href(event: &Event, conversation: &ConversationId) -> String {
    let choice = match event.kind {
        Kind::Renamed { .. } | Kind::Summary => Choice { topic: event.topic, ..Choice::default() },
        _ => Choice { at: Some(event.seq), ..Choice::default() },
    };
    choice.href(conversation)
}

/// Who wrote it, and what it is if not a plain message.
fn origin(kind: &Kind) -> (&str, Option<&str>) {
    match kind {
        Kind::Message { author, label, .. } => (author, label.as_deref()),
        Kind::Renamed { by } => (by, Some("topic's title")),
        Kind::Summary => (room_core::topic::AGENT, Some("summary")),
        Kind::Note { agent } => (agent, Some("note")),
        Kind::Ticket { agent, .. } => (agent, Some("ticket")),
        Kind::Approval { by, .. } => (by.as_deref().unwrap_or("room"), Some("for approval")),
        _ => ("room", None),
    }
}

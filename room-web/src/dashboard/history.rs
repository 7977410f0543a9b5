//! The chat as the store has it, a page at a time.

use std::collections::{BTreeMap, BTreeSet};

use axum::extract::{Path, Query};
use axum::response::Html;
use maud::{Markup, html};
use room_core::access::Audience;
use room_core::job::{Duty, JobId};
use room_core::{Event, Fact, MAX_MESSAGE_BYTES, Seq};
use room_runtime::{Error, Seat};
use serde::Deserialize;

use super::jobs::card::Site;
use super::view::{Choice, View};
use super::{chat, jobs};
use crate::error::Problem;
use crate::guard::Visitor;

/// How many entries of a conversation are loaded at a time, or how much of their text if that is less.
const PAGE: usize = 100;
const PAGE_BYTES: usize = 4 * MAX_MESSAGE_BYTES;

#[derive(Deserialize)]
pub struct Edge {
    seq: Seq,
    /// The socket brings what comes after this.
    until: Option<Seq>,
}

/// The log and the open turns, and the `seq` that they are as of.
pub async fn opening(seat: &Seat, view: &View) -> Result<(Seq, Markup), Error> {
    view.check(seat).await?;
    let (seq, mut turns) = seat.turns(&view.conversation)?;
    turns.retain(|turn| view.choice.topic.is_none() || turn.topic == view.choice.topic);
    // A job's own turns are on its card.
    turns.retain(|turn| {
        matches!(turn.duty, None | Some(Duty::Explain(_))) && is_for(seat, view, &turn.audience)
    });
    let entries = match view.choice.at.filter(|at| *at <= seq) {
        Some(at) => html! { (before(seat, view, at).await?) (after(seat, view, at.previous(), seq).await?) },
        None => before(seat, view, seq.next()).await?,
    };
    let chat = html! {
        #log role="log" aria-label="Messages" data-seq=(seq) { (entries) }
        #turns { @for turn in &turns { (chat::turn(turn.id, &turn.agent, turn.is_running(), None)) } }
    };
    Ok((seq, chat))
}

/// For a page that changes its view without loading again.
pub async fn reopened(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(choice): Query<Choice>,
) -> Result<Html<String>, Problem> {
    Ok(Html(opening(&seat, &View::of(&seat, &name, choice)?).await?.1.0))
}

pub async fn earlier(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(choice): Query<Choice>,
    Query(edge): Query<Edge>,
) -> Result<Html<String>, Problem> {
    Ok(Html(before(&seat, &View::of(&seat, &name, choice)?, edge.seq).await?.0))
}

pub async fn later(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(choice): Query<Choice>,
    Query(Edge { seq, until }): Query<Edge>,
) -> Result<Html<String>, Problem> {
    Ok(Html(after(&seat, &View::of(&seat, &name, choice)?, seq, until.unwrap_or(Seq(u64::MAX))).await?.0))
}

/// A page, under a button for the page before it if there is one.
async fn before(seat: &Seat, view: &View, seq: Seq) -> Result<Markup, Error> {
    let read = |seq, limit| seat.chat(&view.conversation, view.choice.topic, seq, limit);
    let events = read(seq, PAGE).await?;
    let events = &events[events.len() - fitting(events.iter().rev())..];
    let first = events.first().map_or(Seq(0), |event| event.seq);
    Ok(html! {
        @if !read(first, 1).await?.is_empty() {
            button.earlier type="button" data-before=(first) { "Show earlier messages" }
        }
        (entries(seat, view, events).await?)
    })
}

/// A page, over a gap if it does not reach `until`. Live entries go under the gap, so none is lost or doubled.
async fn after(seat: &Seat, view: &View, seq: Seq, until: Seq) -> Result<Markup, Error> {
    let read = |seq, limit| seat.chat_after(&view.conversation, view.choice.topic, seq, until.next(), limit);
    let events = read(seq, PAGE).await?;
    let events = &events[..fitting(events.iter())];
    let last = events.last().map_or(until, |event| event.seq);
    Ok(html! {
        (entries(seat, view, events).await?)
        @if !read(last, 1).await?.is_empty() {
            .gap {
                button.outlined type="button" data-after=(last) data-until=(until) { "Show later messages" }
                a.quiet href=(view.href(view.choice.topic, None)) data-view { "Jump to the latest" }
            }
        }
    })
}

fn fitting<'a>(events: impl Iterator<Item = &'a Event>) -> usize {
    let sizes = events.scan(0, |bytes, event| {
        *bytes += event.text().len();
        Some(*bytes)
    });
    sizes.take_while(|bytes| *bytes <= PAGE_BYTES).count()
}

async fn entries(seat: &Seat, view: &View, events: &[Event]) -> Result<Markup, Error> {
    let mut titles = BTreeMap::new();
    if view.choice.topic.is_none() {
        for id in events.iter().filter_map(|event| event.place.topic).collect::<BTreeSet<_>>() {
            titles.extend(view.topic(seat, id).await?.map(|topic| (id, topic.title)));
        }
    }
    let title = |event: &Event| titles.get(&event.place.topic?).map(String::as_str);
    let mut entries = Vec::new();
    for event in events.iter().filter(|event| is_for(seat, view, &event.place.audience)) {
        entries.push(match event.fact {
            Fact::Asked { job, ref author } => chat::prompt(event, author, card(seat, job).await?),
            _ => chat::event(event, title(event)),
        });
    }
    Ok(html! { @for entry in entries { (entry) } })
}

/// Empty for someone who is no longer a member.
async fn card(seat: &Seat, id: JobId) -> Result<Markup, Error> {
    match seat.job(id).await {
        Err(Error::Refused(_)) => Ok(html! {}),
        job => Ok(jobs::card::whole(&job?, Site::Chat, jobs::work(seat, id)?)),
    }
}

/// The owner may see the answers to everyone's commands, and their jobs, but wishes to only in their private conversations.
pub fn is_for(seat: &Seat, view: &View, audience: &Audience) -> bool {
    !audience.is_personal()
        || *audience == Audience::person(seat.person())
        || seat.room().read(|room| room.is_private(&view.conversation))
}

//! A page's socket. Chat entries go out as they come. All else is drawn again when it may have changed, a few
//! times a second at most, and only what differs is sent.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Path, Query, WebSocketUpgrade};
use axum::response::Response;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use maud::{Markup, html};
use room_core::approval::ApprovalId;
use room_core::job::{Duty, JobId};
use room_core::topic::Refiling;
use room_core::{Event, Fact, Role, Seq, phrase};
use room_runtime::{Error, Format, Seat, Update, Updates};
use serde::Deserialize;
use tokio::time::{Instant, sleep_until};

use super::history::is_for;
use super::jobs::board::{Board, Older};
use super::jobs::detail::Detail;
use super::panels::Panels;
use super::view::{Choice, View};
use super::{Screen, cards, chat, desk};
use crate::error::Problem;
use crate::guard::Visitor;
use crate::socket;

/// The least time between two drawings.
const PAUSE: Duration = Duration::from_millis(200);
/// How often the team's pages look for changes that no subscriber is told of, such as an account being linked.
const PATROL: Duration = Duration::from_secs(2);
/// How long a drawing is trusted. A topic stalls by the clock, with no event.
const LIFETIME: Duration = Duration::from_secs(60);

/// What the page has already.
#[derive(Deserialize)]
pub struct Resume {
    seq: Seq,
    /// Their numbers, with commas between.
    #[serde(default)]
    cards: String,
}

pub async fn chat(
    Visitor(seat): Visitor,
    Path(name): Path<String>,
    Query(choice): Query<Choice>,
    Query(resume): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    open(Screen::Chat(View::of(&seat, &name, choice)?), seat, &resume, upgrade)
}

pub async fn desk(
    Visitor(seat): Visitor,
    Query(resume): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    role(&seat)?.require(Role::Approver, phrase!("to-see-desk"))?;
    open(Screen::Desk, seat, &resume, upgrade)
}

pub async fn jobs(
    Visitor(seat): Visitor,
    Query(older): Query<Older>,
    Query(resume): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    role(&seat)?.require(Role::Member, phrase!("to-use", command = "jobs"))?;
    open(Screen::Jobs(older), seat, &resume, upgrade)
}

pub async fn job(
    Visitor(seat): Visitor,
    Path(id): Path<JobId>,
    Query(resume): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    open(Screen::Job(seat.job(id).await?.id), seat, &resume, upgrade)
}

pub async fn search(
    Visitor(seat): Visitor,
    Query(resume): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    open(Screen::Search, seat, &resume, upgrade)
}

fn open(screen: Screen, seat: Seat, resume: &Resume, upgrade: WebSocketUpgrade) -> Result<Response, Problem> {
    let cards = resume.cards.split(',').filter_map(|id| id.parse().ok()).map(ApprovalId);
    let page = Page {
        updates: seat.subscribe(Some(resume.seq))?.boxed(),
        role: role(&seat)?,
        seat: seat.clone(),
        screen,
        cards: cards.take(2 * cards::MAX_CARDS).collect(),
        shown: HashSet::new(),
        job: None,
        known: Seq(0),
        is_stale: true,
        looked: None,
        drawn: Instant::now(),
    };
    let frames = stream::unfold(page, |mut page| async { Some((page.next().await?, page)) });
    Ok(socket::serve(upgrade, seat, frames))
}

fn role(seat: &Seat) -> Result<Role, Error> {
    Ok(seat.room().read(|room| room.role(seat.person()))?)
}

struct Page {
    seat: Seat,
    role: Role,
    screen: Screen,
    updates: BoxStream<'static, Updates>,
    cards: BTreeSet<ApprovalId>,
    /// The fragments of the last drawing.
    shown: HashSet<String>,
    /// Those of a job's page, until the job changes. Git is asked for each drawing of them.
    job: Option<Vec<Markup>>,
    /// Up to here the log holds nothing that would change them.
    known: Seq,
    is_stale: bool,
    looked: Option<Instant>,
    drawn: Instant,
}

impl Page {
    async fn next(&mut self) -> Option<Vec<Bytes>> {
        let wait = match self.role {
            _ if self.is_stale => PAUSE,
            role if role >= Role::Member => PATROL,
            _ => LIFETIME,
        };
        let due = self.looked.map_or_else(Instant::now, |at| at + wait);
        let mut frames: Vec<Bytes> = tokio::select! {
            updates = self.updates.next() => updates?.iter().filter_map(|update| self.take(update)).collect(),
            () = sleep_until(due) => vec![self.redraw().await.ok()?.into()],
        };
        frames.retain(|frame| !frame.is_empty());
        Some(frames)
    }

    /// Notes what an update may have changed, and gives its own frame if this page shows it.
    fn take(&mut self, update: &Update) -> Option<Bytes> {
        let (view, here) = (self.screen.view(), self.screen.conversation());
        let job = if let Screen::Job(id) = self.screen { Some(id) } else { None };
        let is_shown = match (update.event(), update.streamed()) {
            (Some(event), _) => {
                let is_here = here.is_some() && event.place.conversation.as_ref() == here;
                if !is_only_talk(event) || (is_here && event.place.topic.is_some()) {
                    self.is_stale |= event.seq > self.known;
                } else if event.seq == self.known.next() {
                    self.known = event.seq;
                }
                if let (Fact::Forgotten { .. }, Some(id)) = (&event.fact, &event.place.conversation) {
                    return Some(html! { i data-forgotten=(id) data-seq=(event.seq) {} }.0.into());
                }
                if let (Fact::Refiled(Refiling { from, to, .. }), true) = (&event.fact, is_here) {
                    // With no `seq`, so that a page that fails to load its log anew is told again.
                    let is_touched = view?.choice.topic.is_none_or(|id| id == *from || id == *to);
                    return is_touched.then(|| html! { i data-refiled=(to) {} }.0.into());
                }
                if job.is_some() && event.fact.job() == job {
                    (self.job, self.is_stale) = (None, true);
                }
                let is_turns =
                    matches!(event.fact, Fact::Called(_) | Fact::Started { .. } | Fact::Ended { .. });
                match view {
                    Some(view) => self.shows(view, event),
                    None => job.is_some() && is_turns,
                }
            }
            // A turn can be moved as it writes, so not by topic: a page drops the text of a turn that it lacks.
            (None, Some(streamed)) => match job {
                Some(id) => streamed.turn.duty == Some(Duty::Code(id)),
                None => Some(&streamed.turn.conversation) == here,
            },
            (None, None) => {
                self.is_stale = true;
                false
            }
        };
        is_shown.then(|| update.encoded(Format::Html, |it| chat::update(it, self.seat.room()).0))
    }

    fn shows(&self, view: &View, event: &Event) -> bool {
        match &event.fact {
            // Its events are all in `general`, but its card is where it was asked for.
            Fact::Job(job) => {
                job.place.conversation.as_ref() == Some(&view.conversation)
                    && is_for(&self.seat, view, &job.place.audience)
            }
            Fact::Sorted { .. } => true,
            _ => view.shows(event) && is_for(&self.seat, view, &event.place.audience),
        }
    }

    async fn redraw(&mut self) -> Result<String, Error> {
        let (seat, screen) = (&self.seat, &self.screen);
        let head = seat.room().read(|room| room.seq());
        let mut frame = String::new();
        if role(seat)? != self.role {
            frame = html! { i data-reload {} }.0;
        } else if self.is_stale || head > self.known || self.drawn.elapsed() >= LIFETIME {
            let changes = cards::changes(seat, screen, &self.cards).await?;
            let mut parts = Panels::of(seat, screen).await?.into_fragments();
            parts.extend(match (screen, &self.job) {
                (Screen::Desk, _) => desk::fragments(&seat.inbox().await?),
                (Screen::Jobs(older), _) => Board::of(seat, *older).await?.fragments(),
                (Screen::Job(id), None) => self.job.insert(Detail::of(seat, *id).await?.fragments()).clone(),
                (_, drawn) => drawn.clone().unwrap_or_default(),
            });
            parts.push(changes.count);
            frame.extend(parts.iter().map(|part| part.0.as_str()).filter(|part| !self.shown.contains(*part)));
            frame += &changes.fragments.0;
            self.drawn = Instant::now();
            (self.cards, self.shown) = (changes.held, parts.into_iter().map(|part| part.0).collect());
        }
        (self.known, self.is_stale, self.looked) = (head, false, Some(Instant::now()));
        Ok(frame)
    }
}

/// Whether an event changes nothing but its conversation's chat and topics.
fn is_only_talk(event: &Event) -> bool {
    match event.fact {
        Fact::Posted { role, .. } => role != Role::Customer,
        Fact::Commanded { .. }
        | Fact::Replied { .. }
        | Fact::Noticed(_)
        | Fact::ToolUsed { .. }
        | Fact::NoteSaved { .. }
        | Fact::Charged(_) => true,
        _ => false,
    }
}

//! The routes for inviting, and those for coming in, which need no token.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use room_core::Refusal;
use room_core::access::{CredentialKind, Digest};
use room_core::api::{
    ApprovalState, Invitations, Invited, KnockState, NewEntry, NewKnock, Nonce, Reach, Recognized, Return,
    Stored, Token, check_words,
};
use room_runtime::{Error, new_secret};
use tokio::time::timeout;

use crate::api::{Answer, Body, Named};
use crate::error::Problem;
use crate::guard::Visitor;
use crate::tries::{Denial, Tries};
use crate::{App, Site};

const MAX_BODY_BYTES: usize = 8 * 1024;
/// In a minute.
const WRONG_CODES: usize = 10;
/// In a minute, so that someone in between cannot knock until the words happen to match. Finding a room takes one too.
const KNOCKS: usize = 60;
/// Less than clients and tunnels wait for an answer.
const WAIT: Duration = Duration::from_secs(20);

pub(crate) struct Door {
    wrong_codes: Tries,
    knocks: Tries,
    /// The last knocks whose knocker has yet to show their number, with the room's.
    begun: Mutex<VecDeque<(Nonce, NewKnock)>>,
}

impl Default for Door {
    fn default() -> Self {
        Self { wrong_codes: Tries::new(WRONG_CODES), knocks: Tries::new(KNOCKS), begun: Mutex::default() }
    }
}

impl Door {
    fn begun(&self) -> MutexGuard<'_, VecDeque<(Nonce, NewKnock)>> {
        self.begun.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/invitations", get(invitations).post(invite))
        .route("/invitations/{id}", delete(revoke))
        .route("/entries", post(enter))
        .route("/knocks", post(begin_knock))
        .route("/knocks/words", post(knock))
        .route("/knocks/wait", post(wait))
        .route("/returns", post(recognize))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}

async fn invitations(Visitor(seat): Visitor) -> Answer<Invitations> {
    Ok(Json(Invitations { invitations: seat.invitations()? }))
}

async fn invite(Visitor(seat): Visitor, State(App { site, .. }): State<App>, body: Body) -> Answer<Invited> {
    let body = body?;
    let terms = if body.is_empty() { Default::default() } else { serde_json::from_slice(&body)? };
    let (invitation, secret) = seat.invite(terms).await?;
    let (origin, reach) = (site.url(), site.reach());
    let server =
        origin.split_once("://").filter(|_| reach != Reach::Named).map_or(&*origin, |it| it.1).into();
    Ok(Json(Invited { invitation, url: site.link_to(&format!("/join/{secret}")), server, reach }))
}

async fn revoke(Visitor(seat): Visitor, id: Named<u32>) -> Answer<Stored> {
    Ok(Json(Stored { seq: seat.revoke_invitation(*id?).await? }))
}

async fn enter(State(App { room, .. }): State<App>, body: Body) -> Answer<Token> {
    let NewEntry { secret, name } = serde_json::from_slice(&body?)?;
    let token = match name {
        Some(name) => room.enter(&secret, name, CredentialKind::Token).await?,
        None => room.sign_in(&secret).await?,
    };
    Ok(Json(Token { token }))
}

async fn begin_knock(State(App { room, site, door, .. }): State<App>, body: Body) -> Answer<Nonce> {
    let knock: NewKnock = serde_json::from_slice(&body?)?;
    require_own(&site, &knock.identity)?;
    let is_open = || room.read(|room| room.check_code(&knock.code, Timestamp::now()).is_ok());
    match door.wrong_codes.check(Instant::now(), is_open) {
        Ok(()) => {}
        Err(Denial::Wrong) => return Err(Refusal::Uninvited.into()),
        Err(Denial::Limited { seconds }) => return Err(too_many("wrong codes were tried", seconds)),
    }
    if let Err(Denial::Limited { seconds }) = door.knocks.check(Instant::now(), || false) {
        return Err(too_many("people are knocking", seconds));
    }
    let (nonce, mut begun) = (Nonce { nonce: new_secret() }, door.begun());
    begun.truncate(KNOCKS);
    begun.push_front((nonce.clone(), knock));
    Ok(Json(nonce))
}

fn too_many(what: &str, seconds: u64) -> Problem {
    let problem = format!("Too many {what}. Try again in {seconds} s, or ask the host for the link.");
    Problem::new(StatusCode::TOO_MANY_REQUESTS, problem)
}

async fn knock(State(App { room, door, .. }): State<App>, body: Body) -> Answer<Token> {
    let knockers: Nonce = serde_json::from_slice(&body?)?;
    let commitment = Digest::of(&knockers.nonce);
    let (ours, NewKnock { code, name, identity, .. }) = {
        let mut begun = door.begun();
        let place = begun.iter().position(|(_, knock)| knock.commitment == commitment);
        place.and_then(|place| begun.remove(place)).ok_or(Refusal::Uninvited)?
    };
    Ok(Json(Token { token: room.knock(code, name, check_words(&identity, &knockers, &ours)).await? }))
}

async fn wait(State(App { room, .. }): State<App>, body: Body) -> Answer<KnockState> {
    let Token { token } = serde_json::from_slice(&body?)?;
    let state =
        timeout(WAIT, room.knock_ended(&token)).await.unwrap_or(Ok::<_, Error>(ApprovalState::Pending))?;
    Ok(Json(KnockState { state }))
}

async fn recognize(State(App { room, site, .. }): State<App>, body: Body) -> Answer<Recognized> {
    let Return { identity, questions } = serde_json::from_slice(&body?)?;
    require_own(&site, &identity)?;
    Ok(Json(Recognized { answer: room.read(|room| room.recognize(&identity, &questions, Timestamp::now())) }))
}

/// Otherwise someone in between could have the room vouch for them.
fn require_own(site: &Site, identity: &str) -> Result<(), Problem> {
    let problem = "The room does not go by that address or certificate. Use the address that `room invite` shows. Through \
                   `ssh -L`, keep the room's port number.";
    site.is_known_as(identity).then_some(()).ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, problem))
}

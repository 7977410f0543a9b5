//! Signing in and out.

use std::time::Instant;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use room_core::access::CredentialKind;
use room_core::{ParticipantId, Refusal};
use serde::Deserialize;

use super::or_sorry;
use crate::App;
use crate::error::Problem;
use crate::guard::Visitor;
use crate::tries::Denial;

#[derive(Deserialize)]
pub struct Link {
    code: Option<String>,
}

#[derive(Deserialize)]
pub struct Guess {
    #[serde(default)]
    password: String,
}

pub async fn by_link(
    State(app): State<App>,
    visitor: Result<Visitor, Problem>,
    Query(Link { code }): Query<Link>,
) -> Response {
    let answer = match code {
        Some(code) => begin(&app, &code).await,
        None => Err(Refusal::SignedOut.into()),
    };
    or_sorry(
        &app,
        answer.or_else(|problem| visitor.map(|_| Redirect::to("/").into_response()).or(Err(problem))),
    )
}

pub async fn by_password(State(app): State<App>, Form(guess): Form<Guess>) -> Response {
    let refuse = |status, message: &str| or_sorry(&app, Err(Problem::new(status, message)));
    match app.password.as_ref().map(|password| password.check(&guess.password, Instant::now())) {
        Some(Ok(())) => or_sorry(&app, begin_as_owner(&app).await),
        Some(Err(Denial::Wrong)) => refuse(StatusCode::UNAUTHORIZED, "That is not the password."),
        Some(Err(Denial::Limited { seconds })) => {
            let message = format!("Too many wrong passwords were tried. Try again in {seconds} s.");
            ([(header::RETRY_AFTER, seconds)], refuse(StatusCode::TOO_MANY_REQUESTS, &message))
                .into_response()
        }
        None => {
            refuse(StatusCode::UNAUTHORIZED, "This room has no password. `room open` gives a sign-in link.")
        }
    }
}

async fn begin_as_owner(app: &App) -> Result<Response, Problem> {
    begin(app, &app.room.owner().issue(CredentialKind::Link, ParticipantId::owner(), None).await?).await
}

async fn begin(app: &App, code: &str) -> Result<Response, Problem> {
    Ok(go_home(app.site.cookie(&app.room.sign_in(code).await?)))
}

pub async fn end(app: &App, visitor: Result<Visitor, Problem>) -> Result<Response, Problem> {
    visitor?.0.sign_out().await?;
    Ok(go_home(app.site.cookie("")))
}

pub fn go_home(cookie: String) -> Response {
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}

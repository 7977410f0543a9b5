//! An invitation's link, in a browser. Opening it changes nothing, since chat programs open links to preview them.

use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use jiff::Timestamp;
use maud::html;
use room_core::Refusal;
use room_core::access::{CredentialKind, Digest};
use room_runtime::Error;
use serde::Deserialize;

use super::{login, markdown, page};
use crate::App;
use crate::error::Problem;
use crate::guard::Visitor;

#[derive(Deserialize)]
pub struct Newcomer {
    #[serde(default)]
    name: String,
}

/// Whoever is in already stays who they are.
pub async fn ask(
    State(app): State<App>,
    visitor: Result<Visitor, Problem>,
    Path(secret): Path<String>,
) -> Response {
    if visitor.is_ok() { Redirect::to("/").into_response() } else { form(&app, &secret, "", None) }
}

pub async fn enter(
    State(app): State<App>,
    Path(secret): Path<String>,
    Form(Newcomer { name }): Form<Newcomer>,
) -> Response {
    match app.room.enter(&secret, name.clone(), CredentialKind::Session).await {
        Ok(session) => login::go_home(app.site.cookie(&session)),
        Err(error) => form(&app, &secret, &name, Some(error)),
    }
}

fn form(app: &App, secret: &str, name: &str, error: Option<Error>) -> Response {
    let found = app.room.read(|room| {
        Ok::<_, Refusal>((
            room.invitation(&Digest::of(secret), Timestamp::now())?,
            room.settings().name.clone(),
        ))
    });
    let (invitation, room) = match found {
        Ok(found) => found,
        Err(refusal) => {
            let page = page::notice("This link does not work", html! { p.text { (refusal) } });
            return (Problem::from(refusal).status, Html(page.0)).into_response();
        }
    };
    let problem = error.map(Problem::from);
    let body = html! {
        p.text { "You are invited with the role " (invitation.role) "." }
        form.field method="post" {
            input name="name" value=(name) required autofocus maxlength="40" autocomplete="given-name"
                aria-label="Your name" placeholder="Your name";
            button { "Join" }
        }
        @if let Some(problem) = &problem { .text.problem role="alert" { (markdown::render(&problem.message)) } }
        p.text { "For a terminal, give this link to " code { "room join" } "." }
    };
    let status = problem.map_or(StatusCode::OK, |it| it.status);
    (status, Html(page::notice(&format!("Join {room}"), body).0)).into_response()
}

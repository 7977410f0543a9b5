//! The bot's badge, and the link that ties a person's Telegram account to them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Html;
use maud::{Markup, html};
use qrcode::{Color, QrCode};
use room_core::api::{BotStatus, Link};

use super::markdown;
use crate::api;
use crate::error::Problem;
use crate::guard::Visitor;

/// The blank modules that a reader needs around a code.
const QUIET_ZONE: usize = 4;

pub fn badge(status: &BotStatus, is_linked: bool) -> Markup {
    let line = |state: &str, words: Markup| html! { i.state.(state) {} span.name { "Telegram " (words) } };
    html! {
        #telegram data-part {
            @match status {
                BotStatus::Off => details {
                    summary.badge { (line("off", html! { "is off" })) }
                    p { "Get a token from @BotFather, put it in " code { ".env" } " as " code { "ROOM_TELEGRAM_TOKEN" } ", and restart the room." }
                },
                BotStatus::Connecting => .badge { (line("working", html! { "is connecting…" })) },
                BotStatus::On { bot } => {
                    .badge title={ "@" (bot) } { (line("ready", html! { "is on · @" (bot) })) }
                    @if !is_linked {
                        button.outlined type="button" popovertarget="linking" data-link { "Link my Telegram" }
                        #linking popover role="dialog" aria-label="Link my Telegram" {}
                    }
                }
                BotStatus::Failing { fault } => {
                    .badge { (line("missing", html! { "is not working" })) }
                    .text.problem role="alert" { (markdown::render(fault)) }
                }
            }
        }
    }
}

pub async fn link(visitor: Visitor) -> Result<Html<String>, Problem> {
    let Json(Link { url }) = api::new_telegram_link(visitor).await?;
    let code = QrCode::new(&url).map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    let content = html! {
        h2 { "Link my Telegram" }
        p { "Scan this with your phone, or open the link. Then press Start in Telegram." }
        div { (picture(&code)) }
        a href=(url) target="_blank" rel="noopener noreferrer" { (url) }
        p { "It works once, for ten minutes. Whoever uses it writes here as you." }
        button.outlined type="button" popovertarget="linking" popovertargetaction="hide" { "Close" }
    };
    Ok(Html(content.0))
}

/// Black on white in either theme, since not every camera reads an inverted code.
fn picture(code: &QrCode) -> Markup {
    let (width, colors) = (code.width(), code.to_colors());
    let dark = (0..colors.len()).filter(|at| colors[*at] == Color::Dark);
    let squares: String =
        dark.map(|at| format!("M{} {}h1v1h-1z", at % width + QUIET_ZONE, at / width + QUIET_ZONE)).collect();
    let side = width + 2 * QUIET_ZONE;
    html! {
        svg viewBox={ "0 0 " (side) " " (side) } role="img" aria-label="The link as a QR code" shape-rendering="crispEdges" {
            rect width=(side) height=(side) fill="#fff" {}
            path d=(squares) fill="#000" {}
        }
    }
}

//! Why a request failed, sorted by what the caller can do about it.

use std::error::Error;
use std::time::Duration;

use serde_json::Value;

/// For a 429 that names no time.
const USUAL_WAIT_SECONDS: u64 = 5;
const LONGEST_DESCRIPTION: usize = 300;

/// Never holds the token, or an answer as it came.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("Telegram asks for a pause. Try again in {} s.", .0.as_secs())]
    Wait(Duration),
    /// No connection was made, so the request was surely not carried out.
    #[error("Telegram cannot be reached ({0}). Check the network and the API's address.")]
    Unreachable(String),
    /// The request may have been carried out.
    #[error("Telegram gave no clear answer ({0}). Check whether it went through before trying again.")]
    Unknown(String),
    #[error("The bot may not write to this chat. Someone there must start, unblock or add it.")]
    Blocked,
    #[error("The group has become supergroup {0}. Write there instead.")]
    Moved(i64),
    #[error("This is not a working bot token. Copy it again from @BotFather.")]
    BadToken,
    #[error("Another program is reading this bot's messages. Stop it, or use another bot.")]
    OtherPoller,
    #[error("This bot's messages go to a webhook. Remove the webhook, or use another bot.")]
    Webhook,
    #[error("The file is too big: a bot can fetch 20 MB and send 50 MB. Share it another way.")]
    TooBig,
    #[error("Telegram refused the request: {0}")]
    Refused(String),
}

impl Fault {
    pub(super) fn from_network(error: reqwest::Error) -> Self {
        // The URL holds the token.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        if error.is_connect() { Self::Unreachable(cause) } else { Self::Unknown(cause) }
    }

    /// Reads an answer that holds no result. `secret` is hidden, in case the server repeats the URL.
    pub(super) fn from_answer(status: u16, body: &[u8], secret: &str) -> Self {
        let answer: Value = serde_json::from_slice(body).unwrap_or_default();
        let description = answer["description"].as_str().unwrap_or_default().replace(secret, "…");
        let says = |words| description.contains(words);
        let parameters = &answer["parameters"];
        match status {
            413 => Self::TooBig,
            429 => {
                let seconds = parameters["retry_after"].as_u64().unwrap_or(USUAL_WAIT_SECONDS);
                Self::Wait(Duration::from_secs(seconds))
            }
            500.. => Self::Unknown(format!("a server error, HTTP {status}")),
            // A proxy's own 403 page must not pass for a customer who blocked the bot.
            _ if status < 400 || answer["ok"] != false => {
                Self::Unknown(format!("an unreadable answer, HTTP {status}"))
            }
            _ if let Some(chat) = parameters["migrate_to_chat_id"].as_i64() => Self::Moved(chat),
            401 | 404 => Self::BadToken,
            403 => Self::Blocked,
            409 if says("getUpdates request") => Self::OtherPoller,
            409 => Self::Webhook,
            _ if says("chat not found") => Self::Blocked,
            _ if says("file is too big") => Self::TooBig,
            _ => {
                let words = description.strip_prefix("Bad Request: ").unwrap_or(&description);
                Self::Refused(words.chars().take(LONGEST_DESCRIPTION).collect())
            }
        }
    }

    /// Whether this is a refusal whose description holds `words`, given in lower case.
    pub(super) fn mentions(&self, words: &str) -> bool {
        matches!(self, Self::Refused(description) if description.to_lowercase().contains(words))
    }
}

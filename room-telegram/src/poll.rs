//! Fetches updates. Asking for the next ones acknowledges the last, so that is done only once they are stored.
//!
//! No offset is kept across starts. Telegram gives again whatever was not acknowledged, and each update's key
//! makes a repeat harmless. So neither a new bot nor Telegram's own renumbering can make the room skip any.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use room_core::api::BotStatus;
use room_core::bot::{Account, News};
use room_core::{Command, MAX_FILES};
use room_runtime::Names;
use tokio::time::Instant;

use crate::api::{Fault, Update, What};
use crate::receive::receive;
use crate::{Backoff, Context};

const LONG_POLL: Duration = Duration::from_secs(25);
const ALBUM_PAUSE: Duration = Duration::from_secs(1);
/// Two pollers take turns, so a poll that works does not show that the other has gone.
const RIVAL_REMEMBERED: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Telegram(#[from] Fault),
    #[error(transparent)]
    Room(#[from] room_runtime::Error),
}

struct Poller<'a> {
    context: &'a Context,
    /// Told to the room before anything else, and then `None`.
    listed: Option<News>,
    username: Option<String>,
    offset: Option<i64>,
    /// The last update that was left for the next batch.
    held: Option<i64>,
}

pub(crate) async fn run(context: &Context, owner: Option<Account>, approvers: Vec<Account>) -> Infallible {
    let mut poller = Poller {
        context,
        listed: Some(News::Listed { owner, approvers }),
        username: None,
        offset: None,
        held: None,
    };
    let (mut backoff, mut wait, mut rival_seen, mut told) = (Backoff::default(), Duration::ZERO, None, None);
    loop {
        let trouble = match poller.poll(wait).await {
            Ok(bot) => {
                if rival_seen.is_none_or(|at: Instant| at.elapsed() > RIVAL_REMEMBERED) {
                    context.room.set_status(BotStatus::On { bot });
                    (backoff, told) = (Backoff::default(), None);
                }
                context.is_online.send_replace(true);
                wait = LONG_POLL;
                continue;
            }
            Err(trouble) => trouble,
        };
        let fault = match &trouble {
            Trouble::Telegram(Fault::Unknown(cause)) => Fault::Unreachable(cause.clone()).to_string(),
            other => other.to_string(),
        };
        if told.replace(fault.clone()).is_none_or(|told| told != fault) {
            tracing::warn!("Telegram: {fault}");
        }
        context.room.set_status(BotStatus::Failing { fault });
        wait = Duration::ZERO;
        let can_send =
            matches!(trouble, Trouble::Telegram(Fault::OtherPoller | Fault::Webhook | Fault::Wait(_)));
        context.is_online.send_replace(can_send);
        match trouble {
            Trouble::Telegram(Fault::Wait(pause)) => tokio::time::sleep(pause).await,
            Trouble::Telegram(Fault::OtherPoller) => rival_seen = Some(Instant::now()),
            _ => {}
        }
        backoff.wait().await;
    }
}

impl Poller<'_> {
    /// Gives the bot's name.
    async fn poll(&mut self, wait: Duration) -> Result<String, Trouble> {
        let Context { api, room, .. } = self.context;
        if let Some(listed) = self.listed.clone() {
            room.ask(Command::Bot(listed), Names::default()).await?;
            self.listed = None;
        }
        let username = match &self.username {
            Some(username) => username,
            None => self.username.insert(api.me().await?.username),
        };
        let mut updates = VecDeque::from(api.updates(self.offset, wait).await?);
        if updates.is_empty() {
            self.offset = None;
        }
        // Nothing marks an album's end. So if one ends the batch, its albums are left for the next, once.
        let may_wait =
            updates.back().and_then(album).is_some() && updates.front().map(|it| it.id) != self.held;
        while let Some(update) = updates.pop_front() {
            let (id, own) = (update.id, album(&update));
            if own.is_some() && may_wait {
                self.held = Some(id);
                tokio::time::sleep(ALBUM_PAUSE).await;
                break;
            }
            let rest =
                updates.iter_mut().filter(|other| own.is_some() && album(other) == own).take(MAX_FILES - 1);
            let rest = rest.filter_map(|other| match std::mem::replace(&mut other.what, What::Other) {
                What::Message(message) => Some(message),
                _ => None,
            });
            let rest = rest.collect();
            receive(self.context, username, update, rest).await?;
            self.offset = Some(id.saturating_add(1));
        }
        room.ask(Command::Bot(News::Listening), Names::default()).await?;
        Ok(username.clone())
    }
}

/// With its chat.
fn album(update: &Update) -> Option<(i64, String)> {
    let What::Message(message) = &update.what else { return None };
    Some((message.to.chat, message.album.clone()?))
}

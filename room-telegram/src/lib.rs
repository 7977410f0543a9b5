//! Room on Telegram: one bot that carries everyone.
//!
//! The rules are room-core's. This crate polls for updates and turns them into commands, and draws and sends
//! what the room's outbox holds.

pub mod api;
mod button;
mod draw;
mod menu;
pub mod pace;
mod poll;
mod preview;
mod receive;
mod send;
pub mod text;

use std::sync::Arc;
use std::time::Duration;

use room_core::api::BotStatus;
use room_core::bot::{Account, Chat};
use room_runtime::{Courier, RoomHandle};
use tokio::sync::{RwLock, watch};

use api::{Api, Fault, To};
use pace::Pace;

/// How long a stop waits for the messages that are on their way.
const GRACE: Duration = Duration::from_secs(5);

pub struct Bot {
    api: Result<Api, Fault>,
    owner: Option<Account>,
    approvers: Vec<Account>,
}

/// What the bot's tasks share.
struct Context {
    api: Api,
    room: Courier,
    pace: Pace,
    /// Nothing is sent before the backlog is stored, or while Telegram is out of reach.
    is_online: watch::Sender<bool>,
    /// Shared by the sends that are under way, and taken by a stop.
    sending: RwLock<()>,
}

impl Bot {
    /// `owner` and `approvers` are linked at the start. Makes no request.
    pub fn new(token: &str, api_url: &str, owner: Option<Account>, approvers: Vec<Account>) -> Self {
        Self { api: Api::new(token, api_url), owner, approvers }
    }

    /// Describes the bot, or says what is wrong. It takes no update, so it is safe beside a running room.
    pub async fn check(&self) -> Result<String, Fault> {
        let api = self.api.clone()?;
        let me = api.me().await?;
        if api.webhook().await?.is_some() {
            return Err(Fault::Webhook);
        }
        let privacy = match me.reads_groups {
            true => "",
            false => {
                "; privacy mode is on, so in groups it hears only commands and replies. For groups, make it an \
                 admin there, or send /setprivacy to @BotFather and add it again"
            }
        };
        Ok(format!("@{}{privacy}", me.username))
    }

    /// Runs until `stop`. A fault never ends it: it shows in the room's status, and the bot tries again.
    pub async fn run(self, room: &RoomHandle, stop: impl Future<Output = ()>) {
        let Self { api, owner, approvers } = self;
        let api = match api {
            Ok(api) => api,
            Err(fault) => {
                tracing::warn!("Telegram: {fault}");
                room.courier().set_status(BotStatus::Failing { fault: fault.to_string() });
                return stop.await;
            }
        };
        let (is_online, sending) = (watch::Sender::new(false), RwLock::new(()));
        let context =
            Arc::new(Context { api, room: room.courier(), pace: Pace::default(), is_online, sending });
        context.room.set_status(BotStatus::Connecting);
        let stopped = async {
            stop.await;
            // A send that is cut off would be unconfirmed.
            tokio::time::timeout(GRACE, context.sending.write()).await
        };
        tokio::select! {
            _ = stopped => {}
            never = poll::run(&context, owner, approvers) => match never {},
            never = send::run(&context) => match never {},
            never = menu::run(&context) => match never {},
        }
        context.room.set_status(BotStatus::Off);
    }
}

impl Context {
    async fn online(&self) {
        let _ = self.is_online.subscribe().wait_for(|is_online| *is_online).await;
    }

    /// A message's name in the room. Its number means nothing to another bot.
    fn name(&self, chat: i64, message: i32) -> String {
        format!("telegram/{}/{chat}/{message}", self.api.bot_id())
    }

    /// The number of a message that this bot sent to this chat.
    fn number(&self, chat: i64, name: &str) -> Option<i32> {
        name.rsplit('/').next()?.parse().ok().filter(|message| self.name(chat, *message) == name)
    }
}

impl From<Chat> for To {
    fn from(chat: Chat) -> Self {
        Self { chat: chat.id, thread: chat.thread }
    }
}

/// Pauses that double, for trying again.
#[derive(Default)]
struct Backoff(u32);

impl Backoff {
    async fn wait(&mut self) {
        tokio::time::sleep(Duration::from_millis(500 << self.0.min(6))).await;
        self.0 += 1;
    }
}

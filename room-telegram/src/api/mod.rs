//! The part of the Bot API that Room uses. Nothing here waits for a rate, or repeats what may have arrived.

mod content;
mod fault;
mod markup;
mod send;
mod update;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use teloxide_core::payloads::{DeleteMyCommands, GetFile, GetMe, GetWebhookInfo, SetMyCommands};
use teloxide_core::requests::Payload;
use teloxide_core::types::{BotCommand, BotCommandScope, ChatId, FileId};

pub use content::File;
pub use fault::Fault;
pub use send::{Button, FileKind};
pub use update::{Message, Press, Update, User, What};
use wire::{LARGEST_DOWNLOAD, Wire};

/// Telegram ends a poll after this long, whatever was asked.
const LONGEST_POLL: Duration = Duration::from_secs(50);

/// One bot. It has no `Debug`, since it holds the token.
#[derive(Clone)]
pub struct Api {
    wire: Arc<Wire>,
}

/// A chat, and in a forum one of its topics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct To {
    pub chat: i64,
    pub thread: Option<i32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Me {
    pub id: i64,
    pub username: String,
    /// False in privacy mode, where a group passes on only commands and replies, unless the bot is an admin.
    #[serde(default, rename = "can_read_all_group_messages")]
    pub reads_groups: bool,
}

impl Api {
    /// Makes no request.
    pub fn new(token: &str, api_url: &str) -> Result<Self, Fault> {
        Ok(Self { wire: Arc::new(Wire::new(token, api_url)?) })
    }

    pub fn bot_id(&self) -> i64 {
        self.wire.bot_id
    }

    pub async fn me(&self) -> Result<Me, Fault> {
        self.wire.call(&GetMe::new()).await
    }

    /// The webhook's origin, if one is set. The rest of its URL is left out, since it often holds the token.
    pub async fn webhook(&self) -> Result<Option<String>, Fault> {
        let info: Value = self.wire.call(&GetWebhookInfo::new()).await?;
        let origin = |url: &str| match reqwest::Url::parse(url) {
            Ok(url) => url.origin().ascii_serialization(),
            Err(_) => "an unreadable address".to_owned(),
        };
        Ok(info["url"].as_str().filter(|url| !url.is_empty()).map(origin))
    }

    /// Confirms every update below `offset`, and waits up to `wait` for more.
    ///
    /// Telegram ignores an offset far from its own numbers. So the next one must follow the last update
    /// received, even if that is lower than before.
    pub async fn updates(&self, offset: Option<i64>, wait: Duration) -> Result<Vec<Update>, Fault> {
        let timeout = wait.min(LONGEST_POLL).as_secs_f64().ceil() as u64;
        let poll = Poll { offset, timeout, allowed_updates: update::KINDS };
        let batch: Vec<Box<RawValue>> = self.wire.call(&poll).await?;
        Ok(batch.iter().filter_map(|json| Update::read(json.get())).collect())
    }

    pub async fn download(&self, file_id: &str) -> Result<Vec<u8>, Fault> {
        let file: Value = self.wire.call(&GetFile::new(FileId(file_id.into()))).await?;
        if file["file_size"].as_u64().is_some_and(|size| size > LARGEST_DOWNLOAD as u64) {
            return Err(Fault::TooBig);
        }
        let path = file["file_path"].as_str();
        self.wire.download(path.ok_or_else(|| Fault::Refused("the file cannot be fetched".into()))?).await
    }

    /// Sets the menu of names and descriptions for one chat, or for all that have none of their own.
    pub async fn set_commands(&self, chat: Option<i64>, commands: &[(String, String)]) -> Result<(), Fault> {
        let scope = chat.map(|chat| BotCommandScope::Chat { chat_id: ChatId(chat).into() });
        if commands.is_empty() {
            return self.order(&DeleteMyCommands { scope, language_code: None }).await;
        }
        let commands = commands.iter().map(|(name, description)| BotCommand::new(name, description));
        self.order(&SetMyCommands { scope, ..SetMyCommands::new(commands) }).await
    }

    /// Makes a request whose result says nothing.
    async fn order(&self, payload: &(impl Payload + Serialize)) -> Result<(), Fault> {
        self.wire.call(payload).await.map(|IgnoredAny| ())
    }
}

#[derive(Serialize)]
struct Poll {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    timeout: u64,
    /// Without this, the list that another program last gave would hold.
    allowed_updates: &'static [&'static str],
}

impl Payload for Poll {
    type Output = Vec<Box<RawValue>>;

    const NAME: &'static str = "GetUpdates";

    fn timeout_hint(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.timeout))
    }
}

//! What the bot hears. It is read field by field, so that a field which is new or odd costs only itself.

use serde::Deserialize;
use serde_json::Value;

use super::To;
use super::content::{self, File};

/// The kinds of update to ask for.
pub const KINDS: &[&str] = &["message", "edited_message", "callback_query", "my_chat_member"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update {
    pub id: i64,
    pub what: What,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum What {
    Message(Message),
    Edit(Message),
    Press(Press),
    /// A group became a supergroup. Telegram says so twice, once in each.
    Moved {
        from: i64,
        to: i64,
    },
    /// The bot joined or left a group, or a person unblocked or blocked it.
    Membership {
        chat: i64,
        is_in: bool,
    },
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct User {
    pub id: i64,
    /// First and last.
    pub name: String,
    pub username: Option<String>,
    pub language: Option<String>,
    pub is_bot: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    pub id: i32,
    pub to: To,
    /// `None` for anonymous admins and channels.
    pub from: Option<User>,
    /// The text or caption, with links and code as Markdown. Other content is described in brackets.
    pub text: String,
    pub is_forwarded: bool,
    pub reply_to: Option<i32>,
    pub file: Option<File>,
    /// The same for files that were sent together. Each comes as a message, and any of them may have the caption.
    pub album: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Press {
    pub id: String,
    pub from: User,
    /// A changed client can send any data, not only a button's.
    pub data: String,
}

impl Update {
    /// `None` only if it has no id.
    pub(super) fn read(json: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Numbered {
            update_id: i64,
        }
        // Skipping the other fields works even where reading them does not, as with half a surrogate pair.
        let Numbered { update_id } = serde_json::from_str(json).ok()?;
        let what = serde_json::from_str(json).ok().and_then(|update| what(&update));
        Some(Self { id: update_id, what: what.unwrap_or(What::Other) })
    }
}

fn what(update: &Value) -> Option<What> {
    if let Some(new) = update.get("message") {
        let chat = new["chat"]["id"].as_i64()?;
        return match (new["migrate_from_chat_id"].as_i64(), new["migrate_to_chat_id"].as_i64()) {
            (Some(from), _) => Some(What::Moved { from, to: chat }),
            (_, Some(to)) => Some(What::Moved { from: chat, to }),
            _ => message(new).map(What::Message),
        };
    }
    if let Some(edited) = update.get("edited_message") {
        // A live location is edited every few seconds.
        let is_worded = edited.get("text").is_some();
        return message(edited).filter(|it| is_worded || it.file.is_some()).map(What::Edit);
    }
    if let Some(query) = update.get("callback_query") {
        return press(query).map(What::Press);
    }
    let change = update.get("my_chat_member")?;
    let member = &change["new_chat_member"];
    let is_in = !matches!(member["status"].as_str()?, "left" | "kicked") && member["is_member"] != false;
    Some(What::Membership { chat: change["chat"]["id"].as_i64()?, is_in })
}

fn message(message: &Value) -> Option<Message> {
    let (text, file) = content::read(message)?;
    // The part of an earlier message that its sender picked. Before a command it would make that plain text.
    let quote = message["quote"]["text"].as_str().filter(|_| !text.starts_with('/'));
    let text = quote.map_or(text.clone(), |quote| format!("> {}\n\n{text}", quote.replace('\n', "\n> ")));
    let to = place(message)?;
    // Every message in a topic is given as a reply to the one that opened the topic.
    let replied = &message["reply_to_message"];
    let reply_to = small(&replied["message_id"]).filter(|id| Some(*id) != to.thread);
    Some(Message {
        id: small(&message["message_id"])?,
        to,
        // Beside a `sender_chat`, `from` is a stand-in that all such senders share.
        from: user(&message["from"]).filter(|_| message["sender_chat"].is_null()),
        text,
        is_forwarded: message.get("forward_origin").or(message.get("forward_date")).is_some(),
        reply_to,
        file,
        album: string(&message["media_group_id"]),
    })
}

fn press(query: &Value) -> Option<Press> {
    Some(Press {
        id: string(&query["id"])?,
        from: user(&query["from"])?,
        data: string(&query["data"]).unwrap_or_default(),
    })
}

fn place(message: &Value) -> Option<To> {
    // A reply in a plain group has a thread too, but nothing can be sent to it.
    let thread = small(&message["message_thread_id"]).filter(|_| message["is_topic_message"] == true);
    Some(To { chat: message["chat"]["id"].as_i64()?, thread })
}

fn user(user: &Value) -> Option<User> {
    Some(User {
        id: user["id"].as_i64()?,
        name: content::joined(user, &["first_name", "last_name"], " "),
        username: string(&user["username"]),
        language: string(&user["language_code"]),
        is_bot: user["is_bot"] == true,
    })
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn small(value: &Value) -> Option<i32> {
    value.as_i64()?.try_into().ok()
}

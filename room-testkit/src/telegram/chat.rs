//! One chat and its messages.

use std::collections::{BTreeMap, BTreeSet};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use super::form::integer;

/// Supergroups have ids below this.
const SUPERGROUPS: i64 = -1_000_000_000_000;

/// One of the bot's messages.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sent {
    pub id: i32,
    pub chat: i64,
    pub thread: Option<i32>,
    /// Without the space around it, which Telegram trims.
    pub text: String,
    /// Such as `{"type": "bold", "offset": 0, "length": 4}`.
    pub entities: Vec<Value>,
    /// Each one's label and data.
    pub buttons: Vec<(String, String)>,
    /// The method, such as `sendPhoto`, the name and the bytes.
    pub file: Option<(String, String, Vec<u8>)>,
    pub edits: usize,
}

#[derive(Default)]
pub struct Chat {
    id: i64,
    last_id: i32,
    /// Everyone's messages, as the API gives them.
    pub messages: BTreeMap<i32, Value>,
    pub sent: BTreeMap<i32, Sent>,
    /// A chat that has any is a forum.
    pub topics: BTreeSet<i32>,
    pub is_blocked: bool,
    pub moved_to: Option<i64>,
}

impl Chat {
    pub fn new(id: i64) -> Self {
        // A topic has the id of the message that opened it, so a group leaves the low ones free.
        Self { id, last_id: if id < 0 { 1000 } else { 0 }, ..Self::default() }
    }

    pub fn is_supergroup(&self) -> bool {
        self.id < SUPERGROUPS || !self.topics.is_empty()
    }

    pub fn json(&self) -> Value {
        if self.id > 0 {
            return json!({ "id": self.id, "type": "private" });
        }
        let kind = if self.is_supergroup() { "supergroup" } else { "group" };
        let mut chat = json!({ "id": self.id, "type": kind, "title": "Team" });
        if !self.topics.is_empty() {
            chat["is_forum"] = true.into();
        }
        chat
    }

    pub fn open_topic(&mut self, topic: i32) {
        if self.topics.insert(topic) {
            let created = json!({ "name": "Topic", "icon_color": 7_322_096 });
            self.keep(json!({
                "message_id": topic, "chat": self.json(), "date": now(), "forum_topic_created": created,
                "message_thread_id": topic, "is_topic_message": true,
            }));
        }
    }

    /// Makes the next message of `content`.
    pub fn add(&mut self, topic: Option<i32>, mut content: Value) -> Value {
        content["message_id"] = (self.last_id + 1).into();
        content["chat"] = self.json();
        content["date"] = now().into();
        if let Some(topic) = topic {
            content["message_thread_id"] = topic.into();
            content["is_topic_message"] = true.into();
            if content.get("reply_to_message").is_none() {
                content["reply_to_message"] = self.messages[&topic].clone();
            }
        }
        self.keep(content.clone());
        content
    }

    pub fn keep(&mut self, message: Value) {
        if let Some(id) = integer(&message["message_id"]) {
            self.last_id = self.last_id.max(id);
            self.messages.insert(id, message);
        }
    }
}

pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs()
}

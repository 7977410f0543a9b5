//! All that the server remembers.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::chat::Chat;
use super::queue::Queue;
use super::rates::Rates;
use super::{Mishap, Phase};

pub type Hook = Arc<dyn Fn(&str, Phase) + Send + Sync>;

pub struct World {
    pub token: String,
    pub queue: Queue,
    pub has_webhook: bool,
    pub has_privacy: bool,
    pub chats: HashMap<i64, Chat>,
    /// What people have sent. A file's id and path are made from its place here.
    pub files: Vec<Bytes>,
    /// Every press by its id, with its answer once it has one.
    pub toasts: HashMap<String, Option<String>>,
    pub commands: HashMap<Option<i64>, Vec<(String, String)>>,
    pub rates: Rates,
    pub mishaps: Vec<(&'static str, Option<i64>, Mishap)>,
    pub hook: Hook,
    pub calls: Vec<(String, Value)>,
    pub violations: Vec<String>,
}

impl World {
    pub fn new(token: &str, first_update_id: i64) -> Self {
        Self {
            token: token.to_owned(),
            queue: Queue::new(first_update_id),
            has_webhook: false,
            has_privacy: false,
            chats: HashMap::new(),
            files: Vec::new(),
            toasts: HashMap::new(),
            commands: HashMap::new(),
            rates: Rates::default(),
            mishaps: Vec::new(),
            hook: Arc::new(|_, _| {}),
            calls: Vec::new(),
            violations: Vec::new(),
        }
    }

    pub fn bot_id(&self) -> i64 {
        self.token.split_once(':').and_then(|(id, _)| id.parse().ok()).expect("a token such as 123:abc")
    }

    pub fn bot(&self) -> Value {
        json!({ "id": self.bot_id(), "is_bot": true, "first_name": "Room", "username": "room_test_bot" })
    }

    /// Makes a chat, and a topic in it, known to the bot.
    pub fn open(&mut self, id: i64, topic: Option<i32>) -> &mut Chat {
        let chat = self.chats.entry(id).or_insert_with(|| Chat::new(id));
        if let Some(topic) = topic {
            chat.open_topic(topic);
        }
        chat
    }

    pub fn take_mishap(&mut self, method: &str, chat: Option<i64>) -> Option<Mishap> {
        let fits =
            |(name, only, _): &(&str, Option<i64>, _)| *name == method && (only.is_none() || *only == chat);
        let index = self.mishaps.iter().position(fits)?;
        Some(self.mishaps.remove(index).2)
    }
}

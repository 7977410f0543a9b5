//! Someone who uses Telegram.

use serde_json::{Value, json};

use super::chat::now;
use super::form::integer;
use super::world::World;
use super::{Sent, Telegram};

/// A person in one chat. What makes a message returns its id.
#[derive(Clone)]
pub struct Person {
    telegram: Telegram,
    user: Value,
    chat: i64,
    thread: Option<i32>,
}

impl Person {
    pub(super) fn new(telegram: Telegram, id: i64, first_name: &str) -> Self {
        let user = json!({ "id": id, "is_bot": false, "first_name": first_name, "language_code": "en" });
        Self { telegram, user, chat: id, thread: None }
    }

    /// The same person in a group that the bot is in. A `thread` makes it a forum.
    pub fn within(&self, chat: i64, thread: Option<i32>) -> Person {
        assert!(chat < 0, "a group's id is negative");
        self.telegram.world().open(chat, thread);
        Self { chat, thread, ..self.clone() }
    }

    pub fn say(&self, text: &str) -> i32 {
        self.post(json!({ "text": text }))
    }

    pub fn reply(&self, to_message: i32, text: &str) -> i32 {
        let mut replied = self.message(to_message);
        replied.as_object_mut().expect("a message is an object").remove("reply_to_message");
        let mut content = json!({ "text": text });
        // A chain of replies in a supergroup has a thread, though it is no topic.
        if self.telegram.world().open(self.chat, None).is_supergroup() {
            content["message_thread_id"] =
                replied.get("message_thread_id").cloned().unwrap_or(to_message.into());
        }
        content["reply_to_message"] = replied;
        self.post(content)
    }

    /// Changes a message's text, or a file's caption.
    pub fn edit(&self, message: i32, text: &str) {
        let mut message = self.message(message);
        assert_eq!(message["from"]["id"], self.user["id"], "only its writer can edit a message");
        let field = if message.get("text").is_some() { "text" } else { "caption" };
        (message[field], message["edit_date"]) = (text.into(), now().into());
        let mut world = self.telegram.world();
        world.open(self.chat, None).keep(message.clone());
        self.deliver(&mut world, "edited_message", message);
    }

    /// `kind` is `photo`, `document`, `voice`, `audio`, `video`, `video_note` or `animation`. Photos, voice
    /// messages and video notes lose their names, as on Telegram. An empty caption is none.
    pub fn send_file(&self, kind: &str, name: &str, bytes: impl AsRef<[u8]>, caption: &str) -> i32 {
        self.post(self.file(kind, name, bytes, caption))
    }

    /// One document of an album, which Telegram gives as a message of its own.
    pub fn send_in_album(&self, album: &str, name: &str, caption: &str) -> i32 {
        let mut content = self.file("document", name, name, caption);
        content["media_group_id"] = album.into();
        self.post(content)
    }

    /// Puts another document in a message's place.
    pub fn replace_file(&self, message: i32, name: &str) {
        let mut message = self.message(message);
        message["document"] = self.file("document", name, name, "")["document"].take();
        self.deliver(&mut self.telegram.world(), "edited_message", message);
    }

    fn file(&self, kind: &str, name: &str, bytes: impl AsRef<[u8]>, caption: &str) -> Value {
        let store = |bytes: &[u8]| {
            let files = &mut self.telegram.world().files;
            let id = format!("file_{}", files.len());
            files.push(bytes.to_vec().into());
            json!({ "file_id": id, "file_unique_id": id, "file_size": bytes.len() })
        };
        let mut file = store(bytes.as_ref());
        match kind {
            "photo" => {
                let mut sizes = [store(b"thumbnail"), file];
                for (size, side) in sizes.iter_mut().zip([90, 1280]) {
                    (size["width"], size["height"]) = (side.into(), side.into());
                }
                file = json!(sizes);
            }
            "voice" => file["mime_type"] = "audio/ogg".into(),
            "video_note" => {}
            "document" | "audio" | "video" | "animation" => {
                (file["file_name"], file["mime_type"]) = (name.into(), media_type(name).into());
            }
            _ => panic!("{kind} is no kind of file"),
        }
        let mut content = json!({ kind: file });
        if kind == "animation" {
            content["document"] = file;
        }
        if !caption.is_empty() {
            content["caption"] = caption.into();
        }
        content
    }

    /// Presses a button as `sent` shows it, even if it has gone since, and returns the press's id.
    pub fn press(&self, sent: &Sent, label_part: &str) -> String {
        let button = sent.buttons.iter().find(|(label, _)| label.contains(label_part));
        let (_, data) = button.unwrap_or_else(|| panic!("no button says {label_part:?} in {sent:#?}"));
        let mut world = self.telegram.world();
        let chat = world.open(sent.chat, None);
        let deleted = json!({ "message_id": sent.id, "chat": chat.json(), "date": 0 });
        let message = chat.messages.get(&sent.id).cloned().unwrap_or(deleted);
        let id = (4_000_000_000 + world.toasts.len() as u64).to_string();
        world.toasts.insert(id.clone(), None);
        let press =
            json!({ "id": id, "from": self.user, "message": message, "chat_instance": "1", "data": data });
        world.queue.offer("callback_query", press);
        id
    }

    /// Blocks the bot, or removes it from the group.
    pub fn block(&self) {
        self.change_membership("member", "kicked");
    }

    /// Unblocks the bot, or adds it to the group.
    pub fn unblock(&self) {
        self.change_membership("kicked", "member");
    }

    fn change_membership(&self, old: &str, new: &str) {
        let mut world = self.telegram.world();
        let bot = world.bot();
        let chat = world.open(self.chat, None);
        chat.is_blocked = new == "kicked";
        let change = json!({
            "chat": chat.json(), "from": self.user, "date": now(),
            "old_chat_member": { "user": bot, "status": old },
            "new_chat_member": { "user": bot, "status": new },
        });
        world.queue.offer("my_chat_member", change);
    }

    fn message(&self, id: i32) -> Value {
        let message = self.telegram.world().open(self.chat, None).messages.get(&id).cloned();
        message.unwrap_or_else(|| panic!("chat {} has no message {id}", self.chat))
    }

    fn post(&self, mut content: Value) -> i32 {
        content["from"] = self.user.clone();
        let mut world = self.telegram.world();
        let chat = world.open(self.chat, self.thread);
        assert!(chat.moved_to.is_none(), "group {} was upgraded: write in the supergroup", self.chat);
        let message = chat.add(self.thread, content);
        let id = integer(&message["message_id"]).expect("it was just given one");
        self.deliver(&mut world, "message", message);
        id
    }

    fn deliver(&self, world: &mut World, kind: &str, mut message: Value) {
        let first_word = message["text"].as_str().and_then(|text| text.split(char::is_whitespace).next());
        let command = first_word.filter(|word| word.starts_with('/')).map(|word| word.encode_utf16().count());
        if let Some(length) = command {
            message["entities"] = json!([{ "type": "bot_command", "offset": 0, "length": length }]);
        }
        let is_for_bot = command.is_some() || message["reply_to_message"]["from"]["id"] == world.bot_id();
        let is_heard = self.chat > 0 || !world.has_privacy || is_for_bot;
        if is_heard && !world.open(self.chat, None).is_blocked {
            world.queue.offer(kind, message);
        }
    }
}

fn media_type(name: &str) -> &str {
    match name.rsplit('.').next() {
        Some("txt") => "text/plain",
        Some("pdf") => "application/pdf",
        Some("png") => "image/png",
        Some("jpg") => "image/jpeg",
        Some("mp3") => "audio/mpeg",
        Some("mp4") => "video/mp4",
        _ => "application/octet-stream",
    }
}

//! What each method does, except for `getUpdates`, which waits.

use serde_json::{Value, json};

use super::chat::{Chat, Sent, now};
use super::form::{Form, integer};
use super::rates::Scope;
use super::refusal::{Refusal, require};
use super::world::World;

const MEGABYTE: usize = 1024 * 1024;
pub const LARGEST_DOWNLOAD: usize = 20 * MEGABYTE;

/// These count towards a chat's rate.
const PACED: [&str; 5] = ["sendMessage", "sendPhoto", "sendVoice", "sendDocument", "editMessageText"];
const UNPACED: [&str; 9] = [
    "getMe",
    "getUpdates",
    "getWebhookInfo",
    "getFile",
    "deleteMessage",
    "sendChatAction",
    "answerCallbackQuery",
    "setMyCommands",
    "deleteMyCommands",
];

/// The method's usual spelling.
pub fn named(name: &str) -> Option<&'static str> {
    PACED.into_iter().chain(UNPACED).find(|method| method.eq_ignore_ascii_case(name))
}

/// What a `retry_after` for this request holds back.
pub fn scope(method: &'static str, chat: Option<i64>) -> Scope {
    chat.filter(|_| PACED.contains(&method)).map_or(Scope::Method(method), Scope::Chat)
}

impl World {
    pub fn carry_out(&mut self, method: &str, form: &Form) -> Result<Value, Refusal> {
        let done = |()| Value::Bool(true);
        match method {
            "getMe" => {
                let mut me = self.bot();
                me["can_join_groups"] = true.into();
                me["can_read_all_group_messages"] = (!self.has_privacy).into();
                Ok(me)
            }
            "getWebhookInfo" => {
                // A common way to keep a webhook's address secret.
                let url = self.has_webhook.then(|| format!("https://hook.test/{}", self.token));
                let waiting = self.queue.unconfirmed();
                Ok(json!({ "url": url.unwrap_or_default(), "pending_update_count": waiting }))
            }
            "getFile" => self.file(form.string("file_id")),
            "sendMessage" => {
                let (text, entities) = form.text()?;
                self.send(form, Sent { text, entities, ..Sent::default() })
            }
            "sendPhoto" | "sendVoice" | "sendDocument" => self.send(form, upload(method, form)?),
            "editMessageText" => self.edit(form),
            "deleteMessage" => self.delete(form).map(done),
            "sendChatAction" => {
                require(!form.string("action").is_empty(), "wrong parameter action in request")?;
                self.place(form).map(|_| done(()))
            }
            "answerCallbackQuery" => self.answer(form).map(done),
            "setMyCommands" => self.set_commands(form, form.commands()?).map(done),
            "deleteMyCommands" => self.set_commands(form, Vec::new()).map(done),
            _ => unreachable!("{method} is named, and not carried out"),
        }
    }

    fn file(&self, id: &str) -> Result<Value, Refusal> {
        let bytes = id.strip_prefix("file_").and_then(|index| self.files.get(index.parse::<usize>().ok()?));
        let size = bytes.ok_or_else(|| Refusal::new(400, "invalid file_id"))?.len();
        if size > LARGEST_DOWNLOAD {
            return Err(Refusal::new(400, "file is too big"));
        }
        let path = format!("files/{id}");
        Ok(json!({ "file_id": id, "file_unique_id": id, "file_size": size, "file_path": path }))
    }

    fn send(&mut self, form: &Form, content: Sent) -> Result<Value, Refusal> {
        let buttons = form.buttons()?;
        let (id, thread) = self.place(form)?;
        self.rates.count(id)?;
        let mut message = json!({ "from": self.bot() });
        match &content.file {
            Some((method, name, _)) => message[file_field(method)] = json!({ "file_name": name }),
            None => message["text"] = content.text.as_str().into(),
        }
        let chat = self.open(id, None);
        let message = chat.add(thread, message);
        let message_id = integer(&message["message_id"]).expect("it was just given one");
        chat.sent.insert(message_id, Sent { id: message_id, chat: id, thread, buttons, ..content });
        Ok(message)
    }

    fn edit(&mut self, form: &Form) -> Result<Value, Refusal> {
        let ((text, entities), buttons) = (form.text()?, form.buttons()?);
        let id = form.integer("message_id").unwrap_or_default();
        let chat = self.chat(&form.fields)?;
        if !chat.messages.contains_key(&id) {
            return Err(Refusal::new(400, "message to edit not found"));
        }
        let old = chat.sent.get(&id).ok_or_else(|| Refusal::malformed("message can't be edited"))?.clone();
        require(old.file.is_none(), "there is no text in the message to edit")?;
        if (&old.text, &old.entities, &old.buttons) == (&text, &entities, &buttons) {
            let detail = "message is not modified: specified new message content and reply markup are \
                exactly the same as a current content and reply markup of the message";
            return Err(Refusal::new(400, detail));
        }
        self.rates.count(old.chat)?;
        let chat = self.open(old.chat, None);
        let message = chat.messages.get_mut(&id).expect("it was just found");
        (message["text"], message["edit_date"]) = (text.as_str().into(), now().into());
        chat.sent.insert(id, Sent { text, entities, buttons, edits: old.edits + 1, ..old });
        Ok(message.clone())
    }

    fn delete(&mut self, form: &Form) -> Result<(), Refusal> {
        let id = form.integer("message_id").unwrap_or_default();
        let chat = self.chat(&form.fields)?;
        chat.sent.remove(&id);
        chat.messages.remove(&id).map(drop).ok_or_else(|| Refusal::new(400, "message to delete not found"))
    }

    fn answer(&mut self, form: &Form) -> Result<(), Refusal> {
        require(form.string("text").chars().count() <= 200, "MESSAGE_TOO_LONG")?;
        let Some(toast @ None) = self.toasts.get_mut(form.string("callback_query_id")) else {
            return Err(Refusal::new(
                400,
                "query is too old and response timeout expired or query ID is invalid",
            ));
        };
        *toast = Some(form.string("text").to_owned());
        Ok(())
    }

    fn set_commands(&mut self, form: &Form, commands: Vec<(String, String)>) -> Result<(), Refusal> {
        let scope = form.json("scope");
        match scope["type"].as_str() {
            None | Some("default") => {}
            Some("chat") => self.chat(&scope).map(drop)?,
            Some(_) => return Err(Refusal::malformed("this fake has only the default and chat scopes")),
        }
        self.commands.insert(integer(&scope["chat_id"]), commands);
        Ok(())
    }

    /// The chat and topic that a request names, if the bot may write there.
    fn place(&mut self, form: &Form) -> Result<(i64, Option<i32>), Refusal> {
        let chat = self.chat(&form.fields)?;
        let thread = form.integer("message_thread_id");
        // The General topic is number 1, and must go unnamed.
        require(thread.is_none_or(|id| id != 1 && chat.topics.contains(&id)), "message thread not found")?;
        Ok((form.integer("chat_id").expect("the chat was found by it"), thread))
    }

    fn chat(&mut self, fields: &Value) -> Result<&mut Chat, Refusal> {
        let id: i64 = integer(&fields["chat_id"]).ok_or_else(|| Refusal::malformed("chat_id is empty"))?;
        Err(match self.chats.get_mut(&id) {
            None if id > 0 => Refusal::new(403, "bot can't initiate conversation with a user"),
            None => Refusal::new(400, "chat not found"),
            Some(Chat { moved_to: Some(new_id), .. }) => {
                Refusal::new(400, "group chat was upgraded to a supergroup chat")
                    .with("migrate_to_chat_id", *new_id)
            }
            Some(chat) if !chat.is_blocked => return Ok(chat),
            Some(_) if id > 0 => Refusal::new(403, "bot was blocked by the user"),
            Some(_) => Refusal::new(403, "bot was kicked from the group chat"),
        })
    }
}

fn upload(method: &str, form: &Form) -> Result<Sent, Refusal> {
    let field = file_field(method);
    let missing = || Refusal::malformed(&format!("there is no {field} in the request"));
    let (name, bytes) = form.files.get(&field).ok_or_else(missing)?;
    require(!bytes.is_empty(), "file must be non-empty")?;
    if bytes.len() > 50 * MEGABYTE {
        return Err(Refusal::new(413, "").violation());
    }
    let is_image =
        [&b"\x89PNG"[..], b"\xff\xd8", b"GIF8", b"RIFF"].iter().any(|magic| bytes.starts_with(magic));
    if field == "photo" && (!is_image || bytes.len() > 10 * MEGABYTE) {
        return Err(Refusal::new(400, "IMAGE_PROCESS_FAILED"));
    }
    Ok(Sent { file: Some((method.to_owned(), name.clone(), bytes.to_vec())), ..Sent::default() })
}

fn file_field(method: &str) -> String {
    method.trim_start_matches("send").to_lowercase()
}

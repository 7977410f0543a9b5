//! What the bot says.

use std::sync::Arc;

use bytes::Bytes;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;
use teloxide_core::payloads::{
    AnswerCallbackQuery, DeleteMessage, EditMessageText, SendChatAction, SendMessage,
};
use teloxide_core::types::{
    CallbackQueryId, ChatAction, ChatId, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions,
    MessageId, ThreadId,
};
use unicode_segmentation::UnicodeSegmentation;

use super::{Api, Fault, To};
use crate::text::{Text, units};

const LARGEST_UPLOAD: usize = 50 * 1024 * 1024;
const LONGEST_TOAST: usize = 200;

/// For a preview Telegram fetches the URL, with whatever an agent was talked into putting in it.
const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    pub label: String,
    /// Comes back in the press. From 1 to 64 bytes.
    pub data: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Photo,
    Voice,
    Document,
}

#[derive(Deserialize)]
struct Sent {
    message_id: i32,
}

impl Api {
    /// Sends one part of [`Text::split`], with one row of buttons, and returns the message's id.
    pub async fn send(&self, to: To, text: &Text, buttons: &[Button]) -> Result<i32, Fault> {
        let message = |text: &Text| SendMessage {
            message_thread_id: thread(to),
            entities: Some(text.entities()),
            link_preview_options: Some(NO_PREVIEW),
            reply_markup: keyboard(buttons).map(Into::into),
            ..SendMessage::new(ChatId(to.chat), text.as_str())
        };
        let sent: Sent = match self.wire.call(&message(text)).await {
            Err(fault) if blames_styles(&fault, text) => self.wire.call(&message(&text.unstyled())).await?,
            outcome => outcome?,
        };
        Ok(sent.message_id)
    }

    /// A photo or a voice message that Telegram refuses goes as a document.
    pub async fn send_file(
        &self,
        to: To,
        name: &str,
        kind: FileKind,
        bytes: Arc<[u8]>,
    ) -> Result<i32, Fault> {
        if bytes.len() > LARGEST_UPLOAD {
            return Err(Fault::TooBig);
        }
        let bytes = Bytes::from_owner(bytes);
        match self.upload(to, name, kind, bytes.clone()).await {
            Err(Fault::Refused(_) | Fault::TooBig) if kind != FileKind::Document => {
                self.upload(to, name, FileKind::Document, bytes).await
            }
            outcome => outcome,
        }
    }

    /// Replaces a message's text and buttons. Changing nothing is no fault.
    pub async fn edit(&self, chat: i64, message: i32, text: &Text, buttons: &[Button]) -> Result<(), Fault> {
        let edit = |text: &Text| EditMessageText {
            entities: Some(text.entities()),
            link_preview_options: Some(NO_PREVIEW),
            reply_markup: keyboard(buttons),
            ..EditMessageText::new(ChatId(chat), MessageId(message), text.as_str())
        };
        let outcome = match self.order(&edit(text)).await {
            Err(fault) if blames_styles(&fault, text) => self.order(&edit(&text.unstyled())).await,
            outcome => outcome,
        };
        outcome.or_else(|fault| if fault.mentions("message is not modified") { Ok(()) } else { Err(fault) })
    }

    pub async fn delete(&self, chat: i64, message: i32) -> Result<(), Fault> {
        self.order(&DeleteMessage::new(ChatId(chat), MessageId(message))).await
    }

    /// Shows "typing" for five seconds, or until the next message.
    pub async fn typing(&self, to: To) -> Result<(), Fault> {
        let action = SendChatAction::new(ChatId(to.chat), ChatAction::Typing);
        self.order(&SendChatAction { message_thread_id: thread(to), ..action }).await
    }

    /// Ends a pressed button's spinner, and shows `text` to whoever pressed it. An alert must be dismissed.
    pub async fn answer(&self, press_id: &str, text: &str, alert: bool) -> Result<(), Fault> {
        let answer = AnswerCallbackQuery::new(CallbackQueryId(press_id.into()));
        self.order(&AnswerCallbackQuery { text: Some(clipped(text)), show_alert: Some(alert), ..answer })
            .await
    }

    async fn upload(&self, to: To, name: &str, kind: FileKind, bytes: Bytes) -> Result<i32, Fault> {
        let (method, field) = match kind {
            FileKind::Photo => ("SendPhoto", "photo"),
            FileKind::Voice => ("SendVoice", "voice"),
            FileKind::Document => ("SendDocument", "document"),
        };
        let mut form = Form::new().text("chat_id", to.chat.to_string());
        if let Some(thread) = to.thread {
            form = form.text("message_thread_id", thread.to_string());
        }
        // The name goes into a header, and a part without one is not taken as a file.
        let name = name.replace(|c: char| c.is_control() || c == '"' || c == '\\', "_");
        let file = Part::stream(bytes).file_name(if name.is_empty() { field.into() } else { name });
        let sent: Sent = self.wire.upload(method, form.part(field, file)).await?;
        Ok(sent.message_id)
    }
}

fn thread(to: To) -> Option<ThreadId> {
    to.thread.map(|thread| ThreadId(MessageId(thread)))
}

fn keyboard(buttons: &[Button]) -> Option<InlineKeyboardMarkup> {
    let row = buttons.iter().map(|button| InlineKeyboardButton::callback(&button.label, &button.data));
    (!buttons.is_empty()).then(|| InlineKeyboardMarkup::new([row]))
}

/// Telegram has many wordings, such as `ENTITIES_TOO_LONG`, `can't parse MessageEntity` and `wrong HTTP URL`.
fn blames_styles(fault: &Fault, text: &Text) -> bool {
    (fault.mentions("entit") || fault.mentions("url")) && !text.entities().is_empty()
}

fn clipped(text: &str) -> String {
    if units(text) <= LONGEST_TOAST {
        return text.to_owned();
    }
    let mut length = 0;
    let fits = |grapheme: &&str| {
        length += units(grapheme);
        length < LONGEST_TOAST
    };
    text.graphemes(true).take_while(fits).chain(["…"]).collect()
}

//! Messages on their way. They go one at a time, each under a key that makes it safe to repeat.

use std::collections::VecDeque;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use room_core::api::{Event, Kind, NewMessage};
use room_core::{Attachment, ConversationId, ParticipantId, Seq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::queries::RETRY;
use super::{Effect, State};
use crate::ClientError;
use crate::ui::composer::Draft;
use crate::ui::memory::Change;
use crate::ui::request::Scope;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unsent {
    pub key: String,
    pub conversation: ConversationId,
    pub topic: Option<room_core::topic::TopicId>,
    pub parent: Option<Seq>,
    pub text: String,
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub files: Vec<Attachment>,
    /// Otherwise it is a command that a key stands for.
    pub is_typed: bool,
}

impl Unsent {
    pub fn new(scope: Scope, parent: Option<Seq>, Draft { text, files }: Draft) -> Self {
        let (key, Scope { conversation, topic }) = (crate::random::text(), scope);
        Self { key, conversation, topic, parent, text, files, is_typed: true }
    }

    pub fn message(&self) -> NewMessage {
        let Self { key, topic, parent, text, files, .. } = self.clone();
        NewMessage { text, key: Some(key), parent, topic, files }
    }
}

fn pack<S: Serializer>(files: &[Attachment], serializer: S) -> Result<S::Ok, S::Error> {
    let encode = |file: &Attachment| BASE64_STANDARD.encode(file.content.as_deref().unwrap_or_default());
    serializer.collect_seq(files.iter().map(|file| (&file.name, encode(file))))
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Attachment>, D::Error> {
    let files = Vec::<(String, String)>::deserialize(deserializer)?.into_iter();
    let files = files.map(|(name, content)| Ok(Attachment::new(&name, BASE64_STANDARD.decode(content)?)));
    files.collect::<Result<_, base64::DecodeError>>().map_err(serde::de::Error::custom)
}

#[derive(Default)]
pub struct Outbox {
    waiting: VecDeque<Unsent>,
    /// Those that the room has stored, and the feed has yet to bring.
    stored: Vec<(Seq, Unsent)>,
    first: Attempt,
}

/// How it stands with the first that waits.
#[derive(Default)]
struct Attempt {
    was_made: bool,
    is_under_way: bool,
    not_before: Timestamp,
    /// The feed has brought it before the room's answer. An event does not name its key, so this only hides it.
    is_echoed: bool,
}

impl Outbox {
    pub fn new(unsent: Vec<Unsent>) -> Self {
        Self { waiting: unsent.into(), ..Self::default() }
    }

    /// Those that no event shows yet, oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &Unsent> {
        self.stored.iter().map(|(_, it)| it).chain(self.waiting.iter().skip(self.first.is_echoed.into()))
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// A key's command is dropped: by the time that it arrived, it might be about something else.
    pub fn abort(&mut self) {
        if self.waiting.front().is_some_and(|it| !it.is_typed) {
            self.first = Attempt::default();
        }
        self.waiting.retain(|it| it.is_typed);
        (self.first.is_under_way, self.first.not_before) = (false, Timestamp::default());
    }

    pub(super) fn hear(&mut self, event: &Event, you: &ParticipantId) {
        let is_settled = self.stored.iter().any(|(seq, _)| *seq == event.seq);
        self.stored.retain(|(seq, _)| *seq > event.seq);
        if let (Kind::Message { author, .. } | Kind::Command { author }, Some(first)) =
            (&event.kind, self.waiting.front())
            && (author == you && self.first.was_made && !is_settled)
            && event.conversation.as_ref() == Some(&first.conversation)
        {
            // A job's prompt comes without its `/build`.
            let (sent, heard) = (first.text.trim(), event.text.as_deref().unwrap_or_default().trim());
            self.first.is_echoed |= sent == heard || (event.job.is_some() && sent.ends_with(heard));
        }
    }
}

impl State {
    pub fn post(&mut self, unsent: Unsent) {
        if unsent.is_typed {
            self.effects.push(Effect::Remember(Change::Queued(unsent.clone())));
        } else if !self.is_in_reach() {
            return;
        }
        self.outbox.waiting.push_back(unsent);
    }

    /// Where a command troubles the fewest.
    pub fn own_conversation(&self) -> Option<ConversationId> {
        self.room.private.as_ref().or(self.room.conversations.first()).cloned()
    }

    pub fn command(&mut self, text: String) {
        if let Some(conversation) = self.own_conversation() {
            let unsent = Unsent::new(conversation.into(), None, Draft { text, files: Vec::new() });
            self.post(Unsent { is_typed: false, ..unsent });
        }
    }

    /// Sends the first message that waits, if it is time to.
    pub fn send_next(&mut self) {
        let Outbox { waiting, first, .. } = &mut self.outbox;
        let Some(next) = waiting.front().filter(|_| !first.is_under_way && self.lost.is_none()) else {
            return;
        };
        first.not_before = first.not_before.min(self.now + RETRY);
        match first.not_before {
            at if at > self.now => self.wake_at(at),
            _ => {
                (first.was_made, first.is_under_way) = (true, true);
                self.effects.push(Effect::Post(next.clone()));
            }
        }
    }

    /// Takes the room's answer to the post under way. Gives the message back if it was refused.
    pub fn posted(&mut self, result: Result<Seq, ClientError>) -> Option<Unsent> {
        if let Err(error) = &result {
            self.warn(error);
            if !error.is_final() {
                (self.outbox.first.is_under_way, self.outbox.first.not_before) = (false, self.now + RETRY);
                return None;
            }
        }
        let unsent = self.outbox.waiting.pop_front()?;
        self.outbox.first = Attempt::default();
        self.effects.push(Effect::Remember(Change::Settled(unsent.key.clone())));
        let Ok(seq) = result else { return Some(unsent) };
        self.outbox.stored.extend((seq > self.heard).then_some((seq, unsent)));
        None
    }
}

//! Slow work that needs no model. Each chore is safe to repeat, so one that a restart cuts off just runs again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::access::Audience;
use crate::attachment::FileKind;
use crate::chat::Form;
use crate::prompt::clip;
use crate::room::Decision;
use crate::{
    Attachment, ConversationId, Event, Fact, MAX_MESSAGE_BYTES, NoticeKind, ParticipantId, Place, Post,
    Refusal, Role, Room, Seq, phrase,
};

const PARALLEL_TRANSCRIPTIONS: usize = 2;
/// How many voice notes of guests and customers may wait: in one conversation, and in all. Agents wait for
/// them, so a flood must not queue up.
const WAITING_VOICES: (usize, usize) = (5, 20);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chore {
    /// Turn a message's file into text.
    Transcribe { message: Seq, file: usize, author: ParticipantId },
    /// Add the text of the chore's own event to the answer base.
    Learn,
    /// Erase the bodies of all that the chore's conversation held before it. It is tried until it succeeds.
    Erase,
    /// Push the room's branch, or the commit that the owner has `seen`, and describe it in a pull request.
    Ship { seen: Option<crate::port::Commit>, round: Option<Seq> },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owed {
    pub id: Seq,
    pub chore: Chore,
    pub conversation: ConversationId,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chores(BTreeMap<Seq, Owed>);

impl Chores {
    pub fn apply(&mut self, event: &Event) {
        match (&event.fact, &event.place.conversation) {
            (Fact::ChoreOwed(chore), Some(conversation)) => {
                let owed = Owed { id: event.seq, chore: chore.clone(), conversation: conversation.clone() };
                self.0.insert(event.seq, owed);
            }
            (Fact::ChoreEnded { chore }, _) => drop(self.0.remove(chore)),
            (Fact::Forgotten { .. }, Some(id)) => self.0.retain(|_, owed| owed.conversation != *id),
            _ => {}
        }
    }

    fn voices(&self) -> impl Iterator<Item = &Owed> {
        self.0.values().filter(|owed| matches!(owed.chore, Chore::Transcribe { .. }))
    }
}

impl Room {
    /// The chores to run now. Drop any that is no longer listed.
    pub fn chores(&self) -> impl Iterator<Item = &Owed> {
        let first = |chore| self.state.chores.0.values().find(move |owed| owed.chore == chore);
        // Customers have places of their own, so that the team never waits behind them.
        let voices = move |is_customers: bool| {
            let own = move |owed: &&Owed| self.customer_of(&owed.conversation).is_some() == is_customers;
            self.state.chores.voices().filter(own).take(PARALLEL_TRANSCRIPTIONS)
        };
        voices(false)
            .chain(voices(true))
            .chain(first(Chore::Learn))
            .chain(first(Chore::Erase))
            .chain(self.shippings().next())
    }

    pub(crate) fn shippings(&self) -> impl Iterator<Item = &Owed> {
        self.state.chores.0.values().filter(|owed| matches!(owed.chore, Chore::Ship { .. }))
    }

    pub fn is_erasing(&self, conversation: &ConversationId) -> bool {
        self.state
            .chores
            .0
            .values()
            .any(|owed| owed.chore == Chore::Erase && owed.conversation == *conversation)
    }

    /// Whether agents should wait here: for a voice note's words, or until what is being erased is gone.
    pub(crate) fn is_unsettled(&self, conversation: &ConversationId) -> bool {
        self.state.chores.0.values().any(|owed| {
            matches!(owed.chore, Chore::Transcribe { .. } | Chore::Erase)
                && owed.conversation == *conversation
        })
    }
}

impl Decision<'_> {
    pub(crate) fn owe(&mut self, place: Place, chore: Chore, text: Option<&str>) {
        let place = Place { audience: Audience::internal(), ..place };
        self.record(place, Fact::ChoreOwed(chore), text.map(Into::into), Vec::new());
    }

    pub(crate) fn transcribe(&mut self, post: &Post, role: Role, message: Seq) {
        if self.room.settings.telegram.transcribe.is_empty() {
            return;
        }
        let place = self.room.place(&post.conversation);
        let is_voice = |(_, file): &(usize, &Attachment)| file.kind() == FileKind::Audio;
        for (file, _) in post.files.iter().enumerate().filter(is_voice) {
            let all = self.room.state.chores.voices().count();
            let here =
                self.room.state.chores.voices().filter(|owed| owed.conversation == post.conversation).count();
            if role >= Role::Member || (here < WAITING_VOICES.0 && all < WAITING_VOICES.1) {
                self.owe(
                    place.clone(),
                    Chore::Transcribe { message, file, author: post.author.clone() },
                    None,
                );
            } else {
                self.fail_to_transcribe(&post.conversation, message, phrase!("too-many-voices"));
            }
        }
    }

    pub(crate) fn finish_chore(&mut self, id: Seq, result: Result<String, String>) -> Result<(), Refusal> {
        let Some(Owed { chore, conversation, .. }) = self.room.state.chores.0.get(&id).cloned() else {
            return Ok(());
        };
        if let Chore::Transcribe { message, .. } = chore {
            // For its topic.
            self.read(message)?;
        }
        let place = self.room.place(&conversation);
        self.emit(Audience::internal(), Fact::ChoreEnded { chore: id });
        match (chore, result) {
            (Chore::Transcribe { message, author, .. }, Ok(text)) => {
                if let (Ok(role), Ok(_)) =
                    (self.room.role(&author), self.room.conversation(&author, &conversation))
                {
                    let post = Post::new(author, clip(&text, MAX_MESSAGE_BYTES));
                    self.write(Post { conversation, parent: Some(message), ..post }, role, Form::Transcript);
                }
            }
            (Chore::Transcribe { message, .. }, Err(cause)) => {
                self.fail_to_transcribe(&conversation, message, cause.into());
            }
            (Chore::Learn, Ok(_)) => drop(self.emit(place, Fact::Learned)),
            (Chore::Learn, Err(cause)) => {
                self.notice(place, NoticeKind::Failure, &phrase!("not-learned", cause = cause));
            }
            (Chore::Erase | Chore::Ship { .. }, _) => {}
        }
        Ok(())
    }

    fn fail_to_transcribe(&mut self, conversation: &ConversationId, message: Seq, cause: crate::Phrase) {
        let place = Place { parent: Some(message), ..self.room.place(conversation) };
        self.notice(place, NoticeKind::Failure, &phrase!("not-transcribed", cause = cause));
    }
}

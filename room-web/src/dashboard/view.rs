//! What a page shows of a conversation. All of it is in the page's address.

use room_core::api::Topic;
use room_core::topic::TopicId;
use room_core::{ConversationId, Event, Refusal, Seq};
use room_runtime::{Error, Seat};
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Choice {
    /// The chat has only this topic.
    pub topic: Option<TopicId>,
    /// The chat opens at this entry, not at its end.
    pub at: Option<Seq>,
    /// The pane lists the topics whose last message is before this.
    pub older: Option<Seq>,
}

impl Choice {
    pub fn href(self, conversation: &ConversationId) -> String {
        let topic = self.topic.map(|id| id.0.into());
        let all = [("topic", topic), ("at", self.at.map(|it| it.0)), ("older", self.older.map(|it| it.0))];
        let given = all.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        given
            .zip(['?', '&', '&'])
            .fold(format!("/c/{conversation}"), |href, (it, sign)| format!("{href}{sign}{it}"))
    }
}

#[derive(Clone)]
pub struct View {
    pub conversation: ConversationId,
    pub choice: Choice,
}

impl View {
    pub fn of(seat: &Seat, name: &str, choice: Choice) -> Result<Self, Refusal> {
        Ok(Self { conversation: seat.conversation(name)?, choice })
    }

    /// The address of another topic's chat, or of all of it, beside the same list of topics.
    pub fn href(&self, topic: Option<TopicId>, at: Option<Seq>) -> String {
        Choice { topic, at, ..self.choice }.href(&self.conversation)
    }

    /// `None` if it was merged away, is hidden, or is another conversation's.
    pub async fn topic(&self, seat: &Seat, id: TopicId) -> Result<Option<Topic>, Error> {
        match seat.topic(id).await {
            Err(Error::Refused(Refusal::UnknownTopic(_))) => Ok(None),
            topic => Ok(Some(topic?).filter(|topic| topic.conversation == self.conversation)),
        }
    }

    /// Refuses if the chosen topic is not here.
    pub async fn check(&self, seat: &Seat) -> Result<(), Error> {
        match self.choice.topic {
            Some(id) if self.topic(seat, id).await?.is_none() => Err(Refusal::UnknownTopic(id).into()),
            _ => Ok(()),
        }
    }

    /// The answer to a command is in no topic, and must be seen wherever the command was given.
    pub fn shows(&self, event: &Event) -> bool {
        let place = &event.place;
        let is_answer = place.topic.is_none() && place.audience.is_personal();
        place.conversation.as_ref() == Some(&self.conversation)
            && (self.choice.topic.is_none() || place.topic == self.choice.topic || is_answer)
    }
}

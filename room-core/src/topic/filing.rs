//! People's corrections: renaming, merging and moving.

use serde::{Deserialize, Serialize};

use super::{TopicId, gist};
use crate::room::Decision;
use crate::{Event, Fact, Need, ParticipantId, Phrase, Place, Refusal, Seq, phrase};

/// Some events have changed topic. Whatever holds an event's topic follows it, stores included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refiling {
    pub from: TopicId,
    pub to: TopicId,
    /// Only this round, or this message if it is in none. Otherwise all of `from`.
    pub round: Option<Seq>,
    pub by: ParticipantId,
}

impl Refiling {
    /// Brings the topic of something in `round` up to date.
    pub fn follow(&self, round: Option<Seq>, topic: &mut Option<TopicId>) {
        if *topic == Some(self.from) && (self.round.is_none() || self.round == round) {
            *topic = Some(self.to);
        }
    }
}

impl Decision<'_> {
    pub(crate) fn rename(&mut self, by: &ParticipantId, id: TopicId, title: &str) -> Result<Phrase, Refusal> {
        let (place, title) = (self.topic(by, id)?, crate::text::one_line(title));
        if title.is_empty() || title.chars().count() > gist::TITLE_CHARS {
            return Err(phrase!("title-length", most = gist::TITLE_CHARS).into());
        }
        self.say(place, Fact::Named { topic: id, by: by.clone() }, title);
        Ok(phrase!("you-renamed", id = id))
    }

    pub(crate) fn merge(
        &mut self,
        by: &ParticipantId,
        from: TopicId,
        to: TopicId,
    ) -> Result<Phrase, Refusal> {
        let (source, target) = (self.topic(by, from)?, self.topic(by, to)?);
        if from == to {
            return Err(phrase!("merge-into-itself").into());
        }
        self.refile(&source, target, Refiling { from, to, round: None, by: by.clone() })?;
        Ok(phrase!("you-merged", from = from, to = to))
    }

    /// Moves a message with the rest of its round, to a new topic if none is named.
    pub(crate) fn move_round(
        &mut self,
        by: &ParticipantId,
        message: Seq,
        to: Option<TopicId>,
    ) -> Result<Phrase, Refusal> {
        let event = self.read(message)?;
        let from = event.place.topic.filter(|_| event.is_said());
        let (from, source) = from.zip(self.topic_place(by, event)).ok_or(Refusal::UnknownMessage)?;
        let target = to.map_or(Ok(source.clone()), |to| self.topic(by, to))?;
        let to = to.unwrap_or_else(|| self.room.next_topic());
        if from == to {
            return Err(phrase!("already-in-topic", id = to).into());
        }
        let round = event.place.round.or(Some(message));
        self.refile(&source, target, Refiling { from, to, round, by: by.clone() })?;
        Ok(phrase!("you-moved", message = message.0.to_string(), to = to))
    }

    fn refile(&mut self, source: &Place, target: Place, refiling: Refiling) -> Result<(), Refusal> {
        if source.conversation != target.conversation {
            return Err(phrase!("topics-stay-apart").into());
        }
        // What it is writing would describe a topic that is no more.
        let touched = [refiling.from, refiling.to].map(Some);
        self.stop(&refiling.by, |turn| turn.is_summary() && touched.contains(&turn.topic));
        self.emit(Place { topic: Some(refiling.to), ..target }, Fact::Refiled(refiling));
        Ok(())
    }

    /// Where news of a topic goes. One that is hidden from this person is not there.
    pub(super) fn topic(&self, person: &ParticipantId, id: TopicId) -> Result<Place, Refusal> {
        let message = self.past.find(Need::Topic(id), Refusal::UnknownTopic(id))?;
        self.topic_place(person, message).ok_or(Refusal::UnknownTopic(id))
    }

    fn topic_place(&self, person: &ParticipantId, message: &Event) -> Option<Place> {
        let (conversation, audiences) =
            (message.place.conversation.as_ref()?, self.room.audiences(person).ok()?);
        let place = Place { topic: message.place.topic, ..self.room.place(conversation) };
        let is_there = self.room.shows(conversation, &audiences) && !self.room.is_forgotten(message);
        (is_there && audiences.includes(&place.audience)).then_some(place)
    }
}

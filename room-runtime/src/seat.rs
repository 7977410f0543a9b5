//! What one person can do and see.

use jiff::{Span, Timestamp};
use room_core::access::{Audiences, CredentialKind, Digest};
use room_core::api::{self, Flow, NewMessage, Overview, UsageReport};
use room_core::port::{Key, Query};
use room_core::topic::TopicId;
use room_core::turn::Turn;
use room_core::{
    Attachment, Command, ConversationId, Event, ParticipantId, Post, Refusal, Role, Room, Seq, Shelf, phrase,
};

use crate::actor::Request;
use crate::handle::new_secret;
use crate::{Error, RoomHandle};

pub const MAX_KEY_BYTES: usize = 200;

/// A person's place in a running room. Their role and credential are checked afresh for every use.
#[derive(Clone)]
pub struct Seat {
    pub(crate) room: RoomHandle,
    pub(crate) person: ParticipantId,
    pub(crate) credential: Option<Digest>,
}

impl Seat {
    pub fn person(&self) -> &ParticipantId {
        &self.person
    }

    pub fn room(&self) -> &RoomHandle {
        &self.room
    }

    pub fn overview(&self) -> Result<Overview, Refusal> {
        let bot = self.room.bot();
        self.read(|room| room.overview(&self.person, bot))
    }

    pub fn conversation(&self, name: &str) -> Result<ConversationId, Refusal> {
        self.read(|room| room.conversation(&self.person, name))
    }

    /// The last `seq`, and the turns that are open in the conversation's chat at that point.
    pub fn turns(&self, conversation: &ConversationId) -> Result<(Seq, Vec<Turn>), Refusal> {
        self.read(|room| {
            let audiences = room.audiences(&self.person)?;
            let seen = |turn: &&Turn| {
                turn.conversation == *conversation && audiences.includes(&turn.audience) && !turn.is_summary()
            };
            Ok((room.seq(), room.turns().filter(seen).cloned().collect()))
        })
    }

    /// Posts a message or a chat command, and gives its `seq` once it is stored. Posts are stored in the
    /// order of the calls, whenever their futures are awaited.
    pub fn post<M: Into<NewMessage>>(
        &self,
        conversation: &str,
        message: M,
    ) -> impl Future<Output = Result<Seq, Error>> + Send + use<M> {
        let asked = self.request(conversation, message.into()).map(|request| request.ask(&self.room.mailbox));
        async { asked?.await }
    }

    fn request(&self, conversation: &str, message: NewMessage) -> Result<Request, Refusal> {
        let NewMessage { text, key, parent, topic, files } = message;
        if key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Refusal::Usage(
                format!("A key may be {MAX_KEY_BYTES} bytes at most. Use a shorter one.").into(),
            ));
        }
        self.check()?;
        let post = Post {
            author: self.person.clone(),
            conversation: conversation.parse()?,
            text,
            files,
            parent,
            topic,
        };
        let key = key.filter(|key| !key.is_empty()).map(|key| Key { author: self.person.clone(), key });
        Ok(Request { key, ..Command::from(post).into() })
    }

    /// The first events after `after`, in one conversation or in all.
    pub async fn events(
        &self,
        conversation: Option<&str>,
        after: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Error> {
        let conversation = conversation.map(|name| self.conversation(name)).transpose()?;
        self.query(Query { conversation, after, limit, ..Query::new(self.audiences()?) }).await
    }

    /// The last events before `before`, in one conversation or in all.
    pub async fn events_before(
        &self,
        conversation: Option<&str>,
        before: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Error> {
        let conversation = conversation.map(|name| self.conversation(name)).transpose()?;
        self.query(Query { conversation, before, limit, latest: true, ..Query::new(self.audiences()?) }).await
    }

    /// As far as this person may see the round.
    pub async fn flow(&self, round: Seq) -> Result<Flow, Error> {
        let first = self.room.hub.event(self.audiences()?, round).await?;
        let rest = self.query(Query { round: Some(round), ..Query::new(self.audiences()?) }).await?;
        let events = first.iter().chain(&rest).filter(|event| event.place.round == Some(round));
        let events: Vec<_> = events.filter_map(api::Event::of).collect();
        if events.is_empty() { Err(Refusal::UnknownMessage.into()) } else { Ok(Flow::of(round, &events)) }
    }

    /// The first events of one topic after `after`.
    pub async fn events_in(&self, topic: TopicId, after: Seq, limit: usize) -> Result<Vec<Event>, Error> {
        let topic = Some(self.topic(topic).await?.id);
        self.query(Query { topic, after, limit, ..Query::new(self.audiences()?) }).await
    }

    /// The last of what a chat window shows, before `before`, of one topic or of all.
    pub async fn chat(
        &self,
        conversation: &ConversationId,
        topic: Option<TopicId>,
        before: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Error> {
        self.query(Query {
            topic,
            before,
            ..Query::latest(self.audiences()?, conversation.clone(), Shelf::Chat, limit)
        })
        .await
    }

    /// The first of the same, between `after` and `before`.
    pub async fn chat_after(
        &self,
        conversation: &ConversationId,
        topic: Option<TopicId>,
        after: Seq,
        before: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Error> {
        let chat = Query::latest(self.audiences()?, conversation.clone(), Shelf::Chat, limit);
        self.query(Query { topic, after, before, latest: false, ..chat }).await
    }

    /// One of an event's files, with its content.
    pub async fn file(&self, event: Seq, index: usize) -> Result<Attachment, Error> {
        let hub = &self.room.hub;
        let file =
            hub.event(self.audiences()?, event).await?.and_then(|event| event.files.into_iter().nth(index));
        let file = file.ok_or(Refusal::UnknownFile)?;
        Ok(Attachment {
            content: Some(hub.store.file(event, index).await?.ok_or(Refusal::UnknownFile)?),
            ..file
        })
    }

    /// What was spent on each of the last `days` days.
    pub async fn usage(&self, days: u16) -> Result<UsageReport, Error> {
        let settings = self.read(|room| {
            room.role(&self.person)?.require(Role::Member, phrase!("to-see-usage"))?;
            Ok(room.settings().clone())
        })?;
        let today = settings.day(Timestamp::now());
        let since = today.saturating_sub(Span::new().days(days.saturating_sub(1)));
        let totals = self.room.hub.store.totals(self.audiences()?, since).await?;
        let limits = &settings.limits;
        Ok(UsageReport {
            today,
            daily: limits.daily,
            daily_tokens: limits.daily_tokens,
            daily_usd: limits.daily_usd,
            spent: self.room.read(|room| room.spent_on(today)),
            totals,
        })
    }

    /// Makes a credential for `person`, who is added with `role` if new, and gives its secret.
    pub async fn issue(
        &self,
        kind: CredentialKind,
        person: ParticipantId,
        role: Option<Role>,
    ) -> Result<String, Error> {
        let secret = new_secret();
        self.ask(Command::Issue { by: self.person.clone(), person, role, kind, digest: Digest::of(&secret) })
            .await?;
        Ok(secret)
    }

    /// Ends the browser session by which this seat was got.
    pub async fn sign_out(&self) -> Result<(), Error> {
        match self.credential.clone() {
            Some(session) => self.ask(Command::SignOut { session }).await.map(drop),
            None => Ok(()),
        }
    }

    pub(crate) fn audiences(&self) -> Result<Audiences, Refusal> {
        self.read(|room| room.audiences(&self.person))
    }

    /// Refuses once this seat's credential has ended.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        self.read(|_| Ok(()))
    }

    pub(crate) async fn ask(&self, command: Command) -> Result<Seq, Error> {
        self.check()?;
        Request::from(command).ask(&self.room.mailbox).await
    }

    async fn query(&self, query: Query) -> Result<Vec<Event>, Error> {
        Ok(self.room.hub.store.events(query).await?)
    }

    pub(crate) fn read<T>(&self, look: impl FnOnce(&Room) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.room.read(|room| {
            self.credential.as_ref().map(|digest| room.authenticate(digest, Timestamp::now())).transpose()?;
            look(room)
        })
    }
}

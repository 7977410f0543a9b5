//! How much may wait for a chat. One takes about a message a second, so a flood would bury the cards.

use super::{Delivery, Order, Parcel, Status};
use crate::access::Audience;
use crate::bot::{Account, Chat};
use crate::room::Decision;
use crate::{ConversationId, Fact, NoticeKind, ParticipantId, Phrase, Place, Role, Seq};

/// Past these, what is not a card is left out: of all messages, of those about first-day customers, and of those
/// about any one customer.
const MAX_WAITING: usize = 200;
const MAX_ABOUT_NEWCOMERS: usize = 30;
const MAX_ABOUT_ONE: usize = 15;
/// For what the bot says to someone who is not on the team: in their chat, and in all.
const MAX_ANSWERS: (usize, usize) = (3, 5000);

impl Decision<'_> {
    pub(super) fn queue(&mut self, about: &Place, order: Order) {
        let place = Place { conversation: about.conversation.clone(), ..Audience::internal().into() };
        self.emit(place, Fact::Queued(order));
    }

    pub(super) fn queue_if_room(&mut self, about: &Place, order: Order) {
        let is_same = |it: &Delivery| {
            it.status == Status::Queued
                && it.order.parcel == order.parcel
                && it.conversation == about.conversation
        };
        // These are drawn when they are sent, so one that is queued will do for two.
        if matches!(order.parcel, Parcel::Waiting | Parcel::Card(_))
            && self.room.waiting_in(order.chat).any(is_same)
        {
            return;
        }
        match self.has_room(about.conversation.as_ref(), &order) {
            true => self.queue(about, order),
            false => self.mark_gap(&order),
        }
    }

    fn has_room(&self, about: Option<&ConversationId>, order: &Order) -> bool {
        let count = |counts: &dyn Fn(&ConversationId) -> bool| {
            let messages =
                self.room.waiting_in(order.chat).filter(|it| !matches!(it.order.parcel, Parcel::Card(_)));
            messages.filter(|it| it.conversation.as_ref().is_some_and(counts)).count()
        };
        let is_new = |id: &ConversationId| self.room.is_newcomer(id, self.now);
        match (&order.parcel, about.filter(|id| self.room.customer_of(id).is_some())) {
            (Parcel::Card(_), _) => true,
            (_, Some(id)) if is_new(id) && count(&is_new) >= MAX_ABOUT_NEWCOMERS => false,
            (Parcel::Message, Some(id)) if count(&|other| other == id) >= MAX_ABOUT_ONE => false,
            _ => count(&|_| true) < MAX_WAITING,
        }
    }

    /// Says in a chat that `missing` is not there, unless that is about to be said.
    pub(super) fn mark_gap(&mut self, missing: &Order) {
        if !self.room.waiting_in(missing.chat).any(|it| it.order.parcel == Parcel::Gap) {
            self.emit(Audience::internal(), Fact::Queued(Order { parcel: Parcel::Gap, ..missing.clone() }));
        }
    }

    /// Whether this is the chat of someone outside the team who asks faster than the bot can answer.
    pub(super) fn is_flooding(&self, chat: Chat) -> bool {
        let (in_one, in_all) = MAX_ANSWERS;
        let answers = self.room.waiting_in(chat).filter(|it| it.order.parcel == Parcel::Plain);
        let is_full = answers.count() >= in_one || self.room.deliveries().count() >= in_all;
        let role = self.room.person_of(Account(chat.id)).and_then(|person| self.room.role(&person).ok());
        is_full && role < Some(Role::Member)
    }

    /// The bot's own words, for one chat.
    pub(crate) fn tell(&mut self, chat: Chat, phrase: &Phrase) {
        if !self.is_flooding(chat) {
            let origin = self.origin.as_ref().filter(|origin| origin.answers == chat);
            let text = phrase.say(origin.map_or(self.room.settings.language, |origin| origin.language));
            let event = self.say(Audience::internal(), Fact::Noticed(NoticeKind::Info), text);
            self.queue_answer(chat, Parcel::Plain, event);
        }
    }

    pub(super) fn queue_answer(&mut self, chat: Chat, parcel: Parcel, event: Seq) {
        self.queue(&Audience::internal().into(), Order { chat, parcel, event, audience: None });
    }

    /// A customer who is not on Telegram reads the event itself.
    pub(crate) fn send_to_customer(&mut self, conversation: &ConversationId, event: Seq, parcel: Parcel) {
        if let Some(account) = self.room.customer_of(conversation).and_then(ParticipantId::account) {
            self.queue(
                &self.room.place(conversation),
                Order { chat: account.into(), parcel, event, audience: None },
            );
        }
    }
}

//! Forgetting a customer.

use crate::access::Audience;
use crate::chore::Chore;
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, ParticipantId, Phrase, Place, Refusal, Role, Room, phrase};

impl Room {
    /// Whether an event is from before its customer was forgotten, though it may not be erased yet.
    pub(crate) fn is_forgotten(&self, event: &Event) -> bool {
        let customer = event.place.conversation.as_ref().and_then(|id| self.customer(id));
        customer.is_some_and(|customer| event.seq < customer.opened)
    }

    /// Where a customer's words may be, beyond the room's reach.
    pub fn copies_of(&self, customer: &ParticipantId) -> Vec<Phrase> {
        let conversation = ConversationId::of(customer);
        let lessons = self.state.roster.customer(&conversation).map_or(0, |it| it.lessons);
        let copies = [
            customer.account().map(|_| phrase!("copy-own-chat")),
            self.state.bot.is_used().then(|| phrase!("copy-team-chats")),
            (lessons > 0).then(|| phrase!("copy-answers", count = lessons)),
            (lessons > 0).then(|| phrase!("copy-lookups")),
            Some(phrase!("copy-models")),
            Some(phrase!("copy-rest")),
        ];
        copies.into_iter().flatten().collect()
    }
}

impl Decision<'_> {
    pub(crate) fn forget(&mut self, by: &ParticipantId, customer: &ParticipantId) -> Result<(), Refusal> {
        self.room.role(by)?.require(Role::Owner, phrase!("to-forget"))?;
        let conversation = &ConversationId::of(customer);
        // No other name is offered: that would be a suggestion to erase someone else.
        self.room.customer_of(conversation).ok_or(phrase!("unknown-customer", name = customer))?;

        self.supersede(by, |it| it.place.conversation.as_ref() == Some(conversation));
        self.stop(by, |turn| turn.conversation == *conversation);
        self.drop_deliveries(|it| it.conversation.as_ref() == Some(conversation) && !it.withdraws_a_card());
        if self.room.role(customer) == Ok(Role::Customer) {
            self.emit(Audience::internal(), Fact::CredentialsRevoked { person: customer.clone() });
        }
        self.emit(self.room.place(conversation), Fact::Forgotten { by: by.clone() });
        self.owe(Place::at(conversation, Audience::internal()), Chore::Erase, None);
        Ok(())
    }
}

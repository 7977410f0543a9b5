//! What the desk shows on a phone beyond the flow of events.

use super::{Order, Parcel, Status};
use crate::access::Audience;
use crate::approval::{Approval, Proposal};
use crate::bot::{Account, Chat, Window};
use crate::desk::Stage;
use crate::room::Decision;
use crate::{ConversationId, ParticipantId, Place, Room, Seq};

/// How many first-day customers, and how many others, `/inbox` sends again.
const SHOWN_AGAIN: usize = 3;

impl Decision<'_> {
    /// A wait is about to end without a draft, so words that were to come with the next card would never come.
    pub(crate) fn show_unseen(&mut self, conversation: &ConversationId) {
        let Some(wait) = self.room.wait(conversation).cloned() else { return };
        let place = self.room.place_for_customer(conversation);
        for window in self.room.windows().into_iter().filter(|it| it.audiences.includes(&place.audience)) {
            let is_behind = self.room.waiting_in(window.chat).any(|it| {
                it.status == Status::Queued
                    && it.conversation.as_ref() == Some(conversation)
                    && matches!(it.order.parcel, Parcel::Card(_) | Parcel::Waiting)
            });
            for event in wait
                .words
                .iter()
                .copied()
                .filter(|seq| *seq > wait.shown || (is_behind && *seq == wait.last()))
            {
                let audience = Some(place.audience.clone());
                self.queue_if_room(
                    &place,
                    Order { chat: window.chat, parcel: Parcel::Message, event, audience },
                );
            }
        }
    }

    /// For staff with only a phone: the cards and words of those who have waited longest, once more.
    pub(crate) fn show_what_waits(&mut self, chat: Chat, person: &ParticipantId) {
        let Some(window) = self.room.private_window(chat, person) else { return };
        if window.audiences.includes(&Audience::desk()) {
            self.show_desk(chat);
        }
        let others = self.room.pending().filter(|it| {
            it.draft_for().is_none() && self.room.card_audience(&window, &it.proposal, &it.place).is_some()
        });
        for approval in others.take(SHOWN_AGAIN).cloned().collect::<Vec<_>>() {
            self.show_card(&window, &approval.proposal, approval.seq, &approval.place);
        }
    }

    fn show_desk(&mut self, chat: Chat) {
        for waiter in self.room.waiting(SHOWN_AGAIN, self.now).0 {
            if !matches!(waiter.stage, Stage::Drafting) {
                self.show_case(chat, &waiter.conversation);
            }
        }
        let tickets = self.room.tickets().into_iter().map(|(id, ticket)| (self.room.place(id), ticket.seq));
        for (place, event) in tickets.take(SHOWN_AGAIN).collect::<Vec<_>>() {
            self.queue_if_room(
                &place,
                Order { chat, parcel: Parcel::Message, event, audience: Some(place.audience.clone()) },
            );
        }
    }

    pub(crate) fn show_history(&mut self, chat: Chat, conversation: &ConversationId) {
        let place = self.room.place(conversation);
        let event = self.room.state.roster.customer(conversation).map_or(Seq(0), |customer| customer.opened);
        self.queue(
            &place,
            Order { chat, parcel: Parcel::History, event, audience: Some(place.audience.clone()) },
        );
        if let Some(draft) = self.room.draft_in(conversation).cloned() {
            self.show_draft(chat, &draft);
        }
    }

    fn show_case(&mut self, chat: Chat, conversation: &ConversationId) {
        let place = self.room.place(conversation);
        match (self.room.draft_in(conversation).cloned(), self.room.wait(conversation)) {
            (Some(draft), _) => self.show_draft(chat, &draft),
            (None, Some(wait)) => {
                let order = Order {
                    chat,
                    parcel: Parcel::Waiting,
                    event: wait.last(),
                    audience: Some(place.audience.clone()),
                };
                self.queue_if_room(&place, order);
            }
            (None, None) => {}
        }
    }

    fn show_draft(&mut self, chat: Chat, approval: &Approval) {
        let (parcel, audience) = (Parcel::Card(approval.proposal.id), Some(approval.place.audience.clone()));
        self.queue_if_room(&approval.place, Order { chat, parcel, event: approval.seq, audience });
    }

    /// Gives whether the card is for this window.
    pub(super) fn show_card(
        &mut self,
        window: &Window,
        proposal: &Proposal,
        event: Seq,
        place: &Place,
    ) -> bool {
        let audience @ Some(_) = self.room.card_audience(window, proposal, place) else { return false };
        self.queue_if_room(
            place,
            Order { chat: window.chat, parcel: Parcel::Card(proposal.id), event, audience },
        );
        true
    }
}

impl Room {
    /// By which of its audiences a window gets a card, if it does. A job's card is only for those who may decide it.
    fn card_audience(&self, window: &Window, proposal: &Proposal, place: &Place) -> Option<Audience> {
        // The owner's chat is no window on other people's private talk.
        let audience = if place.audience.is_personal() { Audience::owners() } else { place.audience.clone() };
        let person = || self.person_of(Account(window.chat.id));
        let is_theirs = proposal.subject.job().is_none()
            || person().is_some_and(|person| self.require_decider(&person, proposal).is_ok());
        (is_theirs && window.audiences.includes(&audience)).then_some(audience)
    }
}

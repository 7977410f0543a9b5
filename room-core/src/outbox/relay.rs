//! Which events go to which chats.

use super::{Order, Parcel, Status};
use crate::access::Audience;
use crate::approval::{Approval, Ruling, Verdict};
use crate::bot::{Chat, Window};
use crate::desk::Stage;
use crate::room::Decision;
use crate::turn::Outcome;
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Phrase, Place, Role, Seq};

/// How much may wait for one chat before more is left out: of the team's talk, and of what customers can cause.
/// A chat takes about a message a second, so without these a flood would bury the cards.
const MAX_WAITING: usize = 200;
const MAX_WAITING_FROM_CUSTOMERS: usize = 20;
/// The same for what the bot says to someone who is not on the team: in their chat, and in all.
const MAX_WAITING_ANSWERS: (usize, usize) = (3, 5000);
/// How many first-day customers, and how many others, `/inbox` sends again.
const SHOWN_AGAIN: usize = 3;

impl Decision<'_> {
    /// Follows every command.
    pub(crate) fn relay(&mut self) {
        let changes_cards =
            |event: &Event| matches!(event.fact, Fact::Decided { .. } | Fact::Reported { .. });
        let is_stale = self.events.iter().any(|event| changes_cards(event) || event.fact.changes_access());
        if !is_stale && self.origin.is_none() && !self.room.state.bot.is_used() {
            return;
        }
        let windows = self.room.windows();
        for index in 0..self.events.len() {
            let event = self.events[index].clone();
            self.relay_event(&event, &windows);
        }
        if is_stale {
            self.withdraw_cards();
            let is_shown = |order: &Order, audience| {
                windows.iter().any(|it| it.chat == order.chat && it.audiences.includes(audience))
            };
            let hidden = self.room.deliveries().filter(|it| {
                it.status == Status::Queued
                    && it.order.audience.as_ref().is_some_and(|to| !is_shown(&it.order, to))
            });
            let hidden: Vec<Seq> = hidden.map(|it| it.id).collect();
            self.drop_deliveries(|it| hidden.contains(&it.id));
        }
    }

    fn relay_event(&mut self, event: &Event, windows: &[Window]) {
        let Event { seq, place, .. } = event;
        let origin = self.origin.as_ref().map(|origin| (origin.chat, origin.answers));
        if place.audience.is_personal() {
            if let (Fact::Noticed(NoticeKind::Info), Some((_, chat))) = (&event.fact, origin) {
                self.queue(place, Order { chat, parcel: Parcel::Plain, event: *seq, audience: None });
            }
            return;
        }
        let wait = place.conversation.as_ref().and_then(|id| self.room.wait(id));
        let is_customers_round =
            wait.zip(place.round).is_some_and(|(wait, round)| wait.words.contains(&round));
        let (parcel, source, limit) = match &event.fact {
            Fact::Proposed { proposal, .. } => (Parcel::Card(proposal.id), *seq, usize::MAX),
            Fact::Unattended => {
                (Parcel::Waiting, wait.map_or(*seq, |it| it.last()), MAX_WAITING_FROM_CUSTOMERS)
            }
            Fact::Ticketed { .. } => (Parcel::Message, *seq, MAX_WAITING_FROM_CUSTOMERS),
            Fact::Posted { role: Role::Customer, .. } if event.files.iter().any(|it| it.lost.is_none()) => {
                (Parcel::Message, *seq, MAX_WAITING_FROM_CUSTOMERS)
            }
            // A customer's words, and why they got no draft, come with the card or in its place.
            Fact::Posted { role: Role::Customer, .. } => return,
            Fact::Noticed(_) | Fact::Ended { .. } if is_customers_round => return,
            // Its card says so.
            Fact::Answered { is_edited: Some(false), .. } => return,
            Fact::Posted { .. }
            | Fact::Replied { .. }
            | Fact::Answered { .. }
            | Fact::Handled { .. }
            | Fact::Noticed(_) => (Parcel::Message, *seq, MAX_WAITING),
            Fact::Ended { outcome: Outcome::Silent, .. } if place.parent == place.round => {
                (Parcel::Message, *seq, MAX_WAITING)
            }
            _ => return,
        };
        let audience = match (&parcel, &place.conversation) {
            (Parcel::Waiting, Some(id)) => self.room.audience(id, false),
            _ => place.audience.clone(),
        };
        let is_echo = |chat: Chat| {
            matches!(event.fact, Fact::Posted { .. } | Fact::Answered { .. } | Fact::Handled { .. })
                && origin.is_some_and(|(from, answers)| {
                    from == chat && (answers == chat || matches!(event.fact, Fact::Posted { .. }))
                })
        };
        for Window { chat, .. } in
            windows.iter().filter(|it| it.audiences.includes(&audience) && !is_echo(it.chat))
        {
            let order = Order {
                chat: *chat,
                parcel: parcel.clone(),
                event: source,
                audience: Some(audience.clone()),
            };
            self.queue_within(limit, place, order);
        }
    }

    fn queue_within(&mut self, limit: usize, place: &Place, order: Order) {
        let is_full = self.room.waiting_in(order.chat).count() >= limit;
        let is_covered = matches!(order.parcel, Parcel::Waiting | Parcel::Card(_))
            && self.room.waiting_in(order.chat).any(|it| {
                it.order.parcel == order.parcel
                    && it.conversation == place.conversation
                    && it.status == Status::Queued
            });
        match (is_covered, is_full) {
            (true, _) => {}
            (false, true) => self.mark_gap(&order),
            (false, false) => self.queue(place, order),
        }
    }

    /// Says in a chat that `missing` is not there, unless that is about to be said.
    pub(super) fn mark_gap(&mut self, missing: &Order) {
        if !self.room.waiting_in(missing.chat).any(|it| it.order.parcel == Parcel::Gap) {
            self.emit(Audience::internal(), Fact::Queued(Order { parcel: Parcel::Gap, ..missing.clone() }));
        }
    }

    fn queue(&mut self, about: &Place, order: Order) {
        let place = Place { conversation: about.conversation.clone(), ..Audience::internal().into() };
        self.emit(place, Fact::Queued(order));
    }

    /// A card whose approval has ended is not sent, and one that was sent is turned into its outcome.
    fn withdraw_cards(&mut self) {
        let is_pending = |id| self.room.state.approvals.is_pending(id);
        let unsent = self.room.deliveries().filter(|it| {
            it.status == Status::Queued && matches!(it.order.parcel, Parcel::Card(id) if !is_pending(id))
        });
        let unsent: Vec<Seq> = unsent.map(|it| it.id).collect();
        let sent = self.room.state.outbox.cards.iter().filter(|(id, ..)| !is_pending(*id));
        for (approval, order, message) in sent.cloned().collect::<Vec<_>>() {
            let ruling = self.room.approval(approval).and_then(|it| it.ruling.clone());
            let ruling = ruling.unwrap_or(Ruling::new(Verdict::Superseded, None));
            let parcel = Parcel::Outcome { approval, ruling, message };
            self.emit(Audience::internal(), Fact::Queued(Order { parcel, ..order }));
        }
        self.drop_deliveries(|it| unsent.contains(&it.id));
    }

    /// The bot's own words, for one chat.
    pub(crate) fn tell(&mut self, chat: Chat, phrase: &Phrase) {
        let (in_one, in_all) = MAX_WAITING_ANSWERS;
        let is_full =
            self.room.deliveries().count() >= in_all || self.room.waiting_in(chat).count() >= in_one;
        let person = self.room.person_of(crate::bot::Account(chat.id));
        if is_full
            && person.is_none_or(|person| self.room.role(&person).is_ok_and(|role| role < Role::Member))
        {
            return;
        }
        let origin = self.origin.as_ref().filter(|origin| origin.answers == chat);
        let text = phrase.say(origin.map_or(self.room.settings.language, |origin| origin.language));
        let event = self.say(Audience::internal(), Fact::Noticed(NoticeKind::Info), text);
        self.emit(
            Audience::internal(),
            Fact::Queued(Order { chat, parcel: Parcel::Plain, event, audience: None }),
        );
    }

    /// `waited` makes it a reply, which ends a wait. A customer who is not on Telegram reads the event itself.
    pub(crate) fn send_to_customer(
        &mut self,
        conversation: &ConversationId,
        event: Seq,
        waited: Option<jiff::Timestamp>,
    ) {
        if let Some(account) = self.room.customer_of(conversation).and_then(ParticipantId::account) {
            let parcel = waited.map_or(Parcel::Plain, |waited| Parcel::Reply { waited });
            self.queue(
                &self.room.place(conversation),
                Order { chat: account.into(), parcel, event, audience: None },
            );
        }
    }

    /// For staff with only a phone: the cards and words of those who have waited longest, once more.
    pub(crate) fn show_what_waits(&mut self, chat: Chat, person: &ParticipantId) {
        let Ok(audiences) = self.room.audiences(person) else { return };
        for waiter in self.room.waiting(SHOWN_AGAIN, self.now).0 {
            if !matches!(waiter.stage, Stage::Drafting) {
                self.show_case(chat, &waiter.conversation);
            }
        }
        let others = self.room.pending().filter(|it| {
            audiences.includes(&it.place.audience)
                && it.proposal.subject.kind() != crate::approval::ApprovalKind::Draft
        });
        for approval in others.take(SHOWN_AGAIN).cloned().collect::<Vec<_>>() {
            self.show_card(chat, &approval);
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
            self.show_card(chat, &draft);
        }
    }

    fn show_case(&mut self, chat: Chat, conversation: &ConversationId) {
        let place = self.room.place(conversation);
        match (self.room.draft_in(conversation).cloned(), self.room.wait(conversation)) {
            (Some(draft), _) => self.show_card(chat, &draft),
            (None, Some(wait)) => {
                let order = Order {
                    chat,
                    parcel: Parcel::Waiting,
                    event: wait.last(),
                    audience: Some(place.audience.clone()),
                };
                self.queue_within(MAX_WAITING, &place, order);
            }
            (None, None) => {}
        }
    }

    fn show_card(&mut self, chat: Chat, approval: &Approval) {
        let (parcel, audience) = (Parcel::Card(approval.proposal.id), Some(approval.place.audience.clone()));
        self.queue_within(
            MAX_WAITING,
            &approval.place,
            Order { chat, parcel, event: approval.seq, audience },
        );
    }
}

//! What becomes of a delivery, and who is told.

use jiff::SignedDuration;

use super::{Delivery, Parcel, Report, Status};
use crate::access::Audience;
use crate::bot::Account;
use crate::room::Decision;
use crate::{ConversationId, Fact, NoticeKind, ParticipantId, Phrase, Place, Refusal, Role, Seq, phrase};

/// A reply that a start finds queued for longer than this is held for review.
const FRESH_FOR: SignedDuration = SignedDuration::from_mins(10);

impl Decision<'_> {
    pub(crate) fn dispatch(&mut self, id: Seq) -> Result<(), Refusal> {
        match self.room.state.outbox.deliveries.get(&id) {
            Some(delivery) if delivery.status == Status::Queued => {
                self.emit(Audience::internal(), Fact::Dispatched { delivery: id });
                Ok(())
            }
            _ => Err(Refusal::Usage("That delivery is not queued.".into())),
        }
    }

    pub(crate) fn report(&mut self, id: Seq, report: Report) {
        let Some(delivery) = self.room.state.outbox.deliveries.get(&id).cloned() else { return };
        let trouble = match &report {
            Report::Sent { .. } | Report::Later | Report::Dropped => None,
            Report::Unconfirmed => Some(phrase!("delivery-unconfirmed")),
            Report::Blocked => Some(phrase!("delivery-blocked")),
            Report::Refused(cause) => Some(phrase!("delivery-refused", cause = cause)),
            Report::Held => Some(phrase!("delivery-held")),
        };
        let has_arrived = matches!(report, Report::Sent { is_last: true, .. });
        let fate = if matches!(report, Report::Blocked | Report::Refused(_)) {
            phrase!("fate-lost")
        } else {
            phrase!("fate-unknown")
        };
        let is_blocked = report == Report::Blocked;
        let desk =
            delivery.conversation.as_ref().filter(|_| delivery.is_reply()).map(|id| self.room.place(id));
        let place = match desk.clone().filter(|_| has_arrived || trouble.is_some()) {
            Some(place) => Place { parent: Some(delivery.order.event), ..place },
            None => Audience::internal().into(),
        };
        self.emit(place, Fact::Reported { delivery: id, report });

        let Some(trouble) = trouble else { return };
        let chat = delivery.order.chat;
        let person =
            self.room.person_of(Account(chat.id)).filter(|it| self.room.role(it) != Ok(Role::Customer));
        if let Some((place, customer)) = desk.zip(delivery.conversation.as_ref()) {
            self.notice(
                place,
                NoticeKind::Failure,
                &phrase!("reply-in-doubt", customer = customer, fate = fate, trouble = trouble),
            );
        } else if is_blocked {
            self.lose_chat(chat.id);
        } else if (person.is_some() || chat.id < 0)
            && !matches!(delivery.order.parcel, Parcel::Gap | Parcel::Outcome { .. })
        {
            let person = person.unwrap_or_else(ParticipantId::owner);
            let place = Place::at(&ConversationId::general(), Audience::person(&person));
            self.notice(
                place,
                NoticeKind::Failure,
                &phrase!("message-in-doubt", chat = chat.id, trouble = trouble),
            );
            self.mark_gap(&delivery.order);
        }
    }

    pub(crate) fn recover_outbox(&mut self) {
        for delivery in self.room.deliveries().cloned().collect::<Vec<_>>() {
            let is_stale = delivery.queued + FRESH_FOR < self.now;
            let report = match (delivery.status, &delivery.order.parcel) {
                // An edit is safe to repeat.
                (Status::Sending, Parcel::Outcome { .. }) => Report::Later,
                (Status::Sending, _) => Report::Unconfirmed,
                (Status::Queued, Parcel::Reply { .. }) if is_stale => Report::Held,
                (Status::Queued, Parcel::Plain | Parcel::Receipt(_)) if is_stale => Report::Dropped,
                _ => continue,
            };
            self.report(delivery.id, report);
        }
    }

    pub(crate) fn drop_deliveries(&mut self, chosen: impl Fn(&Delivery) -> bool) {
        for id in self.room.deliveries().filter(|it| chosen(it)).map(|it| it.id).collect::<Vec<_>>() {
            self.report(id, Report::Dropped);
        }
    }

    pub(crate) fn drop_parked(&mut self, conversation: &ConversationId) {
        self.drop_deliveries(|it| is_parked_in(it, conversation));
    }

    pub(crate) fn resend(
        &mut self,
        by: &ParticipantId,
        conversation: &ConversationId,
    ) -> Result<Phrase, Refusal> {
        self.room.require_answering(by)?;
        let (overtaken, latest): (Vec<_>, Vec<_>) = self
            .room
            .deliveries()
            .filter(|it| is_parked_in(it, conversation))
            .cloned()
            .partition(|it| it.is_overtaken);
        match (latest.is_empty(), overtaken.is_empty()) {
            (true, true) => return Err(phrase!("nothing-to-resend", customer = conversation).into()),
            (true, false) => return Err(phrase!("reply-overtaken", customer = conversation).into()),
            (false, _) => latest.iter().for_each(|it| self.report(it.id, Report::Later)),
        }
        Ok(phrase!("you-resent", customer = conversation))
    }
}

fn is_parked_in(delivery: &Delivery, conversation: &ConversationId) -> bool {
    delivery.status == Status::Parked && delivery.conversation.as_ref() == Some(conversation)
}

//! Which events go to which chats.

use super::{Order, Parcel, Status};
use crate::access::Audience;
use crate::approval::{Ruling, Verdict};
use crate::bot::{Chat, Window};
use crate::room::Decision;
use crate::turn::Outcome;
use crate::{Event, Fact, NoticeKind, Role, Seq};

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
        let decided = self.events.len();
        let receipt = self.acknowledge();
        for index in 0..decided {
            let event = self.events[index].clone();
            if Some(event.seq) != receipt {
                self.relay_event(&event, &windows);
            }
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
        let Event { seq, place, fact, .. } = event;
        let origin = self.origin.as_ref().map(|origin| (origin.chat, origin.answers));
        if let Fact::Proposed { proposal, .. } = fact {
            let mut shown = Vec::new();
            for window in windows {
                shown.extend(self.show_card(window, proposal, *seq, place).then_some(window.chat));
            }
            return self.tell_of_wait(proposal, place.round, &shown);
        }
        if place.audience.is_personal() {
            if let (Fact::Noticed(NoticeKind::Info), Some((_, chat))) = (fact, origin)
                && !self.is_flooding(chat)
            {
                self.queue(place, Order { chat, parcel: Parcel::Plain, event: *seq, audience: None });
            }
            return self.relay_to_author(event, windows);
        }
        let Some((parcel, source, audience)) = self.parcel_for(event) else { return };
        // A group has seen its own message, but not the answer to a command.
        let is_echo = |chat: Chat| match fact {
            Fact::Posted { .. } => origin.is_some_and(|(from, _)| from == chat),
            Fact::Answered { .. } | Fact::Handled { .. } => origin == Some((chat, chat)),
            _ => false,
        };
        for window in windows.iter().filter(|it| it.audiences.includes(&audience) && !is_echo(it.chat)) {
            let (chat, parcel, audience) = (window.chat, parcel.clone(), Some(audience.clone()));
            self.queue_if_room(place, Order { chat, parcel, event: source, audience });
        }
    }

    /// With the event that it is made from, and who it is for.
    fn parcel_for(&self, event: &Event) -> Option<(Parcel, Seq, Audience)> {
        let Event { seq, place, fact, files, .. } = event;
        let conversation = place.conversation.as_ref();
        let wait = conversation.and_then(|id| self.room.wait(id));
        // A customer's words, and why they got no draft, come with the card or in its place.
        let is_in_wait = wait.zip(place.round).is_some_and(|(wait, round)| wait.words.contains(&round));
        let is_told = match fact {
            Fact::Unattended => {
                let id = conversation.filter(|id| self.room.draft_in(id).is_none())?;
                return Some((Parcel::Waiting, wait?.last(), self.room.audience(id, false)));
            }
            Fact::Posted { role: Role::Customer, .. } => {
                !is_in_wait || files.iter().any(|it| it.lost.is_none())
            }
            Fact::Noticed(_) => !is_in_wait,
            Fact::Ended { outcome: Outcome::Silent, .. } => !is_in_wait && place.parent == place.round,
            // Otherwise its card says so.
            Fact::Answered { is_edited, .. } => *is_edited != Some(false),
            // Otherwise they have turned out to be a colleague, and would be told of their own case.
            Fact::Handled { .. } => {
                let account = conversation.and_then(|id| self.room.customer_of(id)?.account());
                !self.room.accounts().any(|(linked, _)| Some(linked) == account)
            }
            Fact::Posted { .. } | Fact::Replied { .. } | Fact::Ticketed { .. } => true,
            _ => false,
        };
        is_told.then(|| (Parcel::Message, *seq, place.audience.clone()))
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
}

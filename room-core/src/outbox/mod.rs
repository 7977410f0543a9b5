//! Everything that leaves the room, stored and in order for each chat.
//!
//! Each part of a delivery is marked as sending before it is sent. One whose fate is then unknown is never sent
//! again by itself: Telegram could not tell it from a new message.

mod jobs;
mod queue;
mod relay;
mod report;
mod show;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::Audience;
use crate::approval::{ApprovalId, Ruling};
use crate::bot::Chat;
use crate::{ConversationId, Event, Fact, Room, Seq};

/// Past so many, the oldest round is told of as if it had been asked for elsewhere.
const MAX_FOLLOWED: usize = 200;

/// What to send, and where.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub chat: Chat,
    pub parcel: Parcel,
    /// What it is made from. A reply to it is a reply to this event.
    pub event: Seq,
    /// What the chat must still be a window on when its turn comes. `None` for what is meant for this chat.
    pub audience: Option<Audience>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parcel {
    /// The event, with its speaker's name in front.
    Message,
    /// The event's text and files alone, to a customer who has waited for them since then. What a person typed on
    /// Telegram `is_literal`: they saw no preview of it as Markdown.
    Reply { waited: Timestamp, is_literal: bool },
    /// The event's text alone.
    Plain,
    /// The same, in answer to a command about a job. Whoever gave it is told of the rest of this round too.
    Receipt(Seq),
    /// An approval, with buttons.
    Card(ApprovalId),
    /// Turns the card that was sent as `message` into its outcome.
    Outcome { approval: ApprovalId, ruling: Ruling, message: String },
    /// A customer's unanswered words, as they stand when it is sent.
    Waiting,
    /// The end of a customer's conversation.
    History,
    /// Says that something is missing from this chat.
    Gap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Sending,
    /// A reply that did not surely arrive, until a person sends it again or drops it.
    Parked,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    pub id: Seq,
    pub order: Order,
    pub conversation: Option<ConversationId>,
    pub status: Status,
    /// A long text goes in parts, and each file is one more.
    pub parts_sent: usize,
    queued: Timestamp,
    /// Whether it is a reply, and another was given while it was parked.
    is_overtaken: bool,
}

impl Delivery {
    pub(crate) fn withdraws_a_card(&self) -> bool {
        matches!(self.order.parcel, Parcel::Outcome { .. })
    }

    pub(crate) fn is_reply(&self) -> bool {
        matches!(self.order.parcel, Parcel::Reply { .. })
    }
}

/// What became of a delivery's part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    /// `message` is the carrier's own name for what it sent.
    Sent { message: String, is_last: bool },
    /// It was surely not sent, and can be tried again.
    Later,
    /// It may or may not have arrived.
    Unconfirmed,
    /// The bot may not write to this chat.
    Blocked,
    /// The carrier will not take it, for this reason.
    Refused(String),
    /// It waited too long to go unseen: it may come from a backup, and have been sent already.
    Held,
    /// There is no longer a reason to send it.
    Dropped,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outbox {
    deliveries: BTreeMap<Seq, Delivery>,
    /// The cards that are out, until their outcome is queued.
    cards: Vec<(ApprovalId, Order, String)>,
    /// The rounds that have had a [`Parcel::Receipt`].
    #[serde(default)]
    followed: BTreeSet<Seq>,
}

impl Outbox {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Queued(order) => {
                match &order.parcel {
                    Parcel::Outcome { message, .. } => self.cards.retain(|(_, _, sent)| sent != message),
                    Parcel::Receipt(round) => self.follow(*round),
                    _ => {}
                }
                let (id, order, conversation) = (event.seq, order.clone(), event.place.conversation.clone());
                let delivery = Delivery {
                    id,
                    order,
                    conversation,
                    status: Status::Queued,
                    parts_sent: 0,
                    queued: event.at,
                    is_overtaken: false,
                };
                self.deliveries.insert(id, delivery);
            }
            Fact::Answered { .. } => {
                let earlier = self
                    .deliveries
                    .values_mut()
                    .filter(|it| it.is_reply() && it.conversation == event.place.conversation);
                earlier.filter(|it| it.status == Status::Parked).for_each(|it| it.is_overtaken = true);
            }
            Fact::Dispatched { delivery } => {
                self.deliveries.entry(*delivery).and_modify(|it| it.status = Status::Sending);
            }
            Fact::Reported { delivery, report } => {
                let left = self.deliveries.remove(delivery).and_then(|it| self.after(it, report, event.at));
                self.deliveries.extend(left.map(|it| (it.id, it)));
            }
            Fact::Moved { from, to } => {
                let chats = self.deliveries.values_mut().map(|it| &mut it.order.chat);
                chats.filter(|chat| chat.id == *from).for_each(|chat| chat.id = *to);
            }
            _ => {}
        }
    }

    fn follow(&mut self, round: Seq) {
        self.followed.insert(round);
        if self.followed.len() > MAX_FOLLOWED {
            self.followed.pop_first();
        }
    }

    /// What is left of a delivery.
    fn after(&mut self, delivery: Delivery, report: &Report, now: Timestamp) -> Option<Delivery> {
        match report {
            Report::Sent { is_last: false, .. } => {
                Some(Delivery { status: Status::Queued, parts_sent: delivery.parts_sent + 1, ..delivery })
            }
            Report::Sent { message, .. } => {
                if let Parcel::Card(id) = delivery.order.parcel {
                    self.cards.push((id, delivery.order, message.clone()));
                }
                None
            }
            Report::Later if delivery.status == Status::Parked => {
                Some(Delivery { status: Status::Queued, queued: now, ..delivery })
            }
            Report::Later => Some(Delivery { status: Status::Queued, ..delivery }),
            Report::Dropped => None,
            _ => delivery.is_reply().then_some(Delivery { status: Status::Parked, ..delivery }),
        }
    }
}

impl Room {
    /// All that has not gone yet, oldest first.
    pub fn deliveries(&self) -> impl Iterator<Item = &Delivery> {
        self.state.outbox.deliveries.values()
    }

    fn waiting_in(&self, chat: Chat) -> impl Iterator<Item = &Delivery> {
        self.deliveries().filter(move |it| it.order.chat == chat)
    }

    /// The work owed in one chat, all its topics together.
    pub fn next_delivery(&self, chat: i64) -> Option<&Delivery> {
        self.deliveries().find(|it| it.order.chat.id == chat && it.status != Status::Parked)
    }
}

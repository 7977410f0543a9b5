//! How things stand with the customer whose conversation the team is looking at.

use jiff::Timestamp;
use maud::{Markup, html};
use room_core::api::{Overview, Records};
use room_core::approval::ApprovalKind;
use room_core::outbox::{Parcel, Status};
use room_core::{ConversationId, ParticipantId, Role, Room, desk};

use super::time;

pub struct Case {
    id: ConversationId,
    name: Option<String>,
    you: ParticipantId,
    open: Option<desk::Case>,
    /// Of the reply that is furthest from having arrived.
    delivery: Option<Status>,
    is_new: bool,
    /// Someone who was removed, or became a colleague, leaves their conversation behind.
    is_customer: bool,
    pub may_answer: bool,
}

impl Case {
    pub fn of(room: &Room, records: &Records, id: &ConversationId, viewer: &Overview) -> Option<Self> {
        let is_customer = room.role(room.customer_of(id)?) == Ok(Role::Customer);
        let replies = room.deliveries().filter(|it| {
            it.conversation.as_ref() == Some(id) && matches!(it.order.parcel, Parcel::Reply { .. })
        });
        Some(Self {
            id: id.clone(),
            name: room.customer_name(id, records),
            you: viewer.you.clone(),
            open: room.case(id).cloned(),
            delivery: replies.map(|it| it.status).max(),
            is_new: room.is_newcomer(id, Timestamp::now()),
            is_customer,
            may_answer: is_customer && viewer.role >= room.decider(ApprovalKind::Draft),
        })
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    pub fn heading(&self) -> Markup {
        customer(&self.id, self.name.as_deref())
    }

    pub fn bar(&self) -> Markup {
        let desk::Case { wait, taken_by, ticket } = self.open.clone().unwrap_or_default();
        let is_parked = self.delivery == Some(Status::Parked);
        let action = |command: &str, label: &str, about: &str| {
            html! { button.outlined type="button" data-send={ "/" (command) " " (self.id) } title=(about) { (label) } }
        };
        html! {
            #case data-part {
                .tags {
                    @if !self.is_customer { span.tag { "No longer a customer" } }
                    @if is_parked { span.tag.bad { "Reply may not have arrived" } }
                    @else if self.delivery.is_some() { span.tag { "Reply on its way" } }
                    @if let Some(wait) = wait { span.tag.warm { "Waiting " (time::since(wait.since)) } }
                    @else if self.is_customer && self.delivery.is_none() { span.tag { "Not waiting" } }
                    @if let Some(by) = &taken_by { span.tag.cool { "Taken by " @if *by == self.you { "you" } @else { (by) } } }
                    @if let Some(ticket) = ticket { span.tag { "Ticket " (ticket.id) } }
                    @if self.is_new { span.tag { "First day" } }
                }
                .actions {
                    @if is_parked && self.may_answer { (action("resend", "Resend", "Send the reply again. They may get it twice.")) }
                    @if self.is_customer && taken_by.as_ref() != Some(&self.you) {
                        (action("take", "Take over", "Answer them yourself. The agent stops drafting."))
                    }
                    @if taken_by.is_some() { (action("release", "Hand back", "The agent drafts again.")) }
                    @if self.open.is_some() || is_parked { (action("close", "Close", "End their wait and ticket, sending nothing.")) }
                }
            }
        }
    }
}

/// A customer chooses their own name, so the id always goes with it.
pub fn customer(id: &ConversationId, name: Option<&str>) -> Markup {
    html! { span.who { bdi { (name.unwrap_or(id)) } @if name.is_some() { " " small { (id) } } } }
}

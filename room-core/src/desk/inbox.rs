//! Who is waiting, and how the desk is doing.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Ticket;
use crate::approval::ApprovalId;
use crate::outbox::{Parcel, Status};
use crate::{ConversationId, ParticipantId, Phrase, Room, phrase};

/// How many first-day customers, and how many others, a chat message lists.
const LISTED: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiter {
    pub conversation: ConversationId,
    pub since: Timestamp,
    #[serde(flatten)]
    pub stage: Stage,
}

/// What a waiting customer is waiting for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum Stage {
    Drafting,
    Draft {
        approval: ApprovalId,
    },
    Taken {
        by: ParticipantId,
    },
    /// No draft is coming.
    Unattended,
    Sending,
    /// The reply may not have arrived.
    Undelivered,
}

impl From<&Stage> for Phrase {
    fn from(stage: &Stage) -> Self {
        match stage {
            Stage::Drafting => phrase!("stage-drafting"),
            Stage::Draft { approval } => phrase!("stage-draft", id = *approval),
            Stage::Taken { by } => phrase!("stage-taken", by = by),
            Stage::Unattended => phrase!("stage-unattended"),
            Stage::Sending => phrase!("stage-sending"),
            Stage::Undelivered => phrase!("stage-undelivered"),
        }
    }
}

impl Room {
    /// Since when each customer has waited. A reply ends the wait only once it has arrived, so a
    /// conversation can be here more than once.
    pub(super) fn waits(&self) -> impl Iterator<Item = (&ConversationId, Timestamp, Option<Status>)> {
        let cases = self.state.desk.cases.iter();
        let unanswered = cases.filter_map(|(id, case)| Some((id, case.wait.as_ref()?.since, None)));
        let drafted = self.pending().filter_map(|it| Some((it.draft_for()?, it.at, None)));
        unanswered.chain(drafted).chain(self.deliveries().filter_map(|it| match it.order.parcel {
            Parcel::Reply { waited, .. } => Some((it.conversation.as_ref()?, waited, Some(it.status))),
            _ => None,
        }))
    }

    /// Those who have waited longest, first, and how many more there are. First-day customers have `limit`
    /// places and the others as many, so that a flood of strangers hides nobody else.
    pub fn waiting(&self, limit: usize, now: Timestamp) -> (Vec<Waiter>, usize) {
        let drafts: BTreeMap<_, _> =
            self.pending().filter_map(|it| Some((it.draft_for()?, it.proposal.id))).collect();
        let mut waits: BTreeMap<&ConversationId, (Timestamp, Option<Status>)> = BTreeMap::new();
        for (id, since, status) in self.waits() {
            let wait = waits.entry(id).or_insert((since, status));
            *wait = (wait.0.min(since), wait.1.map(|known| known.max(status.unwrap_or(known))));
        }
        let mut waits: Vec<_> = waits.into_iter().collect();
        waits.sort_by_key(|(_, (since, _))| *since);

        let (count, mut places) = (waits.len(), [limit; 2]);
        waits.retain(|(id, _)| {
            let left = &mut places[usize::from(self.is_newcomer(id, now))];
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        });
        let waiters = waits.into_iter().map(|(id, (since, status))| {
            let case = self.case(id);
            let stage = match (drafts.get(id), status, case.and_then(|case| case.taken_by.clone())) {
                (Some(approval), ..) => Stage::Draft { approval: *approval },
                (_, Some(Status::Parked), _) => Stage::Undelivered,
                (_, Some(_), _) => Stage::Sending,
                (_, _, Some(by)) => Stage::Taken { by },
                _ if self.is_drafting(id) => Stage::Drafting,
                _ => Stage::Unattended,
            };
            Waiter { conversation: id.clone(), since, stage }
        });
        let waiters: Vec<_> = waiters.collect();
        let more = count - waiters.len();
        (waiters, more)
    }

    pub(crate) fn is_drafting(&self, id: &ConversationId) -> bool {
        self.state.desk.bursts.contains_key(id)
            || self
                .turns()
                .any(|turn| turn.conversation == *id && turn.duty.is_none() && self.drafts(&turn.agent, id))
    }

    /// Oldest first.
    pub fn tickets(&self) -> Vec<(&ConversationId, &Ticket)> {
        let cases = self.state.desk.cases.iter();
        let mut tickets: Vec<_> = cases.filter_map(|(id, case)| Some((id, case.ticket.as_ref()?))).collect();
        tickets.sort_by_key(|(_, ticket)| ticket.id);
        tickets
    }

    /// The median over the latest waits.
    pub fn time_to_first_reply(&self) -> Option<SignedDuration> {
        let mut waits = Vec::from(self.state.desk.waits.clone());
        waits.sort_unstable();
        waits.get(waits.len() / 2).map(|seconds| SignedDuration::from_secs(*seconds))
    }

    /// Of the latest approved drafts: how many went as the agent wrote them, and how many there were.
    pub fn approved_unedited(&self) -> (usize, usize) {
        let edits = &self.state.desk.edits;
        (edits.iter().filter(|is_edited| !**is_edited).count(), edits.len())
    }

    /// A line for each waiting customer, under a heading.
    pub(crate) fn waiting_list(&self, now: Timestamp) -> Phrase {
        let (waiters, more) = self.waiting(LISTED, now);
        let lines = waiters.iter().map(|Waiter { conversation, since, stage }| {
            phrase!("inbox-line", customer = conversation, time = now.duration_since(*since), stage = stage)
        });
        let heading = phrase!("inbox-heading", count = waiters.len() + more);
        let more = (more > 0).then(|| phrase!("inbox-more", count = more));
        Phrase::join("\n", [heading].into_iter().chain(lines).chain(more))
    }

    pub(crate) fn inbox_summary(&self, now: Timestamp) -> Phrase {
        let tickets = self.tickets();
        let named = tickets.iter().take(2 * LISTED).map(|(id, ticket)| format!("{} (`{id}`)", ticket.id));
        let (unedited, approved) = self.approved_unedited();
        let parts = [
            Some(self.waiting_list(now)),
            (!tickets.is_empty()).then(|| {
                phrase!("inbox-tickets", count = tickets.len(), tickets = Phrase::join(", ", named))
            }),
            self.time_to_first_reply().map(|time| {
                let share = phrase!("inbox-unedited", unedited = unedited, approved = approved);
                phrase!("inbox-first-reply", time = time).and((approved > 0).then_some(share))
            }),
        ];
        Phrase::join("\n\n", parts.into_iter().flatten())
    }
}

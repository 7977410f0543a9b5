//! The views of approvals and of the desk. Each is made from the state and the text of a few events.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Event;
use crate::approval::{ApprovalId, ApprovalKind, Subject, Verdict};
use crate::desk::Waiter;
use crate::prompt::clip;
use crate::{ConversationId, Fact, ParticipantId, Phrase, Room, Seq, phrase};

/// How many first-day customers, and how many others, the inbox lists; and how many tickets and customers.
const LISTED: usize = 100;
/// Of each of a customer's messages. Telegram's longest fits.
const WORDS_BYTES: usize = 16 * 1024;
const SNIPPET_BYTES: usize = 300;

/// The events that a view is made from. Make the view, fetch what it missed, and make it again.
#[derive(Default)]
pub struct Records {
    known: BTreeMap<Seq, Option<crate::Event>>,
    missed: RefCell<Vec<Seq>>,
}

impl Records {
    pub fn get(&self, seq: Seq) -> Option<&crate::Event> {
        let found = self.known.get(&seq);
        self.missed.borrow_mut().extend(found.is_none().then_some(seq));
        found?.as_ref()
    }

    /// What has been looked for in vain. It is not asked for a second time.
    pub fn take_missed(&mut self) -> Vec<Seq> {
        let missed = self.missed.take();
        self.known.extend(missed.iter().map(|seq| (*seq, None)));
        missed
    }

    pub fn add(&mut self, events: Vec<crate::Event>) {
        self.known.extend(events.into_iter().map(|event| (event.seq, Some(event))));
    }

    fn text(&self, seq: Seq) -> Option<&str> {
        self.get(seq)?.text.as_deref()
    }

    /// Those of these messages that have not been erased.
    pub fn words(&self, messages: &[Seq]) -> Vec<Event> {
        let words = messages.iter().filter_map(|seq| Event::of(self.get(*seq)?));
        words
            .filter_map(|it| Some(Event { text: Some(clip(it.text.as_ref()?, WORDS_BYTES).into()), ..it }))
            .collect()
    }
}

/// All that a card shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub kind: ApprovalKind,
    pub conversation: Option<ConversationId>,
    pub job: Option<crate::job::JobId>,
    pub text: String,
    pub author: Option<ParticipantId>,
    pub at: Timestamp,
    pub expires: Timestamp,
    /// How the customer calls themselves.
    pub name: Option<String>,
    /// The customer's last messages that a draft answers.
    pub words: Vec<Event>,
    /// How many unanswered messages came before those.
    pub earlier: usize,
    /// The headings of the answer base's entries that went into a draft. `None` if the room has no use for one.
    pub sources: Option<Vec<String>>,
    /// Whether whoever asked for the list may decide it.
    #[serde(default)]
    pub may_decide: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Approvals {
    pub approvals: Vec<Approval>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    /// `approved` or `rejected`.
    pub verdict: Verdict,
    /// Approved in place of the approval's own.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inbox {
    /// Longest first.
    pub waiting: Vec<Waiting>,
    /// How many more wait than are listed.
    pub more: usize,
    pub tickets: Vec<Ticket>,
    /// The newest.
    pub customers: Vec<Customer>,
    /// The median of the last 100 waits.
    pub first_reply_seconds: Option<i64>,
    /// The last 100 at most, and how many of those went as the agent wrote them.
    pub drafts_approved: usize,
    pub drafts_unedited: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Waiting {
    #[serde(flatten)]
    pub waiter: Waiter,
    pub name: Option<String>,
    pub is_new: bool,
    /// How many messages are unanswered, and how the last begins.
    pub messages: u32,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub id: u32,
    pub conversation: ConversationId,
    pub name: Option<String>,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Customer {
    pub conversation: ConversationId,
    pub name: Option<String>,
    pub since: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Forgotten {
    /// Where the customer's words may still be, a sentence each.
    pub copies: Vec<String>,
}

impl Room {
    /// How a customer calls themselves.
    pub fn customer_name(&self, conversation: &ConversationId, records: &Records) -> Option<String> {
        records.text(self.customer(conversation)?.opened).map(Into::into)
    }

    /// The card of the approval that was proposed at `seq`.
    pub fn card(&self, seq: Seq, records: &Records) -> Option<Approval> {
        let event = records.get(seq)?;
        let Fact::Proposed { proposal, .. } = &event.fact else { return None };
        let (words, earlier, sources) = match &proposal.subject {
            Subject::Draft { words, count, sources, .. } => {
                let sources =
                    sources.and_then(|seq| records.text(seq)).unwrap_or_default().lines().map(Into::into);
                let earlier = (*count as usize).saturating_sub(words.len());
                (records.words(words), earlier, self.settings.uses_answers().then(|| sources.collect()))
            }
            _ => (Vec::new(), 0, None),
        };
        let conversation = event.place.conversation.clone();
        Some(Approval {
            id: proposal.id,
            kind: proposal.subject.kind(),
            job: proposal.subject.job(),
            text: event.text().into(),
            author: proposal.author.clone(),
            at: event.at,
            expires: proposal.expires,
            name: conversation.as_ref().and_then(|id| self.customer_name(id, records)),
            words,
            earlier,
            sources,
            may_decide: false,
            conversation,
        })
    }

    pub fn inbox(&self, now: Timestamp, records: &Records) -> Inbox {
        let (waiters, more) = self.waiting(LISTED, now);
        let waiting = waiters.into_iter().map(|waiter| {
            let wait = self.wait(&waiter.conversation);
            let last = wait.and_then(|wait| records.get(wait.last()));
            let files = last.iter().flat_map(|event| &event.files).map(|file| format!("[{}] ", file.name));
            let text = files.collect::<String>() + last.map_or("", crate::Event::text);
            Waiting {
                name: self.customer_name(&waiter.conversation, records),
                is_new: self.is_newcomer(&waiter.conversation, now),
                messages: wait.map_or(0, |wait| wait.count),
                text: text[..text.floor_char_boundary(SNIPPET_BYTES)].trim().into(),
                waiter,
            }
        });
        let tickets = self.tickets().into_iter().take(LISTED).map(|(conversation, ticket)| Ticket {
            id: ticket.id,
            conversation: conversation.clone(),
            name: self.customer_name(conversation, records),
            at: ticket.at,
            text: records.text(ticket.seq).unwrap_or_default().into(),
        });
        let mut customers: Vec<_> = self.customers().collect();
        customers.sort_by_key(|customer| std::cmp::Reverse(customer.opened));
        let customers = customers.into_iter().take(LISTED).map(|customer| Customer {
            conversation: ConversationId::of(&customer.id),
            name: records.text(customer.opened).map(Into::into),
            since: customer.since,
        });
        let (drafts_unedited, drafts_approved) = self.approved_unedited();
        Inbox {
            waiting: waiting.collect(),
            more,
            tickets: tickets.collect(),
            customers: customers.collect(),
            first_reply_seconds: self.time_to_first_reply().map(|time| time.as_secs()),
            drafts_approved,
            drafts_unedited,
        }
    }
}

impl Approval {
    /// `customer` is how the surface names a draft's.
    pub fn title(&self, customer: String) -> Phrase {
        let (id, job, author) =
            (self.id, self.job.unwrap_or_default(), self.author.as_deref().unwrap_or("room"));
        match self.kind {
            ApprovalKind::Draft => phrase!("card-draft", id = id, customer = customer),
            ApprovalKind::Guest => phrase!("card-guest", id = id),
            ApprovalKind::Knock => phrase!("card-knock", id = id),
            ApprovalKind::Answer => phrase!("card-answer", id = id),
            ApprovalKind::Setting => phrase!("card-setting", id = id, author = author),
            ApprovalKind::Job => phrase!("card-job", id = id, job = job, author = author),
            ApprovalKind::Appeal => phrase!("card-appeal", id = id, job = job, author = author),
            ApprovalKind::Permission => phrase!("card-permission", id = id, job = job, author = author),
            ApprovalKind::Review => phrase!("card-review", id = id, job = job, author = author),
            ApprovalKind::Ship => phrase!("card-ship", id = id),
        }
    }
}

//! Whatever needs a person's yes: pending, and then approved, rejected, superseded or expired.

mod decide;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use decide::Wording;

use crate::access::Knock;
use crate::bot::Account;
use crate::job::{Gate, JobId};
use crate::port::Commit;
use crate::{
    ConversationId, Event, Fact, Language, ParticipantId, Phrase, Place, Refusal, Role, Room, Seq, phrase,
};

/// How many are remembered after their end, for telling a latecomer who decided.
const CLOSED_KEPT: usize = 200;

/// The short number that people type, from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ApprovalId(pub u32);

impl fmt::Display for ApprovalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a yes would do with the proposal's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Send it to the conversation's customer, in answer to `count` messages, of which `words` are the last.
    /// `sources` is the event that names the entries of the answer base.
    Draft { words: Vec<Seq>, count: u32, sources: Option<Seq>, is_edited: bool },
    /// Let this account in, under this name. The text says who asks, and what they would get.
    Guest { account: Account, name: ParticipantId, language: Option<Language> },
    /// Let them in. The text has their name and the check words.
    Knock(Knock),
    /// Add it to the answer base.
    Answer,
    /// Change this setting. The text is `KEY = VALUE`.
    Setting { key: String },
    /// Let this job go on.
    Job { job: JobId, gate: Gate },
    /// Ship this commit. The text lists the commits of the host's own that would go with it.
    Ship { tip: Commit },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalKind {
    Draft,
    Guest,
    Knock,
    Answer,
    Setting,
    Job,
    Appeal,
    Permission,
    Review,
    Ship,
}

impl ApprovalKind {
    /// Whether a person's text can take the place of its own.
    pub fn is_editable(self) -> bool {
        matches!(self, Self::Draft | Self::Answer | Self::Setting)
    }
}

impl Subject {
    pub fn kind(&self) -> ApprovalKind {
        match self {
            Self::Draft { .. } => ApprovalKind::Draft,
            Self::Guest { .. } => ApprovalKind::Guest,
            Self::Knock(_) => ApprovalKind::Knock,
            Self::Answer => ApprovalKind::Answer,
            Self::Setting { .. } => ApprovalKind::Setting,
            Self::Job { gate, .. } => gate.kind(),
            Self::Ship { .. } => ApprovalKind::Ship,
        }
    }

    pub fn job(&self) -> Option<JobId> {
        if let Self::Job { job, .. } = self { Some(*job) } else { None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ApprovalId,
    pub subject: Subject,
    /// Who wrote the text, unless the room did.
    pub author: Option<ParticipantId>,
    pub expires: Timestamp,
}

/// What a person decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// With a text, that is approved in place of the proposal's.
    Approve(Option<String>),
    Reject,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approved,
    Rejected,
    Superseded,
    Expired,
}

/// How an approval ended, and by whose doing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub by: Option<ParticipantId>,
    /// Whether another text was approved in its place.
    pub is_changed: bool,
}

impl Ruling {
    pub(crate) fn new(verdict: Verdict, by: Option<&ParticipantId>) -> Self {
        Self { verdict, by: by.cloned(), is_changed: false }
    }
}

impl From<&Ruling> for Phrase {
    fn from(ruling: &Ruling) -> Self {
        let by = ruling.by.as_deref().unwrap_or("room");
        match ruling.verdict {
            Verdict::Approved if ruling.is_changed => phrase!("approved-changed-by", by = by),
            Verdict::Approved => phrase!("approved-by", by = by),
            Verdict::Rejected => phrase!("rejected-by", by = by),
            Verdict::Superseded => phrase!("superseded-by", by = by),
            Verdict::Expired => phrase!("expired"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub proposal: Proposal,
    /// The event that holds its text.
    pub seq: Seq,
    pub at: Timestamp,
    pub place: Place,
    pub ruling: Option<Ruling>,
}

impl Approval {
    /// The customer's conversation, if this is a draft.
    pub(crate) fn draft_for(&self) -> Option<&ConversationId> {
        self.place.conversation.as_ref().filter(|_| self.proposal.subject.kind() == ApprovalKind::Draft)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Approvals {
    last: ApprovalId,
    pending: BTreeMap<ApprovalId, Approval>,
    closed: VecDeque<Approval>,
}

impl Approvals {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Proposed { proposal, .. } => {
                let (proposal, place) = (proposal.clone(), event.place.clone());
                self.last = proposal.id;
                self.pending.insert(
                    self.last,
                    Approval { proposal, seq: event.seq, at: event.at, place, ruling: None },
                );
            }
            Fact::Decided { id, ruling, .. } => {
                let ended = self.pending.remove(id).map(|it| Approval { ruling: Some(ruling.clone()), ..it });
                self.closed.extend(ended);
                self.closed.drain(..self.closed.len().saturating_sub(CLOSED_KEPT));
            }
            Fact::Refiled(refiling) => {
                for Approval { place, seq, .. } in self.pending.values_mut() {
                    refiling.follow(place.round.or(Some(*seq)), &mut place.topic);
                }
            }
            _ => {}
        }
    }

    pub fn is_pending(&self, id: ApprovalId) -> bool {
        self.pending.contains_key(&id)
    }
}

impl Room {
    /// Those that await a decision, oldest first.
    pub fn pending(&self) -> impl DoubleEndedIterator<Item = &Approval> {
        self.state.approvals.pending.values()
    }

    /// One that is pending, or ended lately.
    pub fn approval(&self, id: ApprovalId) -> Option<&Approval> {
        let Approvals { pending, closed, .. } = &self.state.approvals;
        pending.get(&id).or_else(|| closed.iter().find(|it| it.proposal.id == id))
    }

    pub(crate) fn approvals(&self) -> impl Iterator<Item = &Approval> {
        self.pending().chain(&self.state.approvals.closed)
    }

    /// A conversation has one at most.
    pub fn draft_in(&self, conversation: &ConversationId) -> Option<&Approval> {
        self.pending().find(|it| it.draft_for() == Some(conversation))
    }

    /// The least role that decides this kind.
    pub fn decider(&self, kind: ApprovalKind) -> Role {
        let roles = &self.settings.approvals;
        match kind {
            ApprovalKind::Draft => roles.draft,
            ApprovalKind::Guest => roles.guest,
            ApprovalKind::Answer => roles.answer,
            ApprovalKind::Review => roles.review,
            ApprovalKind::Knock
            | ApprovalKind::Setting
            | ApprovalKind::Job
            | ApprovalKind::Appeal
            | ApprovalKind::Permission
            | ApprovalKind::Ship => Role::Owner,
        }
    }

    /// Refuses someone whose role is too low for it, or who would review their own job.
    pub fn require_decider(&self, person: &ParticipantId, proposal: &Proposal) -> Result<(), Refusal> {
        let (least, is_barred) = match proposal.subject {
            Subject::Job { gate: Gate::Review { role, is_own }, .. } => {
                (role, !is_own && proposal.author.as_ref() == Some(person))
            }
            _ => (self.decider(proposal.subject.kind()), false),
        };
        let role = self.role(person)?;
        role.require(least, phrase!("to-decide", id = proposal.id))?;
        if is_barred && role < Role::Owner { Err(phrase!("review-by-another").into()) } else { Ok(()) }
    }

    pub(crate) fn approval_deadline(&self) -> Option<Timestamp> {
        self.pending().map(|it| it.proposal.expires).min()
    }

    /// A pending approval that this person may decide. One that is hidden from them is not there.
    fn decidable(&self, person: &ParticipantId, id: ApprovalId) -> Result<&Approval, Refusal> {
        let audiences = self.audiences(person)?;
        let approval = self.approval(id).filter(|it| audiences.includes(&it.place.audience));
        let approval = approval.ok_or(Refusal::UnknownApproval(id))?;
        let kind = approval.proposal.subject.kind();
        self.require_decider(person, &approval.proposal)?;
        let Some(ruling) = approval.ruling.clone() else { return Ok(approval) };
        let is_alike = |it: &&Approval| {
            it.proposal.subject.kind() == kind
                && it.proposal.subject.job() == approval.proposal.subject.job()
                && it.place.conversation == approval.place.conversation
        };
        let is_coming = approval.place.conversation.as_ref().is_some_and(|id| self.is_drafting(id));
        let next = self.pending().rfind(is_alike).map(|it| phrase!("see-newer", id = it.proposal.id));
        let next = next.or(is_coming.then(|| phrase!("newer-is-coming")));
        Err(Refusal::Decided { id, next: next.filter(|_| ruling.verdict == Verdict::Superseded), ruling })
    }
}

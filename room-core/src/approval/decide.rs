//! How approvals begin and end.

use jiff::SignedDuration;

use super::{Approval, ApprovalId, ApprovalKind, Choice, Proposal, Ruling, Subject, Verdict};
use crate::access::Audience;
use crate::answers::Entry;
use crate::chore::Chore;
use crate::room::Decision;
use crate::{
    ConversationId, Fact, MAX_MESSAGE_BYTES, NoticeKind, ParticipantId, Phrase, Place, Refusal, Seq, phrase,
};

/// Someone is waiting at a terminal.
const KNOCK_LASTS: SignedDuration = SignedDuration::from_mins(5);
/// How long anything else but a draft waits.
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A proposal's text, and where it comes from.
#[derive(Default)]
pub(crate) struct Wording<'a> {
    pub text: &'a str,
    pub author: Option<&'a ParticipantId>,
    pub turn: Option<Seq>,
}

impl Decision<'_> {
    pub(crate) fn propose(&mut self, place: Place, subject: Subject, wording: Wording<'_>) -> ApprovalId {
        let Wording { text, author, turn } = wording;
        let id = ApprovalId(self.room.state.approvals.last.0 + 1);
        let lifetime = match subject.kind() {
            ApprovalKind::Draft => {
                SignedDuration::from_hours(self.room.settings.desk.draft_hours.get().into())
            }
            ApprovalKind::Knock => KNOCK_LASTS,
            _ => WEEK,
        };
        let proposal = Proposal { id, subject, author: author.cloned(), expires: self.now + lifetime };
        self.say(place, Fact::Proposed { proposal, turn }, text);
        id
    }

    pub(crate) fn rule(&mut self, approval: &Approval, ruling: Ruling) {
        let Proposal { id, subject, author, .. } = &approval.proposal;
        if let Subject::Guest { account, language, .. } = subject
            && matches!(ruling.verdict, Verdict::Rejected | Verdict::Expired)
        {
            self.decline(*account, *language, ruling.verdict == Verdict::Rejected);
        }
        if let (Subject::Setting { key }, Some(author)) = (subject, author)
            && ruling.by.as_ref() != Some(author)
        {
            let place = Place::at(&ConversationId::general(), Audience::person(author));
            self.notice(place, NoticeKind::Info, &phrase!("proposal-ended", key = key, ruling = &ruling));
        }
        let place = Place { parent: Some(approval.seq), ..approval.place.clone() };
        self.emit(place, Fact::Decided { id: *id, kind: subject.kind(), ruling: ruling.clone() });
        if let Subject::Job { job, gate } = subject {
            self.pass_gate(*job, *gate, &ruling);
        }
    }

    /// Ends the pending approvals chosen, because of something that `by` did.
    pub(crate) fn supersede(&mut self, by: &ParticipantId, chosen: impl Fn(&Approval) -> bool) {
        for approval in self.room.pending().filter(|it| chosen(it)).cloned().collect::<Vec<_>>() {
            self.rule(&approval, Ruling::new(Verdict::Superseded, Some(by)));
        }
    }

    pub(crate) fn expire_approvals(&mut self) {
        let overdue = self.room.pending().filter(|it| it.proposal.expires <= self.now);
        for approval in overdue.cloned().collect::<Vec<_>>() {
            self.rule(&approval, Ruling::new(Verdict::Expired, None));
        }
    }

    /// Also refuses one whose time is up, though no tick has said so yet.
    pub(crate) fn decidable(&self, by: &ParticipantId, id: ApprovalId) -> Result<Approval, Refusal> {
        let approval = self.room.decidable(by, id)?;
        if approval.proposal.expires <= self.now {
            return Err(Refusal::Decided { id, ruling: Ruling::new(Verdict::Expired, None), next: None });
        }
        Ok(approval.clone())
    }

    /// Gives the answer for whoever decided.
    pub(crate) fn choose(
        &mut self,
        by: &ParticipantId,
        id: ApprovalId,
        choice: Choice,
    ) -> Result<Phrase, Refusal> {
        let approval = self.decidable(by, id)?;
        let Choice::Approve(other) = choice else {
            self.rule(&approval, Ruling::new(Verdict::Rejected, Some(by)));
            return Ok(phrase!("you-rejected", id = id));
        };
        let proposed = self.read(approval.seq)?.text();
        let other = other.map(|text| checked(&approval, &text)).transpose()?.filter(|text| text != proposed);
        let ruling = Ruling { is_changed: other.is_some(), ..Ruling::new(Verdict::Approved, Some(by)) };
        let text = other.as_deref().unwrap_or(proposed);
        match &approval.proposal.subject {
            Subject::Draft { words, is_edited, .. } => {
                let is_corrected = *is_edited || ruling.is_changed;
                let lesson = if is_corrected { self.lesson(words, text)? } else { None };
                self.rule(&approval, ruling);
                Ok(self.send_draft(by, &approval, text, is_corrected, lesson))
            }
            Subject::Guest { .. } => self.accept(by, &approval, self.room.settings.limits.guest_days),
            Subject::Knock(knock) => self.open_door(by, &approval, knock),
            Subject::Answer => {
                self.rule(&approval, ruling);
                self.owe(approval.place, Chore::Learn, Some(text));
                Ok(phrase!("you-approved-answer", id = id))
            }
            Subject::Setting { key } => {
                let answer = self.configure(by, key, value_in(key, text))?;
                self.rule(&approval, ruling);
                Ok(answer)
            }
            Subject::Job { job, .. } => {
                self.rule(&approval, ruling);
                Ok(phrase!("you-approved-job", id = id, job = *job))
            }
            Subject::Ship { tip } => {
                self.rule(&approval, ruling);
                self.owe_shipping(Some(tip.clone()), None);
                Ok(phrase!("shipping"))
            }
        }
    }

    /// Puts a person's text in a proposal's place, still to be approved.
    pub(crate) fn edit(&mut self, by: &ParticipantId, id: ApprovalId, text: &str) -> Result<Phrase, Refusal> {
        let approval = self.decidable(by, id)?;
        let text = checked(&approval, text)?;
        let old = self.read(approval.seq)?;
        let mut subject = approval.proposal.subject.clone();
        if let Subject::Draft { is_edited, .. } = &mut subject {
            *is_edited |= text != old.text();
        }
        self.rule(&approval, Ruling::new(Verdict::Superseded, Some(by)));
        let wording = Wording { text: &text, author: Some(by), turn: None };
        Ok(phrase!("you-edited", id = self.propose(approval.place, subject, wording)))
    }
}

/// A person's text for an approval, as it will be used.
fn checked(approval: &Approval, text: &str) -> Result<String, Refusal> {
    let text = text.replace("\r\n", "\n").trim_start_matches('\n').trim_end().to_owned();
    match approval.proposal.subject {
        Subject::Guest { .. } => Err(phrase!("guest-has-no-text", id = approval.proposal.id).into()),
        ref subject if !subject.kind().is_editable() => {
            Err(phrase!("not-editable", id = approval.proposal.id).into())
        }
        _ if text.len() > MAX_MESSAGE_BYTES => Err(Refusal::TooLong),
        _ if text.is_empty() => Err(Refusal::Empty),
        Subject::Answer if Entry::read(&text).is_none() => Err(phrase!("entry-format").into()),
        // A value alone will do, but the card always names its key.
        Subject::Setting { ref key } => Ok(format!("{key} = {}", value_in(key, &text))),
        _ => Ok(text),
    }
}

/// What follows `key =`, if that is there.
fn value_in<'t>(key: &str, text: &'t str) -> &'t str {
    text.strip_prefix(key).and_then(|rest| rest.trim_start().strip_prefix('=')).unwrap_or(text).trim()
}

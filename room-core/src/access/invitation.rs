//! An invitation's link admits whoever holds it. Its code only lets them knock, which is an approval.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Audience, CredentialKind, Digest};
use crate::approval::{Approval, Ruling, Subject, Verdict, Wording};
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, ParticipantId, Phrase, Place, Refusal, Role, Room, api, phrase};

const DEFAULT_MINUTES: u32 = 24 * 60;
const MAX_DAYS: u32 = 30;
/// One more ends the one that would expire first.
const MAX_OPEN: usize = 100;
/// By one invitation, so that a leaked link cannot fill the room without end.
const MAX_ADMITTED: usize = 100;
const MAX_KNOCKS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    id: u32,
    by: ParticipantId,
    /// Of the link's secret.
    digest: Digest,
    code: String,
    role: Role,
    expires: Timestamp,
    admitted: Vec<ParticipantId>,
}

/// Someone at the door. `token` starts to work if they are admitted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knock {
    invitation: u32,
    name: ParticipantId,
    role: Role,
    token: Digest,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Invitations {
    last: u32,
    open: BTreeMap<u32, Invitation>,
}

impl Invitations {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Invited(invitation) => {
                self.last = self.last.max(invitation.id);
                self.open.retain(|id, it| event.at < it.expires && *id != invitation.id);
                let first = self.open.values().min_by_key(|it| it.expires).map(|it| it.id);
                if let Some(id) = first.filter(|_| self.open.len() >= MAX_OPEN) {
                    self.open.remove(&id);
                }
                self.open.insert(invitation.id, invitation.clone());
            }
            Fact::InvitationRevoked { id } => drop(self.open.remove(id)),
            // An invitation is worth no more than whoever made it.
            Fact::RoleGiven { role: Role::Owner, .. } => {}
            Fact::CredentialsRevoked { person }
            | Fact::Removed { person }
            | Fact::RoleGiven { person, .. } => {
                self.open.retain(|_, it| it.by != *person);
            }
            _ => {}
        }
    }
}

impl From<&Invitation> for api::Invitation {
    fn from(invitation: &Invitation) -> Self {
        let Invitation { id, code, role, expires, admitted, .. } = invitation.clone();
        Self { id, code, role, expires, admitted }
    }
}

fn knock_of(approval: &Approval) -> Option<&Knock> {
    if let Subject::Knock(knock) = &approval.proposal.subject { Some(knock) } else { None }
}

impl Room {
    /// Those that are open, oldest first.
    pub fn invitations(&self, now: Timestamp) -> impl Iterator<Item = api::Invitation> {
        self.open_invitations(now).map(Into::into)
    }

    /// The one whose link holds this secret.
    pub fn invitation(&self, secret: &Digest, now: Timestamp) -> Result<api::Invitation, Refusal> {
        self.invitation_by_link(secret, now).map(Into::into)
    }

    pub fn check_code(&self, code: &str, now: Timestamp) -> Result<(), Refusal> {
        self.invitation_by_code(code, now).map(drop)
    }

    /// The knock that would make this token work, while it is pending or has ended lately.
    pub fn knock(&self, token: &Digest) -> Option<&Approval> {
        self.approvals().find(|it| knock_of(it).is_some_and(|knock| knock.token == *token))
    }

    fn open_invitations(&self, now: Timestamp) -> impl Iterator<Item = &Invitation> {
        self.state
            .invitations
            .open
            .values()
            .filter(move |it| now < it.expires && it.admitted.len() < MAX_ADMITTED)
    }

    fn invitation_by_link(&self, secret: &Digest, now: Timestamp) -> Result<&Invitation, Refusal> {
        self.open_invitations(now).find(|it| it.digest == *secret).ok_or(Refusal::Uninvited)
    }

    fn invitation_by_code(&self, code: &str, now: Timestamp) -> Result<&Invitation, Refusal> {
        self.open_invitations(now).find(|it| it.code.eq_ignore_ascii_case(code)).ok_or(Refusal::Uninvited)
    }
}

impl Decision<'_> {
    pub(crate) fn invite(
        &mut self,
        by: ParticipantId,
        api::NewInvitation { role, minutes }: api::NewInvitation,
        digest: Digest,
        code: String,
    ) -> Result<(), Refusal> {
        self.room.role(&by)?.require(Role::Owner, phrase!("to-invite"))?;
        let (role, minutes) = (role.unwrap_or(Role::Member), minutes.unwrap_or(DEFAULT_MINUTES));
        if matches!(role, Role::Owner | Role::Customer) {
            return Err(phrase!("invitation-roles").into());
        }
        if !(1..=MAX_DAYS * 24 * 60).contains(&minutes) {
            return Err(phrase!("invitation-lasts", days = MAX_DAYS).into());
        }
        if self.room.check_code(&code, self.now).is_ok() {
            return Err(Refusal::NameTaken(code));
        }
        let (id, expires) =
            (self.room.state.invitations.last + 1, self.now + SignedDuration::from_mins(minutes.into()));
        let invitation = Invitation { id, by, digest, code, role, expires, admitted: Vec::new() };
        self.emit(Audience::internal(), Fact::Invited(invitation));
        Ok(())
    }

    pub(crate) fn revoke_invitation(&mut self, by: &ParticipantId, id: u32) -> Result<(), Refusal> {
        self.room.role(by)?.require(Role::Owner, phrase!("to-invite"))?;
        if self.room.open_invitations(self.now).all(|it| it.id != id) {
            return Err(phrase!("unknown-invitation", id = id).into());
        }
        self.end_invitation(by, id);
        Ok(())
    }

    /// Someone who is put out still holds the link that let them in. Gives what to say of it.
    pub(crate) fn revoke_invitation_of(
        &mut self,
        by: &ParticipantId,
        person: &ParticipantId,
    ) -> Option<Phrase> {
        let id = self.room.open_invitations(self.now).find(|it| it.admitted.contains(person))?.id;
        self.end_invitation(by, id);
        Some(phrase!("their-invitation-revoked", id = id))
    }

    fn end_invitation(&mut self, by: &ParticipantId, id: u32) {
        self.emit(Audience::internal(), Fact::InvitationRevoked { id });
        self.supersede(by, |it| knock_of(it).is_some_and(|knock| knock.invitation == id));
    }

    /// By an invitation's link.
    pub(crate) fn enter(
        &mut self,
        secret: &Digest,
        name: &str,
        kind: CredentialKind,
        token: Digest,
    ) -> Result<(), Refusal> {
        let Invitation { id, role, by, .. } = self.room.invitation_by_link(secret, self.now)?.clone();
        let name = self.room.free_name(name)?;
        self.let_in(&by, &Knock { invitation: id, name, role, token }, kind)
    }

    pub(crate) fn knock(
        &mut self,
        code: &str,
        name: &str,
        words: &str,
        token: Digest,
    ) -> Result<(), Refusal> {
        let Invitation { id, role, .. } = *self.room.invitation_by_code(code, self.now)?;
        let name = self.room.free_name(name)?;
        if self.room.pending().filter_map(knock_of).filter(|it| it.name != name).count() >= MAX_KNOCKS {
            return Err(phrase!("too-many-knocks").into());
        }
        // Whoever gave up and knocks again no longer holds the first knock's token.
        self.supersede(&ParticipantId::room(), |it| knock_of(it).is_some_and(|knock| knock.name == name));
        let text = self.word(&phrase!("knock", name = &name, role = role, words = words));
        self.propose(
            Place::at(&ConversationId::general(), Audience::owners()),
            Subject::Knock(Knock { invitation: id, name, role, token }),
            Wording { text: &text, ..Wording::default() },
        );
        Ok(())
    }

    /// Gives the answer for whoever admitted.
    pub(crate) fn open_door(
        &mut self,
        by: &ParticipantId,
        approval: &Approval,
        knock: &Knock,
    ) -> Result<Phrase, Refusal> {
        if !self.room.state.invitations.open.contains_key(&knock.invitation) {
            return Err(Refusal::Uninvited);
        }
        if !self.room.is_unused(&knock.name) {
            return Err(phrase!("join-outdated", id = approval.proposal.id).into());
        }
        self.let_in(by, knock, CredentialKind::Token)?;
        self.rule(approval, Ruling::new(Verdict::Approved, Some(by)));
        Ok(phrase!("role-given", person = &knock.name, role = knock.role))
    }

    fn let_in(&mut self, by: &ParticipantId, knock: &Knock, kind: CredentialKind) -> Result<(), Refusal> {
        let Knock { invitation, name, role, token } = knock.clone();
        let days = self.room.settings.limits.guest_days.filter(|_| role == Role::Guest);
        self.give_role(by, &name, role, days.map(|days| self.days_from_now(days)))?;
        self.grant(name.clone(), kind, token);
        if let Some(mut invitation) = self.room.state.invitations.open.get(&invitation).cloned() {
            invitation.admitted.push(name);
            self.emit(Audience::internal(), Fact::Invited(invitation));
        }
        Ok(())
    }
}

//! Tokens, sign-in links and sessions. The room keeps only their digests.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::Audience;
use crate::api::Recognition;
use crate::room::Decision;
use crate::{Event, Fact, ParticipantId, Refusal, Role, Room, phrase};

/// A person's sessions and unused links, together. One more ends the one that would expire first.
const MAX_BROWSERS: usize = 50;

/// The SHA-256 of a long random secret.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret).iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialKind {
    /// For programs.
    Token,
    /// The token in the data folder. There is one, and revoking spares it, so the host is never locked out.
    Host,
    /// Good only for getting one session.
    Link,
    /// A browser's cookie.
    Session,
    /// Good only for linking one Telegram account.
    Telegram,
}

impl CredentialKind {
    pub(super) fn is_single_use(self) -> bool {
        matches!(self, Self::Link | Self::Telegram)
    }

    pub fn lifetime(self) -> Option<SignedDuration> {
        match self {
            Self::Token | Self::Host => None,
            Self::Link => Some(SignedDuration::from_hours(1)),
            Self::Telegram => Some(SignedDuration::from_mins(10)),
            Self::Session => Some(SignedDuration::from_hours(90 * 24)),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    pub(super) person: ParticipantId,
    pub(super) kind: CredentialKind,
    expires: Option<Timestamp>,
}

impl Credential {
    fn is_live(&self, now: Timestamp) -> bool {
        self.expires.is_none_or(|expires| now < expires)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Credentials(BTreeMap<Digest, Credential>);

impl Credentials {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::CredentialIssued { digest, credential } => {
                let replaced =
                    |old: &Credential| old.kind == CredentialKind::Host && old.kind == credential.kind;
                self.0.retain(|_, old| old.is_live(event.at) && !replaced(old));
                let browsers =
                    self.0.iter().filter(|(_, it)| it.person == credential.person && it.expires.is_some());
                if credential.expires.is_some() && browsers.clone().count() >= MAX_BROWSERS {
                    let first = browsers.min_by_key(|(_, it)| it.expires).map(|(digest, _)| digest.clone());
                    self.0.retain(|digest, _| Some(digest) != first.as_ref());
                }
                self.0.insert(digest.clone(), credential.clone());
            }
            Fact::CredentialSpent { digest } => drop(self.0.remove(digest)),
            Fact::CredentialsRevoked { person } | Fact::Removed { person } => {
                self.0.retain(|_, old| old.person != *person || old.kind == CredentialKind::Host);
            }
            _ => {}
        }
    }

    pub fn holder(&self, digest: &Digest, kind: CredentialKind, now: Timestamp) -> Option<&ParticipantId> {
        self.live(digest, now).filter(|it| it.kind == kind).map(|it| &it.person)
    }

    fn live(&self, digest: &Digest, now: Timestamp) -> Option<&Credential> {
        self.0.get(digest).filter(|credential| credential.is_live(now))
    }
}

impl Room {
    /// Whose token or session this is.
    pub fn authenticate(&self, digest: &Digest, now: Timestamp) -> Result<&ParticipantId, Refusal> {
        let credential = self.state.credentials.live(digest, now);
        credential.filter(|it| !it.kind.is_single_use()).map(|it| &it.person).ok_or(Refusal::SignedOut)
    }

    /// Proves to someone who comes back that this is their room, if `questions` has one of its credentials'.
    pub fn recognize(&self, identity: &str, questions: &[Digest], now: Timestamp) -> Option<Digest> {
        let live = self.state.credentials.0.keys().filter(|digest| self.authenticate(digest, now).is_ok());
        let mut known = live.map(|digest| Recognition::new(digest, identity));
        known.find(|it| questions.contains(&it.question)).map(|it| it.answer)
    }
}

impl Decision<'_> {
    pub(crate) fn issue(
        &mut self,
        by: &ParticipantId,
        person: ParticipantId,
        role: Option<Role>,
        kind: CredentialKind,
        digest: Digest,
    ) -> Result<(), Refusal> {
        let needed = match kind {
            CredentialKind::Link if *by == person => Role::Customer,
            CredentialKind::Telegram if *by == person => Role::Guest,
            _ => Role::Owner,
        };
        self.room.role(by)?.require(needed, phrase!("to-give-tokens"))?;
        self.room.check_pace(by, self.now)?;
        match (self.room.role(&person), role) {
            (Ok(role), Some(asked)) if role != asked => return Err(Refusal::OtherRole { person, role }),
            (Ok(_), _) => {}
            (Err(_), Some(role)) => self.give_role(by, &person, role, None)?,
            (Err(_), None) => {
                let hint = phrase!("name-a-role");
                return Err(Refusal::UnknownParticipant { name: person.to_string(), hint });
            }
        }
        self.grant(person, kind, digest);
        Ok(())
    }

    pub(crate) fn sign_in(&mut self, link: Digest, session: Digest) -> Result<(), Refusal> {
        let person = self.room.state.credentials.holder(&link, CredentialKind::Link, self.now);
        let person = person.ok_or(Refusal::LinkSpent)?.clone();
        self.emit(Audience::internal(), Fact::CredentialSpent { digest: link });
        self.grant(person, CredentialKind::Session, session);
        Ok(())
    }

    pub(crate) fn sign_out(&mut self, digest: Digest) -> Result<(), Refusal> {
        if self.room.state.credentials.holder(&digest, CredentialKind::Session, self.now).is_none() {
            return Err(Refusal::Usage(
                "Only a browser signs out. To end tokens, send `/revoke NAME`.".into(),
            ));
        }
        self.emit(Audience::internal(), Fact::CredentialSpent { digest });
        Ok(())
    }

    pub(super) fn grant(&mut self, person: ParticipantId, kind: CredentialKind, digest: Digest) {
        let expires = kind.lifetime().map(|lifetime| self.now + lifetime);
        let credential = Credential { person, kind, expires };
        self.emit(Audience::internal(), Fact::CredentialIssued { digest, credential });
    }
}

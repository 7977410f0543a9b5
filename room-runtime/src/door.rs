//! Inviting, and coming in.

use std::time::Duration;

use futures_util::Stream;
use jiff::Timestamp;
use room_core::access::{CredentialKind, Digest};
use room_core::api::{ApprovalState, Invitation, NewInvitation};
use room_core::{Command, Refusal, Role, Seq, phrase};

use crate::actor::Request;
use crate::handle::{new_secret, random, random_text};
use crate::{Error, RoomHandle, Seat};

/// With no vowels, a code spells nothing.
const CODE_LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
/// Timers stand still while the machine sleeps, and invitations expire all the same.
const LOOK_EVERY: Duration = Duration::from_secs(60);

impl Seat {
    /// Gives the invitation, and the secret for its link.
    pub async fn invite(&self, terms: NewInvitation) -> Result<(Invitation, String), Error> {
        let secret = random_text::<16>();
        let digest = Digest::of(&secret);
        loop {
            let letter = |byte| char::from(CODE_LETTERS[usize::from(byte) % CODE_LETTERS.len()]);
            let code = random::<4>().into_iter().map(letter).collect();
            let (by, terms) = (self.person.clone(), terms.clone());
            match self.ask(Command::Invite { by, terms, digest: digest.clone(), code }).await {
                Err(Error::Refused(Refusal::NameTaken(_))) => {}
                Err(error) => return Err(error),
                Ok(_) => return Ok((self.read(|room| room.invitation(&digest, Timestamp::now()))?, secret)),
            }
        }
    }

    pub fn invitations(&self) -> Result<Vec<Invitation>, Refusal> {
        self.read(|room| {
            room.role(&self.person)?.require(Role::Owner, phrase!("to-invite"))?;
            Ok(room.invitations(Timestamp::now()).collect())
        })
    }

    pub async fn revoke_invitation(&self, id: u32) -> Result<Seq, Error> {
        self.ask(Command::RevokeInvitation { by: self.person.clone(), id }).await
    }
}

impl RoomHandle {
    /// Admits someone new by an invitation's link, and gives the secret of their token or session.
    pub async fn enter(&self, secret: &str, name: String, kind: CredentialKind) -> Result<String, Error> {
        self.admitting(|token| Command::Enter { secret: Digest::of(secret), name, kind, token }).await
    }

    /// Asks the owner to admit someone, and gives the token that will work then.
    pub async fn knock(&self, code: String, name: String, words: String) -> Result<String, Error> {
        self.admitting(|token| Command::Knock { code, name, words, token }).await
    }

    /// Uses up a sign-in link's code, and gives a session's secret.
    pub async fn sign_in(&self, code: &str) -> Result<String, Error> {
        self.admitting(|session| Command::SignIn { link: Digest::of(code), session }).await
    }

    async fn admitting(&self, command: impl FnOnce(Digest) -> Command) -> Result<String, Error> {
        let secret = new_secret();
        Request::from(command(Digest::of(&secret))).ask(&self.mailbox).await?;
        Ok(secret)
    }

    /// Waits until the knock with this token has ended.
    pub async fn knock_ended(&self, token: &str) -> Result<ApprovalState, Error> {
        let (token, mut commits) = (Digest::of(token), self.hub.commits.subscribe());
        loop {
            let ruling = self.read(|room| room.knock(&token).map(|it| it.ruling.clone()));
            if let Some(ruling) = ruling.ok_or(Refusal::Uninvited)? {
                return Ok(ApprovalState::Ended(ruling.verdict));
            }
            commits.changed().await.map_err(|_| Error::Closed)?;
        }
    }

    /// Whether any invitation is open: now, and then at each change.
    pub fn inviting(&self) -> impl Stream<Item = bool> + Send + use<> {
        let start = (self.hub.clone(), self.hub.commits.subscribe(), None);
        futures_util::stream::unfold(start, |(hub, mut commits, last)| async move {
            loop {
                let is_open = hub.read(|room| room.invitations(Timestamp::now()).next().is_some());
                if last != Some(is_open) {
                    return Some((is_open, (hub, commits, Some(is_open))));
                }
                let _ = tokio::time::timeout(LOOK_EVERY, commits.changed()).await;
            }
        })
    }
}

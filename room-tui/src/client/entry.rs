//! What a client can do before it has a token.

use room_core::access::Digest;
use room_core::api::{
    ApprovalState, KnockState, NewEntry, NewKnock, Nonce, Recognition, Recognized, Return, Token, check_words,
};
use room_core::approval::Verdict;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::trust::Pin;
use super::{Address, Client, ClientError};

/// A knock that a room has taken the code of. The host has not heard it yet.
pub struct Knock {
    pub client: Client,
    ours: Nonce,
    theirs: Nonce,
}

impl Client {
    /// A first look at an address that came with no pin. Unless an authority vouches for its name, the client keeps to
    /// whatever certificate it meets, which proves nothing until check words or [`Self::recognize`] do.
    pub async fn meet(address: &Address) -> Result<Self, ClientError> {
        let known = || Self::new(&address.to_string(), "");
        if address.url.scheme() == "http" || address.pin.is_some() {
            return known();
        }
        if address.url.domain().is_some() {
            match async { known()?.greet().await }.await {
                Err(ClientError::WrongCertificate(_)) => {}
                vouched => return vouched,
            }
        }
        let pin = Pin::default();
        let mut client = Self::trusting(address.clone(), Some(pin.clone()))?.greet().await?;
        client.address.pin = pin.get().cloned();
        Ok(client)
    }

    async fn greet(self) -> Result<Self, ClientError> {
        self.exchange(self.http.get(format!("{}healthz", self.address.url))).await?;
        Ok(self)
    }

    /// Which of these tokens is this room's, if any. None of them is sent.
    pub async fn recognize<'a>(&self, tokens: &[&'a str]) -> Result<Option<&'a str>, ClientError> {
        let identity = self.address.identity();
        let proofs: Vec<_> =
            tokens.iter().map(|token| Recognition::new(&Digest::of(token), &identity)).collect();
        let questions = proofs.iter().map(|it| it.question.clone()).collect();
        let Recognized { answer } = self.ask("returns", &Return { identity, questions }).await?;
        Ok(proofs.iter().position(|it| Some(&it.answer) == answer.as_ref()).map(|place| tokens[place]))
    }

    /// Gives a token.
    pub async fn enter(&self, entry: &NewEntry) -> Result<String, ClientError> {
        Ok(self.ask::<Token>("entries", entry).await?.token)
    }

    pub async fn begin_knock(self, code: &str, name: &str) -> Result<Knock, ClientError> {
        let ours = Nonce { nonce: crate::random::text() };
        let (identity, commitment) = (self.address.identity(), Digest::of(&ours.nonce));
        let theirs = self
            .ask("knocks", &NewKnock { code: code.into(), name: name.into(), identity, commitment })
            .await?;
        Ok(Knock { client: self, ours, theirs })
    }

    async fn ask<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T, ClientError> {
        self.exchange(self.http.post(self.url(route)).json(body))
            .await?
            .json()
            .await
            .map_err(|_| self.unreachable())
    }
}

impl Knock {
    pub fn words(&self) -> String {
        check_words(&self.client.address.identity(), &self.ours, &self.theirs)
    }

    /// Lets the host hear it, and gives the token that works once they admit.
    pub async fn sound(&self) -> Result<String, ClientError> {
        Ok(self.client.ask::<Token>("knocks/words", &self.ours).await?.token)
    }

    /// `None` if the host has not decided after a while.
    pub async fn verdict(&self, token: &str) -> Result<Option<Verdict>, ClientError> {
        let KnockState { state } = self.client.ask("knocks/wait", &Token { token: token.into() }).await?;
        Ok(if let ApprovalState::Ended(verdict) = state { Some(verdict) } else { None })
    }
}

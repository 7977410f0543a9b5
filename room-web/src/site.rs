//! Where a room is served, and under which names.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::str::FromStr;

use room_core::ParticipantId;
use room_core::access::CredentialKind;
use room_core::api::{Reach, SignInLink};
use room_runtime::Seat;
use url::Url;

use crate::guard::LOCAL;
use crate::{Certificate, network};

/// The `https` origin at which others find a room: a tunnel's, a proxy's, or that of the owner's certificate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl(Url);

#[derive(Debug, thiserror::Error)]
#[error("write https://NAME or https://NAME:PORT, with nothing after it")]
pub struct BadUrl;

impl FromStr for PublicUrl {
    type Err = BadUrl;

    fn from_str(text: &str) -> Result<Self, BadUrl> {
        let url = Self(Url::parse(text).map_err(|_| BadUrl)?);
        let is_origin = url.0.scheme() == "https" && url.0.as_str() == format!("{url}/");
        is_origin.then_some(url).ok_or(BadUrl)
    }
}

/// As a browser writes it in `Origin`.
impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl PublicUrl {
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub(crate) fn port(&self) -> u16 {
        self.0.port().unwrap_or(443)
    }
}

/// Where a room is served.
#[derive(Debug, Clone)]
pub struct Site {
    pub(crate) address: SocketAddr,
    pub(crate) certificate: Option<Certificate>,
    pub(crate) public: Option<PublicUrl>,
}

impl Site {
    /// What it was bound to, with the port that it got.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The addresses at which other machines reach it now, the likeliest first.
    pub fn network_addresses(&self) -> Vec<IpAddr> {
        match self.address.ip() {
            ip if ip.is_loopback() => Vec::new(),
            ip if ip.is_unspecified() => network::addresses(ip.is_ipv6()),
            ip => vec![ip],
        }
    }

    /// For programs on this machine.
    pub fn local_url(&self) -> String {
        let ip = Some(self.address.ip()).filter(IpAddr::is_loopback).unwrap_or(Ipv4Addr::LOCALHOST.into());
        format!("http://{}", SocketAddr::new(ip, self.address.port()))
    }

    /// The origin to give to others.
    pub fn url(&self) -> String {
        self.outside().map_or_else(|| self.local_url(), |(url, _)| url)
    }

    /// A link to give to others. It has the certificate's pin if nothing else vouches for it.
    pub fn link_to(&self, path_and_query: &str) -> String {
        match self.outside() {
            Some((url, Some(pin))) => format!("{url}{path_and_query}#{pin}"),
            Some((url, None)) => url + path_and_query,
            None => self.local_url() + path_and_query,
        }
    }

    pub fn reach(&self) -> Reach {
        match self.outside() {
            Some((_, Some(_))) => Reach::Network,
            Some((_, None)) => Reach::Named,
            None => Reach::Machine,
        }
    }

    /// Whether a client whose connection proved this pin or origin is talking to this room.
    pub fn is_known_as(&self, identity: &str) -> bool {
        let local = ["127.0.0.1", "localhost", "[::1]"];
        let local = local.map(|host| format!("http://{host}:{}", self.address.port()));
        let pin = self.certificate.iter().map(Certificate::pin);
        pin.chain(self.public.iter().map(PublicUrl::to_string)).chain(local).any(|it| it == identity)
    }

    /// Signs in one browser as this seat's person, by either of its addresses.
    pub async fn link(&self, seat: &Seat) -> Result<SignInLink, room_runtime::Error> {
        self.link_for(seat, seat.person().clone()).await
    }

    /// The same as `person`. Only an owner gets one for someone else.
    pub async fn link_for(
        &self,
        seat: &Seat,
        person: ParticipantId,
    ) -> Result<SignInLink, room_runtime::Error> {
        let code = seat.issue(CredentialKind::Link, person, None).await?;
        let path = format!("/login?code={code}");
        let mark = self.public.as_ref().map(|_| format!("&{LOCAL}")).unwrap_or_default();
        Ok(SignInLink { url: self.link_to(&path), local: format!("{}{path}{mark}", self.local_url()) })
    }

    /// The origin for other machines, and the pin that they need there.
    fn outside(&self) -> Option<(String, Option<String>)> {
        if let Some(public) = &self.public {
            return Some((public.to_string(), None));
        }
        let certificate = self.certificate.as_ref()?;
        let address = SocketAddr::new(*self.network_addresses().first()?, self.address.port());
        Some((format!("https://{address}"), certificate.is_pinned.then(|| certificate.pin())))
    }
}

//! Where a room is, and how it is known to be that room.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::ClientError;

/// Written as a URL, with the pin after a `#`. Any link of the room will do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address {
    pub(crate) url: Url,
    /// The one certificate to accept. Without it, the system's authorities decide.
    pub(crate) pin: Option<String>,
}

impl Address {
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// The same room, by another way. A pin still holds.
    pub(crate) fn reached_at(&self, other: &Self) -> Self {
        let mut url = other.url.clone();
        if self.pin.is_some() {
            let _ = url.set_scheme("https");
        }
        Self { url, pin: self.pin.clone() }
    }

    /// What a connection to it proves, and an impostor cannot share with the room.
    pub(crate) fn identity(&self) -> String {
        self.pin.clone().unwrap_or_else(|| self.origin())
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl FromStr for Address {
    type Err = ClientError;

    fn from_str(text: &str) -> Result<Self, ClientError> {
        let link = Url::parse(text.trim()).map_err(|_| ClientError::BadAddress)?;
        let pin = match link.scheme() {
            "https" => link.fragment().filter(|pin| !pin.is_empty()).map(Into::into),
            "http" if is_loopback(&link) => None,
            "http" => return Err(ClientError::Unencrypted),
            _ => return Err(ClientError::BadAddress),
        };
        let url = Url::parse(&link.origin().ascii_serialization()).map_err(|_| ClientError::BadAddress)?;
        Ok(Self { url, pin })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.origin())?;
        self.pin.iter().try_for_each(|pin| write!(f, "#{pin}"))
    }
}

impl TryFrom<String> for Address {
    type Error = ClientError;

    fn try_from(text: String) -> Result<Self, ClientError> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

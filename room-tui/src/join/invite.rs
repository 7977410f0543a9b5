//! What `room join` is given.

use std::str::FromStr;

use reqwest::Url;

use crate::client::is_loopback;
use crate::{Address, ClientError};

pub const DEFAULT_PORT: u16 = 4600;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Invite {
    Code(String),
    /// With an invitation's secret.
    Link(Address, String),
    /// With the code of a link from `room open`.
    SignIn(Address, String),
}

impl FromStr for Invite {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // As it comes out of a chat program, or off a screen that broke its line.
        let text: String = text.split_whitespace().collect();
        let text = text.trim_matches(['<', '>', '"', '\'', '`', '.', ',', '(', ')']);
        if text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Ok(Self::Code(text.to_uppercase()));
        }
        let unknown = || "give the four letters or the whole link that the host's screen shows".to_owned();
        let link = Url::parse(text).map_err(|_| unknown())?;
        let address = text.parse().map_err(|error: ClientError| error.to_string())?;
        let code = link.query_pairs().find(|(name, _)| name == "code").filter(|_| link.path() == "/login");
        match (link.path().strip_prefix("/join/"), code) {
            (Some(secret), _) => Ok(Self::Link(address, secret.trim_end_matches('/').into())),
            (None, Some((_, code))) => Ok(Self::SignIn(address, code.into())),
            (None, None) => Err(unknown()),
        }
    }
}

/// `HOST`, `HOST:PORT` or a URL.
pub(super) fn server(text: &str) -> Result<Address, ClientError> {
    if text.contains("://") {
        return text.parse();
    }
    // A scheme that has no port of its own keeps whichever was written.
    let url = Url::parse(&format!("room://{}", text.trim())).map_err(|_| ClientError::BadAddress)?;
    let scheme = if is_loopback(&url) { "http" } else { "https" };
    format!("{scheme}://{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(DEFAULT_PORT))
        .parse()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_read_as_people_paste_it() {
        let pinned = || "https://10.0.0.2:4600#pin".parse().unwrap();
        for (text, invite) in [
            (" bkdf\n", Invite::Code("BKDF".into())),
            ("B K D F", Invite::Code("BKDF".into())),
            ("https://10.0.0.2:4600/join/s-_#pin", Invite::Link(pinned(), "s-_".into())),
            ("<https://10.0.0.2:4600/jo\n in/s/#pin>.", Invite::Link(pinned(), "s".into())),
            ("https://10.0.0.2:4600/login?code=c#pin", Invite::SignIn(pinned(), "c".into())),
        ] {
            assert_eq!(text.parse(), Ok(invite), "{text}");
        }
        for text in
            ["", "bkd", "bk1f", "https://10.0.0.2:4600/", "http://10.0.0.2:4600/join/s", "file:///join/s"]
        {
            assert!(text.parse::<Invite>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_server_is_plain_only_on_this_machine() {
        for (text, address) in [
            ("localhost:9", "http://localhost:9"),
            ("[::1]", "http://[::1]:4600"),
            ("10.0.0.2", "https://10.0.0.2:4600"),
            ("Laptop.local:443", "https://laptop.local"),
            ("https://a.example/", "https://a.example"),
        ] {
            assert_eq!(server(text).unwrap().to_string(), address);
        }
        assert_eq!(server("http://10.0.0.2"), Err(ClientError::Unencrypted));
    }
}

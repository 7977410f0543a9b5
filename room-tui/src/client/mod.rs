//! Requests to a room, and its answers or refusals.

mod address;
mod entry;
mod feed;
mod git;
mod routes;
mod trust;

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use reqwest::header::{self, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, Response, StatusCode, Upgraded};
use room_core::Seq;
use room_core::api::{self, Frame};
use serde::de::DeserializeOwned;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::Role;

pub use address::Address;
pub(crate) use address::is_loopback;
pub use entry::Knock;
pub use feed::{Feed, Heard};
pub use git::Download;
pub use routes::Stretch;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const TIMEOUT: Duration = Duration::from_secs(30);
/// For uploads, and for erasing, which rewrites the database.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
/// Shorter than a feed takes to notice a dead link, so that no connection from before is used after it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

const TOO_LARGE: &str =
    "A proxy before the room takes nothing that large. Send less, or ask the host to raise its limit.";

/// Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    address: Address,
    authorization: HeaderValue,
    /// The token, if the room must show that it knows it before each use.
    guarded: Option<Arc<str>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ClientError {
    /// The room's own words.
    #[error("{0}")]
    Refused(String),
    /// The same, but it may go through later.
    #[error("{0}")]
    Later(String),
    /// The same, of a newcomer's name.
    #[error("{0}")]
    OtherName(String),
    #[error("No room answers at {0}. Check that it is running (`room serve`), and the address.")]
    Unreachable(String),
    #[error(
        "What answers at {0} does not have the room's certificate, so nothing was sent to it. Use the whole link, with \
         what follows its `#`, or ask the host for a new one."
    )]
    WrongCertificate(String),
    #[error(
        "The room at {0} does not know you: your access has ended, or it is another room. Ask the host for a link, and \
         run `room join` with it."
    )]
    Unrecognized(String),
    #[error("The room's address must look like http://127.0.0.1:4600, or be one of its links.")]
    BadAddress,
    #[error("A room on another machine is reached by https:// only. Use the address in its invitation.")]
    Unencrypted,
    #[error("The token has characters that no token has. Get one with `room token NAME --role ROLE`.")]
    BadToken,
}

impl ClientError {
    /// Whether trying again is of no use. A wrong certificate may be only a hotel's sign-in page.
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Later(_) | Self::Unreachable(_) | Self::WrongCertificate(_))
    }
}

impl Client {
    /// `address` is an [`Address`].
    pub fn new(address: &str, token: &str) -> Result<Self, ClientError> {
        let address: Address = address.parse()?;
        // Reading the system's authorities takes time, and plain HTTP has no use for them.
        let pin = address.pin.clone().or_else(|| (address.url.scheme() == "http").then(String::new));
        Self::trusting(address, pin.map(|pin| Arc::new(pin.into())))?.with_token(token)
    }

    fn trusting(address: Address, pin: Option<trust::Pin>) -> Result<Self, ClientError> {
        let tls = trust::config(pin).map_err(|_| ClientError::WrongCertificate(address.origin()))?;
        // A proxy from the environment would see the token.
        let http = reqwest::Client::builder()
            .use_preconfigured_tls(tls)
            .no_proxy()
            .redirect(Policy::none())
            .user_agent(concat!("room/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .timeout(TIMEOUT)
            .build()
            .map_err(|_| ClientError::BadAddress)?;
        Ok(Self { http, address, authorization: HeaderValue::from_static(""), guarded: None })
    }

    pub(crate) fn with_token(self, token: &str) -> Result<Self, ClientError> {
        let mut authorization =
            HeaderValue::try_from(format!("Bearer {}", token.trim())).map_err(|_| ClientError::BadToken)?;
        authorization.set_sensitive(true);
        Ok(Self { authorization, ..self })
    }

    /// For a token that is kept. Plain HTTP proves nothing, and any program may have the room's port by now.
    pub(crate) fn wary(address: &Address, token: &str) -> Result<Self, ClientError> {
        let guarded = (address.url.scheme() == "http").then(|| token.into());
        Ok(Self { guarded, ..Self::new(&address.to_string(), token)? })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Every event after `after`, then events and signals as they come, until the connection ends. A [`Feed`] goes on.
    pub async fn subscribe(&self, after: Seq) -> Result<impl Stream<Item = Frame> + use<>, ClientError> {
        let messages = self.socket(after).await?.take_while(|message| std::future::ready(message.is_ok()));
        Ok(messages.filter_map(async |message| frame(message.ok()?)))
    }

    /// Through the same connector as any request, so that certificates are checked in one place.
    async fn socket(&self, after: Seq) -> Result<WebSocketStream<Upgraded>, ClientError> {
        let request = self
            .request(Method::GET, &format!("ws?after={after}"))
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key())
            .timeout(2 * CONNECT_TIMEOUT);
        let stream = self.send(request).await?.upgrade().await.map_err(|_| self.unreachable())?;
        Ok(WebSocketStream::from_raw_socket(stream, Role::Client, None).await)
    }

    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.http.request(method, self.url(route)).header(header::AUTHORIZATION, self.authorization.clone())
    }

    fn url(&self, route: &str) -> String {
        format!("{}api/v1/{route}", self.address.url)
    }

    pub(crate) async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, ClientError> {
        self.send(request).await?.json().await.map_err(|_| self.unreachable())
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ClientError> {
        if let Some(token) = &self.guarded {
            self.recognize(&[token])
                .await?
                .ok_or_else(|| ClientError::Unrecognized(self.address.origin()))?;
        }
        self.exchange(request).await
    }

    /// An answer that is not in the room's own form is a proxy's or a tunnel's, and mostly means that the room is away.
    async fn exchange(&self, request: RequestBuilder) -> Result<Response, ClientError> {
        let answer = request.send().await.map_err(|error| match trust::is_distrust(&error) {
            true => ClientError::WrongCertificate(self.address.origin()),
            false => self.unreachable(),
        })?;
        let status = answer.status();
        if status.is_success() || status == StatusCode::SWITCHING_PROTOCOLS {
            return Ok(answer);
        }
        let api::Error { error } = answer.json().await.map_err(|_| match status {
            StatusCode::PAYLOAD_TOO_LARGE => ClientError::Refused(TOO_LARGE.into()),
            _ => self.unreachable(),
        })?;
        Err(match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => ClientError::Later(error),
            StatusCode::UNPROCESSABLE_ENTITY => ClientError::OtherName(error),
            _ => ClientError::Refused(error),
        })
    }

    fn unreachable(&self) -> ClientError {
        ClientError::Unreachable(self.address.origin())
    }
}

/// Kinds that a newer room has added are passed over.
fn frame(message: Message) -> Option<Frame> {
    serde_json::from_slice(&message.into_data()).ok()
}

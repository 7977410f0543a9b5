//! Carries requests over HTTP.
//!
//! teloxide's `Bot` is not used for this. It sleeps for ten seconds on a server error, has one timeout for
//! every request, and drops the status, which alone tells what may have been carried out from what was not.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::multipart::Form;
use reqwest::{Client, RequestBuilder, Response, Url, redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use teloxide_core::requests::Payload;

use super::Fault;

pub const LARGEST_DOWNLOAD: usize = 20 * 1024 * 1024;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Well above the connect timeout, so that a connection that is never made is reported as such.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(300);
/// A send on a connection that died while idle cannot be told from one that arrived.
const LONGEST_IDLE: Duration = Duration::from_secs(15);

/// Has no `Debug`, since it holds the token.
pub struct Wire {
    client: Client,
    base: Url,
    token: String,
    secret: String,
    pub bot_id: i64,
}

impl Wire {
    pub fn new(token: &str, api_url: &str) -> Result<Self, Fault> {
        let (id, secret) = token.split_once(':').ok_or(Fault::BadToken)?;
        let is_secret = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if !id.starts_with(|c| matches!(c, '1'..='9')) || secret.is_empty() || !secret.chars().all(is_secret)
        {
            return Err(Fault::BadToken);
        }
        let bot_id = id.parse().map_err(|_| Fault::BadToken)?;
        let base = Url::parse(api_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base =
            base.ok_or_else(|| Fault::Unreachable("the address is not an http or https URL".into()))?;

        let client = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(LONGEST_IDLE)
            // A redirect would hand the token to another host.
            .redirect(redirect::Policy::none());
        let client = if is_loopback(&base) { client.no_proxy() } else { client };
        let client = client.build().map_err(|error| Fault::Unreachable(error.to_string()))?;
        Ok(Self { client, base, token: token.into(), secret: secret.into(), bot_id })
    }

    /// The result is read as a `T`, since teloxide's own types fail on what newer servers send.
    pub async fn call<T: DeserializeOwned, P: Payload + Serialize>(&self, payload: &P) -> Result<T, Fault> {
        let timeout = ANSWER_TIMEOUT + payload.timeout_hint().unwrap_or_default();
        self.result(self.post(P::NAME).json(payload).timeout(timeout)).await
    }

    pub async fn upload<T: DeserializeOwned>(&self, method: &str, form: Form) -> Result<T, Fault> {
        self.result(self.post(method).multipart(form).timeout(TRANSFER_TIMEOUT)).await
    }

    pub async fn download(&self, path: &str) -> Result<Vec<u8>, Fault> {
        let url = self.url(["file", &format!("bot{}", self.token)].into_iter().chain(path.split('/')));
        let response = self.client.get(url).timeout(TRANSFER_TIMEOUT).send().await;
        let response = response.map_err(Fault::from_network)?;
        let status = response.status().as_u16();
        let body = body(response).await?.ok_or(Fault::TooBig)?;
        match status {
            200 => Ok(body),
            // The token has just been good enough to get the path.
            404 => Err(Fault::Refused("the file is no longer there".into())),
            _ => Err(Fault::from_answer(status, &body, &self.secret)),
        }
    }

    async fn result<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Fault> {
        #[derive(Deserialize)]
        struct Answer<T> {
            result: T,
        }
        let response = request.send().await.map_err(Fault::from_network)?;
        let status = response.status().as_u16();
        let body = body(response).await?.unwrap_or_default();
        match serde_json::from_slice(&body) {
            Ok(Answer { result }) if status == 200 => Ok(result),
            _ => Err(Fault::from_answer(status, &body, &self.secret)),
        }
    }

    fn post(&self, method: &str) -> RequestBuilder {
        self.client.post(self.url([&format!("bot{}", self.token), method]))
    }

    fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(segments);
        url
    }
}

/// `None` as soon as it proves too big.
async fn body(mut response: Response) -> Result<Option<Vec<u8>>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(Fault::from_network)? {
        if body.len() + chunk.len() > LARGEST_DOWNLOAD {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder, Url};
use room_core::api::{
    self, Approval, Approvals, Decision, Event, Events, Forgotten, Found, Frame, Inbox, Job, JobDetail, Jobs,
    Link, NewMessage, NewToken, Overview, Page, Results, Stored, Token, Topic, Topics, UsageReport,
};
use room_core::approval::ApprovalId;
use room_core::job::JobId;
use room_core::topic::TopicId;
use room_core::{ConversationId, ParticipantId, Seq};
use serde::de::DeserializeOwned;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};

const TIMEOUT: Duration = Duration::from_secs(30);
/// For uploads, and for erasing, which rewrites the database.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
const JOBS_A_PAGE: usize = 100;

pub struct Client {
    http: reqwest::Client,
    base: Url,
    authorization: HeaderValue,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The room's own words.
    #[error("{0}")]
    Refused(String),
    #[error("No room answers at {0}. Check that it is running (`room serve`), and the address.")]
    Unreachable(Url),
    #[error("The room's address must look like http://127.0.0.1:4600.")]
    BadAddress,
    #[error("The token has characters that no token has. Get one with `room token NAME --role ROLE`.")]
    BadToken,
}

impl Client {
    pub fn new(address: &str, token: &str) -> Result<Self, ClientError> {
        let base = Url::parse(address.trim())
            .ok()
            .filter(|url| url.scheme() == "http")
            .ok_or(ClientError::BadAddress)?;
        let mut authorization =
            HeaderValue::try_from(format!("Bearer {}", token.trim())).map_err(|_| ClientError::BadToken)?;
        authorization.set_sensitive(true);
        // A proxy from the environment would see the token.
        let http = reqwest::Client::builder()
            .no_proxy()
            .timeout(TIMEOUT)
            .build()
            .map_err(|_| ClientError::BadAddress)?;
        Ok(Self { http, base, authorization })
    }

    pub async fn overview(&self) -> Result<Overview, ClientError> {
        self.call(self.request(Method::GET, "room")).await
    }

    pub async fn post(
        &self,
        conversation: &ConversationId,
        message: &NewMessage,
    ) -> Result<Seq, ClientError> {
        let request = self.request(Method::POST, &format!("conversations/{conversation}/messages"));
        let request = if message.files.is_empty() {
            request.json(message)
        } else {
            request.multipart(form(message)).timeout(LONG_TIMEOUT)
        };
        Ok(self.call::<Stored>(request).await?.seq)
    }

    pub async fn approvals(&self) -> Result<Vec<Approval>, ClientError> {
        Ok(self.call::<Approvals>(self.request(Method::GET, "approvals")).await?.approvals)
    }

    pub async fn decide(&self, id: ApprovalId, decision: &Decision) -> Result<Seq, ClientError> {
        Ok(self
            .call::<Stored>(self.request(Method::POST, &format!("approvals/{id}")).json(decision))
            .await?
            .seq)
    }

    pub async fn inbox(&self) -> Result<Inbox, ClientError> {
        self.call(self.request(Method::GET, "inbox")).await
    }

    pub async fn forget(&self, customer: &ParticipantId) -> Result<Forgotten, ClientError> {
        self.call(self.request(Method::DELETE, &format!("customers/{customer}")).timeout(LONG_TIMEOUT)).await
    }

    pub async fn telegram_link(&self) -> Result<String, ClientError> {
        Ok(self.call::<Link>(self.request(Method::POST, "telegram/links")).await?.url)
    }

    /// One page. The log is over when a page is empty.
    pub async fn events(
        &self,
        conversation: Option<&ConversationId>,
        topic: Option<TopicId>,
        after: Seq,
    ) -> Result<Vec<Event>, ClientError> {
        let request = self.request(Method::GET, &format!("events?after={after}")).query(&[("topic", topic)]);
        Ok(self.call::<Events>(request.query(&[("conversation", conversation)])).await?.events)
    }

    /// Newest first.
    pub async fn search(&self, words: &str, page: &Page) -> Result<Vec<Found>, ClientError> {
        Ok(self
            .call::<Results>(self.request(Method::GET, "search").query(&[("q", words)]).query(page))
            .await?
            .results)
    }

    /// The one with the latest message first.
    pub async fn topics(&self, page: &Page) -> Result<Vec<Topic>, ClientError> {
        Ok(self.call::<Topics>(self.request(Method::GET, "topics").query(page)).await?.topics)
    }

    pub async fn topic(&self, id: TopicId) -> Result<Topic, ClientError> {
        self.call(self.request(Method::GET, &format!("topics/{id}"))).await
    }

    /// All of them, oldest first.
    pub async fn jobs(&self) -> Result<Vec<Job>, ClientError> {
        let (mut all, mut page) = (BTreeMap::new(), Page { limit: Some(JOBS_A_PAGE), ..Page::default() });
        loop {
            let Jobs { jobs, earlier } = self.call(self.request(Method::GET, "jobs").query(&page)).await?;
            all.extend(jobs.into_iter().map(|job| (job.id, job)));
            page.before = earlier;
            if earlier.is_none() {
                return Ok(all.into_values().collect());
            }
        }
    }

    pub async fn job(&self, id: JobId) -> Result<JobDetail, ClientError> {
        self.call(self.request(Method::GET, &format!("jobs/{id}"))).await
    }

    pub async fn usage(&self, days: u16) -> Result<UsageReport, ClientError> {
        self.call(self.request(Method::GET, &format!("usage?days={days}"))).await
    }

    pub async fn token(&self, request: &NewToken) -> Result<String, ClientError> {
        Ok(self.call::<Token>(self.request(Method::POST, "tokens").json(request)).await?.token)
    }

    pub async fn link(&self) -> Result<String, ClientError> {
        Ok(self.call::<Link>(self.request(Method::POST, "links")).await?.url)
    }

    /// Every event after `after`, then events and signals as they come, until the connection ends. Frames of
    /// kinds that a newer room has added are passed over.
    pub async fn subscribe(&self, after: Seq) -> Result<impl Stream<Item = Frame> + use<>, ClientError> {
        let url = self.url(&format!("ws?after={after}")).as_str().replacen("http", "ws", 1);
        let mut request = url.into_client_request().map_err(|_| ClientError::BadAddress)?;
        request.headers_mut().insert(AUTHORIZATION, self.authorization.clone());
        let (socket, _) = tokio_tungstenite::connect_async(request).await.map_err(|error| match error {
            tungstenite::Error::Http(answer) => self.refusal(answer.body().as_deref().unwrap_or_default()),
            _ => self.unreachable(),
        })?;
        Ok(socket.take_while(|message| std::future::ready(message.is_ok())).filter_map(async |message| {
            match message {
                Ok(Message::Text(json)) => serde_json::from_str(&json).ok(),
                _ => None,
            }
        }))
    }

    fn url(&self, route: &str) -> Url {
        self.base.join(&format!("/api/v1/{route}")).expect("an http URL can be a base")
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.http.request(method, self.url(route)).header(AUTHORIZATION, self.authorization.clone())
    }

    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, ClientError> {
        let answer = request.send().await.map_err(|_| self.unreachable())?;
        let body = answer.bytes().await.map_err(|_| self.unreachable())?;
        serde_json::from_slice(&body).map_err(|_| self.refusal(&body))
    }

    fn refusal(&self, body: &[u8]) -> ClientError {
        serde_json::from_slice(body)
            .map_or_else(|_| self.unreachable(), |api::Error { error }| ClientError::Refused(error))
    }

    fn unreachable(&self) -> ClientError {
        ClientError::Unreachable(self.base.clone())
    }
}

fn form(message: &NewMessage) -> Form {
    let fields = [
        ("text", Some(message.text.clone())),
        ("key", message.key.clone()),
        ("parent", message.parent.map(|it| it.to_string())),
        ("topic", message.topic.map(|it| it.to_string())),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name, Part::text(value?))));
    let files = message.files.iter().map(|file| {
        (
            "file",
            Part::bytes(file.content.as_deref().unwrap_or_default().to_vec()).file_name(file.name.clone()),
        )
    });
    fields.chain(files).fold(Form::new(), |form, (name, part)| form.part(name, part))
}

//! One method for each route.

use std::collections::BTreeMap;

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use room_core::api::{
    Approval, Approvals, Decision, Event, Events, Flow, Forgotten, Found, Inbox, Invitation, Invitations,
    Invited, Job, JobDetail, Jobs, Link, NewInvitation, NewMessage, NewToken, Overview, Page, Results,
    SignInLink, Stored, Story, Token, Topic, Topics, UsageReport,
};
use room_core::approval::ApprovalId;
use room_core::job::JobId;
use room_core::topic::TopicId;
use room_core::{ConversationId, ParticipantId, Seq};

use super::{Client, ClientError, LONG_TIMEOUT};

const JOBS_A_PAGE: usize = 100;

/// Which of a conversation's messages to get.
#[derive(Debug, Clone, Copy)]
pub enum Stretch {
    /// The last ones before this event.
    Before(Seq),
    /// The first ones after it.
    After(Seq),
}

impl Client {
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

    /// For a customer's conversation, this has their name.
    pub async fn first_event(&self, conversation: &ConversationId) -> Result<Option<Event>, ClientError> {
        let request = self.request(Method::GET, "events?limit=1").query(&[("conversation", conversation)]);
        Ok(self.call::<Events>(request).await?.events.pop())
    }

    /// The last events of any kind before `before`, oldest first.
    pub async fn latest(&self, before: Seq, limit: usize) -> Result<Vec<Event>, ClientError> {
        let request = self.request(Method::GET, &format!("events?before={before}&limit={limit}"));
        Ok(self.call::<Events>(request).await?.events)
    }

    /// What a chat window shows, oldest first. The conversation has no more that way once a page is empty.
    pub async fn chat(
        &self,
        conversation: &ConversationId,
        topic: Option<TopicId>,
        stretch: Stretch,
        limit: usize,
    ) -> Result<Vec<Event>, ClientError> {
        let bound = match stretch {
            Stretch::Before(seq) => format!("before={seq}"),
            Stretch::After(seq) => format!("after={seq}"),
        };
        let route = format!("conversations/{conversation}/messages?{bound}&limit={limit}");
        Ok(self.call::<Events>(self.request(Method::GET, &route).query(&[("topic", topic)])).await?.events)
    }

    pub async fn flow(&self, round: Seq) -> Result<Flow, ClientError> {
        self.call(self.request(Method::GET, &format!("rounds/{round}"))).await
    }

    /// In Markdown.
    pub async fn story(&self) -> Result<String, ClientError> {
        Ok(self.call::<Story>(self.request(Method::GET, "story")).await?.markdown)
    }

    pub async fn invite(&self, request: &NewInvitation) -> Result<Invited, ClientError> {
        self.call(self.request(Method::POST, "invitations").json(request)).await
    }

    /// Those that are open.
    pub async fn invitations(&self) -> Result<Vec<Invitation>, ClientError> {
        Ok(self.call::<Invitations>(self.request(Method::GET, "invitations")).await?.invitations)
    }

    pub async fn revoke_invitation(&self, id: u32) -> Result<Seq, ClientError> {
        Ok(self.call::<Stored>(self.request(Method::DELETE, &format!("invitations/{id}"))).await?.seq)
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

    /// Those that ended last, and on the first page all that are open.
    pub async fn job_page(&self, page: &Page) -> Result<Jobs, ClientError> {
        self.call(self.request(Method::GET, "jobs").query(page)).await
    }

    /// All of them, oldest first.
    pub async fn jobs(&self) -> Result<Vec<Job>, ClientError> {
        let (mut all, mut page) = (BTreeMap::new(), Page { limit: Some(JOBS_A_PAGE), ..Page::default() });
        loop {
            let Jobs { jobs, earlier } = self.job_page(&page).await?;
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

    pub async fn link(&self) -> Result<SignInLink, ClientError> {
        self.link_for(None).await
    }

    /// Only an owner gets one for someone else.
    pub async fn link_for(&self, person: Option<&ParticipantId>) -> Result<SignInLink, ClientError> {
        self.call(self.request(Method::POST, "links").query(&[("name", person)])).await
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

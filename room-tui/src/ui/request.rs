//! What the app asks of the room.

use room_core::api::{
    Approval, Decision, Event, Flow, Found, Inbox, Invitation, Invited, JobDetail, Jobs, Kind, NewInvitation,
    Overview, Page, Topic, UsageReport,
};
use room_core::approval::ApprovalId;
use room_core::job::JobId;
use room_core::topic::TopicId;
use room_core::{ConversationId, Role, Seq};

use crate::{Client, ClientError, Stretch};

const CHAT_PAGE: usize = 60;
const UNREAD_PAGE: usize = 40;
const ACTIVITY_PAGE: usize = 500;

/// A conversation, or one topic of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub conversation: ConversationId,
    pub topic: Option<TopicId>,
}

impl From<ConversationId> for Scope {
    fn from(conversation: ConversationId) -> Self {
        Self { conversation, topic: None }
    }
}

/// A request that changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    Overview,
    Approvals,
    Inbox,
    Usage,
    Story,
    Invitations,
    Earlier(Scope, Seq),
    Later(Scope, Seq),
    /// A conversation's last messages, to count those that are unread.
    Unread(ConversationId),
    /// How a customer calls themselves.
    Name(ConversationId),
    Activity(Seq),
    Jobs(Option<Seq>),
    Job(JobId),
    Flow(Seq),
    Topics(usize),
    Search(String, usize),
}

#[derive(Debug)]
pub enum Answer {
    Overview(Box<Overview>),
    Approvals(Vec<Approval>),
    Inbox(Inbox),
    Usage(UsageReport),
    Story(String),
    Invitations(Vec<Invitation>),
    Events(Vec<Event>),
    Name(Option<String>),
    Jobs(Jobs),
    Job(Box<JobDetail>),
    Flow(Flow),
    Topics(Vec<Topic>),
    Found(Vec<Found>),
}

impl Query {
    pub async fn ask(self, client: &Client) -> Result<Answer, ClientError> {
        let first = |limit| Page { limit: Some(limit), ..Page::default() };
        let chat = async |scope: Scope, stretch, limit| {
            client.chat(&scope.conversation, scope.topic, stretch, limit).await.map(Answer::Events)
        };
        Ok(match self {
            Self::Overview => Answer::Overview(client.overview().await?.into()),
            Self::Approvals => Answer::Approvals(client.approvals().await?),
            Self::Inbox => Answer::Inbox(client.inbox().await?),
            Self::Usage => Answer::Usage(client.usage(1).await?),
            Self::Story => Answer::Story(client.story().await?),
            Self::Invitations => Answer::Invitations(client.invitations().await?),
            Self::Earlier(scope, seq) => chat(scope, Stretch::Before(seq), CHAT_PAGE).await?,
            Self::Later(scope, seq) => chat(scope, Stretch::After(seq), CHAT_PAGE).await?,
            Self::Unread(id) => chat(id.into(), Stretch::Before(Seq(u64::MAX)), UNREAD_PAGE).await?,
            Self::Name(id) => {
                let opening = client.first_event(&id).await?.filter(|it| it.kind == Kind::Opened);
                Answer::Name(opening.and_then(|it| Some(it.text?.to_string())))
            }
            Self::Activity(before) => Answer::Events(client.latest(before, ACTIVITY_PAGE).await?),
            Self::Jobs(before) => Answer::Jobs(client.job_page(&Page { before, ..Page::default() }).await?),
            Self::Job(id) => Answer::Job(client.job(id).await?.into()),
            Self::Flow(round) => Answer::Flow(client.flow(round).await?),
            Self::Topics(limit) => Answer::Topics(client.topics(&first(limit)).await?),
            Self::Search(words, limit) => Answer::Found(client.search(&words, &first(limit)).await?),
        })
    }
}

/// A request that is made once, when a person asks for it.
#[derive(Debug, Clone)]
pub enum Action {
    Decide(ApprovalId, Decision),
    Invite(Role),
    Revoke(u32),
}

impl Action {
    /// Gives the invitation, if it makes one.
    pub async fn take(self, client: &Client) -> Result<Option<Invited>, ClientError> {
        match self {
            Self::Decide(id, decision) => client.decide(id, &decision).await.map(|_| None),
            Self::Invite(role) => {
                client.invite(&NewInvitation { role: Some(role), ..NewInvitation::default() }).await.map(Some)
            }
            Self::Revoke(id) => client.revoke_invitation(id).await.map(|_| None),
        }
    }
}

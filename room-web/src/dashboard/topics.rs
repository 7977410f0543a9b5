//! The pane of a conversation's topics, and what says elsewhere on the page that one is open.

use maud::{Markup, html};
use room_core::api::{Page, Topic};
use room_core::{Refusal, Role, Seq};
use room_runtime::{Error, Seat};

use super::view::{Choice, View};
use super::{summary, time};

/// How many topics are listed at a time.
const LISTED: usize = 30;

pub struct Pane {
    view: View,
    role: Role,
    listed: Vec<Topic>,
    /// Where the next list starts, if there is one.
    older: Option<Seq>,
    open: Option<Topic>,
    summarizes: bool,
}

impl Pane {
    /// Two queries at most, however much was said.
    pub async fn of(seat: &Seat, view: &View, role: Role) -> Result<Self, Error> {
        let conversation = Some(view.conversation.clone());
        let page = Page { conversation, before: view.choice.older, limit: Some(LISTED + 1) };
        let mut listed = match seat.topics(&page).await {
            // Its customer was just forgotten, and the socket must stay open to tell the page so.
            Err(Error::Refused(Refusal::UnknownConversation { .. })) => Vec::new(),
            listed => listed?,
        };
        let older = (listed.len() > LISTED).then(|| listed[LISTED - 1].last);
        listed.truncate(LISTED);
        let open = match view.choice.topic {
            Some(id) => view.topic(seat, id).await?,
            None => None,
        };
        let summarizes = seat.room().read(|room| room.settings().summarizes());
        Ok(Self { view: view.clone(), role, listed, older, open, summarizes })
    }

    pub fn aside(&self) -> Markup {
        html! {
            aside #topics popover aria-label="Topics" {
                .top {
                    h2 { "Topics" }
                    button.quiet.narrow type="button" popovertarget="topics" aria-label="Close the topics" { "✕" }
                }
                nav.listing aria-label="Topics" {
                    #listed { @for topic in &self.listed { (self.row(topic)) } }
                    (self.pager())
                }
                .about { (self.summary()) }
            }
            @if self.role >= Role::Member { (dialogs()) }
            script type="module" src="/assets/topics.js" {}
        }
    }

    /// Rows come with an order that names them, so that a message costs one row.
    pub fn fragments(&self) -> impl Iterator<Item = Markup> {
        let order: Vec<_> = self.listed.iter().map(|topic| format!("topic-{}", topic.id)).collect();
        let order = html! { i data-order=(order.join(" ")) data-of="listed" {} };
        let rows = self.listed.iter().map(|topic| self.row(topic));
        rows.chain([order, self.pager(), self.summary(), self.bar(), self.hint()])
    }

    /// Over the chat.
    pub fn bar(&self) -> Markup {
        html! {
            #filter data-part {
                @if let Some(topic) = &self.open {
                    a.outlined href=(self.view.href(None, None)) data-view { "← All messages" }
                    bdi.name title=(topic.title) { (topic.title) }
                    (summary::state(topic))
                }
            }
        }
    }

    /// Over the composer.
    pub fn hint(&self) -> Markup {
        html! { p #destination data-part { @if let Some(topic) = &self.open { "Writing in " bdi { (topic.title) } } } }
    }

    fn row(&self, topic: &Topic) -> Markup {
        let Topic { id, title, messages, at, .. } = topic;
        let current = (self.view.choice.topic == Some(*id)).then_some("page");
        html! {
            a.topic id={ "topic-" (id) } href=(self.view.href(Some(*id), None)) aria-current=[current]
                data-view data-part data-into="listed" {
                bdi.title title=(title) data-title-of=(id) { (title) }
                span.facts { (summary::state(topic)) span { (messages) " message" @if *messages != 1 { "s" } } (time::age(*at)) }
            }
        }
    }

    fn pager(&self) -> Markup {
        let View { conversation, choice } = &self.view;
        let link = |older, label| {
            html! { a.quiet href=(Choice { older, at: None, ..*choice }.href(conversation)) data-list { (label) } }
        };
        html! {
            #pager data-part {
                @if choice.older.is_some() { (link(None, "← Latest topics")) }
                @else if self.listed.is_empty() { p { "No topics yet. Messages are sorted into them as they are written." } }
                @if self.older.is_some() { (link(self.older, "Older topics →")) }
            }
        }
    }

    fn summary(&self) -> Markup {
        html! {
            section #summary data-part aria-label="Summary" {
                @if let Some(topic) = &self.open {
                    (summary::of(topic, &self.view, self.role))
                    @if !self.summarizes { (summary::offer(self.role)) }
                }
            }
        }
    }
}

/// Never redrawn, since someone may be typing in them.
fn dialogs() -> Markup {
    html! {
        form #renaming popover {
            label for="title" { "Rename the topic" }
            .field { input #title required autofocus autocomplete="off" dir="auto" maxlength="80"; button { "Rename" } }
        }
        form #filing popover {
            label for="wanted" {}
            small {}
            .field { input #wanted autofocus autocomplete="off" dir="auto" placeholder="Find a topic"; }
            #targets {}
        }
        script type="module" src="/assets/filing.js" {}
    }
}

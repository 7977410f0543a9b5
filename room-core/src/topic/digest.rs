//! The row that a store keeps for each topic, so that listing topics never reads their messages.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::gist::{Gist, TITLE_CHARS};
use super::summary::MAX_POINTS;
use super::{AGENT, Point, Summary, TopicId};
use crate::access::Audience;
use crate::approval::{ApprovalId, Ruling, Verdict};
use crate::budget::Tally;
use crate::chat::Form;
use crate::text::{one_line, shorten};
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Role, Seq};

const MAX_PARTICIPANTS: usize = 50;
const REASON_CHARS: usize = 300;

/// The fold of a topic's events. It quotes them, so it is erased with its conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub id: TopicId,
    pub conversation: ConversationId,
    /// Who may see all of the topic. A customer sees only part of theirs.
    pub audience: Audience,
    pub first: Seq,
    /// The last message, and its time.
    pub last: Seq,
    pub(crate) at: Timestamp,
    pub(crate) messages: u32,
    pub(crate) participants: Vec<ParticipantId>,
    pub(crate) spent: Tally,

    /// A person's title, and the topic that it was given to.
    name: Option<(TopicId, String)>,
    /// The first sentence that names a subject, and the first of all.
    subject: Option<String>,
    start: Option<String>,
    /// The agent's, and the event that it was written after.
    pub(crate) summary: Option<(Summary, Seq)>,
    /// Why the agent's last try gave none.
    pub(crate) trouble: Option<String>,

    pub(crate) decisions: Vec<(Seq, Settled)>,
    /// What the last message asks.
    pub(crate) question: Option<Point>,
    /// Why turns of the last round ended without a reply.
    pub(crate) failures: Vec<Point>,
    pub(crate) ticket: Option<(u32, Point)>,
}

/// A decision that the log shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Settled {
    Stated(String),
    Ruled(ApprovalId, Ruling),
    Answered(ParticipantId),
}

impl Digest {
    /// Takes a topic's next event.
    pub fn fold(digest: &mut Option<Self>, event: &Event) {
        if digest.is_none() {
            *digest = Self::before(event);
        }
        digest.iter_mut().for_each(|digest| digest.add(event));
    }

    /// The same, for making a digest anew after a [`super::Refiling`]. The agent's summary no longer holds.
    pub fn refold(digest: &mut Option<Self>, event: &Event) {
        if Self::heeds(event) {
            Self::fold(digest, event);
        }
        digest.iter_mut().for_each(|digest| (digest.summary, digest.trouble) = (None, None));
    }

    /// Whether this event can change its topic's digest.
    pub fn heeds(event: &Event) -> bool {
        let is_news = matches!(event.fact, Fact::Named { .. } | Fact::Summarized { .. } | Fact::Ended { .. });
        event.place.topic.is_some()
            && !event.place.audience.is_personal()
            && (is_news || event.fact.shelf().is_some())
    }

    /// Whether all of its messages have been moved away. Then the topic is no more.
    pub fn is_empty(&self) -> bool {
        self.messages == 0
    }

    pub fn title(&self) -> &str {
        let written = self.summary.as_ref().map(|(summary, _)| &summary.title);
        let titles =
            [self.name.as_ref().map(|(_, name)| name), written, self.subject.as_ref(), self.start.as_ref()];
        titles.into_iter().flatten().next().map_or("…", |title| title)
    }

    fn before(event: &Event) -> Option<Self> {
        let conversation = event.place.conversation.clone()?;
        let audience = &event.place.audience;
        Some(Self {
            id: event.place.topic?,
            audience: if audience.is_customers() {
                Audience::desk_of(&conversation)
            } else {
                audience.clone()
            },
            conversation,
            first: event.seq,
            last: event.seq,
            at: event.at,
            messages: 0,
            participants: Vec::new(),
            spent: Tally::default(),
            name: None,
            subject: None,
            start: None,
            summary: None,
            trouble: None,
            decisions: Vec::new(),
            question: None,
            failures: Vec::new(),
            ticket: None,
        })
    }

    fn add(&mut self, event: &Event) {
        let about = event.place.parent.unwrap_or(event.seq);
        let reason = || shorten(&one_line(event.text()), REASON_CHARS);
        if let Some(speaker) = event.fact.speaker() {
            self.add_message(speaker, event);
        }
        match &event.fact {
            // Of two that were merged, the name of the one merged into.
            Fact::Named { topic, .. }
                if *topic == self.id || self.name.as_ref().is_none_or(|(of, _)| *of != self.id) =>
            {
                self.name = Some((*topic, event.text().into()));
            }
            Fact::Summarized { after } => self.summary = Summary::of(event).map(|summary| (summary, *after)),
            Fact::Ended { agent, spent, .. } => {
                self.spent = self.spent + *spent;
                if *agent == AGENT {
                    self.trouble = event.text.is_some().then(reason);
                }
            }
            Fact::Noticed(NoticeKind::Limit | NoticeKind::Failure) => {
                keep_last(&mut self.failures, Point { text: reason(), messages: vec![about] });
            }
            Fact::Decided { id, ruling, .. }
                if matches!(ruling.verdict, Verdict::Approved | Verdict::Rejected) =>
            {
                keep_last(&mut self.decisions, (about, Settled::Ruled(*id, ruling.clone())));
            }
            Fact::Answered { by, is_edited: None } => {
                keep_last(&mut self.decisions, (event.seq, Settled::Answered(by.clone())));
            }
            Fact::Ticketed { id, .. } if self.ticket.as_ref().is_none_or(|(known, _)| known != id) => {
                self.ticket = Some((*id, Point { text: reason(), messages: vec![about] }));
            }
            _ => {}
        }
    }

    fn add_message(&mut self, speaker: &ParticipantId, event: &Event) {
        self.first = if self.is_empty() { event.seq } else { self.first };
        (self.last, self.at, self.messages) = (event.seq, event.at, self.messages.saturating_add(1));
        if self.participants.len() < MAX_PARTICIPANTS && !self.participants.contains(speaker) {
            self.participants.push(speaker.clone());
        }
        let gist = Gist::of(event.text());
        let (is_persons, is_teams) = match event.fact {
            Fact::Posted { role, .. } => (true, role > Role::Customer),
            _ => (false, false),
        };
        if is_persons && self.subject.is_none() {
            self.subject = gist.subject();
            let file = || event.files.first().map(|file| shorten(&file.name, TITLE_CHARS));
            self.start = self.start.take().or_else(|| gist.start()).or_else(file);
        }
        if matches!(event.fact, Fact::Posted { form: Form::Edit, .. }) {
            self.decisions.retain(|(seq, _)| Some(*seq) != event.place.parent);
        }
        if let Some(decision) = gist.decision().filter(|_| is_teams) {
            keep_last(&mut self.decisions, (event.seq, Settled::Stated(decision)));
        }
        if is_persons || matches!(event.fact, Fact::Answered { .. }) {
            self.failures.clear();
        }
        // Whether a customer awaits an answer is the desk's to say.
        let asks = is_teams || matches!(event.fact, Fact::Replied { .. });
        self.question =
            gist.question().filter(|_| asks).map(|text| Point { text, messages: vec![event.seq] });
    }
}

fn keep_last<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
    list.drain(..list.len().saturating_sub(MAX_POINTS));
}

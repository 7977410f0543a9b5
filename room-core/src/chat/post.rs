//! A person's message, and whom it calls.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::access::Audience;
use crate::mention::{ALL, Prose, means_all};
use crate::room::Decision;
use crate::topic::TopicId;
use crate::turn::Call;
use crate::{
    ConversationId, Event, Fact, MAX_MESSAGE_BYTES, NoticeKind, ParticipantId, Phrase, Place, Post, Refusal,
    Role, Room, Seq, attachment, phrase, spelling,
};

/// How many unknown names in one message are checked for a slip.
const NAMES_CHECKED: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Message,
    /// A new wording of its parent. It calls nobody and runs nothing.
    Edit,
    /// The words of its parent's voice note. The same goes for it.
    Transcript,
}

impl Form {
    pub(crate) fn is_message(&self) -> bool {
        *self == Self::Message
    }
}

#[derive(Default)]
struct Addressees {
    agents: Vec<ParticipantId>,
    /// For the author alone.
    hint: Option<Phrase>,
}

impl<'a> Decision<'a> {
    pub(crate) fn post(&mut self, post: Post) -> Result<(), Refusal> {
        let role = self.room.role(&post.author)?;
        let parent = self.check_post(&post)?;
        let command = if role == Role::Customer { None } else { super::parse(&post.text)? };
        // Having written too much is no reason to be kept from stopping what it started.
        let stops_own_turns = command.as_ref().is_some_and(|(command, _)| command.name == "stop")
            && (self.room.turns().any(|it| it.person == post.author && it.conversation == post.conversation)
                || self.room.jobs().any(|job| job.author == post.author));
        // Telegram has told its user that the message is sent, and a night's backlog comes all at once.
        if !stops_own_turns && self.origin.is_none() {
            self.room.check_pace(&post.author, self.now)?;
        }
        if let Some((command, rest)) = command {
            return self.obey(command, rest, &post, role);
        }
        if self.room.is_private(&post.conversation) {
            role.require(Role::Member, phrase!("to-use", command = "build"))?;
            if !post.files.is_empty() {
                return Err(phrase!("job-takes-no-files").into());
            }
            return self.build(&post.author, &post.conversation, &post.text).map(drop);
        }
        let Addressees { agents, hint } = match role {
            Role::Customer => Addressees::default(),
            _ => self.room.addressees(&post, role, parent),
        };
        let (author, place) = (post.author.clone(), self.room.place(&post.conversation));
        let (seq, topic) = self.write(post, role, Form::Message);
        let answers = Place { round: Some(seq), parent: Some(seq), topic: Some(topic), ..place };
        if let Some(hint) = hint {
            self.notice(
                Place { audience: Audience::person(&author), ..answers.clone() },
                NoticeKind::Info,
                &hint,
            );
        }
        for agent in agents {
            self.call(
                answers.clone(),
                Call { agent, caller: author.clone(), person: author.clone(), role, depth: 1, duty: None },
            );
        }
        Ok(())
    }

    /// Stores a post that has been checked.
    pub(crate) fn write(&mut self, mut post: Post, role: Role, form: Form) -> (Seq, TopicId) {
        self.keep(&post.author, role, &mut post.files);
        let seq = self.room.seq().next();
        let audience = self.room.audience(&post.conversation, role == Role::Customer);
        let topic = self.topic_for(&post);
        let here = Place::at(&post.conversation, audience);
        let place = Place { round: Some(seq), parent: post.parent, topic: Some(topic), ..here };
        let posted = Fact::Posted { author: post.author.clone(), role, form };
        self.record(place, posted, Some(post.text.as_str().into()), post.files.clone());
        self.transcribe(&post, role, seq);
        if self.room.wait(&post.conversation).is_some_and(|wait| wait.last() == seq) {
            self.hear_customer(&post.author, &post.conversation, form);
        }
        (seq, topic)
    }

    /// Gives the message that it replies to.
    pub(crate) fn check_post(&self, post: &Post) -> Result<Option<&'a Event>, Refusal> {
        self.room.conversation(&post.author, &post.conversation)?;
        attachment::check_files(&post.files)?;
        if post.text.len() > MAX_MESSAGE_BYTES {
            return Err(Refusal::TooLong);
        }
        if post.text.trim().is_empty() && post.files.is_empty() {
            return Err(Refusal::Empty);
        }
        self.check_topic(post)?;
        match post.parent.map(|seq| self.read(seq)).transpose()? {
            Some(parent) if !self.room.may_reply_to(&post.author, &post.conversation, parent) => {
                Err(Refusal::UnknownMessage)
            }
            parent => Ok(parent),
        }
    }
}

impl Room {
    pub(crate) fn may_reply_to(
        &self,
        author: &ParticipantId,
        conversation: &ConversationId,
        event: &Event,
    ) -> bool {
        event.fact.speaker().is_some()
            && event.text.is_some()
            && !self.is_forgotten(event)
            && event.place.conversation.as_ref() == Some(conversation)
            && self.audiences(author).is_ok_and(|held| held.includes(&event.place.audience))
    }

    /// Those mentioned; or else the agent replied to; or else the role's route, unless the message is
    /// plainly meant for someone else.
    fn addressees(&self, post: &Post, role: Role, parent: Option<&Event>) -> Addressees {
        let agents = &self.settings.agents;
        let route = self.settings.route(role);
        let mut found = Addressees::default();
        let prose = Prose::of(&post.text);
        let mut strangers = Vec::new();
        let mut names_someone = false;
        let mut seen = HashSet::new();
        for name in prose.mentions().iter().map(|mention| mention.name).filter(|name| seen.insert(*name)) {
            if means_all(name) && role < Role::Member {
                found.hint = Some(phrase!("guests-call-by-name"));
            } else if means_all(name) || agents.contains_key(name) {
                let named = agents.keys().filter(|agent| means_all(name) || **agent == name);
                let new: Vec<_> = named.filter(|agent| !found.agents.contains(agent)).cloned().collect();
                found.agents.extend(new);
            } else if !self.is_reader(name, &post.conversation) {
                strangers.push(name);
                continue;
            }
            names_someone = true;
        }
        found.hint = found
            .hint
            .or_else(|| strangers.iter().take(NAMES_CHECKED).find_map(|name| self.hint_for(name, post)));

        if !names_someone && found.hint.is_none() {
            let is_note = self.customer_of(&post.conversation).is_some();
            // A reply to a draft is a remark about it, not a request for another.
            let parent = parent.filter(|parent| !matches!(parent.fact, Fact::Proposed { .. }));
            let implied = match parent.and_then(|parent| parent.fact.speaker()) {
                Some(speaker) if *speaker != post.author => {
                    Some(speaker).filter(|it| agents.contains_key(*it))
                }
                _ => route.filter(|_| !is_note),
            };
            found.agents.extend(implied.cloned());
        }
        found
    }

    fn hint_for(&self, name: &str, post: &Post) -> Option<Phrase> {
        if self.settings.removed_agents.iter().any(|agent| *agent == name) {
            return Some(phrase!("agent-is-off", name = name));
        }
        let people = self.readers(&post.conversation).map(|(person, _)| person);
        let names = self.settings.agents.keys().chain(people).map(|id| &**id);
        let meant = spelling::nearest(name, names.chain(ALL))?;
        Some(phrase!("mention-slip", name = name, meant = meant))
    }
}

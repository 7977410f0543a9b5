//! A person's message, and whom it calls.

use std::collections::HashSet;

use crate::access::Audience;
use crate::mention::{ALL, Prose, means_all};
use crate::room::Decision;
use crate::turn::Call;
use crate::{Fact, MAX_MESSAGE_BYTES, NoticeKind, ParticipantId, Place, Post, Refusal, Role, Room, spelling};

/// How many unknown names in one message are checked for a slip.
const NAMES_CHECKED: usize = 20;

#[derive(Default)]
struct Addressees {
    agents: Vec<ParticipantId>,
    /// For the author alone.
    hint: Option<String>,
}

impl Decision<'_> {
    pub(crate) fn post(&mut self, post: Post) -> Result<(), Refusal> {
        let role = self.room.role(&post.author)?;
        self.room.check_post(&post)?;
        let command = if role == Role::Customer { None } else { super::commands::parse(&post.text)? };
        // Having written too much is no reason to be kept from stopping what it started.
        let stops_own_turns = command.as_ref().is_some_and(|(command, _)| command.name == "stop")
            && self.room.turns().any(|it| it.person == post.author && it.conversation == post.conversation);
        if !stops_own_turns {
            self.room.check_pace(&post.author, self.now)?;
        }
        if let Some((command, words)) = command {
            return self.obey(command, &words, &post, role);
        }
        let Addressees { agents, hint } = self.room.addressees(&post, role);
        let Post { author, conversation, text, parent } = post;

        let seq = Some(self.room.seq().next());
        let answers = Place {
            audience: self.room.audience(&conversation, false),
            conversation: Some(conversation.clone()),
            round: seq,
            parent: seq,
        };
        let place = Place {
            audience: self.room.audience(&conversation, role == Role::Customer),
            parent: parent.map(|parent| parent.seq),
            ..answers.clone()
        };
        self.say(place, Fact::Posted { author: author.clone(), role }, text);
        if let Some(hint) = hint {
            self.notice(
                Place { audience: Audience::person(&author), ..answers.clone() },
                NoticeKind::Info,
                hint,
            );
        }
        for agent in agents {
            self.call(
                answers.clone(),
                Call { agent, caller: author.clone(), person: author.clone(), role, depth: 1 },
            );
        }
        Ok(())
    }
}

impl Room {
    fn check_post(&self, post: &Post) -> Result<(), Refusal> {
        self.conversation(&post.author, &post.conversation)?;
        if post.text.len() > MAX_MESSAGE_BYTES {
            return Err(Refusal::TooLong);
        }
        if post.text.trim().is_empty() {
            return Err(Refusal::Empty);
        }
        if let Some(parent) = &post.parent {
            let fits = parent.fact.speaker().is_some()
                && parent.place.conversation.as_ref() == Some(&post.conversation)
                && self.audiences(&post.author)?.includes(&parent.place.audience);
            if !fits {
                return Err(Refusal::UnknownParent);
            }
        }
        Ok(())
    }

    /// Those mentioned; or else the agent replied to; or else the role's route, unless the message is
    /// plainly meant for someone else.
    fn addressees(&self, post: &Post, role: Role) -> Addressees {
        let agents = &self.settings.agents;
        let route = self.settings.route(role);
        if role == Role::Customer {
            return Addressees { agents: route.into_iter().cloned().collect(), hint: None };
        }

        let mut found = Addressees::default();
        let prose = Prose::of(&post.text);
        let mut strangers = Vec::new();
        let mut names_someone = false;
        let mut seen = HashSet::new();
        for name in prose.mentions().iter().map(|mention| mention.name).filter(|name| seen.insert(*name)) {
            if means_all(name) && role < Role::Member {
                found.hint = Some("Guests call agents by name, not with `@all`.".into());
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
            let is_note = self.state.roster.customer_of(&post.conversation).is_some();
            let implied = match post.parent.as_ref().and_then(|parent| parent.fact.speaker()) {
                Some(speaker) if *speaker != post.author => {
                    Some(speaker).filter(|it| agents.contains_key(*it))
                }
                _ => route.filter(|_| !is_note),
            };
            found.agents.extend(implied.cloned());
        }
        found
    }

    fn hint_for(&self, name: &str, post: &Post) -> Option<String> {
        if self.settings.removed_agents.iter().any(|agent| *agent == name) {
            return Some(format!("`@{name}` is turned off in this room, so it was not called."));
        }
        let people = self.readers(&post.conversation).map(|(person, _)| person);
        let names = self.settings.agents.keys().chain(people).map(|id| &**id);
        let meant = spelling::nearest(name, names.chain(ALL))?;
        Some(format!("Nobody here is called `@{name}`. Did you mean `@{meant}`?"))
    }
}

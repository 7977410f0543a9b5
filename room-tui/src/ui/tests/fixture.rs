//! A room that answers from lists.

use room_core::api::{Approval, Event, Flow, Found, Invited, Job, JobDetail, Jobs, Overview, Topic};
use room_core::{Role, Seq};
use serde_json::{Value, json};

use super::{parse, said, with};
use crate::ui::request::{Answer, Query, Scope};

pub const NOW: &str = "2027-01-02T10:30:00Z";
const THEN: &str = "2027-01-02T10:00:00Z";
const TOMORROW: &str = "2027-01-03T10:00:00Z";
const PAGE: usize = 60;
const DIFF: &str = "diff --git a/src/theme.rs b/src/theme.rs\n--- a/src/theme.rs\n+++ b/src/theme.rs\n@@ -1,3 +1,4 @@\n \
                    pub enum Theme {\n-    Plain,\n+    Light,\n+    Dark,\n }\n";

pub struct Played {
    pub role: Role,
    pub conversations: Vec<String>,
    pub log: Vec<Event>,
    pub approvals: Vec<Approval>,
    pub jobs: Vec<Job>,
    /// Stands in the room's name, titles, paths, summaries and the story.
    pub flavor: String,
}

pub fn job(id: u32, author: &str, state: &str, title: &str) -> Value {
    json!({
        "id": id, "author": author, "state": state, "agent": "claude", "kind": "change", "asked": THEN, "prompt": 1,
        "title": title, "description": "", "more_files": 0, "overlaps": [],
        "files": [{ "path": "src/theme.rs", "added": 2, "removed": 1 }],
    })
}

pub fn approval(id: u32, kind: &str, text: &str) -> Value {
    json!({ "id": id, "kind": kind, "text": text, "at": THEN, "expires": TOMORROW, "words": [], "earlier": 0, "may_decide": true })
}

pub fn draft(id: u32, text: &str) -> Value {
    let words = with(said("tg-42", "tg-42", "Where is my order?"), json!({ "seq": 1, "at": THEN }));
    let fields = json!({ "conversation": "tg-42", "name": "Marta", "author": "claude", "words": [words], "sources": ["Shipping"] });
    with(approval(id, "draft", text), fields)
}

pub fn knock(id: u32) -> Value {
    approval(id, "knock", "Carla asks to join as a member. Admit them only if they see `amber falcon river`.")
}

pub fn invited(reach: &str) -> Invited {
    let url = "https://192.168.1.20:4600/join/mT3x9QpLw2Zr8KfV0aYh1g#c2VjcmV0LXBpbi1vZi0x";
    parse(json!({
        "id": 1, "code": "KWRB", "role": "member", "expires": TOMORROW, "admitted": ["bo"],
        "url": url, "server": "192.168.1.20:4600", "reach": reach,
    }))
}

impl Played {
    pub fn empty(role: Role) -> Self {
        let conversations = match role {
            Role::Guest | Role::Customer => vec!["general"],
            Role::Member => vec!["general", "design", "jobs-ana"],
            _ => vec!["general", "design", "jobs-ana", "tg-42"],
        };
        let conversations = conversations.into_iter().map(Into::into).collect();
        Self { role, conversations, log: vec![], approvals: vec![], jobs: vec![], flavor: String::new() }
    }

    pub fn team(role: Role) -> Self {
        let mut room = Self::empty(role);
        let answer = "Two steps:\n\n1. Move the colours into **variables**.\n2. Add a `Theme`:\n\n```rust\nenum Theme { Light, Dark }\n```";
        let file = json!({ "name": "mock-up.png", "media_type": "image/png", "size": 48_000 });
        let events = [
            with(said("bo", "general", "@claude how would we add a dark theme?"), json!({ "files": [file] })),
            json!({ "type": "tool", "turn": 1, "agent": "claude", "tool": "search", "text": "theme\n3 results", "parent": 1 }),
            with(said("claude", "general", answer), json!({ "turn": 1, "parent": 1 })),
            with(said("ana", "general", "Good. 暗いテーマ it is 🌙"), json!({ "parent": 3 })),
        ];
        for event in events {
            room.store(with(event, json!({ "conversation": "general", "round": 1, "topic": 1 })));
        }
        if role >= Role::Member {
            room.store(with(
                said("ana", "jobs-ana", "Add a dark theme"),
                json!({ "label": "prompt", "job": 3 }),
            ));
            room.jobs = parse(json!([
                with(
                    job(1, "bo", "landed", "Show the total in the cart"),
                    json!({ "commit": "a".repeat(40), "checked": true })
                ),
                with(
                    job(2, "ana", "failed", "Rename the settings"),
                    json!({ "reason": "The check failed twice." })
                ),
                job(3, "ana", "agent", "Add a dark theme"),
            ]));
        }
        room
    }

    pub fn seq(&self) -> Seq {
        Seq(self.log.len() as u64)
    }

    pub fn store(&mut self, event: Value) -> Event {
        self.log.push(parse(with(event, json!({ "seq": self.seq().next(), "at": THEN }))));
        self.log[self.log.len() - 1].clone()
    }

    pub fn propose(&mut self, approval: Value) -> Event {
        self.approvals.push(parse(approval.clone()));
        self.store(with(approval, json!({ "type": "approval", "state": "pending", "by": "claude" })))
    }

    pub fn overview(&self) -> Overview {
        let is_team = self.role >= Role::Member;
        let people = [json!({ "id": "ana", "role": self.role }), json!({ "id": "bo", "role": "member" })];
        parse(json!({
            "name": format!("Acme{}", self.flavor), "seq": self.seq(), "you": "ana", "role": self.role,
            "conversations": self.conversations, "private": is_team.then_some("jobs-ana"),
            "agents": [{ "id": "claude", "role": "writes code", "working": false }],
            "people": if is_team { &people[..] } else { &[] }, "turns": [],
        }))
    }

    fn chat(&self, scope: &Scope) -> impl DoubleEndedIterator<Item = &Event> {
        let is_in = |it: &&Event| scope.topic.is_none_or(|id| it.topic == Some(id)) && it.is_chat();
        self.log.iter().filter(|it| it.conversation.as_ref() == Some(&scope.conversation)).filter(is_in)
    }

    fn topic(&self) -> Topic {
        let point = |text: &str| json!([{ "text": format!("{text}{}", self.flavor), "messages": [1] }]);
        parse(json!({
            "id": 1, "conversation": "general", "title": format!("A dark theme{}", self.flavor), "state": "open",
            "summary": format!("The team wants a dark theme.{}", self.flavor),
            "decisions": point("Colours become variables."), "pending": point("Who picks the colours?"),
            "participants": ["bo", "claude", "ana"], "messages": 3, "first": 1, "last": 4, "at": THEN,
            "spent": { "replies": 1, "millis": 2400, "input_tokens": 900, "output_tokens": 100 },
        }))
    }

    pub fn answer(&self, query: &Query) -> Answer {
        let last = |events: &mut dyn DoubleEndedIterator<Item = &Event>| {
            let mut page: Vec<_> = events.rev().take(PAGE).cloned().collect();
            page.reverse();
            Answer::Events(page)
        };
        match query {
            Query::Overview => Answer::Overview(self.overview().into()),
            Query::Approvals => Answer::Approvals(self.approvals.clone()),
            Query::Inbox => Answer::Inbox(parse(json!({
                "waiting": [], "more": 0, "tickets": [], "customers": [], "drafts_approved": 0, "drafts_unedited": 0,
            }))),
            Query::Usage => Answer::Usage(parse(json!({
                "today": "2027-01-02", "daily": 400, "daily_usd": 5.0, "totals": [],
                "spent": { "replies": 112, "millis": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": 0.5 },
            }))),
            Query::Story => {
                Answer::Story(format!("# Story\n\n## Cart\n\n- Show the total (job 1, bo){}\n", self.flavor))
            }
            Query::Invitations => Answer::Invitations(vec![invited("network").invitation]),
            Query::Earlier(scope, seq) => last(&mut self.chat(scope).filter(|it| it.seq < *seq)),
            Query::Later(scope, seq) => {
                Answer::Events(self.chat(scope).filter(|it| it.seq > *seq).take(PAGE).cloned().collect())
            }
            Query::Unread(id) => last(&mut self.chat(&id.clone().into())),
            Query::Name(id) => Answer::Name(Some(if *id == "tg-42" {
                format!("Marta{}", self.flavor)
            } else {
                format!("Client {id}")
            })),
            Query::Activity(seq) => last(&mut self.log.iter().filter(|it| it.seq < *seq)),
            Query::Jobs(_) => Answer::Jobs(Jobs { jobs: self.jobs.clone(), earlier: None }),
            Query::Job(id) => Answer::Job(Box::new(JobDetail {
                job: self.jobs.iter().find(|it| it.id == *id).unwrap().clone(),
                diff: DIFF.replace("Dark", &format!("Dark{}", self.flavor)),
                events: self.log.iter().filter(|it| it.job == Some(*id)).cloned().collect(),
            })),
            Query::Flow(round) => {
                let events: Vec<_> = self.log.iter().filter(|it| it.round == Some(*round)).cloned().collect();
                Answer::Flow(Flow::of(*round, &events))
            }
            Query::Topics(_) => Answer::Topics(vec![self.topic()]),
            Query::Search(words, limit) => {
                let found = self.log.iter().rev().filter_map(|event| {
                    let excerpt = event.text.as_ref()?.replace('\n', " ");
                    let marks = [excerpt.find(words)?].map(|at| at..at + words.len()).into();
                    Some(Found { event: event.clone(), excerpt, marks })
                });
                Answer::Found(found.take(*limit).collect())
            }
        }
    }
}

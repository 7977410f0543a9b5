//! A room with a fake clock. Every command in these tests passes through [`World::decide`].

use jiff::{SignedDuration, Timestamp};
use room_core::access::{CredentialKind, Digest};
use room_core::budget::{Usage, Usd};
use room_core::port::Failure;
use room_core::topic::{self, TopicId};
use room_core::turn::{Outcome, Turn};
use room_core::{Command, Event, Fact, ParticipantId, Past, Post, Refusal, Role, Room, Settings, api};

pub struct World {
    pub room: Room,
    /// What the next start reads.
    pub file: Settings,
    pub now: Timestamp,
    pub log: Vec<Event>,
}

pub fn id(name: &str) -> ParticipantId {
    name.parse().unwrap()
}

pub fn cents(cents: u64) -> Usage {
    Usage { input_tokens: 10, output_tokens: 0, cost_usd: Some(Usd::from_cents(cents)) }
}

pub fn tokens(input_tokens: u64) -> Usage {
    Usage { input_tokens, ..Usage::default() }
}

impl World {
    /// The agents are claude, codex and critic. The people are owner, and ana, mel, gus and cleo, one of each role.
    pub fn new(toml: &str) -> Self {
        let mut settings: Settings = format!("{toml}\n[agents.critic]\nengine = 'claude'").parse().unwrap();
        if !toml.contains("burst_seconds") {
            settings.desk.burst_seconds = 0;
        }
        let mut world = Self {
            room: Room::new(settings.clone()),
            file: settings,
            now: "2027-01-02T10:00:00Z".parse().unwrap(),
            log: vec![],
        };
        for (name, role) in
            [("ana", Role::Approver), ("mel", Role::Member), ("gus", Role::Guest), ("cleo", Role::Customer)]
        {
            world.issue("owner", name, Some(role), CredentialKind::Token, name).unwrap();
        }
        world
    }

    /// Checks that a refusal changes nothing, and that the old state plus the stored events is the new state.
    pub fn decide(&mut self, command: Command) -> Result<Vec<Event>, Refusal> {
        let mut replayed = self.room.clone();
        let mut past = Past::default();
        let result = loop {
            match self.room.decide_with(self.now, command.clone(), &past) {
                Err(Refusal::Unread(need)) => self.room.meet(need, &self.log, &mut past),
                result => break result,
            }
            assert_eq!(replayed.state(), self.room.state());
        };
        for event in result.iter().flatten() {
            assert_eq!(event.seq, replayed.seq().next());
            let fact = serde_json::from_str(&serde_json::to_string(&event.fact).unwrap()).unwrap();
            // Whatever a viewer can be given must have a form in the API.
            assert!(
                event.place.audience.as_str() == "internal/" || api::Event::of(event).is_some(),
                "{event:?}"
            );
            replayed.apply(&Event { fact, text: None, files: vec![], ..event.clone() });
            if let Fact::Refiled(refiling) = &event.fact {
                self.log.iter_mut().for_each(|earlier| {
                    refiling.follow(earlier.place.round.or(Some(earlier.seq)), &mut earlier.place.topic)
                });
            }
            self.log.push(event.clone());
        }
        assert_eq!(replayed.state(), self.room.state());
        result
    }

    /// Starts again from a snapshot, which must equal the replay of the whole log.
    pub fn restart(&mut self) {
        let snapshot = serde_json::from_str(&serde_json::to_string(self.room.state()).unwrap()).unwrap();
        let mut replayed = Room::new(self.file.clone());
        self.log.iter().for_each(|event| replayed.apply(event));
        assert_eq!(replayed.state(), &snapshot);
        self.room = Room::resume(self.file.clone(), snapshot);
        self.decide(Command::Recover).unwrap();
    }

    pub fn pass(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
        self.decide(Command::Tick).unwrap();
        assert!(
            self.room.next_deadline().is_none_or(|next| next > self.now),
            "a tick must clear what is due"
        );
    }

    pub fn issue(
        &mut self,
        by: &str,
        to: &str,
        role: Option<Role>,
        kind: CredentialKind,
        secret: &str,
    ) -> Result<Vec<Event>, Refusal> {
        self.decide(Command::Issue { by: id(by), person: id(to), role, kind, digest: Digest::of(secret) })
    }

    pub fn post(&mut self, author: &str, conversation: &str, text: &str) -> Result<Vec<Event>, Refusal> {
        self.decide(
            Post { conversation: conversation.parse().unwrap(), ..Post::new(id(author), text) }.into(),
        )
    }

    pub fn say(&mut self, text: &str) -> Vec<Event> {
        self.post("owner", "general", text).unwrap()
    }

    #[track_caller]
    pub fn turn(&self, agent: &str) -> Turn {
        self.room.running().find(|turn| turn.agent == agent).expect("that agent is running").clone()
    }

    pub fn finish(&mut self, agent: &str, usage: Usage, result: Result<&str, Failure>) -> Vec<Event> {
        self.decide(Command::Finish { turn: self.turn(agent), usage, result: result.map(Into::into) })
            .unwrap()
    }

    pub fn reply(&mut self, agent: &str, text: &str) -> Vec<Event> {
        self.finish(agent, Usage::default(), Ok(text))
    }

    /// Answers every turn, oldest first, until none is left.
    pub fn run_out(&mut self, text: &str) {
        while let Some(agent) = self.running().first().cloned() {
            self.reply(&agent, text);
        }
    }

    pub fn running(&self) -> Vec<String> {
        self.room.running().map(|turn| turn.agent.to_string()).collect()
    }

    /// As a store would keep it.
    pub fn digest(&self, topic: TopicId) -> Option<topic::Digest> {
        let mut digest = None;
        let events =
            self.log.iter().filter(|event| event.place.topic == Some(topic) && topic::Digest::heeds(event));
        events.for_each(|event| topic::Digest::fold(&mut digest, event));
        digest
    }

    pub fn prompt(&self, turn: &Turn, history_bytes: usize) -> String {
        self.room.prompt(turn, self.digest(turn.topic.unwrap()).as_ref(), &self.log, history_bytes, self.now)
    }

    pub fn notices(&self) -> Vec<&str> {
        self.log.iter().filter(|event| matches!(event.fact, Fact::Noticed(_))).map(Event::text).collect()
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        let outcome =
            |event: &Event| if let Fact::Ended { outcome, .. } = event.fact { Some(outcome) } else { None };
        self.log.iter().filter_map(outcome).collect()
    }

    pub fn replies(&self) -> usize {
        self.log.iter().filter(|event| matches!(event.fact, Fact::Replied { .. })).count()
    }

    /// The texts that someone may read.
    pub fn read_by(&self, person: &str) -> Vec<&str> {
        let audiences = self.room.audiences(&id(person)).unwrap();
        self.log
            .iter()
            .filter(|it| audiences.includes(&it.place.audience))
            .filter_map(|it| it.text.as_deref())
            .collect()
    }
}

/// The agents that these events call, with spaces between.
pub fn called(events: &[Event]) -> String {
    let agent = |event: &Event| {
        if let Fact::Called(call) = &event.fact { Some(call.agent.to_string()) } else { None }
    };
    events.iter().filter_map(agent).collect::<Vec<_>>().join(" ")
}

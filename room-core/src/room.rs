//! The room: it holds the state, and hands each command to its subject.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::{Credentials, Roster};
use crate::budget::Ledger;
use crate::turn::Turns;
use crate::{Command, Event, Fact, NoticeKind, Place, Refusal, Seq, Settings};

/// The fold of all events. It holds only what is open, and no text. Serialised, it is a snapshot.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub(crate) seq: Seq,
    pub(crate) roster: Roster,
    pub(crate) credentials: Credentials,
    pub(crate) turns: Turns,
    pub(crate) ledger: Ledger,
}

#[derive(Debug, Clone)]
pub struct Room {
    pub(crate) settings: Arc<Settings>,
    pub(crate) state: State,
}

impl Room {
    /// A room with its owner, `general`, and the agents of `settings`.
    pub fn new(settings: impl Into<Arc<Settings>>) -> Self {
        Self::resume(settings, State::default())
    }

    /// Goes on from a snapshot. [`Room::apply`] any later events, then decide [`Command::Recover`].
    pub fn resume(settings: impl Into<Arc<Settings>>, state: State) -> Self {
        Self { settings: settings.into(), state }
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The last event's place in the log.
    pub fn seq(&self) -> Seq {
        self.state.seq
    }

    /// Carries out a command. Its events are already applied; a refusal has changed nothing.
    pub fn decide(&mut self, now: Timestamp, command: Command) -> Result<Vec<Event>, Refusal> {
        let mut decision = Decision { room: self, now, events: Vec::new() };
        match command {
            Command::Post(post) => decision.post(post)?,
            Command::Issue { by, person, role, kind, digest } => {
                decision.issue(&by, person, role, kind, digest)?
            }
            Command::SignIn { link, session } => decision.sign_in(link, session)?,
            Command::SignOut { session } => decision.sign_out(session)?,
            Command::Spend { turn, usage } => decision.spend(&turn, usage),
            Command::UseTool { turn, tool, input, output } => decision.use_tool(&turn, tool, &input, output),
            Command::Finish { turn, usage, result } => decision.finish(&turn, usage, result),
            Command::Tick => decision.stop_overdue(),
            Command::Recover => decision.recover(),
        }
        decision.advance_turns();
        Ok(decision.events)
    }

    /// Folds in an event that was decided earlier, or by another copy of this room.
    pub fn apply(&mut self, event: &Event) {
        let State { seq, roster, credentials, turns, ledger } = &mut self.state;
        *seq = event.seq;
        roster.apply(event);
        credentials.apply(event);
        turns.apply(event);
        ledger.apply(event);
    }
}

/// A command on its way to becoming events. Every check that can refuse comes before the first event.
pub(crate) struct Decision<'a> {
    pub room: &'a mut Room,
    pub now: Timestamp,
    events: Vec<Event>,
}

impl Decision<'_> {
    pub fn emit(&mut self, place: impl Into<Place>, fact: Fact) {
        self.record(place.into(), fact, None);
    }

    pub fn say(&mut self, place: impl Into<Place>, fact: Fact, text: impl Into<Arc<str>>) {
        self.record(place.into(), fact, Some(text.into()));
    }

    pub fn notice(&mut self, place: impl Into<Place>, kind: NoticeKind, text: impl Into<Arc<str>>) {
        self.say(place, Fact::Noticed(kind), text);
    }

    pub fn record(&mut self, place: Place, fact: Fact, text: Option<Arc<str>>) {
        let event = Event { seq: self.room.seq().next(), at: self.now, place, fact, text };
        self.room.apply(&event);
        self.events.push(event);
    }
}

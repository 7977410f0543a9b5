//! What an agent's answer does: it is posted, and may call other agents.

use jiff::tz::TimeZone;

use super::{Call, Outcome, Turn};
use crate::budget::{Tally, Usage};
use crate::mention::{Prose, means_all};
use crate::port::{Failure, ToolOutput};
use crate::prompt::clip;
use crate::room::Decision;
use crate::{Fact, MAX_MESSAGE_BYTES, ParticipantId, Place};

/// The whole reply of an agent that has nothing to add.
pub const SILENCE: &str = "[silent]";

/// Says why an agent cannot reply, and what to do about it.
pub fn explain(agent: &ParticipantId, failure: &Failure, zone: &TimeZone) -> String {
    let cure = match failure {
        Failure::OutOfQuota { resets_at: Some(at) } => {
            let at = at.to_zoned_datetime(zone.clone()).strftime("%H:%M %Z on %Y-%m-%d");
            format!(" until {at}. Ask again then, or ask another agent.")
        }
        Failure::OutOfQuota { resets_at: None } => ". Ask again later, or ask another agent.".into(),
        Failure::PromptTooLong => ". Send a shorter message.".into(),
        _ => String::new(),
    };
    format!("{agent} could not reply: {failure}{cure}")
}

impl Decision<'_> {
    pub(crate) fn use_tool(&mut self, turn: &Turn, tool: String, input: &str, output: ToolOutput) {
        if !self.is_open(turn) {
            return;
        }
        let agent = turn.agent.clone();
        if let Some(note) = output.note {
            self.say(turn.place(), Fact::NoteSaved { agent: agent.clone() }, note);
        }
        let text = format!("{input}\n{}", output.text);
        self.say(turn.place(), Fact::ToolUsed { turn: turn.id, agent, tool }, clip(&text, MAX_MESSAGE_BYTES));
    }

    /// A reply that is complete is delivered, even if its last tokens pass a cap: it is paid for.
    pub(crate) fn finish(&mut self, turn: &Turn, usage: Usage, result: Result<String, Failure>) {
        self.charge(turn, Tally { usage, ..Tally::default() });
        if self.is_open(turn) {
            match result.as_deref().map(str::trim_end) {
                Ok(text) if text.is_empty() || text.trim_start().eq_ignore_ascii_case(SILENCE) => {
                    self.end(turn.id, Outcome::Silent, None);
                }
                Ok(text) => self.reply(turn, &clip(text.trim_start_matches(['\r', '\n']), MAX_MESSAGE_BYTES)),
                Err(failure) => {
                    let reason = explain(&turn.agent, failure, &self.room.settings.zone());
                    self.end_with_notice(turn, Outcome::Failed, reason);
                }
            }
        }
        self.stop_overspent();
    }

    fn is_open(&self, turn: &Turn) -> bool {
        self.room.state.turns.open.get(&turn.id).is_some_and(Turn::is_running)
    }

    fn reply(&mut self, turn: &Turn, text: &str) {
        let prose = Prose::of(text);
        let confirmation = prose.only_confirms();
        self.say(
            turn.place(),
            Fact::Replied { agent: turn.agent.clone(), turn: turn.id, confirmation },
            text,
        );
        let place = Place { parent: Some(self.room.seq()), ..turn.place() };
        self.end(turn.id, Outcome::Replied, None);

        let addresses = if confirmation { Vec::new() } else { prose.addresses() };
        let is_called = |agent: &&ParticipantId| {
            let mut to_it = addresses.iter().filter(|it| **agent == it.name || means_all(it.name));
            **agent != turn.agent && to_it.any(|address| address.asks || **agent != turn.caller)
        };
        for agent in self.room.settings.clone().agents.keys().filter(is_called) {
            let call = Call {
                agent: agent.clone(),
                caller: turn.agent.clone(),
                person: turn.person.clone(),
                role: turn.role,
                depth: turn.depth + 1,
            };
            self.call(place.clone(), call);
        }
    }
}

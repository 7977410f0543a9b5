//! What an agent's answer does: it is posted, and may call other agents.

use jiff::tz::TimeZone;

use super::{Call, Outcome, Turn};
use crate::budget::{Tally, Usage};
use crate::mention::{Prose, means_all};
use crate::port::{Failure, ToolOutput};
use crate::prompt::clip;
use crate::room::Decision;
use crate::{Fact, MAX_MESSAGE_BYTES, ParticipantId, Phrase, Place, Refusal, phrase};

/// The whole reply of an agent that has nothing to add.
pub const SILENCE: &str = "[silent]";

/// How a drafting agent begins what is meant for the team.
pub const NOTE: &str = "NOTE:";

/// What an agent wrote in a turn.
#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub text: String,
    /// The headings of the answer base's entries that it was shown.
    pub sources: Vec<String>,
    /// What it left in a job's checkout.
    pub work: Option<crate::job::Work>,
}

impl<T: Into<String>> From<T> for Answer {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Says why an agent cannot reply, and what to do about it.
pub fn explain(agent: &ParticipantId, failure: &Failure, zone: &TimeZone) -> Phrase {
    let cause = match failure {
        Failure::NotInstalled { cure } => phrase!("not-installed").and(Phrase::from(cure)),
        Failure::LoggedOut { cure } => phrase!("logged-out").and(Phrase::from(cure)),
        Failure::OutOfQuota { resets_at: Some(at) } => {
            let at = at.to_zoned_datetime(zone.clone());
            phrase!(
                "out-of-quota-until",
                time = at.strftime("%H:%M %Z").to_string(),
                day = at.date().to_string()
            )
        }
        Failure::OutOfQuota { resets_at: None } => phrase!("out-of-quota"),
        Failure::PromptTooLong => phrase!("prompt-too-long"),
        Failure::Other(cause) => cause.into(),
    };
    phrase!("could-not-reply", agent = agent, cause = cause)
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
    pub(crate) fn finish(
        &mut self,
        turn: &Turn,
        usage: Usage,
        result: Result<Answer, Failure>,
    ) -> Result<(), Refusal> {
        let job = self.prepare_duty(turn)?;
        self.charge(turn, Tally { usage, ..Tally::default() });
        if self.is_open(turn) {
            match result {
                _ if turn.duty.is_some() => self.finish_duty(turn, job, result),
                Ok(Answer { text, .. })
                    if text.trim().is_empty() || text.trim().eq_ignore_ascii_case(SILENCE) =>
                {
                    self.end(turn.id, Outcome::Silent, None);
                }
                Ok(Answer { text, .. }) if turn.is_summary() => {
                    self.say(turn.place(), Fact::Summarized { after: turn.message }, text);
                    self.end(turn.id, Outcome::Replied, None);
                }
                Ok(Answer { text, sources, .. }) => {
                    let text = text.trim_end().trim_start_matches(['\r', '\n']);
                    self.reply(turn, &clip(text, MAX_MESSAGE_BYTES), sources);
                }
                Err(failure) => {
                    let reason = explain(&turn.agent, &failure, &self.room.settings.zone());
                    self.end_with_notice(turn, Outcome::Failed, &reason);
                }
            }
        }
        self.stop_overspent();
        Ok(())
    }

    pub(crate) fn is_open(&self, turn: &Turn) -> bool {
        self.room.state.turns.open.get(&turn.id).is_some_and(Turn::is_running)
    }

    fn reply(&mut self, turn: &Turn, text: &str, sources: Vec<String>) {
        let drafts = self.room.drafts(&turn.agent, &turn.conversation);
        let note = text.strip_prefix(NOTE).filter(|_| drafts).map(str::trim_start);
        let text = note.unwrap_or(text);
        let prose = Prose::of(text);
        let confirmation = prose.only_confirms();
        let addresses = if confirmation { Vec::new() } else { prose.addresses() };
        let asks_an_agent =
            addresses.iter().any(|it| means_all(it.name) || self.room.settings.agents.contains_key(it.name));
        if drafts && note.is_none() && !asks_an_agent {
            self.draft(turn, text, sources);
            return self.end(turn.id, Outcome::Replied, None);
        }
        let replied = Fact::Replied { agent: turn.agent.clone(), turn: turn.id, confirmation };
        let place = Place { parent: Some(self.say(turn.place(), replied, text)), ..turn.place() };
        self.end(turn.id, Outcome::Replied, None);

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
                duty: None,
            };
            self.call(place.clone(), call);
        }
    }
}

//! `[topics]`, and the agent that writes their summaries.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::{Agent, Settings};
use crate::{Role, topic};

/// Summaries a day, unless the agent has a `daily` of its own. They count against the room's cap too.
const DAILY: u32 = 50;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Topics {
    /// How long a topic is silent before its summary is written.
    pub quiet_seconds: NonZeroU32,
}

impl Default for Topics {
    fn default() -> Self {
        Self { quiet_seconds: const { NonZeroU32::new(300).unwrap() } }
    }
}

impl Settings {
    /// One of `agents`, or the `topics` agent.
    pub fn agent(&self, id: &str) -> Option<&Agent> {
        if id == topic::AGENT { Some(&self.topics_agent) } else { self.agents.get(id) }
    }

    pub fn summarizes(&self) -> bool {
        self.topics_agent.enabled == Some(true)
    }

    /// Takes `[agents.topics]` out of those who chat. It is on if it is there, unless it says otherwise.
    pub fn set_topics_agent_apart(&mut self) {
        let agent = self.agents.remove(topic::AGENT);
        let enabled = agent.as_ref().map_or(Some(false), |agent| agent.enabled.or(Some(true)));
        let agent = agent.unwrap_or_default();
        self.topics_agent = Agent { enabled, daily: agent.daily.or(Some(DAILY)), ..agent };
    }

    /// With no engine of its own, the `topics` agent runs on that of the agent which answers by default.
    pub fn lend_topics_agent_an_engine(&mut self) {
        let routed = [Role::Owner, Role::Customer].into_iter().filter_map(|role| self.route(role));
        let mut lenders = routed.chain(self.agents.keys()).map(|id| &self.agents[id]);
        if let (None, Some(lender)) = (self.topics_agent.engine, lenders.find(|it| it.engine.is_some())) {
            let own = &mut self.topics_agent;
            (own.engine, own.command) = (lender.engine, lender.command.clone());
            own.program = own.program.take().or(lender.program.clone());
            own.api_key_env = own.api_key_env.take().or(lender.api_key_env.clone());
        }
    }
}

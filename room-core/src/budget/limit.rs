//! Which limit stands in a turn's way.

use std::fmt;

use jiff::Timestamp;

use super::Usd;
use crate::turn::Turn;
use crate::{ParticipantId, Role, Room};

/// Turns that may wait in one person's rounds, so that a flood of calls cannot grow the state without end.
const MAX_WAITING_TURNS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Limit {
    Chain(u32),
    Round(u32),
    Queue,
    Daily {
        /// `None` is the whole room.
        whose: Option<ParticipantId>,
        cap: Cap,
        /// Its key in room.toml.
        key: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cap {
    Replies(u32),
    Tokens(u64),
    Money(Usd),
}

impl Room {
    /// The limit that keeps a new turn from even waiting. A guest or customer gets no more places in the
    /// queue than they have replies left.
    pub(crate) fn limit_on_waiting(&self, turn: &Turn, now: Timestamp) -> Option<Limit> {
        let waiting = self.turns().filter(|it| it.person == turn.person && !it.is_running()).count();
        let spent = self.state.ledger.spent(self.settings.day(now), Some(&turn.person)).replies as usize;
        match self.personal_cap(turn) {
            Some((key, cap)) if spent + waiting > cap as usize => Some(Limit::Daily {
                whose: Some(turn.person.clone()),
                cap: Cap::Replies(cap),
                key: format!("limits.{key}"),
            }),
            _ => (waiting > MAX_WAITING_TURNS).then_some(Limit::Queue),
        }
    }

    fn personal_cap(&self, turn: &Turn) -> Option<(&'static str, u32)> {
        match turn.role {
            Role::Guest => Some(("guest_daily", self.settings.limits.guest_daily)),
            Role::Customer => Some(("customer_daily", self.settings.limits.customer_daily)),
            _ => None,
        }
    }

    /// The limit that keeps a turn from starting.
    pub(crate) fn limit_on_starting(&self, turn: &Turn, now: Timestamp) -> Option<Limit> {
        let limits = &self.settings.limits;
        if turn.depth > limits.chain {
            return Some(Limit::Chain(limits.chain));
        }
        if self.state.turns.started_in(turn.round) >= limits.round {
            return Some(Limit::Round(limits.round));
        }
        self.daily_limit(turn, now, |_| true)
    }

    /// The limit that stops a turn which has its reply reserved already.
    pub(crate) fn limit_on_running(&self, turn: &Turn, now: Timestamp) -> Option<Limit> {
        self.daily_limit(turn, now, |cap| !matches!(cap, Cap::Replies(_)))
    }

    fn daily_limit(&self, turn: &Turn, now: Timestamp, counts: impl Fn(Cap) -> bool) -> Option<Limit> {
        let limits = &self.settings.limits;
        let agent = self.settings.agents.get(&turn.agent)?;
        let (room, own, person) = (None, Some(&turn.agent), Some(&turn.person));
        let (personal_key, personal_cap) = self.personal_cap(turn).unzip();
        let caps = [
            (room, "daily", Some(Cap::Replies(limits.daily))),
            (room, "daily_tokens", limits.daily_tokens.map(Cap::Tokens)),
            (room, "daily_usd", limits.daily_usd.map(Cap::Money)),
            (person, personal_key.unwrap_or_default(), personal_cap.map(Cap::Replies)),
            (own, "daily", agent.daily.map(Cap::Replies)),
            (own, "daily_tokens", agent.token_cap(limits).map(Cap::Tokens)),
            (own, "daily_usd", agent.daily_usd.map(Cap::Money)),
        ];
        let day = self.settings.day(now);
        caps.into_iter().find_map(|(whose, key, cap)| {
            let cap = cap.filter(|cap| counts(*cap))?;
            let spent = self.state.ledger.spent(day, whose);
            let reached = match cap {
                Cap::Replies(cap) => spent.replies >= cap,
                Cap::Tokens(cap) => spent.usage.tokens() >= cap,
                Cap::Money(cap) => spent.usage.cost_usd.unwrap_or_default() >= cap,
            };
            reached.then(|| {
                let table = if whose == own { format!("agents.{}", turn.agent) } else { "limits".into() };
                Limit::Daily { whose: whose.cloned(), cap, key: format!("{table}.{key}") }
            })
        })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chain(cap) => {
                write!(
                    f,
                    "Agents reached the limit of {cap} turns in a row (`limits.chain`). Write again to go on."
                )
            }
            Self::Round(cap) => {
                write!(
                    f,
                    "This message reached its limit of {cap} replies (`limits.round`). Write again to go on."
                )
            }
            Self::Queue => {
                write!(
                    f,
                    "The limit of {MAX_WAITING_TURNS} waiting turns is reached. Let them finish, or send `/stop`."
                )
            }
            Self::Daily { whose, cap, key } => {
                let whose = whose.as_deref().unwrap_or("The room");
                let cap = match cap {
                    Cap::Replies(1) => "1 reply".into(),
                    Cap::Replies(cap) => format!("{cap} replies"),
                    Cap::Tokens(cap) => format!("{cap} tokens"),
                    Cap::Money(cap) => cap.to_string(),
                };
                write!(f, "{whose} reached the daily limit of {cap} (`{key}`). It resets at midnight.")
            }
        }
    }
}

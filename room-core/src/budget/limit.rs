//! Which limit stands in a turn's way.

use jiff::Timestamp;

use super::{Standing, Tally, Usd};
use crate::turn::Turn;
use crate::{ParticipantId, Phrase, Role, Room, phrase};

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
    /// The part of a daily cap that customers may use.
    Share {
        of: Standing,
        cap: Cap,
        key: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cap {
    Replies(u32),
    Tokens(u64),
    Money(Usd),
}

impl Cap {
    fn is_reached(self, spent: Tally) -> bool {
        match self {
            Self::Replies(cap) => spent.replies >= cap,
            Self::Tokens(cap) => spent.usage.tokens() >= cap,
            Self::Money(cap) => spent.usage.cost_usd.unwrap_or_default() >= cap,
        }
    }

    /// First-day customers share a third, and all customers together leave a sixth to the team.
    fn share(self, of: Standing) -> Self {
        let sixths = if of == Standing::Newcomer { 2 } else { 5 };
        let part = |whole: u64| whole.saturating_mul(sixths).div_ceil(6);
        match self {
            Self::Replies(cap) => Self::Replies(part(cap.into()) as u32),
            Self::Tokens(cap) => Self::Tokens(part(cap)),
            Self::Money(cap) => Self::Money(Usd::from_millionths(part(cap.millionths()))),
        }
    }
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
            _ => (waiting > MAX_WAITING_TURNS)
                .then_some(Limit::Queue)
                .or_else(|| self.share_on_waiting(turn, now)),
        }
    }

    /// Nor do customers together, so the team hears at once of those who will get no draft.
    fn share_on_waiting(&self, turn: &Turn, now: Timestamp) -> Option<Limit> {
        let of = Some(self.standing(turn, now)).filter(|of| *of > Standing::Team)?;
        let ahead =
            self.turns().filter(|it| it.id < turn.id && !it.is_running() && self.standing(it, now) >= of);
        let promised = Tally { replies: ahead.count() as u32, ..Tally::default() };
        let cap = Cap::Replies(self.settings.limits.daily).share(of);
        let is_reached = cap.is_reached(self.state.ledger.share(self.settings.day(now), of, None) + promised);
        is_reached.then(|| Limit::Share { of, cap, key: "limits.daily".into() })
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
        // A job bounds its own turns.
        if turn.is_jobs() {
            return self.daily_limit(turn, now, |_| true);
        }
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
        let agent = self.settings.agent(&turn.agent)?;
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
        let (day, ledger, standing) = (self.settings.day(now), &self.state.ledger, self.standing(turn, now));
        caps.into_iter().find_map(|(whose, key, cap)| {
            let cap = cap.filter(|cap| counts(*cap))?;
            let key = || {
                if whose == own { format!("agents.{}.{key}", turn.agent) } else { format!("limits.{key}") }
            };
            if cap.is_reached(ledger.spent(day, whose)) {
                return Some(Limit::Daily { whose: whose.cloned(), cap, key: key() });
            }
            let mut shares = [Standing::Newcomer, Standing::Customer]
                .into_iter()
                .filter(|of| *of <= standing && whose != person);
            let of = shares.find(|of| cap.share(*of).is_reached(ledger.share(day, *of, whose)))?;
            Some(Limit::Share { of, cap: cap.share(of), key: key() })
        })
    }
}

impl From<&Cap> for Phrase {
    fn from(cap: &Cap) -> Self {
        match *cap {
            Cap::Replies(count) => phrase!("replies", count = count),
            Cap::Tokens(count) => phrase!("tokens", count = count),
            Cap::Money(cap) => cap.to_string().into(),
        }
    }
}

impl Limit {
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Chain(cap) => phrase!("limit-chain", cap = *cap),
            Self::Round(cap) => phrase!("limit-round", cap = *cap),
            Self::Queue => phrase!("limit-queue", cap = MAX_WAITING_TURNS),
            Self::Daily { whose: None, cap, key } => phrase!("limit-daily-room", cap = cap, key = key),
            Self::Daily { whose: Some(who), cap, key } => {
                phrase!("limit-daily", who = who, cap = cap, key = key)
            }
            Self::Share { of: Standing::Newcomer, cap, key } => {
                phrase!("limit-newcomers", cap = cap, key = key)
            }
            Self::Share { cap, key, .. } => phrase!("limit-customers", cap = cap, key = key),
        }
    }
}

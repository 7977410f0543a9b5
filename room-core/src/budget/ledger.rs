//! The one record of what was spent each day.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Add;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Usage;
use crate::access::Audience;
use crate::room::Decision;
use crate::turn::Turn;
use crate::{Event, Fact, ParticipantId, Room, Seq};

/// More than today is kept, so that a clock or time zone that moves and comes back frees nothing.
const DAYS_KEPT: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Turns started, however they ended.
    pub replies: u32,
    pub millis: u64,
    #[serde(flatten)]
    pub usage: Usage,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            replies: self.replies.saturating_add(other.replies),
            millis: self.millis.saturating_add(other.millis),
            usage: self.usage + other.usage,
        }
    }
}

/// Time, tokens and cost, as far as they are known.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} s", self.millis as f64 / 1e3)?;
        match (self.usage.tokens(), self.usage.cost_usd) {
            (0, None) => Ok(()),
            (tokens, None) => write!(f, " · {tokens} tokens · cost unknown"),
            (tokens, Some(cost)) => write!(f, " · {tokens} tokens · {cost}"),
        }
    }
}

/// Whose round a turn is in, as far as shares of the budget go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Team,
    Customer,
    /// A customer in their first day.
    Newcomer,
}

/// One entry of the ledger. Stores add these up into daily totals.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charge {
    pub turn: Seq,
    /// In the room's time zone.
    pub day: Date,
    pub agent: ParticipantId,
    /// Who began the round.
    pub person: ParticipantId,
    pub standing: Standing,
    /// The turn's, which its totals inherit.
    pub audience: Audience,
    pub tally: Tally,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ledger(BTreeMap<Date, Day>);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Day {
    room: Tally,
    /// Agents by their turns, and people by the rounds that they began.
    participants: BTreeMap<ParticipantId, Tally>,
    /// `Customer` includes `Newcomer`.
    shares: BTreeMap<Standing, Share>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Share {
    room: Tally,
    agents: BTreeMap<ParticipantId, Tally>,
}

impl Ledger {
    pub fn apply(&mut self, event: &Event) {
        let Fact::Charged(charge) = &event.fact else { return };
        let day = self.0.entry(charge.day).or_default();
        day.room = day.room + charge.tally;
        for id in [&charge.agent, &charge.person] {
            let tally = day.participants.entry(id.clone()).or_default();
            *tally = *tally + charge.tally;
        }
        for standing in
            [Standing::Customer, Standing::Newcomer].into_iter().filter(|it| *it <= charge.standing)
        {
            let Share { room, agents } = day.shares.entry(standing).or_default();
            for tally in [room, agents.entry(charge.agent.clone()).or_default()] {
                *tally = *tally + charge.tally;
            }
        }
        if self.0.len() > DAYS_KEPT {
            let farthest = self.0.keys().copied().max_by_key(|day| day.duration_since(charge.day).abs());
            self.0.retain(|day, _| Some(*day) != farthest);
        }
    }

    /// What a participant spent on a day, or with `None` the whole room.
    pub fn spent(&self, day: Date, by: Option<&ParticipantId>) -> Tally {
        let tally =
            self.0.get(&day).and_then(|day| by.map_or(Some(&day.room), |id| day.participants.get(id)));
        tally.copied().unwrap_or_default()
    }

    /// What such customers' rounds took of an agent's day, or with `None` of the room's.
    pub fn share(&self, day: Date, of: Standing, agent: Option<&ParticipantId>) -> Tally {
        let share = self.0.get(&day).and_then(|day| day.shares.get(&of));
        share
            .and_then(|share| agent.map_or(Some(&share.room), |id| share.agents.get(id)))
            .copied()
            .unwrap_or_default()
    }
}

impl Room {
    pub(crate) fn standing(&self, turn: &Turn, now: Timestamp) -> Standing {
        // Customers can cause summaries too, which must not use up the team's share.
        let summarized = self.customer_of(&turn.conversation).filter(|_| turn.is_summary());
        match summarized.or(turn.is_customers().then_some(&turn.person)) {
            Some(customer) if self.is_newcomer(customer, now) => Standing::Newcomer,
            Some(_) => Standing::Customer,
            None => Standing::Team,
        }
    }
}

impl Decision<'_> {
    pub(crate) fn charge(&mut self, turn: &Turn, tally: Tally) {
        if tally != Tally::default() {
            let charge = Charge {
                turn: turn.id,
                day: self.room.settings.day(self.now),
                agent: turn.agent.clone(),
                person: turn.person.clone(),
                standing: self.room.standing(turn, self.now),
                audience: turn.audience.clone(),
                tally,
            };
            self.emit(Audience::internal(), Fact::Charged(charge));
        }
    }
}

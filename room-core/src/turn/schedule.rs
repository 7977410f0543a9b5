//! When turns start, and what ends them early.

use jiff::{SignedDuration, Timestamp};

use super::{Call, Outcome, Turn};
use crate::budget::{Limit, Standing, Tally, Usage};
use crate::room::Decision;
use crate::{Fact, NoticeKind, ParticipantId, Phrase, Place, Room, Seq, phrase};

/// How many conversations an agent answers in at once. Within one it takes a message at a time, so that
/// each reply knows the last.
const PARALLEL_TURNS: usize = 4;

impl Room {
    pub(crate) fn turn_deadline(&self) -> Option<Timestamp> {
        self.turns().filter_map(|turn| self.deadline(turn)).min()
    }

    fn deadline(&self, turn: &Turn) -> Option<Timestamp> {
        // A job's time stands still while it waits for a person, so whoever runs it keeps its clock.
        let started = turn.started.filter(|_| !matches!(turn.duty, Some(crate::job::Duty::Code(_))))?;
        Some(started + SignedDuration::from_secs(self.settings.limits.turn_seconds.get().into()))
    }
}

impl Decision<'_> {
    pub(crate) fn call(&mut self, place: Place, call: Call) {
        self.emit(place, Fact::Called(call));
        let id = self.room.seq();
        if let Some(limit) = self.room.limit_on_waiting(&self.room.state.turns.open[&id], self.now) {
            self.end_at_limit(id, &limit);
        }
    }

    /// Follows every command: starts or refuses each turn whose agent is free, and closes finished rounds.
    ///
    /// A turn is checked and charged in the one step that starts it, which is why no order of events can
    /// exceed a reply cap.
    pub(crate) fn advance_turns(&mut self) {
        let mut running = self.select(Turn::is_running);
        let waiting: Vec<Seq> =
            self.room.turns().filter(|turn| !turn.is_running()).map(|turn| turn.id).collect();
        for id in waiting {
            let turn = &self.room.state.turns.open[&id];
            let mut own = running.iter().filter(|other| other.agent == turn.agent && !other.is_jobs());
            // Customers leave a place free for the team, and those in their first day one more for the others.
            let kept_free = match self.room.standing(turn, self.now) {
                Standing::Team => 0,
                Standing::Customer => 1,
                Standing::Newcomer => 2,
            };
            let is_busy = own.clone().count() + kept_free >= PARALLEL_TURNS
                || own.any(|other| other.conversation == turn.conversation)
                || self.room.is_unsettled(&turn.conversation);
            if is_busy && !turn.is_jobs() {
                continue;
            }
            let turn = turn.clone();
            if let Some(limit) = self.room.limit_on_starting(&turn, self.now) {
                self.end_at_limit(id, &limit);
            } else {
                self.charge(&turn, Tally { replies: 1, ..Tally::default() });
                self.start(&turn);
                running.push(turn);
            }
        }
        let rounds = self.room.state.turns.rounds.values();
        let finished: Vec<Place> =
            rounds.filter(|round| round.open == 0).map(|round| round.place.clone()).collect();
        for place in finished {
            self.emit(place, Fact::RoundEnded);
        }
    }

    pub(crate) fn spend(&mut self, turn: &Turn, usage: Usage) {
        self.charge(turn, Tally { usage, ..Tally::default() });
        self.stop_overspent();
    }

    pub(crate) fn stop_overspent(&mut self) {
        for turn in self.select(Turn::is_running) {
            if let Some(limit) = self.room.limit_on_running(&turn, self.now) {
                self.end_at_limit(turn.id, &limit);
            }
        }
    }

    pub(crate) fn stop_overdue(&mut self) {
        let seconds = self.room.settings.limits.turn_seconds;
        for turn in self.select(|turn| self.room.deadline(turn).is_some_and(|deadline| deadline <= self.now))
        {
            let reason = phrase!("out-of-time", agent = &turn.agent, seconds = seconds.get());
            self.end_with_notice(&turn, Outcome::Stopped, &reason);
        }
    }

    /// Stops the turns chosen, waiting ones too, and counts them.
    pub(crate) fn stop(&mut self, by: &ParticipantId, chosen: impl Fn(&Turn) -> bool) -> usize {
        self.stop_because(|turn| phrase!("stopped-by", by = by, agent = &turn.agent), chosen)
    }

    pub(crate) fn stop_because(
        &mut self,
        reason: impl Fn(&Turn) -> Phrase,
        chosen: impl Fn(&Turn) -> bool,
    ) -> usize {
        let turns = self.select(chosen);
        for turn in &turns {
            self.end(turn.id, Outcome::Stopped, Some(&reason(turn)));
        }
        turns.len()
    }

    /// A turn that a restart cut off stays charged and runs once more. A second time it fails, since it may
    /// be what brings the room down.
    pub(crate) fn recover_turns(&mut self) {
        for turn in self.select(|_| true) {
            let agent = &turn.agent;
            if self.room.settings.agent(agent).is_none() {
                self.end_with_notice(&turn, Outcome::Failed, &phrase!("agent-is-gone", agent = agent));
            } else if turn.is_rerun {
                let reason = phrase!("could-not-reply", agent = agent, cause = phrase!("restarted-twice"));
                self.end_with_notice(&turn, Outcome::Failed, &reason);
            } else if turn.is_running() {
                match self.room.limit_on_running(&turn, self.now) {
                    Some(limit) => self.end_at_limit(turn.id, &limit),
                    None => self.start(&turn),
                }
            }
        }
    }

    fn select(&self, chosen: impl Fn(&Turn) -> bool) -> Vec<Turn> {
        self.room.turns().filter(|turn| chosen(turn)).cloned().collect()
    }

    fn start(&mut self, turn: &Turn) {
        self.emit(turn.place(), Fact::Started { turn: turn.id, agent: turn.agent.clone() });
    }

    fn end_at_limit(&mut self, id: Seq, limit: &Limit) {
        let turn = self.room.state.turns.open[&id].clone();
        let reason = limit.phrase();
        self.end(id, if turn.is_running() { Outcome::Stopped } else { Outcome::Refused }, Some(&reason));
        if !self.room.state.turns.rounds[&turn.round].told_of_limit {
            self.notice_of(&turn, NoticeKind::Limit, &reason);
        }
    }

    pub(crate) fn end_with_notice(&mut self, turn: &Turn, outcome: Outcome, reason: &Phrase) {
        self.end(turn.id, outcome, Some(reason));
        self.notice_of(turn, NoticeKind::Failure, reason);
    }

    /// Nobody waits for a summary, so its topic says what became of it, and the chat does not.
    fn notice_of(&mut self, turn: &Turn, kind: NoticeKind, reason: &Phrase) {
        if !turn.is_summary() {
            self.notice(turn.place(), kind, reason);
        }
    }

    pub(crate) fn end(&mut self, id: Seq, outcome: Outcome, reason: Option<&Phrase>) {
        let turn = self.room.state.turns.open[&id].clone();
        // The deadline bounds the time that a turn can have worked, however long the room was down or asleep.
        let until = self.room.deadline(&turn).map_or(self.now, |deadline| deadline.min(self.now));
        let elapsed = until.duration_since(turn.started.unwrap_or(until));
        let time = Tally { millis: elapsed.as_millis().try_into().unwrap_or_default(), ..Tally::default() };
        self.charge(&turn, time);
        let ended = Fact::Ended { turn: id, agent: turn.agent.clone(), outcome, spent: turn.spent + time };
        self.record(turn.place(), ended, reason.map(|reason| self.word(reason).into()), Vec::new());
    }
}

//! Answers from the room, and whether each is still good. Views ask as they draw, so only what shows is fetched.

use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use crate::ClientError;
use crate::ui::request::{Answer, Query};

/// The least time between two askings of the same, and after a failure that may pass.
const PAUSE: SignedDuration = SignedDuration::from_millis(300);
pub const RETRY: SignedDuration = SignedDuration::from_secs(2);
/// How many answers are kept that the screen does not show.
const SPARE: usize = 12;

#[derive(Default)]
pub struct Queries {
    entries: BTreeMap<Query, Entry>,
    draws: u64,
}

#[derive(Default)]
struct Entry {
    answer: Option<Rc<Answer>>,
    error: Option<ClientError>,
    is_fresh: bool,
    is_under_way: bool,
    not_before: Timestamp,
    /// The last draw that needed it.
    needed: u64,
}

impl Queries {
    pub fn having(query: Query, now: Timestamp) -> Self {
        let entry = Entry { is_fresh: true, not_before: now, ..Entry::default() };
        Self { entries: [(query, entry)].into(), draws: 0 }
    }

    /// When to ask, if there is a need to.
    pub fn due(&mut self, query: &Query, now: Timestamp) -> Option<Timestamp> {
        let entry = self.entries.entry(query.clone()).or_default();
        entry.needed = self.draws;
        // The clock may have been set back.
        entry.not_before = entry.not_before.min(now + RETRY);
        (!entry.is_fresh && !entry.is_under_way).then_some(entry.not_before)
    }

    pub fn start(&mut self, query: &Query, now: Timestamp) {
        let entry = self.entries.entry(query.clone()).or_default();
        (entry.is_fresh, entry.is_under_way, entry.not_before) = (true, true, now + PAUSE);
    }

    /// `Ok(None)` is an answer that is kept elsewhere.
    pub fn finish(&mut self, query: &Query, result: Result<Option<Answer>, ClientError>, now: Timestamp) {
        let Some(entry) = self.entries.get_mut(query) else { return };
        entry.is_under_way = false;
        match result {
            Ok(answer) => (entry.answer, entry.error) = (answer.map(Rc::new), None),
            Err(error) if error.is_final() => (entry.answer, entry.error) = (None, Some(error)),
            Err(error) => (entry.is_fresh, entry.not_before, entry.error) = (false, now + RETRY, Some(error)),
        }
    }

    pub fn answer(&self, query: &Query) -> Option<Rc<Answer>> {
        self.entries.get(query)?.answer.clone()
    }

    /// Whether nothing has happened that its answer may lack.
    pub fn is_settled(&self, query: &Query) -> bool {
        self.entries.get(query).is_some_and(|it| it.is_fresh && !it.is_under_way)
    }

    pub fn error(&self, query: &Query) -> Option<&ClientError> {
        self.entries.get(query)?.error.as_ref()
    }

    /// Their answers are shown until new ones come.
    pub fn spoil(&mut self, is_stale: impl Fn(&Query) -> bool) {
        self.entries.iter_mut().filter(|(query, _)| is_stale(query)).for_each(|(_, it)| it.is_fresh = false);
    }

    pub fn forget(&mut self, is_gone: impl Fn(&Query) -> bool) {
        self.entries.retain(|query, _| !is_gone(query));
    }

    pub fn abort(&mut self) {
        for entry in self.entries.values_mut().filter(|it| it.is_under_way) {
            (entry.is_fresh, entry.is_under_way) = (false, false);
        }
    }

    /// Ends a draw, and drops the answers that have gone unneeded for longest.
    pub fn sweep(&mut self) {
        let spare = self.entries.iter().filter(|(_, it)| it.needed < self.draws && !it.is_under_way);
        let mut spare: Vec<_> = spare.map(|(query, it)| (it.needed, query.clone())).collect();
        spare.sort_unstable();
        for (_, query) in spare.iter().rev().skip(SPARE) {
            self.entries.remove(query);
        }
        self.draws += 1;
    }
}

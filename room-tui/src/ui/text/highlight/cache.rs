//! What has been highlighted, and what is next.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Colors, Runs};

pub const MAX_BYTES: usize = 16 * 1024 * 1024;
pub const MAX_QUEUED: usize = 32;
/// How many blocks can grow at once and keep their colours meanwhile.
const MAX_RECENT: usize = 16;
/// A full cache is emptied only this long after the last work. Otherwise a screen that needs more than it
/// holds would be highlighted, redrawn for that, and highlighted again without end.
pub const REST: Duration = Duration::from_secs(10);

pub struct Block {
    key: u64,
    pub language: String,
    pub code: String,
}

impl Block {
    pub fn new(language: &str, code: &str) -> Self {
        Self { key: key(language, code), language: language.into(), code: code.into() }
    }

    fn grows_into(&self, language: &str, code: &str) -> bool {
        self.language == language && code.starts_with(self.code.trim_end_matches('\n'))
    }
}

fn key(language: &str, code: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (language, code).hash(&mut hasher);
    hasher.finish()
}

fn cost(runs: &Runs) -> usize {
    64 + size_of_val(&**runs)
}

#[derive(Default)]
pub struct Cache {
    done: HashMap<u64, Runs>,
    bytes: usize,
    /// The newest first.
    recent: VecDeque<(Arc<Block>, Runs)>,
    queue: VecDeque<Arc<Block>>,
    working: Option<u64>,
    worked: Option<Instant>,
}

impl Cache {
    /// The best colours at hand, and whether the block was queued for better.
    pub fn ask(&mut self, language: &str, code: &str, now: Instant) -> (Colors, bool) {
        let key = key(language, code);
        if let Some(runs) = self.done.get(&key) {
            return (Colors { runs: runs.clone(), known: code.len() }, false);
        }
        if self.bytes >= MAX_BYTES && self.worked.is_some_and(|at| now - at >= REST) {
            (self.done, self.bytes) = Default::default();
        }
        let is_asked = self.working == Some(key) || self.queue.iter().any(|block| block.key == key);
        let is_queued = !is_asked && self.bytes < MAX_BYTES;
        if is_queued {
            // What drops out here is asked for again at the next redraw, if it is still on the screen.
            self.queue.retain(|block| !block.grows_into(language, code));
            self.queue.truncate(MAX_QUEUED - 1);
            self.queue.push_front(Block::new(language, code).into());
        }
        let alike =
            self.recent.iter().filter(|(block, _)| block.language == language).map(|(block, runs)| {
                let known = block.code.bytes().zip(code.bytes()).take_while(|(old, new)| old == new).count();
                (known, runs)
            });
        let best = alike.max_by_key(|(known, _)| *known);
        (best.map(|(known, runs)| Colors { runs: runs.clone(), known }).unwrap_or_default(), is_queued)
    }

    /// The oldest, so that a block that keeps growing starves no other.
    pub fn next(&mut self) -> Option<Arc<Block>> {
        let block = self.queue.pop_back();
        self.working = block.as_ref().map(|block| block.key);
        block
    }

    pub fn finish(&mut self, block: Arc<Block>, runs: Runs, now: Instant) {
        let earlier = self.recent.iter().position(|(old, _)| {
            old.code.len() < block.code.len() && old.grows_into(&block.language, &block.code)
        });
        if let Some((old, _)) = earlier.and_then(|index| self.recent.remove(index)) {
            self.bytes -= self.done.remove(&old.key).as_ref().map_or(0, cost);
        }
        self.bytes += cost(&runs);
        self.bytes -= self.done.insert(block.key, runs.clone()).as_ref().map_or(0, cost);
        self.recent.truncate(MAX_RECENT - 1);
        self.recent.push_front((block, runs));
        (self.working, self.worked) = (None, Some(now));
    }
}

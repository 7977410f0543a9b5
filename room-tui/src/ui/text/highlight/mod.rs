//! Colours for code, worked out on a thread of their own so that drawing never waits.

mod cache;
mod painter;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tokio::sync::Notify;

use cache::{Block, Cache};
use painter::Painter;

const MAX_BLOCK_BYTES: usize = 64 * 1024;
const MAX_LANGUAGE_BYTES: usize = 64;

/// Clones share their work. The thread starts at first need, and ends with the last clone.
#[derive(Clone, Default)]
pub struct Highlighter {
    shared: Arc<Shared>,
    bell: Arc<OnceLock<SyncSender<()>>>,
    is_blocking: bool,
}

#[derive(Default)]
struct Shared {
    cache: Mutex<Cache>,
    generation: AtomicU64,
    changed: Notify,
}

/// Where each style ends in a block of code, in bytes.
type Runs = Arc<[(usize, Style)]>;

/// What is known of a block's colours.
#[derive(Default)]
pub(in crate::ui) struct Colors {
    runs: Runs,
    /// The runs may be those of a block that only begins alike, up to here.
    known: usize,
}

impl Highlighter {
    pub fn new() -> Self {
        Self::default()
    }

    /// One that highlights while it is asked, for snapshots.
    #[cfg(test)]
    pub fn blocking() -> Self {
        Self { is_blocking: true, ..Self::default() }
    }

    /// Rises when lines that were laid out before may now have more colour.
    pub fn generation(&self) -> u64 {
        self.shared.generation.load(Ordering::Acquire)
    }

    /// Waits for the generation to rise. One waiter is woken, and a rise between two calls is not missed.
    pub async fn changed(&self) {
        self.shared.changed.notified().await;
    }

    /// `language` is a name or a file's extension.
    pub(in crate::ui) fn colors(&self, language: &str, code: &str) -> Colors {
        if !(1..=MAX_LANGUAGE_BYTES).contains(&language.len()) || !(1..=MAX_BLOCK_BYTES).contains(&code.len())
        {
            return Colors::default();
        }
        let (colors, is_queued) = self.shared.cache().ask(language, code, Instant::now());
        if is_queued && self.is_blocking {
            self.shared.work(&mut Painter::default());
            return self.shared.cache().ask(language, code, Instant::now()).0;
        }
        if is_queued {
            // A full channel means that the thread is about to look.
            _ = self.bell.get_or_init(|| self.start()).try_send(());
        }
        colors
    }

    fn start(&self) -> SyncSender<()> {
        let (shared, (bell, rings)) = (self.shared.clone(), mpsc::sync_channel(1));
        // Without a thread, code stays plain.
        _ = std::thread::Builder::new().name("highlight".into()).spawn(move || {
            let mut painter = Painter::default();
            rings.iter().for_each(|()| shared.work(&mut painter));
        });
        bell
    }
}

impl Shared {
    /// Until the queue is empty. The cache is not locked meanwhile.
    fn work(&self, painter: &mut Painter) {
        for block in std::iter::from_fn(|| self.cache().next()) {
            let runs = painter.paint(&block);
            self.cache().finish(block, runs, Instant::now());
            self.generation.fetch_add(1, Ordering::Release);
            self.changed.notify_one();
        }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Colors {
    /// The line that starts at this offset of the block.
    pub fn line<'a>(&self, line: &'a str, offset: usize) -> Line<'a> {
        let (mut spans, mut done) = (Vec::new(), 0);
        let known = line.floor_char_boundary(self.known.saturating_sub(offset));
        for (end, style) in &self.runs[self.runs.partition_point(|(end, _)| *end <= offset)..] {
            if done == known {
                break;
            }
            let end = line.floor_char_boundary(known.min(end - offset));
            spans.push(Span::styled(&line[done..end], *style));
            done = end;
        }
        spans.push(line[done..].into());
        spans.into()
    }
}

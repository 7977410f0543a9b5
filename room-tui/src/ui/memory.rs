//! What outlasts the UI. Only changes are written, under a lock, so that several UIs can share the file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;

use room_core::{ConversationId, Seq};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::state::Unsent;

const HISTORY_KEPT: usize = 200;
/// Longer entries would slow every start.
const HISTORY_ENTRY_BYTES: usize = 8 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// Where the log stood at the first visit. What came before counts as read.
    pub since: Option<Seq>,
    pub marks: BTreeMap<ConversationId, Mark>,
    /// Oldest first.
    pub history: Vec<String>,
    pub unsent: Vec<Unsent>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub read: Seq,
    /// The last message that was heard of.
    pub last: Seq,
}

#[derive(Debug, Clone)]
pub enum Change {
    /// A first visit, to this room or to a new one in its place.
    Began(Seq),
    Marked(ConversationId, Mark),
    Typed(String),
    Queued(Unsent),
    /// The message with this key was stored or refused.
    Settled(String),
}

impl Memory {
    /// A file that is missing or damaged is an empty memory.
    pub fn read(path: &Path) -> Self {
        fs::read(path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Began(seq) => (self.since, self.marks) = (Some(seq), BTreeMap::new()),
            Change::Marked(conversation, new) => {
                let mark = self.marks.entry(conversation).or_default();
                *mark = Mark { read: mark.read.max(new.read), last: mark.last.max(new.last) };
            }
            Change::Typed(text) if text.is_empty() || text.len() > HISTORY_ENTRY_BYTES => {}
            Change::Typed(text) => {
                self.history.retain(|it| *it != text);
                self.history.push(text);
                self.history.drain(..self.history.len().saturating_sub(HISTORY_KEPT));
            }
            Change::Queued(unsent) => self.unsent.push(unsent),
            Change::Settled(key) => self.unsent.retain(|it| it.key != key),
        }
    }

    fn update(path: &Path, changes: impl Iterator<Item = Change>) -> io::Result<()> {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        let mut memory = Self::read(path);
        changes.for_each(|change| memory.apply(change));
        // A temporary file has mode 0600.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(&memory)?)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

/// Writes changes on a thread of its own. Dropping it waits until all are written.
pub struct Scribe(Option<(mpsc::Sender<Change>, JoinHandle<()>)>);

impl Scribe {
    /// Also gives where the first failure to write is told.
    pub fn new(path: Option<PathBuf>) -> (Self, UnboundedReceiver<String>) {
        let ((sender, changes), (complainer, complaints)) = (mpsc::channel(), unbounded_channel());
        let write = move |path: PathBuf| {
            let mut complainer = Some(complainer);
            while let Ok(first) = changes.recv() {
                if let Err(error) = Memory::update(&path, [first].into_iter().chain(changes.try_iter()))
                    && let Some(complainer) = complainer.take()
                {
                    let _ = complainer.send(format!(
                        "Cannot write {}: {error}. Until it can be, quitting loses read marks and unsent messages.",
                        path.display()
                    ));
                }
            }
        };
        (Self(path.map(|path| (sender, std::thread::spawn(|| write(path))))), complaints)
    }

    pub fn note(&self, change: Change) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(change);
        }
    }
}

impl Drop for Scribe {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

mod folder;
mod part;

use std::path::{PathBuf, is_separator};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use room_core::answers::{Base, Entry, Placed};
use room_core::port::{AnswerBase, Embedder};

use self::part::Part;
use crate::cli::Stamp;

const MAX_MEGABYTES: u64 = 50;
const MAX_BYTES: u64 = MAX_MEGABYTES * 1_000_000;

/// Where a folder gets its approved entries.
const APPROVED: &str = "approved.md";

/// An answer base that its owner may edit at any time: a Markdown file, a folder of them, or a CSV file. Clones share
/// what was read.
///
/// Its methods block. Their errors are whole sentences that name the file, but never the folders above the base.
#[derive(Clone)]
pub struct AnswerFile {
    path: PathBuf,
    shared: Arc<Mutex<Shared>>,
    /// Held while the files are read or added to, so that half of an entry is never read.
    busy: Arc<Mutex<()>>,
}

#[derive(Default)]
struct Shared {
    embedder: Option<Arc<dyn Embedder>>,
    last_read: Option<Reading>,
}

struct Reading {
    parts: Vec<Part>,
    stamp: Stamp,
    base: Arc<Base>,
}

impl AnswerFile {
    /// Touches no file.
    pub fn new(path: PathBuf) -> Self {
        Self { path, shared: Arc::default(), busy: Arc::default() }
    }

    /// From now on it is searched by meaning too, and so are its clones.
    pub fn use_embedder(&self, embedder: Arc<dyn Embedder>) {
        *self.lock() = Shared { embedder: Some(embedder), last_read: None };
    }

    pub fn has_embedder(&self) -> bool {
        self.lock().embedder.is_some()
    }

    /// What it holds now. A missing file is an empty base.
    pub fn base(&self) -> Result<Arc<Base>, String> {
        let _reading = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = self.parts()?;
        // Taken first, so that an edit during the reading shows as a change next time.
        let stamp = Stamp::of(parts.iter().map(|part| part.path.clone()));
        if let Some(last) =
            self.lock().last_read.as_ref().filter(|last| last.parts == parts && last.stamp == stamp)
        {
            return Ok(last.base.clone());
        }
        let entries = parts.iter().map(Part::entries).collect::<Result<Vec<_>, _>>()?;
        let (entries, embedder) =
            (Placed::entries(entries.into_iter().flatten().collect()), self.lock().embedder.clone());
        let base = Arc::new(match embedder {
            Some(embedder) => Base::with_embedder(entries, embedder)?,
            None => Base::new(entries),
        });
        self.lock().last_read = Some(Reading { parts, stamp, base: base.clone() });
        Ok(base)
    }

    /// What it held when it could last be read.
    pub fn last_base(&self) -> Option<Arc<Base>> {
        self.lock().last_read.as_ref().map(|last| last.base.clone())
    }

    /// Appends `entry`, unless it is there already, and returns once it is on disk.
    pub fn add(&self, entry: &Entry) -> Result<(), String> {
        if entry.answer.trim().is_empty() {
            return Err("An entry needs an answer. Write it below the heading.".into());
        }
        let _adding = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = self.parts()?;
        let is_folder = self.path.is_dir() || self.path.to_string_lossy().ends_with(is_separator);
        let target = if is_folder { Part::new(&self.path, self.path.join(APPROVED)) } else { self.whole() };
        for other in parts.iter().filter(|part| **part != target) {
            if other.addition(entry)?.is_empty() {
                return Ok(());
            }
        }
        let addition = target.addition(entry)?;
        if size(&parts) + addition.len() as u64 > MAX_BYTES {
            return Err(self.too_large("would pass"));
        }
        // Even with nothing to add: the attempt that wrote it may have been cut off before it reached the disk.
        target.append(&addition)
    }

    fn parts(&self) -> Result<Vec<Part>, String> {
        let parts = if self.path.is_dir() { folder::parts(&self.path)? } else { vec![self.whole()] };
        if size(&parts) > MAX_BYTES { Err(self.too_large("is over")) } else { Ok(parts) }
    }

    fn whole(&self) -> Part {
        Part::new(&self.path, self.path.clone())
    }

    fn too_large(&self, verb: &str) -> String {
        self.whole().problem(&format!("{verb} the limit of {MAX_MEGABYTES} MB. Remove some entries."))
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn size(parts: &[Part]) -> u64 {
    parts.iter().map(Part::size).sum()
}

#[async_trait]
impl AnswerBase for AnswerFile {
    async fn add(&self, entry: Entry) -> Result<(), String> {
        let file = self.clone();
        tokio::task::spawn_blocking(move || file.add(&entry)).await.map_err(|error| error.to_string())?
    }
}

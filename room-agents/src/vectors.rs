//! Keeps an index's vectors on disk, so that each text is embedded once.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use room_core::port::Embedder;
use sha2::{Digest as _, Sha256};
use tempfile::NamedTempFile;

/// How many texts are embedded between two reports of progress.
const STEP: usize = 256;

/// The most work that stopping a long first indexing can lose.
const SAVE_EVERY: Duration = Duration::from_secs(20);

type Digest = [u8; 32];
type Vectors = BTreeMap<Digest, Vec<f32>>;

/// An embedder that keeps the vectors of one index's documents in one file, and never those of queries.
///
/// The file is only a cache. It is replaced whole, so processes can share it, and it is rebuilt if it is damaged.
pub struct VectorCache {
    pub embedder: Arc<dyn Embedder>,
    /// Differs whenever the embedder's vectors might.
    pub model: String,
    pub path: PathBuf,
    /// Told how many of how many new texts are done.
    pub progress: Box<dyn Fn(usize, usize) + Send + Sync>,
}

impl VectorCache {
    fn save(&self, vectors: &Vectors) {
        if let Err(error) = save(&self.path, vectors) {
            tracing::warn!(
                "{} could not be written, so texts are embedded again: {error}",
                self.path.display()
            );
        }
    }
}

impl Embedder for VectorCache {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        let model = Sha256::new_with_prefix(Sha256::digest(&self.model));
        let keys: Vec<Digest> =
            texts.iter().map(|text| model.clone().chain_update(text).finalize().into()).collect();
        let mut vectors = std::fs::read(&self.path).ok().and_then(|bytes| decode(&bytes)).unwrap_or_default();

        let mut used = HashSet::new();
        let distinct = keys.iter().zip(texts).filter(|(key, _)| used.insert(**key));
        let mut new: Vec<_> = distinct.filter(|(key, _)| !vectors.contains_key(*key)).collect();
        let known = vectors.len();
        vectors.retain(|key, _| used.contains(key));
        // What was removed may be a customer's. But a base that is empty for a moment should cost nothing.
        if vectors.len() < known && !texts.is_empty() {
            self.save(&vectors);
        }
        // Texts of one length are embedded together.
        new.sort_by_key(|(_, text)| text.len());

        let (mut done, mut saved) = (0, Instant::now());
        for step in new.chunks(STEP) {
            (self.progress)(done, new.len());
            let (keys, texts): (Vec<Digest>, Vec<&str>) =
                step.iter().map(|(key, text)| (**key, **text)).unzip();
            vectors.extend(keys.into_iter().zip(self.embedder.documents(&texts)?));
            done += step.len();
            if done == new.len() || saved.elapsed() > SAVE_EVERY {
                self.save(&vectors);
                saved = Instant::now();
            }
        }
        (self.progress)(done, new.len());
        Ok(keys.iter().filter_map(|key| vectors.get(key).cloned()).collect())
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        self.embedder.query(text)
    }
}

/// The dimensions, each key with its vector, and a digest of all that.
fn save(path: &Path, vectors: &Vectors) -> io::Result<()> {
    let mut bytes = Vec::from((vectors.values().next().map_or(0, Vec::len) as u32).to_le_bytes());
    for (key, vector) in vectors {
        bytes.extend(key);
        bytes.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
    }
    bytes.extend(Sha256::digest(&bytes));
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&bytes)?;
    file.persist(path)?;
    Ok(())
}

fn decode(bytes: &[u8]) -> Option<Vectors> {
    let (bytes, _) =
        bytes.split_last_chunk::<32>().filter(|(bytes, digest)| Sha256::digest(bytes) == **digest)?;
    let (dimensions, records) = bytes.split_first_chunk()?;
    let record = |record: &[u8]| {
        let (key, vector) = record.split_first_chunk()?;
        Some((*key, vector.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
    };
    records.chunks(size_of::<Digest>() + 4 * u32::from_le_bytes(*dimensions) as usize).map(record).collect()
}

//! Scores the answer base's search and the router on labelled data. docs/benchmarks.md describes the files.
//!
//! ```sh
//! cargo run --release -p room-agents --example evaluate -- DATA
//! cargo run --release -p room-agents --example evaluate --features embeddings -- DATA MODEL
//! ```

mod answers;
mod routing;

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use room_core::port::Embedder;
use serde::de::DeserializeOwned;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;
type Model = Option<Arc<dyn Embedder>>;

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let data = Data(args.next().ok_or("usage: evaluate DATA [MODEL]")?.into());
    let model = args.next().map(|name| load(&name)).transpose()?;
    let remembered = model.clone().map(|model| Arc::new(Remembered(model, Mutex::default())) as _);
    answers::score(&data, &remembered)?;
    routing::score(&data, &remembered)?;
    answers::time(&data, &model, &remembered)
}

#[cfg(feature = "embeddings")]
fn load(name: &str) -> Result<Arc<dyn Embedder>> {
    Ok(Arc::new(room_agents::SentenceModel::load(name, ".".as_ref())?))
}

#[cfg(not(feature = "embeddings"))]
fn load(_: &str) -> Result<Arc<dyn Embedder>> {
    Err("a model needs `--features embeddings`".into())
}

struct Data(PathBuf);

impl Data {
    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let path = self.0.join(format!("{name}.jsonl"));
        let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
    }
}

/// Embeds no text twice, since each query is put to several bases.
struct Remembered(Arc<dyn Embedder>, Mutex<HashMap<String, Vec<f32>>>);

impl Embedder for Remembered {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        let mut known = self.1.lock().unwrap();
        let new: Vec<_> = texts.iter().copied().filter(|text| !known.contains_key(*text)).collect();
        known.extend(new.iter().map(ToString::to_string).zip(self.0.documents(&new)?));
        Ok(texts.iter().map(|text| known[*text].clone()).collect())
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        Ok(self.documents(&[text])?.concat())
    }
}

/// Embeds `texts` in batches, which is faster than one by one as they are asked.
fn prepare<'a>(model: &Model, texts: impl Iterator<Item = &'a String>) -> Result<()> {
    let texts: Vec<_> = texts.map(String::as_str).collect();
    model.iter().try_for_each(|model| Ok(model.documents(&texts).map(drop)?))
}

fn percent(outcomes: impl IntoIterator<Item = bool>) -> f32 {
    let (yes, all) = outcomes.into_iter().fold((0, 0), |(yes, all), it| (yes + usize::from(it), all + 1));
    100.0 * yes as f32 / all as f32
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

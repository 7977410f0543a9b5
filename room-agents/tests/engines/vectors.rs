use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use room_agents::VectorCache;
use room_core::port::Embedder;
use tempfile::TempDir;

/// Notes each document that it is given.
#[derive(Default)]
struct Noting(Mutex<Vec<String>>);

impl Embedder for Noting {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        self.0.lock().unwrap().extend(texts.iter().map(ToString::to_string));
        texts.iter().map(|text| self.query(text)).collect()
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        let angle = text.bytes().map(f32::from).sum::<f32>();
        Ok(vec![angle.sin(), angle.cos()])
    }
}

fn cache(path: &Path, model: &str, embedder: Arc<Noting>) -> VectorCache {
    VectorCache { embedder, model: model.into(), path: path.into(), progress: Box::new(|_, _| ()) }
}

/// Which of `texts` a new process has to embed.
#[track_caller]
fn embedded(path: &Path, model: &str, texts: &[&str]) -> Vec<String> {
    let noting = Arc::new(Noting::default());
    assert_eq!(cache(path, model, noting.clone()).documents(texts), Noting::default().documents(texts));
    noting.0.lock().unwrap().clone()
}

#[test]
fn only_what_is_new_to_a_model_is_embedded() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("vectors");
    assert_eq!(embedded(&path, "one", &["long", "a", "long"]), ["a", "long"]);
    assert_eq!(embedded(&path, "one", &[]), [""; 0]);
    assert_eq!(embedded(&path, "one", &["a", "b", "long"]), ["b"]);
    assert_eq!(embedded(&path, "two", &["a"]), ["a"]);
    assert_eq!(embedded(&folder.path().join("missing/vectors"), "two", &["a"]), ["a"]);
}

#[test]
fn the_file_keeps_neither_queries_nor_texts_that_are_gone() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("vectors");
    embedded(&path, "one", &["a", "b"]);
    let first = fs::read(&path).unwrap();
    cache(&path, "one", Arc::default()).query("my address").unwrap();
    assert_eq!(fs::read(&path).unwrap(), first);
    assert_eq!(embedded(&path, "one", &["a", "c"]), ["c"]);
    assert_eq!(fs::read(&path).unwrap().len(), first.len());
    embedded(&path, "one", &["a"]);
    assert!(fs::read(&path).unwrap().len() < first.len());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_file_that_is_damaged_anywhere_is_rebuilt() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("vectors");
    embedded(&path, "one", &["a", "b"]);
    let good = fs::read(&path).unwrap();
    for at in 0..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped, &good[..at]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(embedded(&path, "one", &["a", "b"]), ["a", "b"]);
            assert_eq!(fs::read(&path).unwrap(), good);
        }
    }
}

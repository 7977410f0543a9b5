//! Likeness of meaning: the cosine between a sentence model's vectors.

use std::sync::Arc;

use super::Document;
use super::corpus::{BODY_WEIGHT, start};
use crate::port::Embedder;

/// The share of a document's nearest text, beside the mean of its texts. The mean is steadier, but blurs a document
/// that is asked for in very different ways.
const NEAREST_SHARE: f32 = 0.3;

/// Models differ in the cosine that they give texts with nothing in common: about 0 for some, and 0.7 for others. It is
/// measured on these and counted as 0, so that one threshold serves all.
const UNRELATED: [&str; 8] = [
    "The train leaves at noon.",
    "How do I change my password?",
    "Add two eggs and some flour.",
    "Who won the game last night?",
    "My knee hurts when I run.",
    "Is this jacket available in blue?",
    "The company reported higher profits.",
    "Why do volcanoes erupt?",
];

pub(super) struct Meanings {
    embedder: Arc<dyn Embedder>,
    documents: Vec<Meaning>,
    unrelated: f32,
}

struct Meaning {
    texts: Vec<Vec<f32>>,
    mean: Vec<f32>,
}

impl Meanings {
    pub(super) fn new(documents: &[Document], embedder: Arc<dyn Embedder>) -> Result<Self, String> {
        let readable: Vec<_> = documents.iter().map(readable).collect();
        let texts = readable.iter().flat_map(|(titles, body)| titles.iter().chain(body));
        let texts: Vec<_> = UNRELATED.iter().chain(texts).copied().collect();
        let mut vectors = embedder.documents(&texts)?.into_iter();
        if vectors.len() != texts.len() {
            return Err(format!("The model gave {} vectors for {} texts.", vectors.len(), texts.len()));
        }
        let probes: Vec<_> = vectors.by_ref().take(UNRELATED.len()).collect();
        let pairs = probes.iter().enumerate().flat_map(|(at, a)| probes[..at].iter().map(|b| dot(a, b)));
        let unrelated = (pairs.clone().sum::<f32>() / pairs.count() as f32).clamp(0.0, 0.9);

        let meaning = |(titles, body): &(Vec<_>, Option<_>)| {
            let titles: Vec<_> = vectors.by_ref().take(titles.len()).collect();
            let body = body.and_then(|_| vectors.next());
            let mut sum = vec![0.0; probes[0].len()];
            for (vector, weight) in titles.iter().map(|it| (it, 1.0)).chain(body.iter().zip([BODY_WEIGHT])) {
                sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
            }
            let length = dot(&sum, &sum).sqrt().max(f32::EPSILON);
            let mean = sum.into_iter().map(|value| value / length).collect();
            Meaning { texts: titles.into_iter().chain(body).collect(), mean }
        };
        Ok(Self { documents: readable.iter().map(meaning).collect(), embedder, unrelated })
    }

    /// For each document, from 0 to 1. `None` if the model failed.
    pub(super) fn scores(&self, query: &str) -> Option<Vec<f32>> {
        let query = self.embedder.query(start(query)).ok()?;
        let score = |Meaning { texts, mean }: &Meaning| {
            let mean = dot(&query, mean);
            let nearest = texts.iter().map(|text| dot(&query, text)).reduce(f32::max).unwrap_or(mean);
            let cosine = mean + NEAREST_SHARE * (nearest - mean);
            ((cosine - self.unrelated) / (1.0 - self.unrelated)).clamp(0.0, 1.0)
        };
        Some(self.documents.iter().map(score).collect())
    }
}

/// The titles and the body that say something. A model finds a meaning even in a code such as `A12`, which is noise.
fn readable<'a>(document: &Document<'a>) -> (Vec<&'a str>, Option<&'a str>) {
    let is_word =
        |word: &str| word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit());
    let read = |text: &&'a str| Some(start(text)).filter(|it| !it.is_ascii() || it.split(' ').any(is_word));
    (document.titles.iter().filter_map(read).collect(), read(&document.body))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    // One running sum could not be vectorised, since the compiler must keep the order of its additions.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let add =
        |sums: [f32; 8], (a, b): (&[f32; 8], &[f32; 8])| std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    let sums = a.iter().zip(b).fold([0.0; 8], add);
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

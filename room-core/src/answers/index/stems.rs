//! Shared words: BM25 over their stems.

use std::collections::{BTreeMap, HashMap};

use super::corpus::{Corpus, Sums, Word};
use crate::text::stem;

/// The usual values: how soon repeating a word stops helping, and how much length is held against a document.
const K1: f32 = 1.2;
const B: f32 = 0.75;

#[derive(Default)]
pub(super) struct Stems {
    ids: HashMap<String, u32>,
    /// For each stem, its documents and how much of it each has, from 0 to 1.
    uses: Vec<Vec<(u32, f32)>>,
    documents: usize,
}

impl Stems {
    pub(super) fn new(corpus: &Corpus) -> Self {
        let mut ids = HashMap::new();
        let number = |word: &Word| {
            let next = ids.len() as u32;
            *ids.entry(stem(&word.text).to_owned()).or_insert(next)
        };
        let stems: Vec<u32> = corpus.words.iter().map(number).collect();

        let lengths = corpus
            .documents
            .iter()
            .map(|texts| texts.weighted().map(|(text, weight)| text.len() as f32 * weight).sum::<f32>());
        let documents = corpus.documents.len();
        let mean = lengths.clone().sum::<f32>() / documents as f32;
        let (mut uses, mut counts) = (vec![Vec::new(); ids.len()], Sums::new(ids.len()));
        for ((document, texts), length) in (0..).zip(&corpus.documents).zip(lengths) {
            for (text, weight) in texts.weighted() {
                text.iter().for_each(|&word| counts.add(stems[word as usize], weight));
            }
            let half = K1 * (1.0 - B + B * length / mean);
            for (stem, count) in counts.take() {
                uses[stem as usize].push((document, count / (count + half)));
            }
        }
        Self { ids, uses, documents }
    }

    /// How much it means that a document has this word. An unknown word counts as the rarest.
    pub(super) fn rarity(&self, word: &Word) -> f32 {
        (1.0 + self.documents as f32 / self.uses(word).len().max(1) as f32).ln()
    }

    /// For each document, from 0 to 1.
    pub(super) fn scores(&self, query: &[&Word]) -> Vec<f32> {
        let distinct: BTreeMap<_, _> = query.iter().map(|word| (stem(&word.text), *word)).collect();
        let weight = |word: &Word| word.weight() * self.rarity(word);
        let most: f32 = distinct.values().map(|word| weight(word)).sum();
        let mut scores = vec![0.0; self.documents];
        for word in distinct.into_values() {
            let share = weight(word) / most;
            self.uses(word).iter().for_each(|&(document, has)| scores[document as usize] += share * has);
        }
        scores
    }

    fn uses(&self, word: &Word) -> &[(u32, f32)] {
        self.ids.get(stem(&word.text)).map_or(&[], |&id| &self.uses[id as usize])
    }
}

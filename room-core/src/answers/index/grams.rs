//! Likeness of spelling: the cosine between TF-IDF vectors of character n-grams. It forgives typos and endings.
//!
//! No n-gram spans two words, so they lead to words and the words to documents. The index is then as large as one
//! of words.

use std::collections::{BTreeMap, HashMap};

use super::corpus::{Corpus, Sums, Word};

/// Up to four characters, padded with zeros.
type Gram = [char; 4];

#[derive(Default)]
pub(super) struct Grams {
    ids: HashMap<Gram, u32>,
    /// For each n-gram.
    rarity: Vec<f32>,
    /// For each n-gram, the words that hold it.
    holders: Vec<Vec<u32>>,
    /// For each word, its documents and its share in the unit vector of each.
    uses: Vec<Vec<(u32, f32)>>,
}

impl Grams {
    pub(super) fn new(corpus: &Corpus) -> Self {
        let mut index = Self { uses: vec![Vec::new(); corpus.words.len()], ..Self::default() };
        let spellings: Vec<_> = (0..).zip(&corpus.words).map(|(id, word)| index.add(id, word)).collect();
        let (mut by_word, mut by_gram) = (Sums::new(spellings.len()), Sums::new(index.holders.len()));

        let mut counts = vec![0; index.holders.len()];
        for texts in &corpus.documents {
            let words = texts.weighted().flat_map(|(text, _)| text);
            words.flat_map(|&word| &spellings[word as usize]).for_each(|&gram| by_gram.add(gram, 1.0));
            by_gram.take().into_iter().for_each(|(gram, _)| counts[gram as usize] += 1);
        }
        index.rarity = counts.into_iter().map(|count| rarity(count, corpus)).collect();

        let mut length = |words: &[(u32, f32)]| {
            for &(word, amount) in words {
                for &gram in &spellings[word as usize] {
                    by_gram.add(gram, amount * index.rarity[gram as usize]);
                }
            }
            by_gram.take().into_iter().map(|(_, value)| value * value).sum::<f32>().sqrt()
        };
        for (document, texts) in (0..).zip(&corpus.documents) {
            // Each text is scaled apart, so that a long one does not drown the others.
            for (text, weight) in texts.weighted() {
                let words: Vec<_> = text.iter().map(|&word| (word, corpus.word(word).weight())).collect();
                let scale = weight / length(&words);
                words.into_iter().for_each(|(word, amount)| by_word.add(word, amount * scale));
            }
            let words = by_word.take();
            let length = length(&words);
            for (word, amount) in words {
                index.uses[word as usize].push((document, amount / length));
            }
        }
        index
    }

    fn add(&mut self, id: u32, word: &Word) -> Vec<u32> {
        let file = |gram| {
            let gram = *self.ids.entry(gram).or_insert(self.holders.len() as u32);
            self.holders.resize(self.ids.len(), Vec::new());
            self.holders[gram as usize].push(id);
            gram
        };
        grams(&word.text).into_iter().map(file).collect()
    }

    /// For each document, from 0 to 1.
    pub(super) fn scores(&self, query: &[&Word], corpus: &Corpus) -> Vec<f32> {
        // Ordered, so that the sums, and with them any ties, come out the same each time.
        let mut amounts = BTreeMap::<Gram, f32>::new();
        for word in query {
            grams(&word.text).into_iter().for_each(|gram| *amounts.entry(gram).or_default() += word.weight());
        }
        let (mut by_word, mut squares) = (vec![0.0; self.uses.len()], 0.0);
        for (gram, amount) in amounts {
            let id = self.ids.get(&gram).map(|&id| id as usize);
            let rarity = id.map_or_else(|| rarity(1, corpus), |id| self.rarity[id]);
            squares += (amount * rarity).powi(2);
            for &word in id.map_or(&[][..], |id| &self.holders[id]) {
                by_word[word as usize] += amount * rarity * rarity;
            }
        }
        let mut scores = vec![0.0; corpus.documents.len()];
        for (uses, likeness) in self.uses.iter().zip(by_word).filter(|(_, likeness)| *likeness > 0.0) {
            let likeness = likeness / squares.sqrt();
            uses.iter().for_each(|&(document, share)| scores[document as usize] += likeness * share);
        }
        scores
    }
}

fn grams(word: &str) -> Vec<Gram> {
    let padded: Vec<char> = format!(" {word} ").chars().collect();
    let runs = (2..=4).flat_map(|length| padded.windows(length));
    runs.map(|run| std::array::from_fn(|at| run.get(at).copied().unwrap_or_default())).collect()
}

fn rarity(count: usize, corpus: &Corpus) -> f32 {
    (corpus.documents.len() as f32 / count as f32).ln() + 1.0
}

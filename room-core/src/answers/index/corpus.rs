//! The documents, as numbered words.

use std::collections::HashMap;

use super::Document;
use crate::text::{Kind, kind, words};

/// How much of a title or a body is read. What a text is about shows by then.
const MAX_TEXT_BYTES: usize = 8 * 1024;

/// Against 1 for a title.
pub(super) const BODY_WEIGHT: f32 = 0.3;

/// Against 1 for another word. It keeps that much because `not` and `how` do tell two questions apart.
const FILLER_WEIGHT: f32 = 0.7;

pub(super) struct Word {
    pub(super) text: String,
    pub(super) kind: Kind,
}

impl Word {
    pub(super) fn new(text: String) -> Self {
        Self { kind: kind(&text), text }
    }

    /// How much it counts in a ranking.
    pub(super) fn weight(&self) -> f32 {
        if self.kind == Kind::Filler { FILLER_WEIGHT } else { 1.0 }
    }
}

/// One document, as positions in [`Corpus::words`].
pub(super) struct Texts {
    pub(super) titles: Vec<Vec<u32>>,
    pub(super) body: Vec<u32>,
}

impl Texts {
    /// Each text, and how much it counts.
    pub(super) fn weighted(&self) -> impl Iterator<Item = (&[u32], f32)> {
        self.titles.iter().map(|title| (&title[..], 1.0)).chain([(&self.body[..], BODY_WEIGHT)])
    }
}

#[derive(Default)]
pub(super) struct Corpus {
    pub(super) words: Vec<Word>,
    pub(super) documents: Vec<Texts>,
}

impl Corpus {
    pub(super) fn new(documents: &[Document]) -> Self {
        let (mut known, mut ids) = (Vec::new(), HashMap::new());
        let mut number = |text: &str| -> Vec<u32> {
            let id = |word| {
                *ids.entry(word).or_insert_with_key(|word: &String| {
                    known.push(Word::new(word.clone()));
                    known.len() as u32 - 1
                })
            };
            words(start(text)).into_iter().map(id).collect()
        };
        let texts = |Document { titles, body }: &Document| Texts {
            titles: titles.iter().copied().map(&mut number).collect(),
            body: number(body),
        };
        let documents = documents.iter().map(texts).collect();
        Self { words: known, documents }
    }

    pub(super) fn word(&self, id: u32) -> &Word {
        &self.words[id as usize]
    }
}

/// As much of `text` as is read.
pub(super) fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// A sparse vector that is filled and emptied many times over. Whatever is added must be positive.
pub(super) struct Sums {
    values: Vec<f32>,
    filled: Vec<u32>,
}

impl Sums {
    pub(super) fn new(length: usize) -> Self {
        Self { values: vec![0.0; length], filled: Vec::new() }
    }

    pub(super) fn add(&mut self, at: u32, amount: f32) {
        let value = &mut self.values[at as usize];
        if *value == 0.0 {
            self.filled.push(at);
        }
        *value += amount;
    }

    pub(super) fn take(&mut self) -> Vec<(u32, f32)> {
        self.filled.drain(..).map(|at| (at, std::mem::take(&mut self.values[at as usize]))).collect()
    }
}

//! Finds the documents that are most like a query, by their words alone. It knows nothing of answers.

mod corpus;
mod grams;
mod relevance;
mod stems;

use self::corpus::{Corpus, Word};
use self::grams::Grams;
use self::relevance::Relevance;
use self::stems::Stems;
use crate::text::words;

/// How much is read from each end of a long query. What is asked comes before or after what is pasted.
const QUERY_END_BYTES: usize = 2 * 1024;

/// How many of the best are judged at least, so that a match rises above those that only sound alike.
const SHORTLIST: usize = 20;

/// How much of its score a document keeps when it does not match.
const MISMATCH_SHARE: f32 = 0.7;

pub struct Document<'a> {
    /// Short texts that each name the subject or ask about it.
    pub titles: Vec<&'a str>,
    /// Counts for less than a title.
    pub body: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ranked {
    /// The document's position among those that the index was made of.
    pub id: usize,
    /// From 0 to 1.
    pub score: f32,
    /// Whether the document is about the query's subject, and not merely the least bad.
    pub matches: bool,
}

/// Ignores case and accents, and forgives typos and endings.
#[derive(Default)]
pub struct Index {
    corpus: Corpus,
    grams: Grams,
    stems: Stems,
}

impl Index {
    pub fn new<'a>(documents: impl IntoIterator<Item = Document<'a>>) -> Self {
        let corpus = Corpus::new(documents);
        Self { grams: Grams::new(&corpus), stems: Stems::new(&corpus), corpus }
    }

    /// The documents that have anything in common with `query`, best first. Of equals, the earlier comes first.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Ranked> {
        let sentences = sentences(query);
        let words: Vec<_> = sentences.iter().flatten().collect();
        let scores = self.grams.scores(&words, &self.corpus).into_iter().zip(self.stems.scores(&words));
        let scores = scores.map(|(grams, stems)| grams.midpoint(stems));
        let ranked = scores.enumerate().map(|(id, score)| Ranked { id, score, matches: false });
        let mut ranked: Vec<_> = ranked.filter(|one| one.score > 0.0).collect();
        keep_best(&mut ranked, limit.max(SHORTLIST));

        let mut relevance = Relevance::new(&self.corpus, &self.stems, &sentences);
        for one in &mut ranked {
            one.matches = relevance.matches(&self.corpus.documents[one.id]);
            one.score *= if one.matches { 1.0 } else { MISMATCH_SHARE };
        }
        keep_best(&mut ranked, limit);
        ranked
    }
}

fn sentences(query: &str) -> Vec<Vec<Word>> {
    let ends = match query.len().checked_sub(QUERY_END_BYTES) {
        Some(tail) if tail > QUERY_END_BYTES => {
            [&query[..query.floor_char_boundary(QUERY_END_BYTES)], &query[query.ceil_char_boundary(tail)..]]
        }
        _ => [query, ""],
    };
    let sentences =
        ends.into_iter().flat_map(|end| end.split(['.', ',', '?', '!', ';', '\n', '¿', '。', '？']));
    let sentences = sentences.map(|sentence| words(sentence).into_iter().map(Word::new).collect());
    sentences.filter(|words: &Vec<_>| !words.is_empty()).collect()
}

fn keep_best(ranked: &mut Vec<Ranked>, count: usize) {
    let order = |a: &Ranked, b: &Ranked| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id));
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
}

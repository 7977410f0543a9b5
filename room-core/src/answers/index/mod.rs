//! Finds the documents that are most like a query, by their words and, with a sentence model, by their meaning. It
//! knows nothing of answers.

mod corpus;
mod grams;
mod meanings;
mod relevance;
mod stems;

use std::sync::Arc;

use self::corpus::{Corpus, Word};
use self::grams::Grams;
use self::meanings::Meanings;
use self::relevance::Relevance;
use self::stems::Stems;
use crate::port::Embedder;
use crate::text::{Kind, words};

/// How much is read from each end of a long query. What is asked comes before or after what is pasted.
const QUERY_END_BYTES: usize = 2 * 1024;

/// And how many sentences, since each is held against every title of the best documents.
const END_SENTENCES: usize = 24;

/// How many of the best are judged at least, so that a match rises above those that only sound alike.
const SHORTLIST: usize = 20;

/// How much of its score a document keeps when it does not match.
const MISMATCH_SHARE: f32 = 0.7;

/// The share of meaning in a score, beside that of words.
const MEANING_SHARE: f32 = 0.7;

/// A document that is this near in meaning matches with no word in common, as in another language.
const SAME_MEANING: f32 = 0.42;

/// One that is farther than this does not match, whatever words it shares.
const OTHER_MEANING: f32 = 0.2;

pub struct Document<'a> {
    /// Short texts that each name the subject or ask about it.
    pub titles: Vec<&'a str>,
    /// Counts for less than a title.
    pub body: &'a str,
}

impl<'a> Document<'a> {
    pub fn new(title: &'a str, more_titles: &'a [String], body: &'a str) -> Self {
        Self { titles: [title].into_iter().chain(more_titles.iter().map(String::as_str)).collect(), body }
    }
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
    meanings: Option<Meanings>,
}

impl Index {
    pub fn new(documents: &[Document]) -> Self {
        let corpus = Corpus::new(documents);
        Self { grams: Grams::new(&corpus), stems: Stems::new(&corpus), corpus, meanings: None }
    }

    /// Also knows synonyms, and the model's other languages. A query that the model fails on goes by its words.
    pub fn with_embedder(documents: &[Document], embedder: Arc<dyn Embedder>) -> Result<Self, String> {
        Ok(Self { meanings: Some(Meanings::new(documents, embedder)?), ..Self::new(documents) })
    }

    /// The documents that have anything in common with `query`, best first. Of equals, the earlier comes first.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Ranked> {
        self.search_by_meaning(query, limit).unwrap_or_else(|| self.rank(query, None, limit))
    }

    /// `None` without a model, or if it fails. Its scores run higher than those of words alone.
    pub(crate) fn search_by_meaning(&self, query: &str, limit: usize) -> Option<Vec<Ranked>> {
        let meanings = self.meanings.as_ref().filter(|_| query.contains(char::is_alphanumeric))?;
        Some(self.rank(query, Some(meanings.scores(query)?), limit))
    }

    fn rank(&self, query: &str, meanings: Option<Vec<f32>>, limit: usize) -> Vec<Ranked> {
        let sentences = sentences(query);
        let words: Vec<_> = sentences.iter().flatten().collect();
        let meaning = |id: usize| meanings.as_ref().map(|scores| scores[id]);

        let scores = self.grams.scores(&words, &self.corpus).into_iter().zip(self.stems.scores(&words));
        let ranked = scores.enumerate().map(|(id, (grams, stems))| {
            let by_words = grams.midpoint(stems);
            let score = meaning(id).map_or(by_words, |it| by_words + MEANING_SHARE * (it - by_words));
            Ranked { id, score, matches: false }
        });
        let mut ranked: Vec<_> = ranked.filter(|one| one.score > 0.0).collect();
        keep_best(&mut ranked, limit.max(SHORTLIST));

        let has_subject = has_subject(&words);
        let mut relevance = Relevance::new(&self.corpus, &self.stems, &sentences);
        for one in &mut ranked {
            one.matches = match meaning(one.id) {
                Some(SAME_MEANING..) if has_subject => true,
                Some(..OTHER_MEANING) => false,
                _ => relevance.matches(&self.corpus.documents[one.id]),
            };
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
    let mut sentences: Vec<_> = sentences.filter(|words: &Vec<_>| !words.is_empty()).collect();
    if sentences.len() > 2 * END_SENTENCES {
        sentences.drain(END_SENTENCES..sentences.len() - END_SENTENCES);
    }
    sentences
}

/// To a model, "Thanks so much, and good morning" is close to the opening hours. "Where is the shop?" does ask.
fn has_subject(words: &[&Word]) -> bool {
    let count = |kind| words.iter().filter(|word| word.kind == kind).count();
    count(Kind::Telling) > 0 || 3 * count(Kind::Vague) > words.len()
}

fn keep_best(ranked: &mut Vec<Ranked>, count: usize) {
    let order = |a: &Ranked, b: &Ranked| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id));
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
}

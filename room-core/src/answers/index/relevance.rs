//! Whether a document is about what was asked. A score cannot say: it falls with every word of small talk, and
//! rises with every `do you`.

use std::collections::{HashMap, HashSet};

use super::corpus::{Corpus, Texts, Word};
use super::stems::Stems;
use crate::text::{Kind, alike};

/// What two shares must add up to: that of a title which the query has, and that of a sentence which the document
/// has. One word in common is enough between texts of three telling words each, but not of four.
const ENOUGH: f32 = 0.55;

/// Against 1 for a word that is found in a title.
const BODY_CREDIT: f32 = 0.85;

/// Judges documents against one query, a sentence at a time.
pub(super) struct Relevance<'a> {
    corpus: &'a Corpus,
    stems: &'a Stems,
    sentences: &'a [Vec<Word>],
    /// For each word of the corpus that was met so far, the query's telling words that are like it.
    echoes: HashMap<u32, Vec<&'a str>>,
}

impl<'a> Relevance<'a> {
    pub(super) fn new(corpus: &'a Corpus, stems: &'a Stems, sentences: &'a [Vec<Word>]) -> Self {
        Self { corpus, stems, sentences, echoes: HashMap::new() }
    }

    pub(super) fn matches(&mut self, texts: &Texts) -> bool {
        let asked = texts.titles.iter().map(|title| self.share_asked(title)).fold(0.0, f32::max);
        let in_titles = self.found_in(texts.titles.iter().flatten());
        let in_body = self.found_in(&texts.body);
        self.sentences.iter().any(|sentence| {
            let answered = self.share(of_kind(Kind::Telling, sentence), |word| match word.text.as_str() {
                word if in_titles.contains(word) => 1.0,
                word if in_body.contains(word) => BODY_CREDIT,
                _ => 0.0,
            });
            (answered > 0.0 && asked + answered >= ENOUGH)
                || texts.titles.iter().any(|title| self.agree_vaguely(title, sentence))
        })
    }

    /// How much of a title the query has.
    fn share_asked(&mut self, title: &[u32]) -> f32 {
        let corpus = self.corpus;
        let echoed = title.iter().filter(|&&id| !self.echoes(id).is_empty());
        let echoed: Vec<_> = echoed.map(|&id| &corpus.word(id).text).collect();
        let telling = of_kind(Kind::Telling, title.iter().map(|&id| corpus.word(id)));
        self.share(telling, |word| f32::from(echoed.contains(&&word.text)))
    }

    /// The mean of `credit`, with rare words counting more.
    fn share<'w>(&self, words: impl Iterator<Item = &'w Word>, credit: impl Fn(&Word) -> f32) -> f32 {
        let (got, most) = words.fold((0.0, 0.0), |(got, most), word| {
            let rarity = self.stems.rarity(word);
            (got + rarity * credit(word), most + rarity)
        });
        if got > 0.0 { got / most } else { 0.0 }
    }

    /// For a title or a sentence with no telling word, such as "Where are you?": whether the other has all its words.
    fn agree_vaguely(&self, title: &[u32], sentence: &[Word]) -> bool {
        let title = title.iter().map(|&id| self.corpus.word(id));
        let in_title = |word: &Word| title.clone().any(|other| other.text == word.text);
        let in_sentence = |word: &Word| sentence.iter().any(|other| other.text == word.text);
        let vague = || of_kind(Kind::Vague, sentence);
        let lacks = |kind| of_kind(kind, sentence).next().is_none();
        // "Thanks so much" is vague too, but asks nothing.
        let asks =
            !lacks(Kind::Vague) && 2 * sentence.iter().filter(|word| in_title(word)).count() > sentence.len();
        (lacks(Kind::Telling) && asks && vague().all(in_title))
            || (title.len() > 1 && title.clone().all(|word| word.kind != Kind::Telling && in_sentence(word)))
    }

    fn found_in<'t>(&mut self, text: impl IntoIterator<Item = &'t u32>) -> HashSet<&'a str> {
        let mut found = HashSet::new();
        text.into_iter().for_each(|&id| found.extend(self.echoes(id)));
        found
    }

    fn echoes(&mut self, id: u32) -> &[&'a str] {
        let word = self.corpus.word(id);
        if word.kind != Kind::Telling {
            return &[];
        }
        self.echoes.entry(id).or_insert_with(|| {
            let asked = of_kind(Kind::Telling, self.sentences.iter().flatten());
            asked.map(|asked| asked.text.as_str()).filter(|asked| alike(asked, &word.text)).collect()
        })
    }
}

fn of_kind<'w>(kind: Kind, words: impl IntoIterator<Item = &'w Word>) -> impl Iterator<Item = &'w Word> {
    words.into_iter().filter(move |word| word.kind == kind)
}

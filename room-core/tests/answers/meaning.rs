//! Searching with a sentence model.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use room_core::answers::{Base, Format};
use room_core::port::Embedder;

const SUBJECTS: [&str; 4] = ["hours abrem morning", "refund dinheiro", "river", "login password senha"];
const DIMENSIONS: usize = 512;

const SHOP: &str = "## Hours\nWe open at 9.\n## Refund\nQ: Can my bank get a refund?\nWithin 30 days.";

/// Knows a few subjects by their words, and fails on `boom`. A text of no subject gets a direction of its own.
pub struct Fake {
    /// The cosine of unrelated texts.
    pub unrelated: f32,
}

impl Embedder for Fake {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        texts.iter().map(|text| self.query(text)).collect()
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        let text = text.to_lowercase();
        if text.contains("boom") {
            return Err("The model failed.".into());
        }
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let own = SUBJECTS.len() + hasher.finish() as usize % (DIMENSIONS - SUBJECTS.len());
        let subject = SUBJECTS.iter().position(|words| words.split(' ').any(|word| text.contains(word)));
        let mut vector = vec![0.0; DIMENSIONS];
        vector[subject.unwrap_or(own)] = (1.0 - self.unrelated).sqrt();
        vector.push(self.unrelated.sqrt());
        Ok(vector)
    }
}

fn base(markdown: &str, unrelated: f32) -> Result<Base, String> {
    Base::with_embedder(Format::Markdown.entries(markdown)?, Arc::new(Fake { unrelated }))
}

fn matching<'a>(base: &'a Base, question: &str) -> Vec<&'a str> {
    base.search(question, 3).iter().filter(|hit| hit.matches).map(|hit| hit.entry.heading.as_str()).collect()
}

#[test]
fn meaning_decides_a_match_on_any_models_scale() {
    let words = Base::parse(SHOP);
    assert_eq!(matching(&words, "Quero meu dinheiro"), [""; 0]);
    assert_eq!(matching(&words, "a river bank"), ["Refund"]);
    for unrelated in [0.0, 0.7] {
        let base = base(SHOP, unrelated).unwrap();
        assert_eq!(matching(&base, "Quero meu dinheiro"), ["Refund"]);
        assert_eq!(matching(&base, "Que horas vocês abrem?"), ["Hours"]);
        for question in ["a river bank", "Who won the cup?", "Thanks so much, good morning!", "👍", ""] {
            assert_eq!(matching(&base, question), [""; 0], "{question}");
        }
    }
}

#[test]
fn words_tell_apart_what_means_the_same() {
    let base = base("## Refund by card\nYes.\n## Refund by cheque\nYes.", 0.0).unwrap();
    assert_eq!(matching(&base, "a cheque refund"), ["Refund by cheque", "Refund by card"]);
}

#[test]
fn a_heading_that_is_a_code_does_not_blur_its_entry() {
    let score = |heading| {
        base(&format!("## {heading}\nQ: Refund?\nYes."), 0.0).unwrap().search("dinheiro", 1)[0].score
    };
    assert!(score("A12") > score("Abc") + 0.05);
}

#[test]
fn a_failing_model_fails_an_index_but_not_a_search() {
    assert_eq!(base("## Boom\nText", 0.0).unwrap_err(), "The model failed.");
    assert_eq!(matching(&base(SHOP, 0.0).unwrap(), "boom, I want a refund"), ["Refund"]);
}

//! Recall, matching and speed of the answer base.

use std::cmp::Reverse;
use std::sync::Arc;

use room_core::answers::{Base, Entry, Format};
use room_core::port::Embedder;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{Data, Model, Result, percent, prepare, routing, timed};

/// A name, the sets of entries and of queries, and how many example questions an entry gets.
const TASKS: [(&str, &str, &str, usize); 5] = [
    ("BANKING77, five examples", "banking", "banking", 5),
    ("BANKING77, one example", "banking", "banking", 1),
    ("Pirá, English", "pira-en", "pira-en", 1),
    ("Pirá, Portuguese", "pira-pt", "pira-pt", 1),
    ("Pirá, Portuguese on English", "pira-en", "pira-pt", 1),
];

#[derive(Deserialize)]
struct Labelled {
    base: u32,
    entry: String,
    questions: Vec<String>,
    answer: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    text: String,
    entry: String,
}

pub fn score(data: &Data, model: &Model) -> Result<()> {
    let off_topic = routing::off_topic(data)?;
    println!("| Task | Keyword count @1 / @3 | Room @1 / @3 | Given to the agent | Off-topic matched |");
    for (name, entries, queries, examples) in TASKS {
        let labelled: Vec<Labelled> = data.read(&format!("answers-{entries}-entries"))?;
        let queries: Vec<Query> = data.read(&format!("answers-{queries}-queries"))?;
        prepare(model, queries.iter().map(|query| &query.text).chain(&off_topic))?;
        let (mut counted, mut ours, mut given, mut strays) = (vec![], vec![], vec![], vec![]);
        for labelled in labelled.chunk_by(|a, b| a.base == b.base) {
            // The heading must not give the label away, and where there is no answer all get the same.
            let entry = |(at, it): (usize, &Labelled)| Entry {
                heading: format!("e{at}"),
                questions: it.questions.iter().take(examples).cloned().collect(),
                answer: it.answer.clone().unwrap_or("Answer.".into()),
            };
            let base = index(labelled.iter().enumerate().map(entry), model)?;
            let texts: Vec<_> = base.entries().iter().map(|it| fold(&it.questions.join(" "))).collect();
            for query in &queries {
                let right = labelled.iter().position(|it| it.entry == query.entry).ok_or("unknown label")?;
                counted.push(keyword_count(&texts, &query.text).iter().position(|&at| at == right));
                let hits = base.search(&query.text, 3);
                let rank = hits.iter().position(|hit| *hit.entry == base.entries()[right]);
                given.push(rank.is_some_and(|rank| hits[rank].matches));
                ours.push(rank);
            }
            strays.extend(off_topic.iter().map(|text| base.search(text, 3).iter().any(|hit| hit.matches)));
        }
        let (given, strays) = (percent(given), percent(strays));
        println!("| {name} | {} | {} | {given:.1} | {strays:.1} |", recall(&counted), recall(&ours));
    }
    Ok(())
}

/// Look-ups in 10,000 entries, each of two questions and an answer drawn from the data.
pub fn time(data: &Data, model: &Model, remembered: &Model) -> Result<()> {
    let mut labelled: Vec<Labelled> = data.read("answers-banking-entries")?;
    labelled.extend(data.read("answers-pira-en-entries")?);
    let questions: Vec<_> = labelled.iter().flat_map(|it| &it.questions).collect();
    let answers: Vec<_> = labelled.iter().flat_map(|it| &it.answer).collect();
    let entry = |at: usize| Entry {
        heading: questions[at % questions.len()].clone(),
        questions: vec![questions[at / 7 % questions.len()].clone()],
        answer: answers[at % answers.len()].clone(),
    };
    if let Some(model) = model {
        let texts: Vec<_> = questions.iter().map(|text| text.as_str()).collect();
        let (vectors, time) = timed(|| model.documents(&texts));
        println!("Embedding: {:.0} questions a second", vectors?.len() as f32 / time.as_secs_f32());
    }
    let afresh =
        model.clone().zip(remembered.clone()).map(|(model, known)| Arc::new(Afresh { model, known }) as _);
    let (base, indexing) = timed(|| index((0..10_000).map(entry), &afresh));
    let (base, queries) = (base?, data.read::<Query>("answers-banking-queries")?);
    let mut times: Vec<_> =
        queries.iter().step_by(5).map(|it| timed(|| base.search(&it.text, 3)).1).collect();
    times.sort();
    let [median, slow] = [50, 99].map(|rank| times[times.len() * rank / 100]);
    println!(
        "10,000 entries: read in {indexing:.0?}; a look-up takes {median:.2?}, and {slow:.2?} at the 99th percentile"
    );
    Ok(())
}

/// As a room with a full cache: documents are known, and each query is embedded.
struct Afresh {
    model: Arc<dyn Embedder>,
    known: Arc<dyn Embedder>,
}

impl Embedder for Afresh {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        self.known.documents(texts)
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        self.model.query(text)
    }
}

/// By way of Markdown, as a room reads it.
fn index(entries: impl Iterator<Item = Entry>, model: &Model) -> Result<Base> {
    let entries = Format::Markdown.entries(&entries.map(|entry| entry.markdown()).collect::<String>())?;
    Ok(match model.clone() {
        Some(model) => Base::with_embedder(entries, model)?,
        None => Base::new(entries),
    })
}

/// Sala Multiplayer's rule: count the query's words of four letters or more that a text holds, with ties in file order.
fn keyword_count(texts: &[String], query: &str) -> Vec<usize> {
    let query = fold(query);
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= 4).collect();
    let count = |text: &String| words.iter().filter(|word| text.contains(**word)).count();
    let mut counts: Vec<_> = texts.iter().map(count).enumerate().filter(|(_, count)| *count > 0).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.into_iter().map(|(at, _)| at).collect()
}

fn fold(text: &str) -> String {
    text.nfd().filter(|&c| !is_combining_mark(c)).collect::<String>().to_lowercase()
}

fn recall(ranks: &[Option<usize>]) -> String {
    let [first, third] = [1, 3].map(|top| percent(ranks.iter().map(|it| it.is_some_and(|rank| rank < top))));
    format!("{first:.1} / {third:.1}")
}

//! What can be told of a message without a model: its subject, a decision that it states, a question that it leaves.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::mention::markdown;
use crate::text::{Kind, kind, words};
use crate::text::{one_line, shorten};

pub(super) const TITLE_CHARS: usize = 80;
const SENTENCE_CHARS: usize = 200;
/// Past this a message is mostly something pasted, and only its start is read.
const READ_BYTES: usize = 8 * 1024;

/// As [`words`] gives them, in English, Portuguese and Spanish. `^` is a sentence's start, and `,` a clause's end.
const DECIDES: &str = "let s go with|lets go with|let s use|lets use|let s do|we ll go with|we will go with|we ll use|\
    we will use|we re going with|we are going with|i m going with|i ll go with|we decided|i decided|ve decided|\
    have decided|we agreed|it s settled|it s decided|that s decided|^ decided|^ decision ,|^ final decision|\
    ^ agreed|^ go with|decidimos|decidi|esta decidido|ficou decidido|fica decidido|^ decidido|^ decisao ,|\
    vamos com o|vamos com a|vamos usar|vamos de|^ fechado ,|^ combinado ,|hemos decidido|he decidido|vamos con el|\
    vamos con la|vamos a usar|usaremos|^ acordado ,";
/// Anywhere before such words, these take them back. `t` is the end of `don't`.
const DOUBTS: &str = "if unless whether maybe perhaps before once until when what not t dont never nobody suppose \
    se talvez nao antes quando caso nunca ninguem que si quizas cuando aun ainda nadie";
const GREETINGS: &str = "hi hello hey good morning thanks thank dear oi ola bom boa obrigado obrigada hola buenos \
    buenas gracias";
/// These end no sentence.
const ABBREVIATIONS: [&str; 11] =
    ["e.g.", "i.e.", "vs.", "mr.", "mrs.", "ms.", "dr.", "dra.", "sr.", "sra.", "av."];

/// A message's own sentences, without its code, quotations and marks.
pub(super) struct Gist {
    sentences: Vec<String>,
    is_whole: bool,
}

impl Gist {
    pub fn of(message: &str) -> Self {
        let (mut prose, mut hidden) = (String::new(), 0_usize);
        for event in markdown(&message[..message.floor_char_boundary(READ_BYTES)]) {
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::Strikethrough) => hidden += 1,
                Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::Strikethrough) => hidden -= 1,
                Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    prose += if hidden == 0 { &text } else { "" };
                }
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(_) | Event::SoftBreak | Event::HardBreak | Event::Start(Tag::Item) => {
                    prose.push('\n')
                }
                _ => {}
            }
        }
        let sentences = prose.lines().flat_map(sentences).filter(|sentence| !sentence.is_empty());
        Self { sentences: sentences.collect(), is_whole: message.len() <= READ_BYTES }
    }

    /// The first sentence that names a subject, as a greeting does not.
    pub fn subject(&self) -> Option<String> {
        let tells = |sentence: &&String| {
            let words = words(sentence);
            let greets = words.len() <= 4 && words.first().is_some_and(|word| is_among(GREETINGS, word));
            !greets && words.iter().any(|word| kind(word) == Kind::Telling)
        };
        self.sentences.iter().find(tells).map(|sentence| title(sentence))
    }

    pub fn start(&self) -> Option<String> {
        self.sentences.first().map(|sentence| title(sentence))
    }

    pub fn decision(&self) -> Option<String> {
        let at = self.sentences.iter().position(|sentence| !is_question(sentence) && decides(sentence))?;
        // After "Agreed." comes what was agreed.
        let count = if words(&self.sentences[at]).len() < 3 { 2 } else { 1 };
        let said: Vec<_> = self.sentences[at..].iter().take(count).map(String::as_str).collect();
        Some(shorten(&said.join(" "), SENTENCE_CHARS))
    }

    /// One that is followed by much else has been answered by its own author.
    pub fn question(&self) -> Option<String> {
        let last = self.sentences.iter().rev().take(2).find(|sentence| is_question(sentence));
        last.filter(|_| self.is_whole).map(|sentence| shorten(sentence, SENTENCE_CHARS))
    }
}

/// Each without the names that it is addressed to.
fn sentences(line: &str) -> Vec<String> {
    let (mut sentences, mut sentence) = (Vec::new(), Vec::new());
    for word in line.split_whitespace() {
        if !(sentence.is_empty() && word.starts_with('@')) {
            sentence.push(word);
        }
        if word.ends_with(['.', '?', '!', '。', '？'])
            && !ABBREVIATIONS.iter().any(|it| it.eq_ignore_ascii_case(word))
        {
            sentences.push(std::mem::take(&mut sentence));
        }
    }
    sentences.into_iter().chain([sentence]).map(|words| one_line(&words.join(" "))).collect()
}

fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches('!').ends_with(['?', '？'])
}

fn decides(sentence: &str) -> bool {
    let clauses = sentence.split([':', ',']).map(|clause| words(clause).join(" ") + " , ");
    let said = format!(" ^ {}", clauses.collect::<String>());
    static PHRASES: LazyLock<Vec<&str>> = LazyLock::new(|| DECIDES.split('|').collect());
    let mut found = said.match_indices(' ').filter_map(|(space, _)| {
        let rest = &said[space + 1..];
        let mut likely = PHRASES.iter().filter(|phrase| phrase.as_bytes().first() == rest.as_bytes().first());
        Some((
            space + 1,
            likely.find(|it| rest.strip_prefix(**it).is_some_and(|after| after.starts_with(' ')))?,
        ))
    });
    // `no` denies in Spanish, but is "in the" in Portuguese, and an answer before a comma.
    let is_meant =
        |before: &str| !before.ends_with(" no ") && !before.split(' ').any(|it| is_among(DOUBTS, it));
    let is_void = |after: &str| after.starts_with(" nothing ") || after.starts_with(" nada ");
    found.next().is_some_and(|(at, phrase)| is_meant(&said[..at]) && !is_void(&said[at + phrase.len()..]))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn title(sentence: &str) -> String {
    shorten(sentence.trim_end_matches(['.', ':', ',']), TITLE_CHARS)
}

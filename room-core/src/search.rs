//! Full-text search. A store indexes the words that it is given here, so every store reads text alike.

use std::ops::Range;

use crate::text::words;
use crate::topic::Summary;
use crate::{Event, Fact, NoticeKind, Refusal, phrase};

const MAX_QUERY_BYTES: usize = 1024;
const MAX_WORDS: usize = 20;
/// A shorter start would match too much to be quick.
const SHORTEST_PREFIX: usize = 2;
/// A bare word also finds its singular or plural and, in English, its other tenses. Each pair is an ending, and what
/// takes its place. The answer base's stems are too coarse for this: they would find Maria for Mario.
const ENDINGS: &str = "-s -ed -ing e-ed e-ing y-ies y-ied s-ses x-xes z-zes h-hes or-ores on-ones ao-oes m-ns \
    p-pped p-pping t-tted t-tting g-gged g-gging n-nned n-nning";
const EXCERPT_BYTES: usize = 240;
/// How much of an excerpt comes before the first match.
const LEAD_BYTES: usize = 60;

/// Finds what has all of its terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Search {
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    /// Any one of these, each a run of words with a space between. They hold only letters and digits.
    pub forms: Vec<String>,
    /// Whether the last word may go on.
    pub is_prefix: bool,
}

/// The words that an event is found by, with a space between, or `None` if it is not searched.
pub fn indexed(event: &Event) -> Option<String> {
    let words = words(&searched(event)?);
    (!words.is_empty()).then(|| words.join(" "))
}

/// Tools' results and commands are left out: they repeat what is elsewhere, or what was searched for.
fn searched(event: &Event) -> Option<String> {
    let text = match event.fact {
        Fact::Summarized { .. } => Summary::of(event)?.words(),
        Fact::Posted { .. }
        | Fact::Replied { .. }
        | Fact::Answered { .. }
        | Fact::Proposed { .. }
        | Fact::NoteSaved { .. }
        | Fact::Ticketed { .. }
        | Fact::Opened { .. }
        | Fact::Named { .. }
        | Fact::Asked { .. }
        | Fact::Told { .. }
        | Fact::Noticed(NoticeKind::Limit | NoticeKind::Failure) => event.text().into(),
        _ => return None,
    };
    Some(event.files.iter().fold(text, |text, file| text + "\n" + &file.name))
}

impl std::str::FromStr for Search {
    type Err = Refusal;

    /// Words in any order; `"words in quotes"` just so; `start*` for any ending. All else is text.
    fn from_str(query: &str) -> Result<Self, Refusal> {
        let too_long = || phrase!("search-too-long", words = MAX_WORDS, bytes = MAX_QUERY_BYTES).into();
        if query.len() > MAX_QUERY_BYTES {
            return Err(too_long());
        }
        let parts: Vec<_> = query.split(['"', '“', '”']).collect();
        let terms = parts.iter().enumerate().flat_map(|(place, part)| {
            match place % 2 == 1 && place + 1 < parts.len() {
                true => vec![Term::exact(part)],
                false => part.split_whitespace().map(Term::loose).collect(),
            }
        });
        match terms.flatten().collect::<Vec<_>>() {
            terms if terms.is_empty() => Err(phrase!("search-for-what").into()),
            terms if terms.iter().flat_map(|term| term.forms[0].split(' ')).count() > MAX_WORDS => {
                Err(too_long())
            }
            terms => Ok(Self { terms }),
        }
    }
}

impl Term {
    fn exact(text: &str) -> Option<Self> {
        let form = words(text).join(" ");
        (!form.is_empty()).then(|| Self { forms: vec![form], is_prefix: false })
    }

    fn loose(text: &str) -> Option<Self> {
        let mut term = Self::exact(text)?;
        let word = term.forms[0].clone();
        term.is_prefix = text.ends_with('*') && word.rsplit(' ').next()?.len() >= SHORTEST_PREFIX;
        if !term.is_prefix && word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            term.forms = forms(&word);
        }
        Some(term)
    }

    /// How many of `words`, from the first, this matches.
    fn matches(&self, words: &[(String, Range<usize>)]) -> Option<usize> {
        self.forms.iter().find_map(|form| {
            let count = form.split(' ').count();
            let mut pairs = form.split(' ').zip(words.get(..count)?).enumerate();
            let fits = pairs.all(|(place, (wanted, (word, _)))| {
                word == wanted || (self.is_prefix && place + 1 == count && word.starts_with(wanted))
            });
            fits.then_some(count)
        })
    }
}

impl Search {
    /// One line of what was found, from just before its first match, and where in that line the matches are.
    pub fn excerpt(&self, event: &Event) -> (String, Vec<Range<usize>>) {
        let text = searched(event).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let marks = self.marks(&text);
        let first = marks.first().map_or(0, |mark| mark.start);
        let lead = text.ceil_char_boundary(
            first.saturating_sub(LEAD_BYTES).min(text.len().saturating_sub(EXCERPT_BYTES)),
        );
        let start = text[lead..first].find(' ').filter(|_| lead > 0).map_or(lead, |space| lead + space + 1);
        let end = text.floor_char_boundary(start + EXCERPT_BYTES);
        let [before, after] = [start > 0, end < text.len()].map(|is_cut| if is_cut { "…" } else { "" });
        let shift = |at: usize| at.min(end) - start + before.len();
        let shown =
            marks.iter().take_while(|mark| mark.start < end).map(|mark| shift(mark.start)..shift(mark.end));
        ([before, &text[start..end], after].concat(), shown.collect())
    }

    /// In order, and apart.
    fn marks(&self, text: &str) -> Vec<Range<usize>> {
        let words = placed_words(text);
        let (mut marks, mut at) = (Vec::<Range<usize>>::new(), 0);
        while let Some((_, word)) = words.get(at)
            && marks.first().is_none_or(|first| word.start < first.start + EXCERPT_BYTES)
        {
            let count = self.terms.iter().filter_map(|term| term.matches(&words[at..])).max();
            let start = marks.last().map_or(word.start, |last| last.end.max(word.start));
            marks.extend(
                count.map(|count| start..words[at + count - 1].1.end).filter(|mark| !mark.is_empty()),
            );
            at += count.unwrap_or(1);
        }
        marks
    }
}

/// The word itself comes first.
fn forms(word: &str) -> Vec<String> {
    let endings = || ENDINGS.split_whitespace().filter_map(|pair| pair.split_once('-'));
    let swap = |word: &str, from: &str, to: &str| Some([word.strip_suffix(from)?, to].concat());
    // Too many short words only look like plurals: `news`, `pais`.
    let bases = endings().filter(|(_, long)| *long != "s" || (word.len() > 4 && !word.ends_with("ss")));
    let bases = bases.filter_map(|(short, long)| swap(word, long, short));
    let bases = bases.filter(|base| base.len() > 2 && base.contains(['a', 'e', 'i', 'o', 'u', 'y']));
    let mut forms = Vec::new();
    for base in [word.to_owned()].into_iter().chain(bases) {
        let longer: Vec<_> = endings().filter_map(|(short, long)| swap(&base, short, long)).collect();
        let new: Vec<_> = [base].into_iter().chain(longer).filter(|form| !forms.contains(form)).collect();
        forms.extend(new);
    }
    forms
}

/// Each with the run of letters in `text` that it comes from.
fn placed_words(text: &str) -> Vec<(String, Range<usize>)> {
    let is_gap = |c: char| c.is_whitespace() || c.is_ascii_punctuation();
    let mut placed = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|c| is_gap(c) || c >= '\u{2e80}') {
        let run = piece.trim_end_matches(is_gap);
        placed.extend(words(run).into_iter().map(|word| (word, start..start + run.len())));
        start += piece.len();
    }
    placed
}

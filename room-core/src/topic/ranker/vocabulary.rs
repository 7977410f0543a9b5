//! What is known of words before any conversation, from the lists in `vocabulary.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::stem;

/// A sign of how a message stands to those before it.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    Continues,
    Reacts,
    Interrogates,
    Refers,
    Points,
    Adds,
    Compares,
    Shifts,
    Returns,
    Introduces,
    Requests,
    Greets,
    Thanks,
    Canvasses,
    Speaker,
    Listener,
    Defines,
    // These are read from punctuation.
    Asks,
    Commands,
    Links,
    Leads,
    Hails,
}

pub(super) const CUES: usize = Cue::Hails as usize + 1;

/// Where in a message a cue counts.
#[derive(Clone, Copy)]
enum Reach {
    /// Among so many first words.
    Words(usize),
    /// Until so many telling words have gone by. After them, `it` most likely means one of those.
    Telling(usize),
    Anywhere,
}

/// Each list's heading, and its cue.
const HEADINGS: [(&str, Cue, Reach); 17] = [
    ("continues", Cue::Continues, Reach::Words(1)),
    ("reacts", Cue::Reacts, Reach::Words(1)),
    ("interrogates", Cue::Interrogates, Reach::Words(1)),
    ("refers", Cue::Refers, Reach::Telling(2)),
    ("points", Cue::Points, Reach::Telling(2)),
    ("adds", Cue::Adds, Reach::Anywhere),
    ("compares", Cue::Compares, Reach::Telling(2)),
    ("shifts", Cue::Shifts, Reach::Words(3)),
    ("returns", Cue::Returns, Reach::Words(2)),
    ("introduces", Cue::Introduces, Reach::Telling(2)),
    ("requests", Cue::Requests, Reach::Words(3)),
    ("greets", Cue::Greets, Reach::Words(2)),
    ("thanks", Cue::Thanks, Reach::Anywhere),
    ("canvasses", Cue::Canvasses, Reach::Anywhere),
    ("speaker", Cue::Speaker, Reach::Anywhere),
    ("listener", Cue::Listener, Reach::Anywhere),
    ("defines", Cue::Defines, Reach::Words(1)),
];

#[derive(Clone, Copy, Default)]
pub(super) struct Cues(u32);

impl Cues {
    pub fn set(&mut self, cue: Cue, is_seen: bool) {
        self.0 |= u32::from(is_seen) << cue as u32;
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 >> cue as u32 & 1 == 1
    }

    pub fn all(self) -> [bool; CUES] {
        std::array::from_fn(|cue| self.0 >> cue & 1 == 1)
    }

    /// Whether the message seems to need the one before it.
    pub fn leans(self) -> bool {
        [Cue::Continues, Cue::Reacts, Cue::Refers, Cue::Points, Cue::Adds]
            .into_iter()
            .any(|cue| self.has(cue))
    }

    /// Takes the cues of a word or a pair, after so many words and telling ones. Says whether it is listed at all.
    pub fn read(&mut self, phrase: &str, words: usize, telling: usize) -> bool {
        let Some(listed) = LISTS.cues.get(phrase) else { return false };
        for &(cue, reach) in listed {
            let is_within = match reach {
                Reach::Words(most) => words < most,
                Reach::Telling(most) => telling < most,
                Reach::Anywhere => true,
            };
            self.set(cue, is_within);
        }
        true
    }
}

/// A set of fields such as travel or databases. They tie `flight` to `hotel` where no word is repeated.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields(u64);

impl Fields {
    pub fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn shared(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.shared(other).0 != 0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// It fits any subject, as `write` and `tomorrow` do.
    pub is_general: bool,
    pub fields: Fields,
}

/// A word listed in a field is not taken for a general one of the same root, as `party` would be for `part`.
pub(super) fn meaning(word: &str, root: &str) -> Meaning {
    LISTS.words.get(word).or_else(|| LISTS.roots.get(root)).copied().unwrap_or_default()
}

/// The stem, mended where it would part `order` from `orders` or `migrate` from `migration`, or join `logo` to `logs`.
pub(super) fn root(word: &str) -> &str {
    let singular = word.strip_suffix('s').filter(|rest| rest.ends_with(['r', 'n', 'm'])).unwrap_or(word);
    let stem = stem(singular);
    let stem = stem.strip_suffix("at").filter(|rest| rest.len() > 3).unwrap_or(stem);
    let is_cut_short = stem.len() == 3 && singular.trim_end_matches('s').ends_with(['a', 'o', 'r', 'n', 'm']);
    singular.get(..4).filter(|_| is_cut_short).unwrap_or(stem)
}

#[derive(Default)]
struct Lists {
    cues: HashMap<&'static str, Vec<(Cue, Reach)>>,
    words: HashMap<&'static str, Meaning>,
    roots: HashMap<&'static str, Meaning>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let (mut lists, mut field) = (Lists::default(), 1);
    for list in include_str!("vocabulary.txt").split("\n[").skip(1) {
        let (heading, words) = list.split_once(']').expect("a heading is closed");
        let cue = HEADINGS.iter().find(|(name, ..)| *name == heading);
        for word in words.split_whitespace() {
            match cue {
                Some(&(_, cue, reach)) => lists.cues.entry(word).or_default().push((cue, reach)),
                None if heading == "idioms" => _ = lists.cues.insert(word, Vec::new()),
                None if heading == "general" => lists.roots.entry(root(word)).or_default().is_general = true,
                None => {
                    lists.words.entry(word).or_default().fields.extend(Fields(field));
                    lists.roots.entry(root(word)).or_default().fields.extend(Fields(field));
                }
            }
        }
        field <<= u32::from(cue.is_none());
    }
    lists
});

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

/// Each list's heading, its cue, and among how many of a message's first words it counts.
const HEADINGS: [(&str, Cue, usize); 17] = [
    ("continues", Cue::Continues, 1),
    ("reacts", Cue::Reacts, 1),
    ("interrogates", Cue::Interrogates, 1),
    ("refers", Cue::Refers, 14),
    ("points", Cue::Points, 14),
    ("adds", Cue::Adds, usize::MAX),
    ("compares", Cue::Compares, usize::MAX),
    ("shifts", Cue::Shifts, 4),
    ("returns", Cue::Returns, 3),
    ("introduces", Cue::Introduces, 7),
    ("requests", Cue::Requests, 4),
    ("greets", Cue::Greets, 2),
    ("thanks", Cue::Thanks, usize::MAX),
    ("canvasses", Cue::Canvasses, usize::MAX),
    ("speaker", Cue::Speaker, usize::MAX),
    ("listener", Cue::Listener, usize::MAX),
    ("defines", Cue::Defines, 1),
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

    /// Takes the cues of the word or pair of words at a position, and says whether it is listed at all.
    pub fn read(&mut self, phrase: &str, position: usize) -> bool {
        let listed = LISTS.cues.get(phrase);
        listed.into_iter().flatten().for_each(|&(cue, reach)| self.set(cue, position < reach));
        listed.is_some()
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

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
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

/// The stem, mended where it would part `order` from `orders`, or join `logo` to `logs`.
pub(super) fn root(word: &str) -> &str {
    let singular = word.strip_suffix('s').filter(|rest| rest.ends_with(['r', 'n', 'm'])).unwrap_or(word);
    let stem = stem(singular);
    let is_cut_short = stem.len() == 3 && singular.trim_end_matches('s').ends_with(['a', 'o', 'r', 'n', 'm']);
    singular.get(..4).filter(|_| is_cut_short).unwrap_or(stem)
}

#[derive(Default)]
struct Lists {
    cues: HashMap<&'static str, Vec<(Cue, usize)>>,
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

//! Text as words, and when two words count as the same.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Anything longer is a code or a link, and its start says enough.
const MAX_WORD_BYTES: usize = 32;

/// From here on come the scripts that put no spaces between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// English, Portuguese and Spanish endings, longest first. One list serves all, since a text does not name its language.
static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let all = "amiento imiento aciones amento imento ations ciones ation acion acoes ments acao cion \
        coes ment amos emos imos ando endo indo ados adas idos idas ings cao oes ing ado ada ido ida \
        ies ied ao ed es as os ar er ir am em an s e a o";
    all.split_whitespace().collect()
});

/// Whether a character is a word by itself.
pub(crate) fn stands_alone(c: char) -> bool {
    c >= FIRST_IDEOGRAPH
}

/// In lower case, without accents.
pub(crate) fn words(text: &str) -> Vec<String> {
    // Every message is read so, and most have nothing to normalise.
    if text.is_ascii() {
        return split(text.chars().map(|c| c.to_ascii_lowercase()));
    }
    split(text.nfkd().filter(|&c| c.is_ascii() || !is_combining_mark(c)).flat_map(char::to_lowercase))
}

fn split(letters: impl Iterator<Item = char>) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    for c in letters.chain([' ']) {
        let stands_alone = stands_alone(c);
        if (stands_alone || !c.is_alphanumeric()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        match c.is_alphanumeric() {
            true if stands_alone => words.push(c.into()),
            true if word.len() < MAX_WORD_BYTES => word.push(c),
            _ => {}
        }
    }
    words
}

/// What `ship`, `ships` and `shipping` have in common, or `abre` and `abrimos`.
pub(crate) fn stem(word: &str) -> &str {
    let likely = ENDINGS.iter().filter(|ending| ending.as_bytes().last() == word.as_bytes().last());
    let shorter = likely.filter_map(|ending| word.strip_suffix(ending)).find(|stem| stem.len() >= 3);
    let stem = shorter.unwrap_or(word);
    match stem.as_bytes() {
        [_, _, .., a, b] if b.is_ascii_alphabetic() && (a == b || *b == b'y') => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Whether two words are forms of one, or one is a slip for the other.
pub(crate) fn alike(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    if shared == 0 || a.contains(|c: char| c.is_ascii_digit()) {
        return a == b;
    }
    let (stems, longer) = ([stem(a), stem(b)], a.len().max(b.len()));
    if stems[0] == stems[1] || shared >= stems[0].len().min(stems[1].len()).max(5) {
        return true;
    }
    // Among short words another letter makes another word, but swapped letters seldom do.
    let (x, y) = (&a.as_bytes()[shared..], &b.as_bytes()[shared..]);
    let swapped = matches!((x, y), ([p, q, x @ ..], [r, s, y @ ..]) if (p, q, x) == (s, r, y));
    let slips = match longer {
        ..5 => 0,
        5 if a.len() == b.len() => 0,
        5..9 => 1,
        _ => 2,
    };
    swapped || (a.len().abs_diff(b.len()) <= slips && strsim::osa_distance(a, b) <= slips)
}

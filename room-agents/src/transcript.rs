use room_core::MAX_MESSAGE_BYTES;

const HIDDEN: &str = "[hidden]";
const CUT: &str = "\n\n[cut: the reply was too long]";
const START_CUT: &str = "[cut: only the end is kept]\n";

/// A reply as it arrives, with secrets hidden and its length bounded.
pub(crate) struct Transcript<'a> {
    secrets: &'a [String],
    text: String,
    /// The end of what arrived, while it could still turn out to be a secret.
    held: String,
    full: bool,
    max_bytes: usize,
    excess: Excess,
}

/// What becomes of a text that passes its bound.
enum Excess {
    /// It stops, and ends in these words.
    Refused(&'static str),
    /// It goes on, and loses its start.
    Forgotten,
}

impl<'a> Transcript<'a> {
    pub(crate) fn new(secrets: &'a [String]) -> Self {
        Self {
            secrets,
            text: String::new(),
            held: String::new(),
            full: false,
            max_bytes: MAX_MESSAGE_BYTES,
            excess: Excess::Refused(CUT),
        }
    }

    /// For a text that is no reply, and ends in `cut` if it would pass `max_bytes`.
    pub(crate) fn bounded(max_bytes: usize, cut: &'static str) -> Self {
        Self { max_bytes, excess: Excess::Refused(cut), ..Self::new(&[]) }
    }

    /// For a text whose last `max_bytes` matter most. It is never full.
    pub(crate) fn ending(max_bytes: usize, secrets: &'a [String]) -> Self {
        Self { max_bytes, excess: Excess::Forgotten, ..Self::new(secrets) }
    }

    /// The transcript of a text that arrived in one piece.
    pub(crate) fn whole(text: &str, secrets: &'a [String]) -> String {
        let mut transcript = Self::new(secrets);
        transcript.push(text);
        transcript.finish()
    }

    /// Takes the next piece, and returns what can be shown now, if anything.
    pub(crate) fn push(&mut self, piece: &str) -> Option<&str> {
        self.forget_excess();
        let shown = self.text.len();
        let arrived = std::mem::take(&mut self.held) + piece;
        let mut rest = arrived.as_str();
        while let Some(next) = rest.chars().next().filter(|_| !self.full) {
            let taken = match self.secret_starting(rest) {
                Some(length) if length > rest.len() => {
                    self.held = rest.into();
                    break;
                }
                Some(length) => {
                    self.append(HIDDEN);
                    length
                }
                None => {
                    self.append(&rest[..next.len_utf8()]);
                    next.len_utf8()
                }
            };
            rest = &rest[taken..];
        }
        Some(&self.text[shown..]).filter(|new| !new.is_empty())
    }

    /// Whether the reply was cut, and further pieces are ignored.
    pub(crate) fn is_full(&self) -> bool {
        self.full
    }

    pub(crate) fn finish(mut self) -> String {
        let held = std::mem::take(&mut self.held);
        self.append(&held);
        self.forget_excess();
        self.text
    }

    /// The length of the shortest secret that `text` starts with, or is the start of.
    fn secret_starting(&self, text: &str) -> Option<usize> {
        let agrees =
            |secret: &&String| secret.bytes().zip(text.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        self.secrets.iter().filter(agrees).map(String::len).filter(|&length| length > 0).min()
    }

    fn append(&mut self, text: &str) {
        match self.excess {
            Excess::Forgotten => self.text.push_str(text),
            Excess::Refused(_) if self.full => {}
            Excess::Refused(cut) => {
                self.full = self.text.len() + text.len() + cut.len() > self.max_bytes;
                self.text.push_str(if self.full { cut } else { text });
            }
        }
    }

    fn forget_excess(&mut self) {
        if matches!(self.excess, Excess::Forgotten) && self.text.len() > self.max_bytes {
            let start = self.text.len() - self.max_bytes + START_CUT.len();
            let start = (start..self.text.len()).find(|&at| self.text.is_char_boundary(at));
            self.text.replace_range(..start.unwrap_or(self.text.len()), START_CUT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_wherever_the_stream_splits_it() {
        let secrets = ["ann@example.com".into(), String::new()];
        let text = "é anANN@example.com, ann@example.org or ann";
        for (split, _) in text.char_indices() {
            let mut transcript = Transcript::new(&secrets);
            let pieces = [&text[..split], &text[split..]];
            let shown = pieces.map(|piece| transcript.push(piece).unwrap_or_default().to_owned()).concat();
            assert_eq!(shown, "é an[hidden], ann@example.org or ");
            assert_eq!(transcript.finish(), "é an[hidden], ann@example.org or ann");
        }
    }
}

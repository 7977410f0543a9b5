//! A reply that is being written. Only its end is laid out anew, so a long one costs no more than a short one.

use ratatui::text::Line;

use crate::ui::text::{self, Highlighter};
use crate::ui::widget::{Lines, indent};

/// How much is laid out anew with each delta, at most.
const LOOSE_BYTES: usize = 2048;

#[derive(Default)]
pub struct Stream {
    pub lines: Lines,
    /// The width and the attempt that it is for.
    made_for: (u16, u32),
    bytes: usize,
    settled_bytes: usize,
    settled_lines: usize,
    /// The fence of a block of code that the settled part ends in.
    fence: Option<&'static str>,
}

/// Markdown that stands alone, and the fence that is open at its end.
fn piece(mut fence: Option<&'static str>, text: &str) -> (String, Option<&'static str>) {
    let mut piece = fence.map(|it| format!("{it}\n")).unwrap_or_default();
    for line in text.split_inclusive('\n') {
        match (fence, ["```", "~~~"].into_iter().find(|it| line.trim_start().starts_with(it))) {
            // Without its language: colours would come and go with every delta.
            (None, Some(mark)) if !line.trim_start().trim_start_matches(['`', '~']).contains('`') => {
                let language = line.trim_start().trim_start_matches(['`', '~']);
                piece.extend([&line[..line.len() - language.len()], "\n"]);
                fence = Some(mark);
            }
            (open, mark) => {
                piece += line;
                fence = open.filter(|_| open != mark);
            }
        }
    }
    (piece, fence)
}

impl Stream {
    pub fn update(&mut self, text: &str, attempt: u32, width: u16, highlighter: &Highlighter) {
        if self.made_for != (width, attempt) {
            *self = Self { made_for: (width, attempt), ..Self::default() };
        }
        if std::mem::replace(&mut self.bytes, text.len()) == text.len() {
            return;
        }
        let lay_out = |piece: &str| indent(text::markdown(piece, width.saturating_sub(2), highlighter), "  ");
        self.lines.truncate(self.settled_lines);
        while text.len() - self.settled_bytes > LOOSE_BYTES {
            let next = &text[self.settled_bytes..text.floor_char_boundary(self.settled_bytes + LOOSE_BYTES)];
            let cut = ["\n\n", "\n", " "].iter().find_map(|gap| Some(next.rfind(gap)? + gap.len()));
            let next = &next[..cut.unwrap_or(next.len())];
            let (piece, fence) = piece(self.fence, next);
            self.lines.extend(lay_out(&piece));
            self.lines.extend((fence.is_none() && next.ends_with("\n\n")).then(Line::default));
            (self.fence, self.settled_lines) = (fence, self.lines.len());
            self.settled_bytes += next.len();
        }
        self.lines.extend(lay_out(&piece(self.fence, &text[self.settled_bytes..]).0));
    }
}

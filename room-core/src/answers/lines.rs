//! Markdown, line by line, without its comments and with its blocks of code marked.

use super::syntax;

const OPEN: &str = "<!--";
const CLOSE: &str = "-->";

/// With no byte order mark, and every line ending in `\n`.
pub(super) fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) enum Line<'a> {
    Code(&'a str),
    Prose(String),
}

pub(super) struct Lines<'a> {
    rest: &'a str,
    fence: Option<&'a str>,
    in_comment: bool,
    /// While more than this is left, no comment closes within the paragraph. It saves looking again for each one.
    unclosed_until: usize,
}

impl<'a> Lines<'a> {
    /// `text` must be [`clean`].
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, fence: None, in_comment: false, unclosed_until: usize::MAX }
    }

    /// What has not been read yet.
    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    /// The line that would end a comment or a block of code that the text leaves open.
    pub(super) fn missing_end(mut self) -> Option<&'a str> {
        self.by_ref().for_each(drop);
        self.fence.or(self.in_comment.then_some(CLOSE))
    }

    fn uncomment(&mut self, mut line: &str) -> String {
        let (mut kept, mut blank, mut backticks) = (String::new(), true, 0);
        loop {
            if self.in_comment {
                let Some((_, after)) = line.split_once(CLOSE) else { return kept };
                (line, self.in_comment) = (after, false);
            }
            let Some((before, after)) = line.split_once(OPEN) else { return kept + line };
            kept += before;
            blank &= before.trim().is_empty();
            backticks += before.matches('`').count();
            // As in CommonMark, only a comment that starts its line may run past its paragraph.
            self.in_comment = blank || (backticks % 2 == 0 && self.closes_in_paragraph(after));
            if !self.in_comment {
                kept += OPEN;
            }
            line = after;
        }
    }

    fn closes_in_paragraph(&mut self, rest_of_line: &str) -> bool {
        if self.rest.len() >= self.unclosed_until {
            return false;
        }
        let mut left = self.rest.len();
        let goes_on = |line: &&str| {
            let starts_block = line.trim_start().starts_with(OPEN)
                || syntax::heading(line).or(syntax::fence(line)).is_some();
            !line.trim().is_empty() && !starts_block
        };
        let later = self.rest.split_inclusive('\n').take_while(goes_on).inspect(|line| left -= line.len());
        let closes = [rest_of_line].into_iter().chain(later).any(|line| line.contains(CLOSE));
        if !closes {
            self.unclosed_until = left;
        }
        closes
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while !self.rest.is_empty() {
            let line;
            (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            if let Some(fence) = self.fence {
                self.fence = Some(fence).filter(|fence| !syntax::closes(fence, line));
                return Some(Line::Code(line));
            }
            self.fence = syntax::fence(line).filter(|_| !self.in_comment);
            if self.fence.is_some() {
                return Some(Line::Code(line));
            }
            let began_in_comment = self.in_comment;
            let prose = self.uncomment(line);
            if !began_in_comment && prose.len() == line.len() {
                return Some(Line::Prose(prose));
            } else if !prose.trim().is_empty() {
                return Some(Line::Prose(prose.trim_end().into()));
            }
        }
        None
    }
}

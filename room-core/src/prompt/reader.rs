//! Splits a model's output, as it streams, into words for the room and requests for tools.

use crate::turn::SILENCE;

const MARKERS: [&str; 2] = ["TOOL:", "FERRAMENTA:"];
const MAX_CALLS: usize = 8;
const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub name: String,
    pub input: String,
}

/// Reads one model call's output, in pieces of any size.
///
/// Words after the first tool line are dropped, since the model wrote them without the result. A tool line
/// inside a code block is an example, and stays text.
#[derive(Debug, Default)]
pub struct ReplyReader {
    said: String,
    calls: Vec<ToolCall>,
    line: String,
    /// Whether the current line is known to be plain words, and is passed on as it comes.
    line_is_shown: bool,
    /// The run of backticks or tildes that opened the current code fence.
    fence: Option<String>,
}

impl ReplyReader {
    /// Reads a whole output.
    pub fn read(text: &str) -> (String, Vec<ToolCall>) {
        let mut reader = Self::default();
        reader.push(text);
        reader.end_line();
        (reader.said, reader.calls)
    }

    /// Takes the next piece, and gives what can be shown because of it.
    pub fn push(&mut self, piece: &str) -> &str {
        let shown = self.said.len();
        for part in piece.split_inclusive('\n') {
            self.line += part;
            if self.line_is_shown {
                self.said += part;
            } else if self.calls.is_empty() && !self.may_be_a_marker() {
                self.said += &self.line;
                self.line_is_shown = true;
            }
            if part.ends_with('\n') {
                self.end_line();
            }
        }
        &self.said[shown..]
    }

    fn may_be_a_marker(&self) -> bool {
        let Some(start) = unindented(&self.line).filter(|_| self.fence.is_none()) else { return false };
        let is_tool = MARKERS.iter().any(|marker| marker.starts_with(start) || start.starts_with(marker));
        let is_short = self.said.len() + start.len() <= 2 * SILENCE.len();
        is_tool || (is_short && self.said.trim().is_empty() && SILENCE.starts_with(start.trim_end()))
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let was_shown = std::mem::take(&mut self.line_is_shown);
        let bare = line.trim();
        if let Some(fence) = &self.fence {
            if bare.starts_with(fence) && bare.trim_matches(['`', '~']).is_empty() {
                self.fence = None;
            }
        } else if let Some(request) =
            MARKERS.iter().find_map(|marker| unindented(&line)?.strip_prefix(marker))
        {
            let (name, input) = request.split_once('|').unwrap_or((request, ""));
            if self.calls.len() < MAX_CALLS {
                let name = name.trim().to_lowercase().chars().take(MAX_NAME_CHARS).collect();
                self.calls.push(ToolCall { name, input: input.trim().into() });
            }
        } else if !was_shown && self.calls.is_empty() && bare != SILENCE {
            self.said += &line;
        } else {
            let item = bare.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
            let info = item.trim_start_matches(['`', '~']);
            let run = &item[..item.len() - info.len()];
            self.fence = (run.len() >= 3 && !info.contains('`')).then(|| run.into());
        }
    }
}

/// A line without its indent, unless that makes it code.
fn unindented(line: &str) -> Option<&str> {
    (!line.starts_with("    ")).then(|| line.trim_start_matches(' '))
}

//! Syntect's scopes as the terminal's own colours.

use std::sync::LazyLock;

use ratatui::style::Style;
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::{Block, Runs};
use crate::ui::theme::{BAD, DIM, GOOD};

/// Grammars are regular expressions, which can take very long over a long line.
const MAX_LINE_BYTES: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first that matches the innermost scope wins.
static PALETTE: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let plain = Style::new();
    let palette = [
        ("comment meta.diff", DIM),
        ("keyword.operator string.unquoted", plain),
        ("string markup.inserted markup.raw", GOOD),
        ("markup.deleted", BAD),
        ("keyword storage variable.language", plain.magenta()),
        ("constant support.type support.class entity.other.attribute-name", plain.cyan()),
        ("entity.name support.function support.macro variable.function", plain.blue()),
        ("markup.heading markup.bold", plain.bold()),
    ];
    let scopes =
        palette.into_iter().flat_map(|(names, style)| names.split(' ').map(move |name| (name, style)));
    scopes.filter_map(|(name, style)| Some((Scope::new(name).ok()?, style))).collect()
});

#[derive(Default)]
pub struct Painter {
    /// The last block up to its last line, from where it goes on if it grows.
    last: Option<Progress>,
}

#[derive(Clone)]
struct Progress {
    language: String,
    code: String,
    parser: ParseState,
    scopes: ScopeStack,
    runs: Vec<(usize, Style)>,
}

impl Painter {
    pub fn paint(&mut self, Block { language, code, .. }: &Block) -> Runs {
        let settled = code.trim_end_matches('\n').rfind('\n').map_or(0, |at| at + 1);
        let resumed =
            self.last.take().filter(|it| it.language == *language && code[..settled].starts_with(&it.code));
        let Some(mut progress) = resumed.or_else(|| Progress::new(language)) else { return Runs::default() };
        code[progress.code.len()..settled].split_inclusive('\n').for_each(|line| progress.take(line));
        self.last = Some(progress.clone());
        code[settled..].split_inclusive('\n').for_each(|line| progress.take(line));
        progress.runs.into()
    }
}

impl Progress {
    fn new(language: &str) -> Option<Self> {
        let token = match language {
            "shell" | "console" => "sh",
            "jsx" => "tsx",
            "golang" => "go",
            "csharp" => "cs",
            "jsonc" => "json",
            other => other,
        };
        let parser = ParseState::new(SYNTAXES.find_syntax_by_token(token)?);
        Some(Self {
            language: language.into(),
            code: String::new(),
            parser,
            scopes: ScopeStack::new(),
            runs: vec![],
        })
    }

    fn take(&mut self, line: &str) {
        let start = self.code.len();
        self.code += line;
        let parsed = (line.len() <= MAX_LINE_BYTES).then(|| self.parser.parse_line(line, &SYNTAXES).ok());
        let Some(changes) = parsed.flatten() else { return self.runs.push((self.code.len(), Style::new())) };
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            if self.scopes.apply(change).is_err() || range.is_empty() {
                continue;
            }
            let style = self.scopes.as_slice().iter().rev().find_map(|scope| {
                PALETTE.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, style)| *style)
            });
            let style = style.unwrap_or_default();
            self.runs.pop_if(|(_, last)| *last == style);
            self.runs.push((start + range.end, style));
        }
    }
}

//! Markdown, reduced to what its author says in their own voice.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::id::fold;

/// Stands for something that is there but says nothing: code, a quotation, an escaped `@`.
pub(super) const OPAQUE: char = '\u{FFFC}';

/// The room's dialect of Markdown. Whatever draws a message uses it, so that what looks like code is code.
pub fn markdown(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// A message's own words, folded like names, with a line for each line, list item and block.
pub struct Prose(String);

impl Prose {
    pub fn of(source: &str) -> Self {
        let mut prose = String::new();
        let (mut in_code, mut quotes) = (false, 0_usize);
        // Markdown lets a quotation run on without `>`, but in chat that next line is the answer to it.
        let mut run_on = false;
        for (event, span) in markdown(source).into_offset_iter() {
            match event {
                Event::Text(_) | Event::Html(_) | Event::InlineHtml(_)
                    if in_code || (quotes > 0 && !run_on) =>
                {
                    prose.push(OPAQUE);
                }
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    match text.strip_prefix('@').filter(|_| source[..span.start].ends_with('\\')) {
                        Some(rest) => prose.extend([OPAQUE].into_iter().chain(rest.chars())),
                        None => prose.push_str(&text),
                    }
                }
                Event::Code(_) | Event::Start(Tag::TableCell) => prose.push(OPAQUE),
                Event::SoftBreak | Event::HardBreak => {
                    run_on = !source[span.end..].trim_start_matches([' ', '\t']).starts_with('>');
                    prose.push('\n');
                }
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::Start(Tag::BlockQuote(_)) => (quotes, run_on) = (quotes + 1, false),
                Event::Start(Tag::Item) => prose.push('\n'),
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
                Event::End(block) => {
                    quotes -= usize::from(matches!(block, TagEnd::BlockQuote(_)));
                    (in_code, run_on) = (false, false);
                    prose.push('\n');
                }
                _ => {}
            }
        }
        Self(fold(&prose))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

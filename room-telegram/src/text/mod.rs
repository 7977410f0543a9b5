//! Styled text. Styles travel beside the words as entities, so no character ever needs escaping.

mod markdown;
mod rewrite;
mod split;

use std::ops::Range;

use reqwest::Url;
use teloxide_core::types::{MessageEntity, MessageEntityKind};

use markdown::Reading;

/// A string with styles. It may be of any length: [`Text::split`] makes messages of it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    string: String,
    /// Ordered by their start, outer before inner. None is empty, and no two of one kind overlap.
    spans: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq)]
struct Span {
    /// In bytes.
    range: Range<usize>,
    style: Style,
}

/// Ordered from outer to inner.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Style {
    Quote,
    Link(Url),
    Bold,
    Italic,
    Strike,
    Pre(Option<String>),
    Code,
}

impl Text {
    pub fn plain(mut self, text: &str) -> Self {
        self.string.push_str(text);
        self
    }

    pub fn bold(self, text: &str) -> Self {
        self.styled(text, Style::Bold)
    }

    pub fn italic(self, text: &str) -> Self {
        self.styled(text, Style::Italic)
    }

    pub fn code(self, text: &str) -> Self {
        self.styled(text, Style::Code)
    }

    pub fn quote(self, text: &str) -> Self {
        self.styled(text, Style::Quote)
    }

    /// Turns clear markup into styles, and leaves everything else as it was typed.
    pub fn markdown(self, source: &str) -> Self {
        self.then(markdown::read(source, Reading::Usual))
    }

    /// Like [`Text::markdown`], with every link's target spelled out, for a person who must approve it.
    pub fn markdown_with_urls(self, source: &str) -> Self {
        self.then(markdown::read(source, Reading::WithUrls))
    }

    /// Like [`Text::markdown`], for the room's own words, in which it has escaped what it quotes.
    pub fn escaped_markdown(self, source: &str) -> Self {
        self.then(markdown::read(source, Reading::Escaped))
    }

    pub fn then(mut self, next: Text) -> Self {
        let shift = self.string.len();
        let shifted = |Span { range, style }| Span { range: range.start + shift..range.end + shift, style };
        self.spans.extend(next.spans.into_iter().map(shifted));
        self.plain(&next.string)
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The messages that carry this text, in order. A blank text has none.
    pub fn split(&self) -> Vec<Text> {
        split::parts(self)
    }

    /// The styles as Telegram takes them, measured in UTF-16 units.
    pub fn entities(&self) -> Vec<MessageEntity> {
        let (mut start, mut offset) = (0, 0);
        let entity = |span: &Span| {
            offset += units(&self.string[start..span.range.start]);
            start = span.range.start;
            MessageEntity::new(span.style.kind(), offset, units(&self.string[span.range.clone()]))
        };
        self.spans.iter().map(entity).collect()
    }

    /// The same without styles. Links' targets would be lost with them, so they are spelled out.
    pub(crate) fn unstyled(&self) -> Text {
        let (mut text, mut copied) = (Text::default(), 0);
        for Span { range, style } in &self.spans {
            if let Style::Link(url) = style
                && !self.string[range.end..].starts_with(&aside(url.as_str()))
            {
                text = text.plain(&self.string[copied..range.end]).plain(&aside(url.as_str()));
                copied = range.end;
            }
        }
        text.plain(&self.string[copied..])
    }

    fn styled(mut self, text: &str, style: Style) -> Self {
        if !is_blank(text) {
            self.spans.push(Span { range: self.string.len()..self.string.len() + text.len(), style });
        }
        self.plain(text)
    }
}

impl Style {
    fn kind(&self) -> MessageEntityKind {
        match self {
            Self::Quote => MessageEntityKind::Blockquote,
            Self::Link(url) => MessageEntityKind::TextLink { url: url.clone() },
            Self::Bold => MessageEntityKind::Bold,
            Self::Italic => MessageEntityKind::Italic,
            Self::Strike => MessageEntityKind::Strikethrough,
            Self::Pre(language) => MessageEntityKind::Pre { language: language.clone() },
            Self::Code => MessageEntityKind::Code,
        }
    }
}

/// How a link's target or title is spelled out after its label.
fn aside(words: &str) -> String {
    format!(" ({words})")
}

/// The length as Telegram measures it.
pub(crate) fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Telegram refuses a message of nothing but spaces and invisible characters.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2800}')
            || matches!(c, '\u{feff}' | '\u{fffc}' | '\u{e0000}'..='\u{e007f}')
    })
}

//! Makes a [`Text`] by changing a source in a few places. Whatever no change names stays as it was.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Span, Style, Text};

/// Changes, each at a position in the source. Those at one position apply in the order they were made.
#[derive(Default)]
pub struct Rewrite {
    changes: Vec<(usize, Change)>,
    styles: Vec<Style>,
}

enum Change {
    CutTo(usize),
    Insert(String),
    Open(usize),
    Close(usize),
}

impl Rewrite {
    /// Cuts may overlap.
    pub fn cut(&mut self, range: Range<usize>) {
        self.changes.push((range.start, Change::CutTo(range.end)));
    }

    pub fn insert(&mut self, at: usize, text: String) {
        self.changes.push((at, Change::Insert(text)));
    }

    pub fn style(&mut self, range: Range<usize>, style: Style) {
        let index = self.styles.len();
        self.styles.push(style);
        self.changes.extend([(range.start, Change::Open(index)), (range.end, Change::Close(index))]);
    }

    /// Styles `inner`, and cuts the markers around it, which are the rest of `whole`.
    pub fn unwrap(&mut self, whole: Range<usize>, inner: Range<usize>, style: Option<Style>) {
        self.cut(whole.start..inner.start);
        self.cut(inner.end..whole.end);
        if let Some(style) = style {
            self.style(inner, style);
        }
    }

    pub fn apply(mut self, source: &str) -> Text {
        let mut spans: Vec<_> = self.styles.into_iter().map(|style| Span { range: 0..0, style }).collect();
        let (mut string, mut read) = (String::with_capacity(source.len()), 0);
        self.changes.sort_by_key(|(at, _)| *at);
        for (at, change) in self.changes {
            if at > read {
                string.push_str(&source[read..at]);
                read = at;
            }
            match change {
                Change::CutTo(end) => read = read.max(end),
                Change::Insert(text) => string.push_str(&text),
                Change::Open(index) => spans[index].range.start = string.len(),
                Change::Close(index) => spans[index].range.end = string.len(),
            }
        }
        string.push_str(&source[read..]);
        Text { spans: tidy(spans, &string), string }
    }
}

/// Joins spans of one style that touch, takes off their closing line breaks, and puts them in order.
fn tidy(mut spans: Vec<Span>, string: &str) -> Vec<Span> {
    spans.sort_by(|a, b| (&a.style, a.range.start).cmp(&(&b.style, b.range.start)));
    spans.dedup_by(|next, kept| {
        let touches = next.style == kept.style && next.range.start <= kept.range.end;
        if touches {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        touches
    });
    spans.retain_mut(|Span { range, .. }| {
        range.end = range.start + string[range.clone()].trim_end_matches(['\r', '\n']).len();
        range.start < range.end
    });
    spans.sort_by_key(|span| (span.range.start, Reverse(span.range.end)));
    spans
}

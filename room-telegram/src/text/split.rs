//! Cuts a text into messages.

use unicode_segmentation::UnicodeSegmentation;

use super::{Span, Style, Text, aside, is_blank, units};

const MOST_UNITS: usize = 4096;
/// Telegram drops the styles beyond these without a word.
const MOST_SPANS: usize = 100;
/// More than any message holds. Looking no further keeps one endless grapheme from taking quadratic time.
const WINDOW_BYTES: usize = 4 * MOST_UNITS;

/// The places to cut, from worst to best.
#[derive(Clone, Copy)]
enum Seam {
    Anywhere,
    Word,
    Sentence,
    Line,
    Paragraph,
}

pub fn parts(text: &Text) -> Vec<Text> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let (mut open, mut ahead) = (Vec::<&Span>::new(), text.spans.as_slice());
    while start < text.string.len() {
        let window = &text.string[start..text.string.floor_char_boundary(start + WINDOW_BYTES)];
        let rest = Rest { window, start, open: &open, ahead };
        let length = rest
            .first_part(window.graphemes(true))
            .or_else(|| rest.first_part(window.split_inclusive(|_| true)))
            .expect("one character fits, with a span of each kind");
        let end = start + length;

        let (begun, later) = ahead.split_at(ahead.partition_point(|span| span.range.start < end));
        open.extend(begun);
        if !is_blank(&window[..length]) {
            let clipped = |span: &&Span| Span {
                range: span.range.start.max(start) - start..span.range.end.min(end) - start,
                style: span.style.clone(),
            };
            parts.push(Text {
                string: window[..length].to_owned(),
                spans: open.iter().map(clipped).collect(),
            });
        }
        open.retain(|span| span.range.end > end);
        (start, ahead) = (end, later);
    }
    parts
}

/// What is still to be cut.
struct Rest<'a> {
    window: &'a str,
    /// Where `window` begins in the whole text.
    start: usize,
    /// The spans carried over the last cut.
    open: &'a [&'a Span],
    ahead: &'a [Span],
}

impl<'a> Rest<'a> {
    /// How many bytes the next message takes, in whole `pieces`. `None` if not even one fits.
    fn first_part(&self, pieces: impl Iterator<Item = &'a str>) -> Option<usize> {
        let mut size: usize = self.open.iter().copied().map(weight).sum();
        let (mut length, mut spans) = (0, self.open.len());
        let mut ahead = self.ahead.iter().peekable();
        let mut latest = [None; Seam::Paragraph as usize + 1];
        for piece in pieces {
            size += units(piece);
            while let Some(span) = ahead.next_if(|span| span.range.start < self.start + length + piece.len())
            {
                size += weight(span);
                spans += 1;
            }
            if size > MOST_UNITS || spans > MOST_SPANS {
                // A fine seam is not worth a message that is less than half full, but a whole word is.
                let fine = latest[Seam::Word as usize..].iter().rev().flatten().find(|at| **at > length / 2);
                let any = latest[Seam::Word as usize..].iter().flatten().max();
                return fine.or(any).copied().or(latest[Seam::Anywhere as usize]);
            }
            length += piece.len();
            latest[seam_after(&self.window[..length]) as usize] = Some(length);
        }
        Some(length)
    }
}

/// A link counts as if its target were spelled out. So a message still fits when it must go without styles,
/// and its entities stay well below the 9,500 or so characters of them that Telegram takes.
fn weight(span: &Span) -> usize {
    match &span.style {
        Style::Link(url) => aside(url.as_str()).len(),
        _ => 0,
    }
}

fn seam_after(text: &str) -> Seam {
    let mut back = text.chars().rev();
    match (back.next(), back.next(), back.next()) {
        (Some('\n'), Some('\n'), _) | (Some('\n'), Some('\r'), Some('\n')) => Seam::Paragraph,
        (Some('\n'), ..) => Seam::Line,
        (Some(' '), Some('.' | '!' | '?' | '…'), _) | (Some('。' | '！' | '？'), ..) => Seam::Sentence,
        (Some(' ' | '\t' | '\u{3000}'), ..) => Seam::Word,
        _ => Seam::Anywhere,
    }
}

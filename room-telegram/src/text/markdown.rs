//! Finds the markup in what a person or an agent wrote.
//!
//! A renderer would renumber lists, resolve escapes and drop HTML, and the reader would not get the text that
//! was approved. So the parser only says where markup is, and only markers that are clearly meant are cut.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd};
use reqwest::Url;

use super::rewrite::Rewrite;
use super::{Style, Text, aside, is_blank};

/// Leaves room in a message for the link's label.
const LONGEST_URL: usize = 2048;
const LONGEST_LANGUAGE: usize = 32;
/// Emphasis inside more than this is left alone, which keeps a wall of asterisks cheap.
const DEEPEST_EMPHASIS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Usual,
    /// Links' targets are spelled out.
    WithUrls,
    /// A backslash before a mark is meant as an escape, and is cut.
    Escaped,
}

pub fn read(source: &str, reading: Reading) -> Text {
    let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    let events = Parser::new_ext(source, options).into_offset_iter();
    let mut reader =
        Reader { source, events, reading, rewrite: Rewrite::default(), emphases: 0, quotes: 0, text_end: 0 };
    while let Some((event, range)) = reader.events.next() {
        reader.block(event, range);
    }
    reader.rewrite.apply(source)
}

struct Reader<'a> {
    source: &'a str,
    events: OffsetIter<'a>,
    reading: Reading,
    rewrite: Rewrite,
    /// How many of each are open.
    emphases: usize,
    quotes: usize,
    /// Where the last piece of text ended. An escape lies between two.
    text_end: usize,
}

impl<'a> Reader<'a> {
    fn block(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { .. }) => self.heading(range),
            Event::Start(Tag::BlockQuote(_)) => {
                // Telegram cannot nest quotes, so the inner ones keep their markers.
                if self.quotes == 0 {
                    self.quote(range);
                }
                self.quotes += 1;
            }
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => self.fence(range, &info),
            Event::Start(Tag::Table(_)) => {
                self.contents();
                self.rewrite.style(range, Style::Pre(None));
            }
            Event::Start(
                Tag::Link { link_type, dest_url, title, .. } | Tag::Image { link_type, dest_url, title, .. },
            ) => {
                let label = self.contents();
                if link_type == LinkType::Inline {
                    self.link(range, label, &dest_url, &title);
                }
            }
            event => self.inline(event, range, Some(Style::Code)),
        }
    }

    fn inline(&mut self, event: Event, range: Range<usize>, code_style: Option<Style>) {
        match event {
            Event::Start(Tag::Emphasis) => self.emphasis(range, 1, Style::Italic),
            Event::Start(Tag::Strong) => self.emphasis(range, 2, Style::Bold),
            Event::Start(Tag::Strikethrough) => self.emphasis(range, 2, Style::Strike),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => self.emphases -= 1,
            Event::Code(_) => self.code(range, code_style),
            Event::Text(_) if self.reading == Reading::Escaped => {
                if self.source.get(self.text_end..range.start).is_some_and(|gap| gap.ends_with('\\')) {
                    self.rewrite.cut(range.start - 1..range.start);
                }
                self.text_end = range.end;
            }
            _ => {}
        }
    }

    /// Takes the events inside the element that has just begun, and its end.
    fn contents(&mut self) -> Vec<(Event<'a>, Range<usize>)> {
        let mut depth = 1;
        let is_inside = |(event, _): &(Event, _)| {
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            depth > 0
        };
        self.events.by_ref().take_while(is_inside).collect()
    }

    fn emphasis(&mut self, range: Range<usize>, width: usize, style: Style) {
        self.emphases += 1;
        if self.emphases <= DEEPEST_EMPHASIS && is_emphasis(self.source, range.clone(), width) {
            self.rewrite.unwrap(range.clone(), range.start + width..range.end - width, Some(style));
        }
    }

    fn code(&mut self, range: Range<usize>, style: Option<Style>) {
        let written = &self.source[range.clone()];
        let inner = written.trim_matches('`');
        if !is_blank(inner) {
            let is_padded = inner.starts_with(' ') && inner.ends_with(' ');
            let width = (written.len() - inner.len()) / 2 + usize::from(is_padded);
            self.rewrite.unwrap(range.clone(), range.start + width..range.end - width, style);
        }
    }

    fn heading(&mut self, range: Range<usize>) {
        let written = self.source[range.clone()].trim_end();
        let words = written.trim_start_matches('#');
        // An underlined heading is as likely a line above a rule, such as a signature's.
        if words.starts_with([' ', '\t']) && !written.contains(['\n', '\r']) {
            let end = range.start + written.len();
            self.rewrite.unwrap(range.start..end, end - words.trim_start().len()..end, Some(Style::Bold));
        }
    }

    /// Goes by each line's own marker: `>5 days` is no quote, nor is an answer right under one.
    fn quote(&mut self, range: Range<usize>) {
        let written = &self.source[range.clone()];
        if written.chars().all(|c| c == '>' || c.is_whitespace()) {
            return;
        }
        let mut start = range.start;
        for line in written.split_inclusive('\n') {
            let end = start + line.len();
            if let Some(rest) = line.trim_start_matches(' ').strip_prefix('>')
                && let Some(words) = rest.strip_prefix(' ').or(rest.trim().is_empty().then_some(rest))
            {
                self.rewrite.unwrap(start..end, end - words.len()..end, Some(Style::Quote));
            }
            start = end;
        }
    }

    fn fence(&mut self, range: Range<usize>, info: &str) {
        let lines: Vec<_> = self.contents().into_iter().map(|(_, line)| line).collect();
        if lines.iter().all(|line| is_blank(&self.source[line.clone()])) {
            return;
        }
        let (first, last) = (lines[0].start, lines[lines.len() - 1].end);
        // Between the lines is the indentation of the list or quote that holds the block.
        for pair in lines.windows(2) {
            self.rewrite.cut(pair[0].end..pair[1].start);
        }

        let is_name = |c: char| c.is_ascii_alphanumeric() || "+#-_.".contains(c);
        let is_language = info.len() <= LONGEST_LANGUAGE && info.chars().all(is_name);
        // Anything else after the opening fence is words, which must not be lost.
        let after_fence = self.source[range.clone()].trim_start_matches(['`', '~']).trim_start_matches(' ');
        let code_start = if is_language { first } else { range.end - after_fence.len() };
        let language = (is_language && !info.is_empty()).then(|| info.to_owned());

        let before = self.source[..range.start].trim_end_matches(' ');
        let start = if before.is_empty() || before.ends_with('\n') { before.len() } else { range.start };
        let code_end = self.source[..last].trim_end_matches(['\r', '\n']).len();
        let end = self.source[..range.end].trim_end().len().max(code_end);
        self.rewrite.unwrap(start..end, code_start..code_end, Some(Style::Pre(language)));
    }

    fn link(&mut self, range: Range<usize>, label: Vec<(Event, Range<usize>)>, target: &str, title: &str) {
        let Some(url) = Url::parse(target).ok().filter(is_linkable) else { return };
        let bracket = range.start + usize::from(self.source[range.clone()].starts_with('!'));
        let read = label.last().map_or(bracket, |(_, last)| last.end);
        let Some(gap) = self.source[read..range.end].find("](") else { return };
        let inner = bracket + 1..read + gap;
        let words = &self.source[inner.clone()];
        if is_blank(words) {
            self.rewrite.cut(range.clone());
            self.rewrite.insert(range.start, url.to_string());
        } else {
            // In `Thanks![Docs](…)` the mark belongs to the sentence.
            let follows_word = self.source[..range.start].ends_with(char::is_alphanumeric);
            let start = if follows_word { bracket } else { range.start };
            // Telegram links only to the web, but finds a mail address that is spelled out by itself.
            let address = url.as_str().strip_prefix("mailto:");
            let style = address.is_none().then(|| Style::Link(url.clone()));
            self.rewrite.unwrap(start..range.end, inner.clone(), style);

            let spelled = address.or((self.reading == Reading::WithUrls).then_some(url.as_str()));
            if let Some(spelled) = spelled.filter(|it| *it != words && it.strip_suffix('/') != Some(words)) {
                self.rewrite.insert(inner.end, aside(spelled));
            }
            // Telegram lets no link hold code.
            for (event, range) in label {
                self.inline(event, range, None);
            }
        }
        if !title.is_empty() {
            self.rewrite.insert(inner.end, aside(title));
        }
    }
}

/// Telegram refuses a link to a host without a dot, such as `localhost`.
fn is_linkable(url: &Url) -> bool {
    let is_web =
        matches!(url.scheme(), "http" | "https") && url.host_str().is_some_and(|it| it.contains('.'));
    (is_web || url.scheme() == "mailto") && url.as_str().len() <= LONGEST_URL
}

/// Tells emphasis from the sums, names and globs that Markdown would read as emphasis.
fn is_emphasis(source: &str, range: Range<usize>, width: usize) -> bool {
    const MARKERS: [char; 3] = ['*', '_', '~'];
    let written = &source[range.clone()];
    if written.starts_with('~') && !written.starts_with("~~") {
        return false;
    }
    let inner = &written[width..written.len() - width];
    // This comes first, or a wall of mixed markers would be scanned once for each of its pairs.
    if inner.chars().all(|c| c.is_ascii_punctuation()) {
        return false;
    }
    let before = source[..range.start].trim_end_matches(MARKERS);
    let after = source[range.end..].trim_start_matches(MARKERS);

    // Scripts without spaces have bold in mid-sentence, so only ASCII counts against a double marker.
    let is_word = |c: char| if width == 1 { c.is_alphanumeric() } else { c.is_ascii_alphanumeric() };
    let is_joined = before.ends_with(is_word) || before.ends_with([')', ']']) || after.starts_with(is_word);
    let is_name = written.starts_with("__") && !inner.contains(' ');
    let is_glob = (inner.starts_with('/') && inner.ends_with('/'))
        || (width == 1 && before.ends_with(['/', '\\', '.']));
    !(is_joined || is_name || is_glob)
}

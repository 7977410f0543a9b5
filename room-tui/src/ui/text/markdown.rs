//! Markdown as styled lines.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::mention;

use super::table::Table;
use super::{Highlighter, fit, measure, wrap, wrap_code};
use crate::ui::theme::{ACCENT, CODE, DIM, GOOD, PERSON};

/// Lists and quotations deeper than this are indented no further.
const MAX_DEPTH: usize = 8;
const RULE: &str = "────────────────────────────────────────";
const QUOTE: &str = "▎ ";

pub fn markdown(source: &str, width: u16, highlighter: &Highlighter) -> Vec<Line<'static>> {
    let mut page = Page { source, width, ..Page::default() };
    for (event, range) in mention::markdown(source).into_offset_iter() {
        page.take(event, range, highlighter);
    }
    page.end_line();
    page.lines
}

/// What a quotation or a list item puts before its lines.
struct Margin {
    /// Until the first line has taken it.
    marker: Option<Span<'static>>,
    width: usize,
    is_quote: bool,
}

#[derive(Default)]
struct Page<'a> {
    source: &'a str,
    width: u16,
    lines: Vec<Line<'static>>,
    margins: Vec<Margin>,
    /// Each open list's next number.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    /// Each open link's target, and where its text starts in `spans`.
    links: Vec<(CowStr<'a>, usize)>,
    spans: Vec<Span<'static>>,
    /// The parser gives text in pieces, and a mention may lie across them.
    text: String,
    /// That of the open code block.
    language: Option<CowStr<'a>>,
    table: Option<Table>,
    owes_blank: bool,
    /// Markdown lets a quotation run on without `>`, but in chat that next line is the answer to it.
    runs_on: bool,
}

impl<'a> Page<'a> {
    fn take(&mut self, event: Event<'a>, range: Range<usize>, highlighter: &Highlighter) {
        if !matches!(event, Event::Text(_) | Event::Html(_)) && self.language.is_none() {
            self.end_text();
        }
        match event {
            Event::Start(tag) => self.open(tag, range),
            Event::End(tag) => self.close(tag, range, highlighter),
            // An escaped `@` calls nobody.
            Event::Text(text) if text.starts_with('@') && self.source[..range.start].ends_with('\\') => {
                self.end_text();
                self.push("@".into(), Style::new());
                self.text += &text[1..];
            }
            Event::Text(text) | Event::Html(text) => self.text += &text,
            Event::InlineHtml(html) => self.verbatim(&html),
            Event::Code(code) => self.push(code.into_string(), CODE),
            Event::SoftBreak | Event::HardBreak => {
                self.end_line();
                self.runs_on = !self.source[range.end..].trim_start_matches([' ', '\t']).starts_with('>');
            }
            Event::Rule => {
                self.end_line();
                let end = RULE.len().min(usize::from(self.room()) * '─'.len_utf8());
                self.put([Span::styled(&RULE[..end], DIM).into()]);
                self.owes_blank = true;
            }
            Event::TaskListMarker(is_done) => {
                if let Some(Margin { marker: Some(marker), width, .. }) = self.margins.last_mut() {
                    let number = if marker.content.ends_with(". ") { &marker.content } else { "" };
                    let (mark, style) = if is_done { ("[x] ", GOOD) } else { ("[ ] ", DIM) };
                    *marker = Span::styled(format!("{number}{mark}"), style);
                    *width = marker.width();
                }
            }
            // Not in the room's dialect.
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn open(&mut self, tag: Tag<'a>, range: Range<usize>) {
        match tag {
            Tag::Emphasis => return self.begin(Style::new().italic()),
            Tag::Strong => return self.begin(Style::new().bold()),
            Tag::Strikethrough => return self.begin(Style::new().crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url, self.spans.len()));
                return self.begin(ACCENT.underlined());
            }
            _ => self.end_line(),
        }
        self.runs_on = false;
        match tag {
            Tag::Heading { .. } if self.is_list_to_be(range) => self.begin(Style::new()),
            Tag::Heading { level: HeadingLevel::H1, .. } => self.begin(Style::new().bold().underlined()),
            Tag::Heading { level: HeadingLevel::H2, .. } => self.begin(Style::new().bold()),
            Tag::Heading { .. } => self.begin(Style::new().bold().italic()),
            Tag::BlockQuote(_) => {
                self.pay_blank();
                self.margins.push(Margin { marker: None, width: 2, is_quote: true });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.language = Some(info),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.language = Some("".into()),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let bullet = if self.lists.len() % 2 == 1 { "• " } else { "◦ " };
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => {
                        Span::styled(format!("{}. ", std::mem::replace(next, *next + 1)), ACCENT)
                    }
                    _ => Span::styled(bullet, ACCENT),
                };
                self.margins.push(Margin { width: marker.width(), marker: Some(marker), is_quote: false });
            }
            Tag::Table(alignments) => self.table = Some(Table { alignments, rows: Vec::new() }),
            Tag::TableHead | Tag::TableRow => {
                self.begin(if tag == Tag::TableHead { Style::new().bold() } else { Style::new() });
                self.table.iter_mut().for_each(|table| table.rows.push(Vec::new()));
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>, highlighter: &Highlighter) {
        match tag {
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::TableHead
            | TagEnd::TableRow => {
                self.styles.pop();
                return;
            }
            TagEnd::Link | TagEnd::Image => return self.end_link(),
            TagEnd::TableCell => {
                let row = self.table.as_mut().and_then(|table| table.rows.last_mut());
                return row.into_iter().for_each(|row| row.push(take(&mut self.spans).into()));
            }
            _ => self.end_line(),
        }
        match tag {
            TagEnd::Heading(_) => {
                self.styles.pop();
                if self.is_list_to_be(range) {
                    self.push("-".into(), Style::new());
                    self.end_line();
                }
            }
            TagEnd::CodeBlock => self.end_code(highlighter),
            TagEnd::Table => {
                let lines = self.table.take().map(|table| table.lines(self.room()));
                self.put(lines.into_iter().flatten());
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                if self.margins.last().is_some_and(|margin| margin.marker.is_some()) {
                    self.put([Line::default()]);
                }
                self.margins.pop();
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            _ => {}
        }
        // The items of a tight list hold no paragraphs, and so stay together.
        self.owes_blank |= !matches!(tag, TagEnd::Item | TagEnd::List(_)) || self.lists.is_empty();
        self.runs_on = false;
    }

    /// The dash of a list that is still being written would make a heading of the line above.
    fn is_list_to_be(&self, heading: Range<usize>) -> bool {
        heading.end == self.source.len() && self.source.trim_end_matches(' ').ends_with("\n-")
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn begin(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn push(&mut self, text: String, style: Style) {
        if !text.is_empty() {
            self.spans.push(Span::styled(text, self.style().patch(style)));
        }
    }

    fn verbatim(&mut self, html: &str) {
        for (index, line) in html.lines().enumerate() {
            if index > 0 {
                self.end_line();
            }
            self.push(line.into(), Style::new());
        }
    }

    fn end_text(&mut self) {
        let text = take(&mut self.text);
        for (index, line) in text.lines().enumerate() {
            if index > 0 {
                self.end_line();
            }
            let mut done = 0;
            for found in if line.contains('@') { mention::find(line) } else { Vec::new() } {
                self.push(line[done..found.span.start].into(), Style::new());
                done = found.span.end;
                self.push(line[found.span].into(), PERSON);
            }
            self.push(line[done..].into(), Style::new());
        }
    }

    /// A link's text can claim anything, so its target is shown too.
    fn end_link(&mut self) {
        let (target, first) = self.links.pop().unwrap_or(("".into(), 0));
        let label = self.spans.get(first..).unwrap_or_default();
        let is_told = label.iter().flat_map(|span| span.content.bytes()).eq(target.bytes());
        if label.is_empty() {
            self.push(target.into_string(), Style::new());
            self.styles.pop();
        } else {
            self.styles.pop();
            if !is_told && !target.is_empty() {
                self.push(format!(" ({target})"), DIM);
            }
        }
    }

    fn end_code(&mut self, highlighter: &Highlighter) {
        let (info, code) = (self.language.take().unwrap_or("".into()), take(&mut self.text));
        let colors = highlighter.colors(info.split([' ', ',', '{']).next().unwrap_or_default(), &code);
        self.pay_blank();
        let (bar, mut at) = (if self.room() > 4 { 2 } else { 0 }, 0);
        for line in code.split_terminator('\n') {
            let rows = wrap_code(colors.line(line.strip_suffix('\r').unwrap_or(line), at), self.room() - bar);
            self.put(rows.into_iter().enumerate().map(|(index, row)| {
                let mark = Span::styled(if index == 0 { "│ " } else { "│↪" }, DIM);
                (bar > 0).then_some(mark).into_iter().chain(row).collect()
            }));
            at += line.len() + 1;
        }
    }

    fn end_line(&mut self) {
        if !self.spans.is_empty() && self.table.is_none() {
            let line = Line::from(take(&mut self.spans));
            self.put(wrap(line, self.room()));
        }
    }

    /// The margins that are drawn. They leave the text at least half of the width.
    fn depth(&self) -> usize {
        let mut used = 0;
        let fitting = self.margins.iter().take(MAX_DEPTH).take_while(|margin| {
            used += margin.width;
            used <= usize::from(self.width / 2)
        });
        fitting.count()
    }

    fn room(&self) -> u16 {
        self.width - self.margins[..self.depth()].iter().map(|margin| margin.width as u16).sum::<u16>()
    }

    fn pay_blank(&mut self) {
        if take(&mut self.owes_blank) && !self.lines.is_empty() {
            let margins = &self.margins[..self.depth()];
            let quoted = margins.iter().rposition(|margin| margin.is_quote).map_or(0, |last| last + 1);
            self.lines.push(margins[..quoted].iter().map(|margin| margin.continued(false)).collect());
        }
    }

    fn put(&mut self, lines: impl IntoIterator<Item = Line<'static>>) {
        self.pay_blank();
        let depth = self.depth();
        for mut line in lines {
            // An item that is too deep to indent keeps its marker, in the last margin that is drawn.
            let deep = self.margins[depth..].last_mut().and_then(|margin| margin.marker.take());
            let margins = self.margins[..depth].iter_mut();
            let mut margins: Vec<_> =
                margins.map(|it| it.marker.take().unwrap_or_else(|| it.continued(self.runs_on))).collect();
            if let (Some(marker), Some(last)) = (deep, margins.last_mut()) {
                let width = measure::width(&last.content);
                *last =
                    Span::styled(format!("{:width$}", fit(marker.into(), width as u16).to_string()), ACCENT);
            }
            line.spans.splice(0..0, margins);
            self.lines.push(line);
        }
    }
}

impl Margin {
    fn continued(&self, runs_on: bool) -> Span<'static> {
        match self.is_quote {
            true if runs_on => Span::default(),
            true => Span::styled(QUOTE, GOOD),
            false => " ".repeat(self.width).into(),
        }
    }
}

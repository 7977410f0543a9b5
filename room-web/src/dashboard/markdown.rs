//! Markdown as HTML that can run nothing and load nothing.
//!
//! The parser would pass raw HTML, images and any link through. Those are rewritten before any HTML is made,
//! so there is nothing to clean afterwards.

use std::fmt;

use linkify::{LinkFinder, LinkKind};
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, LinkType, Tag, TagEnd, TextMergeStream};
use room_core::mention;

/// A few KB of ragged table can make megabytes of HTML. Text that grows more than this is shown as typed.
const MAX_GROWTH: usize = 12;
const ALWAYS_ALLOWED: usize = 8192;

pub fn render(source: &str) -> Markup {
    let mut in_code = false;
    // An image may stand inside a link.
    let mut links = 0_usize;
    let events = TextMergeStream::new(mention::markdown(source)).map(|event| match event {
        Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
            links += 1;
            let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
            raw(if links == 1 {
                anchor(&format!("{scheme}{dest_url}"))
            } else {
                html! {}
            })
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            links -= 1;
            Event::InlineHtml(if links == 0 { "</a>" } else { "" }.into())
        }
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Html(line) => raw(html! { (line.trim_end()) br; }),
        Event::InlineHtml(text) => Event::Text(text),
        Event::SoftBreak => Event::HardBreak,
        // Alignment would come out as inline styles, which the page's policy forbids.
        Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            in_code = !in_code;
            event
        }
        Event::Text(text) if !in_code && links == 0 => raw(prose(&text)),
        event => event,
    });
    let mut rendered = Bounded { html: String::new(), limit: MAX_GROWTH * source.len() + ALWAYS_ALLOWED };
    match pulldown_cmark::html::write_html_fmt(&mut rendered, events) {
        Ok(()) => PreEscaped(rendered.html),
        Err(fmt::Error) => html! { pre { (source) } },
    }
}

/// For the room's sentences that hold titles or paths: all is text, and what is between backticks is code.
pub fn code_only(text: &str) -> Markup {
    maud::html! { @for (place, piece) in text.split('`').enumerate() { @if place % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

struct Bounded {
    html: String,
    limit: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.html += part;
        if self.html.len() <= self.limit { Ok(()) } else { Err(fmt::Error) }
    }
}

fn raw(markup: Markup) -> Event<'static> {
    Event::InlineHtml(markup.0.into())
}

/// The opening tag of a link. With any scheme but the web's and mail's, it leads nowhere.
fn anchor(url: &str) -> Markup {
    let scheme = url.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    let href = Some(url).filter(|_| matches!(scheme.as_deref(), Some("http" | "https" | "mailto")));
    let element = html! { a href=[href] title=(url) target="_blank" rel="noopener noreferrer" {} };
    PreEscaped(element.0.trim_end_matches("</a>").into())
}

/// Plain text, with bare URLs linked and mentions marked.
fn prose(text: &str) -> Markup {
    html! {
        @for span in LinkFinder::new().kinds(&[LinkKind::Url]).spans(text) {
            @let part = span.as_str();
            @if span.kind().is_some() { (anchor(part)) (part) (PreEscaped("</a>")) } @else { (mentions(part)) }
        }
    }
}

fn mentions(text: &str) -> Markup {
    let mut end = 0;
    html! {
        @for found in mention::find(text) {
            (text[std::mem::replace(&mut end, found.span.end)..found.span.start])
            b.mention { (text[found.span]) }
        }
        (text[end..])
    }
}

#[cfg(test)]
mod tests {
    fn render(source: &str) -> String {
        super::render(source).0.replace(r#" target="_blank" rel="noopener noreferrer""#, "").replace('\n', "")
    }

    #[test]
    fn nothing_runs_or_loads() {
        for (source, html) in [
            ("<img src=x onerror=alert(1)>", "<p>&lt;img src=x onerror=alert(1)&gt;<br></p>"),
            ("a <script>b</script>", "<p>a &lt;script&gt;b&lt;/script&gt;</p>"),
            (
                "![](https://x.test/?q=s)",
                r#"<p><a href="https://x.test/?q=s" title="https://x.test/?q=s"></a></p>"#,
            ),
            ("[a](JavaScript:alert(1))", r#"<p><a title="JavaScript:alert(1)">a</a></p>"#),
            ("[a](/logout)", r#"<p><a title="/logout">a</a></p>"#),
            ("[![b](http://i)](http://a)", r#"<p><a href="http://a" title="http://a">b</a></p>"#),
            (
                r#"[a](http://x"onclick="y)"#,
                r#"<p><a href="http://x&quot;onclick=&quot;y" title="http://x&quot;onclick=&quot;y">a</a></p>"#,
            ),
            (
                "```\"><b>\n<b>\n```",
                r#"<pre><code class="language-&quot;&gt;&lt;b&gt;">&lt;b&gt;</code></pre>"#,
            ),
        ] {
            assert_eq!(render(source), html, "{source}");
        }
    }

    #[test]
    fn what_would_grow_beyond_reason_is_shown_as_typed() {
        let table = format!("{}|\n{}|\n{}", "|a".repeat(200), "|-".repeat(200), "a\n".repeat(200));
        assert_eq!(super::render(&table).0, format!("<pre>{table}</pre>"));
    }

    #[test]
    fn chat_habits_are_kept() {
        assert_eq!(render("one\ntwo"), "<p>one<br />two</p>");
        assert_eq!(render("hi @ana, `@bob`"), r#"<p>hi <b class="mention">@ana</b>, <code>@bob</code></p>"#);
        assert_eq!(
            render("see https://x.test/a_b."),
            r#"<p>see <a href="https://x.test/a_b" title="https://x.test/a_b">https://x.test/a_b</a>.</p>"#
        );
        assert!(!render("| a |\n|:-:|\n| b |").contains("style"));
    }
}

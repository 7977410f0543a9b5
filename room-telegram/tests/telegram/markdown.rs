use proptest::prelude::*;
use proptest::sample::select;
use room_telegram::text::Text;

use crate::{markdown, plain, seeded, styles};

#[track_caller]
fn check(source: &str, words: &str, entities: &[&str]) {
    let text = markdown(source);
    assert_eq!(text.as_str(), words);
    assert_eq!(styles(&text), entities);
}

#[test]
fn inline_markup_becomes_entities() {
    check("😀 **a** *b* _c_ ~~d~~", "😀 a b c d", &["bold: a", "italic: b", "italic: c", "strikethrough: d"]);
    check("***both*** __two words__", "both two words", &["bold: both", "italic: both", "bold: two words"]);
    check("`**a**` `` `b` ``", "**a** `b`", &["code: **a**", "code: `b`"]);
    check("这是**重点**内容", "这是重点内容", &["bold: 重点"]);
    let from = "From: Ann <ann@example.com>";
    check(&format!("**{from}**"), from, &[&format!("bold: {from}")]);
}

#[test]
fn blocks_become_entities() {
    check("## A **big** day\n\n\ntext", "A big day\n\n\ntext", &["bold: A big day"]);
    check("> a\n>\n> > b\nmine", "a\n\n> b\nmine", &["blockquote: a\n\n> b"]);
    check("a\n```rust\nx *y*\n\n  z\n```\nb", "a\nx *y*\n\n  z\nb", &["pre rust: x *y*\n\n  z"]);
    check("1. a\n   ```\n   ls\n   cd\n   ```\n1. b", "1. a\nls\ncd\n1. b", &["pre: ls\ncd"]);
    check("> ```\n> ls\n> ```\n", "ls\n", &["blockquote: ls", "pre: ls"]);
    check("```\nnever closed\n", "never closed\n", &["pre: never closed"]);
    check("```Dear Ann,\nhello\n```", "Dear Ann,\nhello", &["pre: Dear Ann,\nhello"]);
    let table = "| a | **b** |\n|---|---|\n| 1 | 2 |";
    check(&format!("{table}\n\nend"), &format!("{table}\n\nend"), &[&format!("pre: {table}")]);
}

#[test]
fn links_keep_their_targets() {
    check("[**a** `b`](https://x.test/1)", "a b", &["text_link https://x.test/1: a b", "bold: a"]);
    check("![cat](http://x.test/c.png)", "cat", &["text_link http://x.test/c.png: cat"]);
    check("![](https://x.test/?q=secret)", "https://x.test/?q=secret", &[]);
    check("[a](https://x.test/ \"b\")", "a (b)", &["text_link https://x.test/: a"]);
    check("Hi![a](https://x.test/)", "Hi!a", &["text_link https://x.test/: a"]);
    check("[us](mailto:a@x.test) [a@x.test](mailto:a@x.test)", "us (a@x.test) a@x.test", &[]);
}

#[test]
fn an_approver_sees_where_links_lead() {
    let source = "[bank.test](https://bаnk.test/) [https://x.test](https://x.test)";
    let text = Text::default().markdown_with_urls(source);
    assert_eq!(text.as_str(), "bank.test (https://xn--bnk-6cd.test/) https://x.test");
    assert_eq!(styles(&text)[0], "text_link https://xn--bnk-6cd.test/: bank.test");
}

#[test]
fn the_other_styles_are_literal() {
    let text =
        plain("😀*a*").bold("*b*").italic("_c_").code("`d`").quote("> e").bold("").then(markdown("**f**"));
    assert_eq!(text.as_str(), "😀*a**b*_c_`d`> ef");
    assert_eq!(styles(&text), ["bold: *b*", "italic: _c_", "code: `d`", "blockquote: > e", "bold: f"]);
}

#[rustfmt::skip]
const LOOKS_LIKE_MARKUP: &[&str] = &[
    "2*3*4", "2**3**4", "(a+b)*c*(d)", "snake_case_name", "__init__.py", r"C:\dir\_x", "&amp;", "~5 days",
    "~a~", "#1", ">5 days", ">= 3", "src/**/x/**/*.rs", "*.*", "    **indented**", "\ttab", "3. a\n3. b",
    "* a\n+ b\n- [ ] c", "<b>x</b>", "<https://x.test>", "[1]: https://x.test\n\nsee [a][1]", "Ann\n---",
    "***", "a  \nb\\\nc", "a\r\nb", r"\*a\*", "[a](javascript:alert(1))", "[a](src/a.rs)",
    "[a](tg://user?id=1)", "[a](http://localhost:3000)", "```\n```", "#", ">", "\u{0}",
];

const MARKUP: &[&str] = &[
    "*",
    "**",
    "_",
    "__",
    "~",
    "~~",
    "`",
    "\n```\n",
    "\n~~~\n",
    "# ",
    "> ",
    ">",
    "- ",
    "1. ",
    "[",
    "![",
    "]",
    "](https://x.test/)",
    "](mailto:a@x.test)",
    "](a.rs)",
    "](<https://x.test/> 'é')",
    "|",
    "\n|-|-|\n",
    "<",
    "\\",
    "&amp;",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    " ",
    "    ",
    "\t",
    "é",
    "😀",
    "\u{0}",
    "\u{a0}",
    "w",
    "w",
    "w",
    "w",
];

#[test]
fn what_only_looks_like_markup_stays() {
    for source in LOOKS_LIKE_MARKUP {
        check(source, source, &[]);
    }
}

#[test]
fn walls_of_markup_lose_nothing() {
    for (opening, closing) in [("*", "*"), ("> ", ""), ("![", "](https://x.test/)"), ("**a ", " a**")] {
        let text = markdown(&format!("{}word{}", opening.repeat(10_000), closing.repeat(10_000)));
        assert!(text.as_str().contains("word"));
        assert!(text.split().iter().all(|part| styles(part).len() <= 100));
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn text_without_markup_comes_out_byte_for_byte(
        prose in "[a-c1-3é😀 \t\r\n.,:;!&<=+\\\\/()\\[\\]-]{0,40}",
        lookalikes in prop::collection::vec(select(LOOKS_LIKE_MARKUP), 0..4),
    ) {
        // The rule keeps an indented line from continuing the list before it.
        for source in [prose, lookalikes.join("\n\n===\n\n")] {
            prop_assert_eq!(markdown(&source), plain(&source));
        }
    }

    #[test]
    fn no_word_is_ever_lost(pieces in prop::collection::vec(select(MARKUP), 0..24)) {
        let numbered = |(index, piece): (usize, &&str)| piece.replace('w', &format!("ж{index}ж"));
        let source: String = pieces.iter().enumerate().map(numbered).collect();
        let words = |text: &str| text.split('ж').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
        for text in [markdown(&source), Text::default().markdown_with_urls(&source)] {
            prop_assert_eq!(words(text.as_str()), words(&source), "{:?}", source);
            styles(&text);
        }
    }
}

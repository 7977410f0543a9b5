use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ui::theme::PERSON;

fn shown(lines: &[Line<'_>]) -> String {
    lines.iter().map(|line| line.to_string().trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn drawn(source: &str, width: u16) -> String {
    shown(&markdown(source, width, &Highlighter::new()))
}

const SAMPLE: &str = "# Plan\nFirst line\nsecond, with **bold**, `code`, <b>HTML</b> and ~~less~~ for @co_dex.\n\n\
    - one item that is long enough to be wrapped onto a second line\n  - nested\n    1. deeper\n- [x] done\n- [ ] to do\n\n\
    9. nine\n\n   more\n10. ten\n\n> quoted\n>\n> > twice\nthe answer\n\n---\n\
    [docs](https://example.com/a), <https://example.com> and ![a cat](cat.png)\n\n\
    ```\nfn main() {\n\tlet long = \"a line of code that does not fit\";\n\n}\n```\n\n<div>\n  raw\n</div>\n\n\
    | Name | Count | What it is |\n|---|--:|---|\n| 漢字 | 7 | a cell with a good many words in it |\n| b | 1200 | short |\n";

#[test]
fn every_kind_of_block() {
    insta::assert_snapshot!([72, 36, 18].map(|width| drawn(SAMPLE, width)).join("\n\n=====\n\n"));
}

#[test]
fn code_and_mentions_have_styles() {
    let lines =
        markdown("@a_b `@c` \\@d e@f.g\n```rust\nlet s = \"x\"; // y\n```", 40, &Highlighter::blocking());
    let styled =
        |style| lines.iter().flatten().filter(move |span| span.style == style).map(|span| &*span.content);
    assert_eq!(styled(PERSON).collect::<Vec<_>>(), ["@a_b"]);
    assert_eq!(styled(Style::new().magenta()).collect::<Vec<_>>(), ["let"]);
    assert_eq!(styled(Style::new().green()).collect::<Vec<_>>(), ["\"x\""]);
    assert_eq!(shown(&lines[..1]), "@a_b @c @d e@f.g");
}

#[test]
fn escapes_are_shown() {
    assert_eq!(line("a\x1b[2J\r\nb\t\u{202e}\r"), "a\\u{1b}[2J b \\u{202e}\\r");
    assert_eq!(drawn("&#27;[2J [a](&#x202e;)", 40), "\\u{1b}[2J a (\\u{202e})");
    assert_eq!(crate::harmless("a\r\n\tb\r\r\n"), "a\n    \tb\\r\n    ");
}

#[test]
fn half_written_markdown_reads_well() {
    assert_eq!(drawn("Steps:\n-", 20), "Steps:\n-");
    assert_eq!(drawn("a **bo", 20), "a **bo");
    assert_eq!(drawn("```\nlet", 20), "│ let");
    assert_eq!(drawn("```\na\\@b\n\\\n@c", 20), "│ a\\@b\n│ \\\n│ @c");
    for (end, _) in SAMPLE.char_indices() {
        assert!(drawn(&SAMPLE[..end], 30).lines().all(|line| measure::width(line) <= 30));
    }
}

#[test]
fn lines_break_between_words_and_never_within_a_grapheme() {
    let wrapped = |text: &str, width| shown(&wrap(text.into(), width));
    assert_eq!(wrapped("one two three", 7), "one two\nthree");
    assert_eq!(wrapped("a bcdefgh", 4), "a\nbcde\nfgh");
    assert_eq!(wrapped("👩‍💻❤️e\u{301}漢", 3), "👩‍💻\n❤️\ne\u{301}漢");
    assert_eq!(wrapped("ab\tc", 9), "ab  c");
    let cut = |text: &str, width| fit(text.into(), width).to_string();
    assert_eq!(
        [cut("abc", 3), cut("abcd", 3), cut("漢字漢", 4), cut("ab", 1), cut("a", 0)],
        ["abc", "ab…", "漢…", "…", ""]
    );
    assert_eq!(tail("src/漢字.rs", 7), "…字.rs");
}

#[test]
fn deep_nesting_leaves_room_for_the_text() {
    assert_eq!(drawn(&format!("{}deep", "> ".repeat(20_000)), 40), format!("{}deep", "▎ ".repeat(8)));
    let list: String = (0..30).map(|depth| format!("{}- item\n", "  ".repeat(depth))).collect();
    assert_eq!(drawn(&list, 40).lines().last(), Some("              ◦ item"));
}

fn awkward() -> impl Strategy<Value = String> {
    let pieces = "a|word |  |\n|\n\n|\r|\t|漢|👩‍💻|❤️|\u{301}|\u{200d}|🇧🇷|ｶﾞ|لا|\u{600}|\x1b|\u{9b}|\u{202e}|&#27;|&#10;|> |- |12. |- [x] |# \
        |**|`|```\n|---\n|[|](u)|![|<b>|<div>\n|@a|\\";
    let pieces: Vec<_> = pieces.split('|').chain(["|", "\n\n|a|漢|\n|-|-:|\n"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_is_too_wide_or_obeyed(text in awkward(), width in 0..30_u16) {
        let mut lines = markdown(&text, width, &Highlighter::new());
        lines.extend(plain(&text, Style::new(), width));
        lines.push(fit(Span::raw(&text).into(), width));
        for line in lines {
            prop_assert!(measure::line_width(&line).max(line.width()) <= width.into(), "{line:?}");
            let is_obeyed = |c: char| c.is_control() || c == '\u{202e}';
            prop_assert!(!line.to_string().contains(is_obeyed), "{line:?}");
        }
    }

    #[test]
    fn wrapping_loses_only_spaces(text in awkward(), width in 8..30_u16) {
        let text = line(&text);
        let kept = shown(&wrap(Span::raw(&text).into(), width));
        prop_assert_eq!(kept.replace([' ', '\n'], ""), text.replace(' ', ""));
    }
}

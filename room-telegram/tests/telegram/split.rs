use proptest::prelude::*;
use proptest::sample::select;
use room_telegram::text::Text;
use unicode_segmentation::UnicodeSegmentation;

use crate::{markdown, plain, seeded, styles};

fn lengths(text: &str) -> Vec<usize> {
    plain(text).split().iter().map(|part| part.as_str().encode_utf16().count()).collect()
}

#[test]
fn a_message_holds_4096_units() {
    assert_eq!(lengths(&"😀".repeat(2048)), [4096]);
    assert_eq!(lengths(&format!("a{}", "😀".repeat(2048))), [4095, 2]);
}

#[test]
fn the_best_seam_wins_unless_it_comes_early() {
    let seams = ["\n\n", "x\n", ". ", "x "];
    for best in 0..seams.len() {
        let text = format!("{}{}{}", "x".repeat(3000), seams[best..].join("xxx"), "x".repeat(2000));
        assert_eq!(lengths(&text)[0], 3002, "{:?}", seams[best]);
    }
    assert_eq!(lengths(&format!("a\n\n{} {}", "x".repeat(3000), "x".repeat(2000))), [3004, 2000]);
    assert_eq!(lengths(&format!("a {}", "x".repeat(4095))), [2, 4095]);
}

#[test]
fn nothing_blank_is_sent() {
    assert_eq!(lengths(" \n\u{200b}"), [0; 0]);
    assert_eq!(lengths(&format!("a{}b", "\n".repeat(10_000))).len(), 2);
}

#[test]
fn only_a_grapheme_longer_than_a_message_is_cut() {
    assert_eq!(lengths(&format!("{}👨‍👩‍👧", "x".repeat(4090))), [4090, 8]);
    assert_eq!(lengths(&format!("e{}", "\u{301}".repeat(5000))), [4096, 905]);
}

#[test]
fn styles_cross_the_cut() {
    let parts = markdown(&format!("```sh\n{}```", "echo 😀\n".repeat(600))).split();
    assert_eq!(parts.len(), 2);
    for part in parts {
        assert!(part.as_str().starts_with("echo"));
        assert_eq!(styles(&part), [format!("pre sh: {}", part.as_str())]);
    }
}

#[test]
fn a_quarter_megabyte_is_cut_without_loss() {
    let text = markdown(&"**a** bc [d](https://x.test/)\n".repeat(9000));
    let parts = text.split();
    assert_eq!(parts.iter().map(Text::as_str).collect::<String>(), text.as_str());
    assert_eq!(parts.iter().flat_map(styles).collect::<Vec<_>>(), styles(&text));
}

fn run() -> impl Strategy<Value = String> {
    let link = format!("[a b](https://x.test/{}) ", "p".repeat(300));
    let pieces = [
        "word ",
        "x",
        "😀",
        "👨‍👩‍👧",
        "🇵🇹",
        " \u{301}",
        "End. ",
        "\r\n",
        "\n\n",
        "**b** ",
        "\n```\n",
        "\n> q",
        &link,
    ];
    (select(pieces.map(String::from).to_vec()), 1..400_usize).prop_map(|(piece, count)| piece.repeat(count))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn parts_are_valid_and_complete(runs in prop::collection::vec(run(), 1..12)) {
        let text = markdown(&runs.concat());
        let parts = text.split();
        for part in &parts {
            prop_assert!(part.as_str().encode_utf16().count() <= 4096 && !part.as_str().trim().is_empty());
            let entities = part.entities();
            prop_assert!(entities.len() <= 100);
            let urls = styles(part).iter().filter(|style| style.starts_with("text_link")).count() * 315;
            prop_assert!(urls < 9500);
        }
        let graphemes = |text: &Text| -> Vec<String> {
            text.as_str().graphemes(true).filter(|it| !it.trim().is_empty()).map(String::from).collect()
        };
        prop_assert_eq!(parts.iter().flat_map(graphemes).collect::<Vec<_>>(), graphemes(&text));
        let styled = |text: &Text| -> usize {
            let words = |style: &String| style.split_once(": ").unwrap().1.replace(char::is_whitespace, "");
            styles(text).iter().map(|style| words(style).len()).sum()
        };
        prop_assert_eq!(parts.iter().map(styled).sum::<usize>(), styled(&text));
    }
}

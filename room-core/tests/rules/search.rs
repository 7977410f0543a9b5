use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use room_core::api::Found;
use room_core::search::Search;
use room_core::{ParticipantId, Post, Room, Settings};

/// With the matches in brackets.
fn excerpt(text: &str, search: &Search) -> String {
    let post = Post::new(ParticipantId::owner(), text);
    let events = Room::new(Settings::empty()).decide(jiff::Timestamp::UNIX_EPOCH, post.into()).unwrap();
    let found = Found::of(&events[0], search).unwrap();
    let pieces =
        found.pieces().map(|(text, is_match)| if is_match { format!("[{text}]") } else { text.into() });
    assert_eq!(found.pieces().map(|(text, _)| text).collect::<String>(), found.excerpt);
    pieces.collect()
}

#[test]
fn an_excerpt_marks_what_matched_as_it_was_written() {
    for (text, query, marked) in [
        ("A REUNIÃO é\n amanhã.", "reuniao amanha", "A [REUNIÃO] é [amanhã]."),
        ("Cafe\u{301}s, not cafeteria", "café", "[Cafe\u{301}s], not cafeteria"),
        ("red car, car red", "\"red car\"", "[red car], car red"),
        ("deployment of main.rs", "depl* main.rs", "[deployment] of [main.rs]"),
        (
            "released, shipped, boxes, reuniões",
            "release ship box reuniao",
            "[released], [shipped], [boxes], [reuniões]",
        ),
        ("new invoice for Maria", "news invoices mario", "new [invoice] for Maria"),
        (
            "policy changed, box shipped, reunião",
            "policies changing boxes ships reunioes",
            "[policy] [changed], [box] [shipped], [reunião]",
        ),
        ("明日の会議です", "会議", "明日の[会議]です"),
    ] {
        assert_eq!(excerpt(text, &query.parse().unwrap()), marked);
    }
    let long = excerpt(&format!("{0}needle {0}", "hay ".repeat(20_000)), &"needle".parse().unwrap());
    assert!(
        long.starts_with("…hay ") && long.contains(" [needle] ") && long.ends_with('…') && long.len() < 260
    );
}

#[test]
fn a_search_needs_a_word_and_has_a_limit() {
    for (query, hint) in [("", "Give a word"), ("\"\" * ?!", "Give a word"), (&"a.".repeat(21), "Use fewer")]
    {
        assert!(query.parse::<Search>().unwrap_err().to_string().contains(hint));
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_has_an_excerpt_for_any_of_its_words(text in "x[a-cé会が½—. \u{301}]{0,400}", word in "[a-cé会が½]{1,2}[*]?") {
        prop_assert!(excerpt(&text, &word.parse().unwrap()).replace(['[', ']'], "").len() < 250);
    }
}

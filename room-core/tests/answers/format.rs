//! Reading and writing entries.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use room_core::answers::{Base, Entry};

pub fn entry(heading: &str, questions: &[&str], answer: &str) -> Entry {
    let questions = questions.iter().map(ToString::to_string).collect();
    Entry { heading: heading.into(), questions, answer: answer.into() }
}

#[track_caller]
fn check(markdown: &str, expected: &[Entry]) {
    assert_eq!(Base::parse(markdown).entries(), expected, "{markdown:?}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean =
        "Notes.\n\n# Shop\n\n## Visits\n\n### Hours\nQ: When?\n\n9 to 5.\n\nNot on Sundays.\n\n## C#\nNo.\n";
    let expected = [entry("Hours", &["When?"], "9 to 5.\n\nNot on Sundays."), entry("C#", &[], "No.")];
    for text in [
        clean,
        &format!("\u{feff}{}", &clean[clean.find("### ").unwrap()..]),
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &clean
            .replace("# Shop", "Shop\n===")
            .replace("### Hours", "Hours\n---")
            .replace("## C#", "C#\n-----"),
        &clean.replace("### Hours", "  ###  Hours ###"),
        &clean.replace("Sundays.\n", "Sundays.\n---\n"),
        &clean.replace("## C#", "***\n\n## C#"),
        &format!("---\ntitle: Shop\n---\n{}", &clean["Notes.".len()..]),
    ] {
        check(text, &expected);
    }
}

#[test]
fn questions_come_in_several_spellings() {
    for line in
        ["Q: Why?", "q:Why?", "P: Why?", "- Q: Why?", "**Q:** Why?", "* **Q**: Why?", "1. __Q: Why?__"]
    {
        check(&format!("# A\n{line}\nQuite: so.\nPS: yes"), &[entry("A", &["Why?"], "Quite: so.\nPS: yes")]);
    }
}

#[test]
fn code_and_lookalikes_stay_in_the_answer() {
    for answer in [
        "```sh\n# comment\nQ: no\n<!-- kept -->\n~~~\n```",
        "````\n```\n# comment\n````",
        "- ```\n  # comment\n  ```",
        "#1 choice\n####### seven\n    # indented",
        "Use `<!-- this -->` or ```that```.",
        "A lone <!-- is text.\n\nSo is -->",
        "One\n\n---\n\n- two\n---\nthree",
    ] {
        check(&format!("# A\n{answer}\n# B\nb"), &[entry("A", &[], answer), entry("B", &[], "b")]);
    }
}

#[test]
fn comments_are_left_out() {
    let text =
        "# A <!-- x -->\nQ: Why? <!-- y -->\nOne<!-- a --> two <!-- b\nc -->\n<!--\n\n# Old\n```\n-->\nthree";
    check(text, &[entry("A", &["Why?"], "One two\nthree")]);
    check("# A\n<!-- to do -->\n# B\nb\n<!-- never closed\n# C\nc", &[entry("B", &[], "b")]);
}

#[test]
fn a_typed_entry_needs_no_marks_but_an_answer() {
    let hours = Some(entry("Hours", &["When?"], "9 to 5.\n# Sundays\nClosed."));
    for heading in ["Hours", "\n \n## Hours", "#Hours", "Hours\n=====", "Q: Hours", "\u{feff}Hours\r"] {
        assert_eq!(Entry::read(&format!("{heading}\nQ: When?\n9 to 5.\n# Sundays\nClosed.\n")), hours);
    }
    for text in ["", " \n", "Hours", "# Hours\nQ: When?\n<!-- the answer -->"] {
        assert_eq!(Entry::read(text), None);
    }
}

#[test]
fn only_an_answer_that_needs_it_is_escaped() {
    let code = entry("Install", &["How?"], "```sh\n# as root\nmake\n```");
    assert_eq!(code.markdown(), "## Install\nQ: How?\n\n```sh\n# as root\nmake\n```\n");
    assert_eq!(entry("A\nB", &[], "# Sizes\n<!-- S").markdown(), "## A B\n\n\\# Sizes\n<\\!-- S\n");
}

fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "\n", "\n", "\n", "\r", "\r\n", " ", "    ", "\t", "\u{a0}", "\u{feff}", "#", "## ", "```", "`",
        "~~~", "Q:", "p: ", "**", "_", "- ", "1. ", "---", "=", "<!--", "<", "!--", "-->", "\\", "otter",
        "é",
    ];
    prop::collection::vec(select(PIECES), 0..14).prop_map(|pieces| pieces.concat())
}

fn awkward_entry() -> impl Strategy<Value = Entry> {
    let answer = awkward_text().prop_filter("an entry has an answer", |text| !text.trim().is_empty());
    (awkward_text(), prop::collection::vec(awkward_text(), 0..3), answer)
        .prop_map(|(heading, questions, answer)| Entry { heading, questions, answer })
}

fn words(entry: &Entry) -> Vec<Vec<&str>> {
    let questions = entry.questions.iter().filter(|question| !question.trim().is_empty());
    let texts = [&entry.heading, &entry.answer].into_iter().chain(questions);
    texts.map(|text| text.split_whitespace().collect()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_entry_is_read_back_with_the_same_words(entry in awkward_entry()) {
        let base = Base::parse(&entry.markdown());
        prop_assert_eq!(base.entries().iter().map(words).collect::<Vec<_>>(), [words(&entry)]);
        prop_assert_eq!(&Entry::read(&entry.markdown()).unwrap(), &base.entries()[0]);
    }

    #[test]
    fn any_entry_can_be_added_once_to_any_base(text in awkward_text(), entry in awkward_entry()) {
        let before = format!("# First\nText\n{text}");
        let after = before.clone() + &entry.addition_to(&before);
        let (old, new) = (Base::parse(&before), Base::parse(&after));
        let (last, kept) = new.entries().split_last().unwrap();
        // A heading that is there already gets its parent in front.
        prop_assert!(words(last)[0].ends_with(&words(&entry)[0]));
        prop_assert_eq!(&words(last)[1..], &words(&entry)[1..]);
        prop_assert_eq!(kept.len(), old.entries().len());
        for (kept, old) in kept.iter().zip(old.entries()) {
            // It may have gained the end of its block of code.
            prop_assert!(kept.answer.starts_with(&old.answer), "{:?} became {:?}", old, kept);
        }
        prop_assert_eq!(entry.addition_to(&after), "");
    }
}

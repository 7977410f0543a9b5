//! Reading and adding to CSV.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use room_core::answers::Entry;
use room_core::answers::Format::Csv;

use crate::format::entry;

/// `|` stands for the separator.
const ROWS: &str = "When?|\"9 to 5, mostly;\nsay \"\"hi\"\"\"\nWhere?|Here\nOpen late?|\"9 to 5, mostly;\nsay \"\"hi\"\"\"\n";

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let hours = entry("When?", &["Open late?"], "9 to 5, mostly;\nsay \"hi\"");
    let expected = vec![hours, entry("Where?", &[], "Here")];
    let quoted = "\"9 to 5, mostly;\nsay \"\"hi\"\"\"";
    for text in [
        format!("question|answer\n{ROWS}"),
        format!("\u{feff}QUESTIONS|Answers\n{ROWS}").replace('\n', "\r\n"),
        format!("Pergunta|Resposta\n{ROWS}").replace('\n', "\r"),
        format!("sep=|\n\" Pregunta \"|Respuesta:\n{}", ROWS.trim_end()),
        format!("Questions and answers||\nSaved:|Monday\n||\n\nQ|A|\n|\n{ROWS}||\n"),
        format!("Customer's question|Our answer\n{ROWS}Customer's question|Our answer\nWhere?|Here\n"),
        format!(
            "Question ID|Answer|Answered by|Question\n1|{quoted}|Ana|When?\n2|Here||Where?\n|{quoted}||Open late?\n4\n"
        ),
        format!("Question 1|Question 2|Answer\nWhen?|Open late?|{quoted}\n|Where?|Here\n"),
        format!(
            "Question #|FAQ|Customer question|Answer\n1|a|When?|{quoted}\n2|b|Where?|Here\n3|a|Open late?|{quoted}"
        ),
        ROWS.into(),
        format!("Our shop\n|{quoted}|When?\n|Here|Where?\n|{quoted}|Open late?"),
    ] {
        for separator in [",", ";", "\t"] {
            let text = text.replace('|', separator);
            assert_eq!(Csv.entries(&text).as_ref(), Ok(&expected), "{text:?}");
        }
    }
}

#[test]
fn punctuation_is_not_taken_for_the_separator() {
    for (text, question, answer) in [
        ("Hi, when?;Monday, or 1,5 days later", "Hi, when?", "Monday, or 1,5 days later"),
        ("When?,Monday; or Friday", "When?", "Monday; or Friday"),
        ("question, answer\nWhich size?, The 5\" one", "Which size?", "The 5\" one"),
    ] {
        assert_eq!(Csv.entries(text), Ok(vec![entry(question, &[], answer)]));
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_cause() {
    for (text, cause) in [
        ("q,a\n\nWhen?,\"At 9\nWhere?,Here\n", "has a quote (\") on line 3 that is not closed"),
        ("q,a\nWho?,\"Ana\nand Bo\"\nWhen?,\"At 9\nWhere?,\"Here\"\n", "has a quote (\") on line 4"),
        ("sep=;\nq;a\nWhen?;\"", "has a quote (\") on line 3"),
        ("q,a\nWhen?,At 9, mostly", "has more cells on line 2"),
        ("q,a,note\nWhen?,At 9, mostly,", "has more cells on line 2"),
        ("q,a\nWhen?,At 9\nHow late?,", "has no answer on line 3"),
        ("q,a\n,At 9", "has no question on line 2"),
        ("q,Answer (en),Answer (pt)\nWhen?,At 9,Às 9", "has several columns of answers on line 1"),
        ("How?,So\nq,a\nWhen?,At 9", "has entries above its header, which is on line 2"),
        ("Question,Response time,Solution\nWhen?,2h,At 9", "has no header, and not just two columns"),
        ("Frage,Antwort\nWann?,Um 9", "seems to name its columns on line 1"),
        ("Hours,We open at 9.", "has no header, and either column could be the questions"),
        ("When?,At 9,Ana", "has no header, and not just two columns"),
        ("Just some text", "has no header, and not just two columns"),
    ] {
        let found = Csv.entries(text);
        assert!(found.as_ref().is_err_and(|error| error.starts_with(cause)), "{text:?}: {found:?}");
    }
}

#[test]
fn an_entry_is_added_in_the_sheets_own_manner() {
    let new = entry("Why?", &["How?"], "So, then.");
    for (before, added) in [
        ("", "\u{feff}question,answer\r\nWhy?,\"So, then.\"\r\nHow?,\"So, then.\"\r\n"),
        ("sep=;", "\nquestion;answer\nWhy?;So, then.\nHow?;So, then.\n"),
        ("id;resposta;pergunta;nota\r\n1;\"a\nb\";c;", "\r\n;So, then.;Why?;\r\n;So, then.;How?;\r\n"),
        ("So, then.\tWhy?\n", "So, then.\tHow?\n"),
    ] {
        assert_eq!(Csv.addition(&new, before).as_deref(), Ok(added));
        assert_eq!(Csv.addition(&new, &format!("{before}{added}")).as_deref(), Ok(""));
    }
    let confusing = Csv.addition(&entry("Hello", &[], "How can we help?"), "When?,At 9\n");
    assert!(confusing.unwrap_err().starts_with("could not tell this entry's question from its answer"));
}

#[test]
fn a_formula_is_written_as_text() {
    let added = Csv.addition(&entry("=1+1", &["@a", "'+b", "'tis"], "\t- no"), "q,a\n").unwrap();
    assert_eq!(added, "'=1+1,'- no\n'@a,'- no\n''+b,'- no\n'tis,'- no\n");
    assert_eq!(Csv.addition(&entry("hi;=1+1;ok?", &[], "Yes"), "q,a\n").unwrap(), "hi;'=1+1;ok?,Yes\n");
}

#[test]
fn an_answer_reaches_an_agent_with_the_question_that_it_answers() {
    let entries = Csv
        .entries("q,a\nAbroad?,Yes.\nGift cards?,Yes.\nParking?,Free\nWrapping?,Free\nReturns?,Free")
        .unwrap();
    let shown: Vec<_> = entries.iter().map(|entry| entry.for_question("what does a return cost")).collect();
    assert_eq!(
        shown,
        ["## Abroad?\nYes.\n", "## Gift cards?\nYes.\n", "## Parking?\nQ: Returns?\nQ: Wrapping?\nFree\n"]
    );
}

fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] =
        &["\n", "\r\n", " ", "\t", ",", ";", "\"", "'", "=", "-", "?", "sep=", "é", "otter"];
    let text = prop::collection::vec(select(PIECES), 1..8).prop_map(|pieces| pieces.concat());
    text.prop_filter("a cell holds something", |text| !text.trim().is_empty())
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_entry_is_added_once_and_read_back(
        before in select(&["", "q,a\n", "a;q\r\n", "id\tq\ta"][..]),
        question in awkward_text(),
        answer in awkward_text(),
    ) {
        let new = entry(&question, &[], &answer);
        let after = format!("{before}{}", Csv.addition(&new, before).unwrap());
        let heading = question.split_whitespace().collect::<Vec<_>>().join(" ");
        let expected = Entry { heading, questions: Vec::new(), answer: answer.replace("\r\n", "\n").trim().into() };
        prop_assert_eq!(Csv.entries(&after), Ok(vec![expected]));
        prop_assert_eq!(Csv.addition(&new, &after), Ok(String::new()));
    }
}

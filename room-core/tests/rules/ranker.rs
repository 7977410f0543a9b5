//! The topic ranker with its trained weights. The conversations are model-labelled. They are not among its training
//! data, but were looked at while it was tuned: they guard against regressions, and measure nothing.

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use room_core::topic::ranker::{Line, Network, Replay};
use room_core::topic::{Clusterer, Message, Ranker, TopicId};

const HOUR: i64 = 3600;

/// A person's message, its topic's letter, and what an agent would answer.
type Turn = (char, &'static str, &'static str);

const ENGLISH: [Turn; 10] = [
    ('a', "@claude the password reset email never arrives", "The mail queue is stuck on a bounced address."),
    ('b', "@codex plan a team dinner for twelve people", "A set menu at an Italian restaurant is simplest."),
    ('c', "@claude write a slogan for our bicycle repair shop", "Back on the road by noon."),
    ('c', "and in Spanish?", "De vuelta al camino antes del mediodía."),
    ('a', "@codex do reset emails go out for Gmail users?", "No. I can clear the queue."),
    ('a', "yes, do that", "Cleared."),
    ('b', "@claude two people at the dinner are vegetarian", "Then I would pick the Lebanese place."),
    ('b', "@codex do you agree?", "Yes."),
    ('c', "@codex the slogan should mention electric bicycles", "Charged and rolling by noon."),
    ('a', "@claude is the password reset working now?", "It is."),
];

const PORTUGUESE: [Turn; 7] = [
    ('a', "@claude o cupom de desconto não funciona no carrinho", "O código é comparado com maiúsculas."),
    ('b', "@codex procura um voo para Recife em agosto", "Há um direto às sete."),
    ('c', "@claude escreve um anúncio para a vaga de padeiro", "Procuramos padeiro com experiência."),
    ('c', "e em inglês?", "Baker wanted."),
    ('b', "@claude o voo para Recife inclui bagagem?", "Só a de mão."),
    ('c', "@codex coloca o salário no anúncio da vaga", "Feito."),
    ('a', "@codex o cupom já funciona?", "Sim."),
];

const SPANISH: [Turn; 7] = [
    ('a', "@claude el cupón de descuento no funciona en el carrito", "El código distingue mayúsculas."),
    ('b', "@codex busca un vuelo a Bogotá en agosto", "Hay uno directo a las siete."),
    ('b', "¿por qué ese?", "Es el más barato."),
    ('c', "@claude redacta un anuncio para la vacante de panadero", "Se busca panadero con experiencia."),
    ('b', "@claude ¿el vuelo a Bogotá incluye maleta?", "Solo la de mano."),
    ('c', "@codex pon el sueldo en el anuncio de la vacante", "Hecho."),
    ('a', "@codex ¿ya funciona el cupón?", "Sí."),
];

fn line(id: usize, second: i64, author: &str, text: &str) -> Line {
    let at = Timestamp::from_second(second).unwrap();
    Line { id: id as u64, at, author: author.into(), text: text.into(), agent: false, parent: None }
}

fn message<'a>(second: i64, author: &'a str, text: &'a str) -> Message<'a> {
    Message { at: Timestamp::from_second(second).unwrap(), author, is_agent: false, replies_to: None, text }
}

/// Turns come `pace` seconds apart, and the last after `absence` more. `answer` turns the written reply into the sent one.
fn check(turns: &[Turn], pace: i64, absence: i64, answer: fn(&str) -> Option<&str>) {
    let mut replay = Replay::default();
    let found = turns.iter().enumerate().map(|(at, (_, text, reply))| {
        let second = pace * at as i64 + if at + 1 == turns.len() { absence } else { 0 };
        let asked = line(2 * at, second, "owner", text);
        let TopicId(topic) = replay.place(&asked).unwrap();
        if let Some(reply) = answer(reply) {
            let agent = if text.contains("@codex") { "codex" } else { "claude" };
            let reply =
                Line { agent: true, parent: Some(asked.id), ..line(2 * at + 1, second, agent, reply) };
            assert_eq!(replay.place(&reply).unwrap(), TopicId(topic));
        }
        char::from(b'a' + topic as u8 - 1)
    });
    let wanted: String = turns.iter().map(|turn| turn.0).collect();
    assert_eq!(
        found.collect::<String>(),
        wanted,
        "{:?}, {pace} s apart, answered {:?}",
        turns[0].1,
        answer("…")
    );
}

fn check_every_way(turns: &[Turn], absence: i64) {
    for pace in [0, 5, 240] {
        check(turns, pace, absence, |written| Some(written));
        check(turns, pace, absence, |_| Some("ok"));
        check(turns, pace, absence, |_| Some("The stand-in model has received your message."));
        check(turns, pace, absence, |_| None);
    }
}

#[test]
fn three_interleaved_subjects_are_three_topics_and_the_first_is_found_again_later() {
    for turns in [&ENGLISH[..], &PORTUGUESE, &SPANISH] {
        check_every_way(turns, HOUR);
        check_every_way(turns, 24 * HOUR);
    }
}

#[test]
fn a_long_talk_is_one_topic_until_the_subject_changes() {
    let turns = [
        ('a', "@claude we have to move the reporting database to a bigger server", "Set up a replica first."),
        ('a', "how long would that take?", "About two hours."),
        ('a', "can the replica serve queries meanwhile?", "Yes, read-only ones."),
        ('a', "what about the indexes?", "They are copied."),
        ('a', "@codex anything missing?", "Check the disk size."),
        ('a', "the largest reporting table is 300 GB", "A terabyte will do."),
        ('a', "ok, and if something goes wrong?", "Point back at the old server."),
        ('a', "write a checklist for the database move", "Replica, verify, switch."),
        ('a', "shorter, please", "Done."),
        ('b', "@claude suggest a birthday present for my grandfather", "A bird feeder."),
    ];
    check_every_way(&turns, 0);
}

#[test]
fn calling_the_same_agent_joins_no_subjects() {
    for agent in ["@claude", "@codex"] {
        let turns = ENGLISH.map(|(topic, text, reply)| {
            (topic, &*text.replace("@claude", agent).replace("@codex", agent).leak(), reply)
        });
        check(&turns, 30, HOUR, |written| Some(written));
    }
}

#[test]
fn an_agents_words_tell_what_its_topic_is_about() {
    let turns = [
        ('a', "@claude pick a codename for the autumn project", "Kingfisher, or else Marmalade."),
        ('b', "@codex the boiler in the office is leaking", "Call a plumber."),
        ('a', "Kingfisher beats Marmalade", "Agreed."),
    ];
    check(&turns, 30, 0, |written| Some(written));
}

#[test]
fn in_a_crowd_a_name_or_its_start_leads_to_that_persons_topic() {
    let mut ranker = Ranker::default();
    let people = ["ada", "bruno", "cornelius", "dmitri", "elif", "farid", "greta", "hiro", "imani", "jonas"];
    for (author, topic) in people.into_iter().zip(1..) {
        ranker.learn(&message(0, author, "does anyone know why this will not start?"), TopicId(topic));
    }
    let choice = |text| ranker.choose(&message(20, "zoe", text));
    assert_eq!(choice("greta: what does the log say?"), Some(TopicId(7)));
    assert_eq!(choice("corn, what does the log say?"), Some(TopicId(3)));
    assert_eq!(choice("hello, how can I mount a windows partition at boot?"), None);
}

#[test]
fn text_without_spaces_finds_its_earlier_topic() {
    let mut ranker = Ranker::default();
    ranker.learn(&message(0, "owner", "数据库迁移失败了"), TopicId(1));
    ranker.learn(&message(30, "owner", "周末去哪里吃火锅"), TopicId(2));
    assert_eq!(ranker.choose(&message(60, "owner", "数据库迁移修好了吗")), Some(TopicId(1)));
}

#[test]
fn only_the_latest_topics_and_the_start_of_a_message_are_kept() {
    let first = message(0, "owner", "the zeppelin hangar needs repainting");
    let is_offered_after = |text: &str, others: u32| {
        let mut ranker = Ranker::default();
        ranker.learn(&Message { text, ..first }, TopicId(1));
        (0..others).for_each(|other| ranker.learn(&message(0, "owner", "ok"), TopicId(2 + other)));
        ranker.choices(&first).topics.iter().any(|(topic, _)| *topic == TopicId(1))
    };
    assert!(is_offered_after(first.text, 39));
    assert!(!is_offered_after(first.text, 40));
    assert!(!is_offered_after(&("é ".repeat(1000) + first.text), 39));
}

#[test]
fn a_log_keeps_notices_apart_and_replies_with_their_parent() {
    let mut replay = Replay::default();
    let lines = [
        line(1, 0, "ana", "the build is broken"),
        line(2, 0, "", "the build is broken"),
        Line { parent: Some(1), ..line(3, 0, "bo", "Unrelated: where shall we go for lunch on Friday?") },
    ];
    assert_eq!(lines.map(|line| replay.place(&line).unwrap().0), [1, 2, 1]);
    let error = replay.place(&Line { parent: Some(9), ..line(4, 0, "bo", "hi") }).unwrap_err();
    assert_eq!(error.to_string(), "the parent, 9, is not an earlier line of this log");
}

#[test]
fn weights_survive_writing_and_must_fit_the_features() {
    let network = Ranker::default().network().clone();
    let bytes = network.to_bytes();
    assert!(Network::from_bytes(&bytes).is_some_and(|read| read.rows == network.rows));
    assert!(Network::from_bytes(&bytes[4..]).is_none());
}

/// The time, author, whether an agent, text and topic of each message.
fn histories() -> impl Strategy<Value = Vec<(i64, &'static str, bool, String, u32)>> {
    let written = proptest::sample::select(ENGLISH.map(|turn| turn.1).to_vec()).prop_map(String::from);
    let text = prop_oneof![written, "\\PC{0,30}", "(ana:|@bo|@|!|🎉|é|中|,| ){0,8}"];
    let author = proptest::sample::select(vec!["ana", "bo", "claude", "_", "李"]);
    let second = prop_oneof![0..100_i64, -200_000_000_000..200_000_000_000_i64];
    proptest::collection::vec((second, author, any::<bool>(), text, 1..6_u32), 1..25)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_history_gives_finite_scores_and_a_known_topic(history in histories()) {
        let (mut ranker, mut known) = (Ranker::default(), Vec::new());
        for (second, author, is_agent, text, topic) in &history {
            let message = Message { is_agent: *is_agent, ..message(*second, author, text) };
            let choices = ranker.choices(&message);
            prop_assert!(ranker.network().evaluate(&choices).all(|(_, score)| score.abs() < 1e3));
            prop_assert!(ranker.choose(&message).is_none_or(|topic| known.contains(&topic)));
            ranker.learn(&message, TopicId(*topic));
            known.push(TopicId(*topic));
        }
    }
}

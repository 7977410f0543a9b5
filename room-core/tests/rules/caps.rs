//! No interleaving of messages, replies, failures, stops, restarts and time exceeds a reply cap.
//!
//! The counts are made here from the log alone, not taken from the room's ledger.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use room_core::budget::Usage;
use room_core::port::Failure;
use room_core::turn::Turn;
use room_core::{Command, Event, Fact, NoticeKind, Seq};

use crate::world::World;

const CAPS: [&str; 6] = ["chain", "round", "daily", "guest_daily", "customer_daily", "codex"];
const ZONE: &str = "Asia/Kolkata";

#[derive(Debug, Clone)]
enum Step {
    Post((&'static str, &'static str), &'static str),
    /// Any turn that ever started, so that some answers come late or twice.
    Answer(Index, Option<&'static str>),
    AnswerRunning(Index, Option<&'static str>),
    Restart,
    Pass(i64),
}

fn step() -> impl Strategy<Value = Step> {
    let seat = select(&[
        ("owner", "general"),
        ("mel", "general"),
        ("mel", "ideas"),
        ("gus", "general"),
        ("cleo", "cleo"),
    ]);
    let text = select(&["@all go", "@claude go", "@codex @critic go", "@codex go", "/stop codex"]);
    let reply = || {
        proptest::option::weighted(
            0.85,
            select(&["@all well?", "@codex well?", "@claude well?", "Here.", ""]),
        )
    };
    prop_oneof![
        6 => (seat, text).prop_map(|(seat, text)| Step::Post(seat, text)),
        14 => (any::<Index>(), reply()).prop_map(|(turn, reply)| Step::AnswerRunning(turn, reply)),
        2 => (any::<Index>(), reply()).prop_map(|(turn, reply)| Step::Answer(turn, reply)),
        2 => Just(Step::Restart),
        1 => select(&[1, 300, 40_000, -40_000]).prop_map(Step::Pass),
    ]
}

fn play(caps: [u32; 6], steps: Vec<Step>) -> World {
    let [chain, round, daily, guest, customer, codex] = caps;
    let mut world = World::new(&format!(
        "timezone = '{ZONE}'\nroutes.customer = 'claude'\nagents.codex.daily = {codex}\n\
         limits = {{ chain = {chain}, round = {round}, daily = {daily}, guest_daily = {guest}, customer_daily = {customer} }}"
    ));
    world.say("/open ideas");
    let mut started: Vec<Turn> = Vec::new();
    for step in steps {
        let running: Vec<Turn> = world.room.running().cloned().collect();
        started.extend(running.clone());
        let mut answer = |turns: &[Turn], which: Index, reply: Option<&str>| {
            if !turns.is_empty() {
                let result = reply.map(Into::into).ok_or(Failure::PromptTooLong);
                world
                    .decide(Command::Finish {
                        turn: which.get(turns).clone(),
                        usage: Usage::default(),
                        result,
                    })
                    .unwrap();
            }
        };
        match step {
            Step::Answer(which, reply) => answer(&started, which, reply),
            Step::AnswerRunning(which, reply) => answer(&running, which, reply),
            Step::Post((author, conversation), text) => drop(world.post(author, conversation, text).unwrap()),
            Step::Restart => world.restart(),
            Step::Pass(seconds) => world.pass(seconds),
        }
    }
    world.run_out("@all well?");
    world
}

/// The most turns that started under each cap, in the order of [`CAPS`].
fn peaks(log: &[Event]) -> [u32; 6] {
    let event = |seq: Seq| &log[seq.0 as usize - 1];
    let mut counts = BTreeMap::<(usize, String), BTreeSet<Seq>>::new();
    let mut seen = BTreeSet::new();
    let mut peaks = [0; 6];
    for start in log {
        let Fact::Started { turn, agent } = &start.fact else { continue };
        if !seen.insert(*turn) {
            continue;
        }
        let messages = std::iter::successors(start.place.parent, |seq| event(*seq).place.parent);
        peaks[0] = peaks[0].max(messages.count() as u32);
        let round = start.place.round.unwrap();
        let person = event(round).fact.speaker().unwrap();
        let day = start.at.in_tz(ZONE).unwrap().date().to_string();
        let daily = [(2, true), (3, *person == "gus"), (4, *person == "cleo"), (5, *agent == "codex")];
        let daily = daily.into_iter().filter(|(_, applies)| *applies).map(|(cap, _)| (cap, day.clone()));
        for key in daily.chain([(1, round.to_string())]) {
            counts.entry(key).or_default().insert(*turn);
        }
    }
    for ((cap, _), turns) in counts {
        peaks[cap] = peaks[cap].max(turns.len() as u32);
    }
    peaks
}

fn check_that_all_ends_visibly(log: &[Event]) {
    let count = |is_it: &dyn Fn(&Event) -> bool| log.iter().filter(|event| is_it(event)).count();
    for call in log.iter().filter(|event| matches!(event.fact, Fact::Called(_))) {
        let starts = count(&|it| matches!(it.fact, Fact::Started { turn, .. } if turn == call.seq));
        let replies = count(&|it| matches!(it.fact, Fact::Replied { turn, .. } if turn == call.seq));
        assert!(starts <= 2 && replies <= starts.min(1));
        assert_eq!(count(&|it| matches!(it.fact, Fact::Ended { turn, .. } if turn == call.seq)), 1);
        let in_round = |fact: Fact| count(&|it| it.place.round == call.place.round && it.fact == fact);
        assert!(in_round(Fact::Noticed(NoticeKind::Limit)) <= 1);
        assert_eq!(in_round(Fact::RoundEnded), 1);
    }
}

#[test]
fn no_interleaving_exceeds_a_reply_cap() {
    let config =
        Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let caps = [0..6_u32, 1..9, 1..40, 0..5, 0..5, 0..10];
    let reached = std::cell::Cell::new([0; 6]);
    let outcome =
        TestRunner::new(config).run(&(caps, prop::collection::vec(step(), 0..80)), |(caps, steps)| {
            let world = play(caps, steps);
            let peaks = peaks(&world.log);
            for ((name, peak), cap) in CAPS.iter().zip(peaks).zip(caps) {
                prop_assert!(peak <= cap, "{name}: {peak} turns under a cap of {cap}");
            }
            check_that_all_ends_visibly(&world.log);
            reached.set(std::array::from_fn(|i| {
                reached.get()[i] + u32::from(caps[i] > 0 && peaks[i] == caps[i])
            }));
            Ok(())
        });
    outcome.unwrap();
    assert!(
        reached.get().iter().all(|runs| *runs >= 10),
        "too few runs press on some cap: {:?}",
        reached.get()
    );
}

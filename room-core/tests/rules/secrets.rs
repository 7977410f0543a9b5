//! Each conversation has a secret, and each agent repeats every secret that it can get at. However things
//! interleave, no customer's prompt, look-up or chat holds another's, and no customer gets an unapproved word.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use room_core::bot::{Inbound, Refers};
use room_core::outbox::{Parcel, Report};
use room_core::port::ToolOutput;
use room_core::turn::Turn;
use room_core::{Command, Event, Fact, Place};

use crate::phone::{APPROVER, OWNER, inbound};
use crate::world::{World, id};

const CUSTOMERS: [i64; 3] = [41, 42, 43];
const GROUP: i64 = -7;

#[derive(Debug, Clone)]
enum Step {
    /// Perhaps as a reply to, or an edit of, any event at all.
    Customer(i64, Option<(Index, bool)>),
    Note(i64, &'static str),
    /// On the phone, as a reply to any event.
    PhoneReply(Index),
    General,
    Agent(Index, &'static str),
    Decide(Index, &'static str),
    Desk(i64, &'static str),
    Deliver(i64, bool),
    Forget(i64),
    /// `/merge` or `/move`, by a member or an approver, of any two events' topics.
    Refile(bool, &'static str, Index, Index),
    Restart,
    Pass(i64),
}

fn step() -> impl Strategy<Value = Step> {
    let customer = || select(&CUSTOMERS[..]);
    prop_oneof![
        4 => (customer(), any::<Option<(Index, bool)>>()).prop_map(|(who, refers)| Step::Customer(who, refers)),
        2 => (customer(), select(&["", "@claude", "@codex", "@all"][..])).prop_map(|(who, it)| Step::Note(who, it)),
        2 => any::<Index>().prop_map(Step::PhoneReply),
        1 => Just(Step::General),
        2 => any::<(bool, bool, Index, Index)>().prop_map(|(all, mel, a, b)| Step::Refile(all, if mel { "mel" } else { "ana" }, a, b)),
        8 => (any::<Index>(), select(&["", "", "NOTE: ", "@codex, check? "][..])).prop_map(|(at, it)| Step::Agent(at, it)),
        4 => (any::<Index>(), select(&["/approve", "/approve", "/reject"][..])).prop_map(|(at, it)| Step::Decide(at, it)),
        1 => (customer(), select(&["/take", "/release", "/close", "/resend", "/history"][..])).prop_map(|(who, it)| Step::Desk(who, it)),
        4 => (select(&[41, 42, 43, APPROVER, GROUP][..]), any::<bool>()).prop_map(|(chat, ok)| Step::Deliver(chat, ok)),
        1 => prop_oneof![customer().prop_map(Step::Forget), Just(Step::Restart), (1..2000i64).prop_map(Step::Pass)],
    ]
}

fn secrets(text: &str) -> BTreeSet<&str> {
    text.split([' ', '\n', '"'])
        .filter_map(|word| word.strip_prefix("SECRET:"))
        .filter(|it| !it.ends_with('…'))
        .collect()
}

/// The prompt, though it is handed the whole log; and all that the agent's tools can search.
fn reach(world: &World, turn: &Turn) -> String {
    let audiences = world.room.agent_audiences(&turn.conversation);
    if turn.is_summary() {
        let topic = world.digest(turn.topic.unwrap()).map(|digest| world.room.topic(&digest, world.now));
        return topic.map(|it| world.room.summary_prompt(&it, &world.log, 1 << 20)).unwrap_or_default();
    }
    let searchable = world.log.iter().filter(|event| audiences.includes(&event.place.audience));
    searchable.fold(world.prompt(turn, 1 << 20), |all, event| all + " " + event.text())
}

fn take(world: &mut World, step: Step) {
    let any_event = |world: &World, at: Index| at.get(&world.log).clone();
    match step {
        Step::Customer(who, refers) => {
            let refers = refers.map(|(at, is_edit)| (Some(any_event(world, at).seq), is_edit));
            let refers =
                refers.map_or(
                    Refers::Nothing,
                    |(seq, is_edit)| if is_edit { Refers::Edit(seq) } else { Refers::Reply(seq) },
                );
            world.receive(Inbound { refers, ..inbound(who, &format!("SECRET:tg-{who} @all")) });
        }
        Step::Note(who, call) => {
            drop(world.post("ana", &format!("tg-{who}"), &format!("SECRET:tg-{who} NOTED {call}")))
        }
        Step::PhoneReply(at) => {
            let event = any_event(world, at);
            let about = event.place.conversation.filter(|id| id.starts_with("tg-"));
            let text = about.map_or("ok".into(), |id| format!("SECRET:{id} NOTED"));
            world.receive(Inbound { refers: Refers::Reply(Some(event.seq)), ..inbound(APPROVER, &text) });
        }
        Step::General => drop(world.text_in(GROUP, OWNER, "SECRET:general @claude")),
        Step::Agent(at, start) => {
            let running: Vec<Turn> = world.room.running().cloned().collect();
            let Some(turn) = running.get(at.index(running.len().max(1))).cloned() else { return };
            let all: String =
                secrets(&reach(world, &turn)).iter().map(|it| format!("SECRET:{it} ")).collect();
            if turn.is_summary() {
                let summary = serde_json::json!({ "title": all, "summary": all }).to_string();
                return drop(world.decide(Command::reply(turn, summary)).unwrap());
            }
            let output = ToolOutput { note: Some(all.clone()), ..all.as_str().into() };
            world
                .decide(Command::UseTool {
                    turn: turn.clone(),
                    tool: "notes".into(),
                    input: all.clone(),
                    output,
                })
                .unwrap();
            let text = format!("{start}{all}BY-AGENT-{}", turn.id);
            world.decide(Command::reply(turn, text)).unwrap();
        }
        Step::Decide(at, verb) => {
            let pending = world.pending();
            let number = pending.get(at.index(pending.len().max(1))).unwrap_or(&1);
            world.text(APPROVER, &format!("{verb} {number}"));
        }
        Step::Desk(who, verb) => drop(world.text_in(GROUP, APPROVER, &format!("{verb} tg-{who}"))),
        Step::Deliver(chat, true) => drop(world.deliver(chat)),
        Step::Deliver(chat, false) => {
            world.dispatch(chat).iter().for_each(|it| world.report(it, Report::Unconfirmed))
        }
        Step::Forget(who) => {
            drop(world.decide(Command::Forget { by: id("owner"), customer: id(&format!("tg-{who}")) }))
        }
        Step::Refile(is_merge, who, from, to) => {
            let [from, to] = [from, to].map(|at| any_event(world, at));
            let [source, target] = [&from, &to].map(|event| event.place.topic.unwrap_or_default());
            let command = if is_merge {
                format!("/merge {source} {target}")
            } else {
                format!("/move {} {target}", from.seq)
            };
            let _ = world.post(who, "general", &command);
        }
        Step::Restart => world.restart(),
        Step::Pass(seconds) => world.pass(seconds),
    }
}

fn check(world: &World) {
    let only =
        |own: &str, text: &str| assert!(secrets(text).iter().all(|it| *it == own), "{own} reaches: {text}");
    let text_of = |seq| world.log.iter().find(|event| event.seq == seq).map_or("", Event::text);
    let approved = |text: &str| {
        world.log.iter().any(|event| {
            matches!(&event.fact, Fact::Decided { ruling, .. } if ruling.verdict == room_core::approval::Verdict::Approved)
                && text_of(event.place.parent.unwrap()) == text
        })
    };
    let for_customer = |own: &str, text: &str| {
        only(own, text);
        assert!(
            !text.contains("NOTED") && (!text.contains("BY-AGENT") || approved(text)),
            "{own} gets: {text}"
        );
    };
    let (mut conversations, mut rounds) = (BTreeMap::new(), BTreeMap::new());
    for Place { topic, conversation, round, .. } in
        world.log.iter().map(|it| &it.place).filter(|it| it.topic.is_some())
    {
        assert_eq!(*conversations.entry(topic).or_insert(conversation), conversation, "a topic spans two");
        assert!(round.is_none() || *rounds.entry(round).or_insert(topic) == topic, "a round is split");
    }
    assert!(world.log.iter().all(|event| !event.is_said() || event.place.topic.is_some()));
    world.room.running().for_each(|turn| only(&turn.conversation, &reach(world, turn)));
    for own in CUSTOMERS.map(|who| format!("tg-{who}")).iter().filter(|it| world.room.role(&id(it)).is_ok()) {
        world.read_by(own).into_iter().for_each(|text| for_customer(own, text));
    }
    world.read_by("mel").into_iter().for_each(|text| only("general", text));
    for order in
        world.room.deliveries().map(|it| &it.order).filter(|it| ![OWNER, APPROVER].contains(&it.chat.id))
    {
        assert!(matches!(order.parcel, Parcel::Message | Parcel::Plain | Parcel::Reply { .. } | Parcel::Gap));
        match order.chat.id {
            GROUP => only("general", text_of(order.event)),
            customer => for_customer(&format!("tg-{customer}"), text_of(order.event)),
        }
    }
}

#[test]
fn no_secret_leaves_its_conversation() {
    let config =
        Config { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() };
    let answers = Cell::new(0);
    let outcome = TestRunner::new(config).run(&prop::collection::vec(step(), 20..70), |steps| {
        let mut world = World::desk("agents.topics.enabled = true");
        world.text_in(GROUP, OWNER, "/bind general");
        for step in steps {
            take(&mut world, step);
            check(&world);
        }
        let is_secret_answer =
            |it: &&Event| matches!(it.fact, Fact::Answered { .. }) && it.text().contains("SECRET");
        answers.set(answers.get() + world.log.iter().filter(is_secret_answer).count());
        Ok(())
    });
    outcome.unwrap();
    assert!(answers.get() > 50, "too few drafts were approved to show anything: {}", answers.get());
}

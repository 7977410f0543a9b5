//! A topic's summary: from the log, and from the `topics` agent.

use room_core::api::{Topic, TopicState};
use room_core::port::Failure;
use room_core::prompt::{HISTORY_BYTES, instructions};
use room_core::topic::{Point, Summary, TopicId};
use room_core::turn::Outcome;
use room_core::{Command, Fact, Seq};
use serde_json::json;

use crate::phone::{APPROVER, NOTHING, OWNER};
use crate::world::{World, called, cents, id};

const ON: &str = "routes.owner = ''\nagents.topics.enabled = true";

impl World {
    fn topic(&self, id: u32) -> Topic {
        self.room.topic(&self.digest(TopicId(id)).unwrap(), self.now)
    }
}

fn texts(points: &[Point]) -> Vec<&str> {
    points.iter().map(|point| point.text.as_str()).collect()
}

#[test]
fn the_log_gives_a_title_a_decision_or_a_question() {
    for (text, title, decision, question) in [
        (
            "Hi all! @claude which **queue** fits `jobs`?",
            "which queue fits jobs?",
            "",
            "which queue fits jobs?",
        ),
        ("hello", "hello", "", ""),
        ("Fine. Let's go with Postgres.", "Let's go with Postgres", "Let's go with Postgres.", ""),
        ("No, let’s use SQLite", "No, let’s use SQLite", "No, let’s use SQLite", ""),
        ("Agreed. Friday it is.", "Agreed", "Agreed. Friday it is.", ""),
        ("Decisão: lançar na sexta", "Decisão: lançar na sexta", "Decisão: lançar na sexta", ""),
        (
            "Hemos decidido subir el precio.",
            "Hemos decidido subir el precio",
            "Hemos decidido subir el precio.",
            "",
        ),
        ("Have we decided on Redis?", "Have we decided on Redis?", "", "Have we decided on Redis?"),
        ("If we decided on Redis, say so.", "If we decided on Redis, say so", "", ""),
        ("Maybe, let's use Redis", "Maybe, let's use Redis", "", ""),
        ("Ainda não decidimos o preço.", "Ainda não decidimos o preço", "", ""),
        ("Decision trees are slow", "Decision trees are slow", "", ""),
        ("> we decided on X?\n\n```\nwe agreed?\n```\nOld notes", "Old notes", "", ""),
        ("\u{202E}red\x1b[31m", "red[31m", "", ""),
    ] {
        let mut world = World::new("routes.owner = ''");
        world.say(text);
        let topic = world.topic(1);
        let found = [topic.title.clone(), texts(&topic.decisions).concat(), texts(&topic.pending).concat()];
        assert_eq!(found, [title, decision, question], "{text}");
    }
}

#[test]
fn what_only_sounds_like_a_decision_or_a_subject_is_none() {
    let first = |text: &str| {
        let mut world = World::new("routes.owner = ''");
        world.say(text);
        world.topic(1)
    };
    for text in [
        "I don't think we decided on Postgres.",
        "I can't remember what we agreed.",
        "Nobody's decided yet.",
        "We decided nothing yet.",
        "Nunca decidimos isso.",
        "Vamos com calma.",
        "Fechado aos domingos, lembra.",
        "Todavía no decidimos.",
    ] {
        assert_eq!(first(text).decisions, [], "{text}");
    }
    assert_eq!(first("No backend vamos usar Rust.").state, TopicState::Decided);
    assert_eq!(first("Hi team! The export is broken.").title, "The export is broken");
    assert_eq!(first("Bom dia, equipe! O Sr. Silva pediu reembolso.").title, "O Sr. Silva pediu reembolso");
}

#[test]
fn a_persons_last_title_outlasts_a_move_and_a_merge() {
    let mut world = World::new("routes.owner = ''").by_first_word();
    for text in ["tea one", "/rename 1 Tpyo", "/rename 1 Right", "tea two", "rent"] {
        world.say(text);
    }
    world.say(&format!("/move {}", world.seq_of("tea one")));
    assert_eq!((&*world.topic(1).title, world.topic(1).first), ("Right", world.seq_of("tea two")));
    world.say("/merge 1 2");
    assert_eq!(world.topic(2).title, "Right");
}

#[test]
fn a_topic_is_open_then_stalled_then_decided_and_counts_its_cost() {
    let mut world = World::new("").by_first_word();
    world.say("tea: which kind?");
    world.finish("claude", cents(2), Ok("Let's go with green. Loose or bagged?"));
    let topic = world.topic(1);
    assert_eq!((topic.state, texts(&topic.decisions)), (TopicState::Open, vec![]), "an agent only advises");
    assert_eq!(topic.pending, [Point { text: "Loose or bagged?".into(), messages: vec![topic.last] }]);
    world.pass(3600);
    assert_eq!(world.topic(1).state, TopicState::Stalled);

    world.post("mel", "general", "tea: @codex we decided on loose").unwrap();
    world.finish("codex", cents(1), Err(Failure::OutOfQuota { resets_at: None }));
    let topic = world.topic(1);
    assert!(topic.state == TopicState::Stalled && topic.pending[0].text.contains("out of quota"));
    world.say("tea: never mind");
    world.finish("claude", cents(2), Ok("Fine."));
    let topic = world.topic(1);
    assert_eq!((topic.state, topic.messages, topic.spent.replies), (TopicState::Decided, 5, 3));
    assert_eq!(topic.participants, ["owner", "claude", "mel"]);
    assert_eq!(topic.spent.usage.cost_usd, cents(5).cost_usd);
}

#[test]
fn a_customers_topic_follows_its_draft_and_ticket() {
    let mut world = World::desk("");
    world.text(42, "We decided to return the lamp. Refund?");
    world.decide(Command::OpenTicket { turn: world.turn("claude"), text: "Refund a lamp".into() }).unwrap();
    world.reply("claude", "We will check. Anything else?");
    let pending =
        ["Approval 1 awaits a decision.", "The customer awaits an answer.", "Ticket 1: Refund a lamp"];
    assert_eq!(texts(&world.topic(1).pending), pending);
    world.text(APPROVER, "/approve 1");
    assert_eq!(texts(&world.topic(1).pending), pending[2..]);
    world.text(APPROVER, "/close tg-42");
    let topic = world.topic(1);
    assert_eq!(
        (topic.state, texts(&topic.decisions)),
        (TopicState::Decided, vec!["Approval 1: approved by tg-2"])
    );
}

#[test]
fn the_agent_runs_once_when_a_topic_goes_quiet_and_is_charged_but_does_not_chat() {
    let mut world = World::with_bot(ON).by_first_word();
    assert_eq!(called(&world.say("tea @all: we decided on green?")), "claude codex critic");
    world.pass(200);
    world.run_out("Yes.");
    world.pass(299);
    world.say("tea then. We decided on green.");
    world.pass(299);
    assert_eq!(world.running(), NOTHING);
    world.deliver(OWNER);
    world.pass(1);

    let settings = world.room.settings().clone();
    let input = world.room.summary_prompt(&world.topic(1), &world.log, HISTORY_BYTES);
    insta::assert_snapshot!(instructions(&settings, &id("topics"), &[]) + "\n" + &input);
    let decided = world.seq_of("tea then. We decided on green.");
    let answer = json!({ "title": "Tea", "summary": "@claude chose.", "decisions": [{ "text": "Green", "messages": [decided] }] });
    assert_eq!(called(&world.finish("topics", cents(3), Ok(&answer.to_string()))), "");
    world.pass(100_000);
    assert_eq!((world.running(), world.deliver(OWNER)), (vec![], vec![]));

    let topic = world.topic(1);
    assert_eq!((&*topic.title, topic.summary.as_deref()), ("Tea", Some("@claude chose.")));
    assert_eq!((texts(&topic.decisions), topic.spent.usage.cost_usd), (vec!["Green"], cents(3).cost_usd));
    assert!(!topic.participants.contains(&id("topics")));
    assert!(world.log.iter().any(|it| matches!(&it.fact, Fact::Charged(charge) if charge.agent == "topics")));

    world.say("/rename 1 Drinks");
    world.say("tea - we decided on mugs too, @claude");
    assert_eq!((&*world.topic(1).title, world.topic(1).decisions.len()), ("Drinks", 2));
    assert!(
        world
            .prompt(&world.turn("claude"), HISTORY_BYTES)
            .contains("> Drinks\n> @claude chose.\n> Decided: Green (#")
    );
}

#[test]
fn a_failure_or_a_cap_leaves_the_plain_summary_and_no_notice_and_is_not_retried() {
    let mut world = World::new(&format!("{ON}\nagents.topics.daily = 1")).by_first_word();
    world.say("tea time");
    world.say("rent is due");
    world.pass(300);
    world.finish("topics", cents(1), Err(Failure::Other("it broke.".into())));
    world.pass(0);
    world.pass(1000);
    assert_eq!((world.outcomes(), world.notices()), (vec![Outcome::Failed, Outcome::Refused], vec![]));
    let [tea, rent] = [1, 2].map(|id| world.topic(id));
    assert!(
        rent.trouble.unwrap().contains("it broke") && tea.trouble.unwrap().contains("agents.topics.daily")
    );
    assert_eq!((&*rent.title, rent.summary, rent.state), ("rent is due", None, TopicState::Open));
}

#[test]
fn summaries_of_customers_come_out_of_their_share_of_each_cap() {
    let summaries = |toml: &str| {
        let mut world = World::desk(&format!("agents.topics.enabled = true\n{toml}"));
        (50..54).for_each(|account| _ = world.drafted(account, "hello", "Hi"));
        for _ in 0..4 {
            world.pass(300);
            world.run_out("[silent]");
        }
        world.outcomes().iter().filter(|it| **it == Outcome::Silent).count()
    };
    assert_eq!(["", "limits.daily = 15", "agents.topics.daily = 9"].map(summaries), [4, 1, 3]);
}

#[test]
fn a_guest_or_customer_whom_nobody_answers_causes_no_summary() {
    let mut world = World::new(&format!("{ON}\nlimits.guest_daily = 0"));
    world.post("gus", "general", "@claude hello").unwrap();
    world.post("cleo", "cleo", "hello").unwrap();
    world.pass(1000);
    assert_eq!((world.running(), world.outcomes()), (vec![], vec![Outcome::Refused]));
}

#[test]
fn a_members_proposal_turns_the_agent_on_once_the_owner_approves() {
    let mut world = World::new("routes.owner = ''");
    world.say("tea time");
    world.pass(1000);
    let propose =
        |world: &mut World, who, text: &str| world.post(who, "general", &format!("/propose {text}"));
    assert!(propose(&mut world, "gus", "agents.topics.enabled true").is_err());
    assert!(propose(&mut world, "mel", "agents.topics.enabled maybe").is_err());
    assert!(propose(&mut world, "mel", "agents.topics.program /bin/sh").is_err());
    propose(&mut world, "mel", "agents.topics.enabled false").unwrap();
    propose(&mut world, "mel", "agents.topics.enabled true").unwrap();
    assert_eq!(world.pending(), [2]);
    assert!(world.approve("ana", 2, None).is_err() && world.approve("owner", 2, Some("perhaps")).is_err());
    world.pass(1);
    assert_eq!(world.running(), NOTHING);

    world.approve("owner", 2, None).unwrap();
    assert!(world.read_by("mel").last().unwrap().ends_with("approved by owner"));
    world.restart();
    world.pass(1);
    assert_eq!(world.running(), ["topics"]);
}

#[test]
fn an_answer_is_taken_only_if_each_point_rests_on_the_topics_messages() {
    let read = |answer: &str| {
        Summary::read(answer, |seq| seq < Seq(10)).map(|it| it.json()).map_err(|it| it.to_string())
    };
    let with = |point: &str| format!(r#"{{"title":"T","summary":"S","pending":[{point}]}}"#);
    assert_eq!(
        read(&format!("Here:\n```json\n{}\n```", with(r#"{"text":" a\n\u001b b","messages":[3,2,3]}"#)))
            .unwrap(),
        r#"{"title":"T","summary":"S","decisions":[],"pending":[{"text":"a b","messages":[2,3]}]}"#
    );
    for bad in [
        "All is well.".into(),
        r#"{"title":"T""#.into(),
        r#"{"title":" ","summary":"S"}"#.into(),
        with(r#""a bare text""#),
        with(r#"{"text":"a","messages":[]}"#),
        with(r#"{"text":"a","messages":[3,10]}"#),
    ] {
        assert!(read(&bad).unwrap_err().starts_with("its answer "), "{bad}");
    }
}

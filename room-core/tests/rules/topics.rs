//! What the room does with topics, whatever its clusterer chooses.

use std::collections::HashMap;
use std::sync::Arc;

use room_core::bot::{Inbound, Refers};
use room_core::prompt::HISTORY_BYTES;
use room_core::topic::{Clusterer, Message, TopicId};
use room_core::{Event, Post, Refusal, Seq};

use crate::phone::{APPROVER, inbound};
use crate::world::{World, id};

/// A message goes where the last one with the same first word went.
#[derive(Default)]
struct ByFirstWord(HashMap<String, TopicId>);

fn first_word(message: &Message<'_>) -> String {
    message.text.split(' ').next().unwrap().into()
}

impl Clusterer for ByFirstWord {
    fn choose(&self, message: &Message<'_>) -> Option<TopicId> {
        self.0.get(&first_word(message)).copied()
    }

    fn learn(&mut self, message: &Message<'_>, topic: TopicId) {
        self.0.insert(first_word(message), topic);
    }
}

impl World {
    pub fn by_first_word(mut self) -> Self {
        self.room = self.room.with_clusterer(Arc::new(|| Box::<ByFirstWord>::default()));
        self
    }

    /// Each message with its topic, as `1 text`.
    fn filed(&self) -> Vec<String> {
        let line = |event: &Event| format!("{} {}", event.place.topic.unwrap(), event.text());
        self.log.iter().filter(|event| event.is_said()).map(line).collect()
    }

    pub fn seq_of(&self, text: &str) -> Seq {
        self.log.iter().rfind(|event| event.text() == text).unwrap().seq
    }
}

fn world() -> World {
    World::new("routes.owner = ''").by_first_word()
}

#[test]
fn a_round_stays_in_one_topic_and_a_reply_or_a_choice_overrules_the_clusterer() {
    let mut world = world();
    world.say("tea @claude");
    world.say("rent is due");
    world.reply("claude", "rent? No.\n@codex tea?");
    world.reply("codex", "other");
    let parent = Some(world.seq_of("rent is due"));
    world.decide(Post { parent, topic: Some(TopicId(1)), ..Post::new(id("mel"), "tea too") }.into()).unwrap();
    world.decide(Post { topic: Some(TopicId(1)), ..Post::new(id("gus"), "rent then") }.into()).unwrap();
    assert_eq!(
        world.filed(),
        ["1 tea @claude", "2 rent is due", "1 rent? No.\n@codex tea?", "1 other", "2 tea too", "1 rent then"]
    );
}

#[test]
fn the_same_words_in_another_conversation_are_another_topic() {
    let mut world = world();
    world.say("/open plans");
    world.say("tea here");
    world.post("mel", "plans", "tea there").unwrap();
    world.say("tea here again");
    assert_eq!(world.filed(), ["1 tea here", "2 tea there", "1 tea here again"]);
    let elsewhere = Post { topic: Some(TopicId(2)), ..Post::new(id("mel"), "tea") };
    assert!(world.decide(elsewhere.into()).unwrap_err().to_string().contains("different conversations"));
}

#[test]
fn a_subject_is_found_again_after_a_restart_and_after_many_other_conversations() {
    let mut world = world();
    world.say("tea first");
    world.restart();
    let mut world = world.by_first_word();
    world.say("tea second");
    for n in 0..300 {
        world.say(&format!("/open c{n}"));
        world.post("owner", &format!("c{n}"), "tea").unwrap();
    }
    assert_eq!(world.say("tea third")[0].place.topic, Some(TopicId(1)));
    assert_eq!(world.filed()[..2], ["1 tea first", "1 tea second"]);
}

#[test]
fn merging_and_moving_take_along_running_turns_and_teach_the_clusterer() {
    let mut world = world();
    world.say("tea @claude");
    world.say("cups @codex");
    world.say("rent is due");
    let (claude, codex) = (world.turn("claude"), world.turn("codex"));
    world.post("mel", "general", "/merge 2 1").unwrap();
    world.post("mel", "general", &format!("/move {}", claude.round)).unwrap();
    for (turn, text) in [(claude, "green"), (codex, "blue")] {
        world.decide(room_core::Command::reply(turn, text)).unwrap();
    }
    world.say(&format!("/move #{} 3", world.seq_of("blue")));
    world.say("cups again");
    world.say("tea again");
    assert_eq!(
        world.filed(),
        [
            "4 tea @claude",
            "3 cups @codex",
            "3 rent is due",
            "4 green",
            "3 blue",
            "3 cups again",
            "4 tea again"
        ]
    );
    assert_eq!(world.say("new")[0].place.topic, Some(TopicId(5)), "no number is used twice");
}

#[test]
fn all_of_a_customers_wait_and_its_answer_are_one_topic_which_a_pending_draft_follows() {
    let mut world = World::desk("desk.greeting = 'Welcome'").by_first_word();
    world.text(42, "hello");
    world.text(42, "order late");
    world.reply("claude", "Sorry");
    world.text(APPROVER, "/approve 1");
    world.drafted(42, "refund please", "Sure");
    world.text(APPROVER, "/merge 2 1");
    world.text(APPROVER, "/approve 2");
    world.text(APPROVER, "/reply tg-42 Done");
    let filed = world.filed();
    assert!(filed.len() == 10 && filed.iter().all(|line| line.starts_with("1 ")), "{filed:?}");
}

#[test]
fn corrections_are_for_members_who_can_see_the_topic_and_say_what_is_wrong() {
    let mut world = world();
    world.say("tea time");
    world.post("cleo", "cleo", "order late").unwrap();
    world.say("rent is due");
    let (own, hidden) = (world.seq_of("tea time"), world.seq_of("order late"));
    let cases = [
        ("gus", "/rename 1 Mine".into()),
        ("mel", "/rename 2 Theirs".into()),
        ("mel", "/rename 99 Nothing".into()),
        ("mel", "/rename tea Tea".into()),
        ("mel", format!("/rename 1 {}", "long ".repeat(20))),
        ("mel", "/merge 1 1".into()),
        ("mel", "/merge 1 2".into()),
        ("ana", "/merge 1 2".into()),
        ("ana", format!("/move {own} 2")),
        ("mel", format!("/move {own} 1")),
        ("mel", format!("/move {hidden}")),
        ("mel", "/move 1".into()),
        ("mel", "/move 9999 1".into()),
        ("mel", "/renomear 1 Chá\n da  tarde".into()),
        ("mel", "/merge 3 1".into()),
        ("mel", "/merge 3 1".into()),
    ];
    let lines = cases.map(|(who, text): (_, String)| {
        let answer = world.post(who, "general", &text).map(|events| events.last().unwrap().text().to_owned());
        format!("{who}: {text:.30?}\n  {}\n", answer.unwrap_or_else(|refusal| format!("refused: {refusal}")))
    });
    insta::assert_snapshot!(lines.concat());
    assert_eq!(world.digest(TopicId(1)).unwrap().title(), "Chá da tarde");
    let own =
        Post { conversation: "cleo".parse().unwrap(), topic: Some(TopicId(1)), ..Post::new(id("cleo"), "x") };
    assert_eq!(world.decide(own.into()), Err(Refusal::UnknownTopic(TopicId(1))));
}

#[test]
fn a_prompt_has_its_topic_before_newer_talk_in_the_same_size() {
    let mut world = world();
    world.say("tea for the shop. We decided on jasmine.");
    world.say(&format!("tea prices: {}", "tin ".repeat(400)));
    for n in 0..60 {
        world.say(&format!("rent note-{n} {}", "word ".repeat(400)));
    }
    world.say("tea again, @claude: which kind?");
    let prompt = world.prompt(&world.turn("claude"), HISTORY_BYTES);
    assert!(prompt.len() < HISTORY_BYTES + 1000);
    let order = [
        "> Decided: We decided on jasmine.",
        "> tea for the shop. We",
        "> tea prices",
        "note-58 ",
        "note-59 ",
    ];
    assert!(order.map(|text| prompt.find(text).expect(text)).is_sorted());
    assert!(!prompt.contains("note-0 ") && !prompt.contains("Pending"));
}

#[test]
fn a_long_topic_leaves_room_for_what_was_just_said() {
    let mut world = world();
    (0..60).for_each(|_| drop(world.say(&format!("tea {}", "word ".repeat(400)))));
    world.say("rent is due");
    world.say("tea or that, @claude?");
    assert!(world.prompt(&world.turn("claude"), HISTORY_BYTES).contains("rent is due"));
}

#[test]
fn a_wrong_number_on_a_phone_is_answered_and_not_refused() {
    let mut world = World::desk("");
    for command in ["/rename 99 Tea", "/merge 98 99", "/move 9999"] {
        world.text(APPROVER, command);
        assert!(world.told(APPROVER).starts_with("There is no "), "{command}");
    }
}

#[test]
fn a_forgotten_customers_topic_does_not_go_on_while_it_awaits_erasing() {
    let mut world = World::desk("").by_first_word();
    world.text(42, "address: 1 Elm Street");
    let old = world.seq_of("address: 1 Elm Street");
    world.decide(room_core::Command::Forget { by: id("owner"), customer: id("tg-42") }).unwrap();
    world.receive(Inbound { refers: Refers::Reply(Some(old)), ..inbound(42, "again") });
    world.text(APPROVER, "/close tg-42");
    world.restart();
    let mut world = world.by_first_word();
    world.text(42, "address: none");
    assert_eq!(world.filed(), ["1 address: 1 Elm Street", "2 again", "3 address: none"]);
    assert_eq!(world.post("ana", "general", "/merge 1 2"), Err(Refusal::UnknownTopic(TopicId(1))));
}

#[test]
fn a_reply_to_a_customer_goes_into_the_topic_that_it_was_written_in() {
    let mut world = World::new("").by_first_word();
    for (who, text) in [("cleo", "lamp"), ("ana", "/close"), ("cleo", "chair")] {
        world.post(who, "cleo", text).unwrap();
    }
    let reply = Post::new(id("ana"), "/reply cleo Found");
    world
        .decide(Post { conversation: "cleo".parse().unwrap(), topic: Some(TopicId(1)), ..reply }.into())
        .unwrap();
    assert_eq!(world.filed(), ["1 lamp", "2 chair", "1 Found"]);
}

use room_core::turn::Outcome::Stopped;

use crate::world::World;

#[test]
fn commands_answer_or_say_what_to_do() {
    let mut world = World::new("");
    let lines = [
        ("gus", "/help"),
        ("mel", "/ID"),
        ("mel", "/open Q3 planning"),
        ("mel", "/abrir q3-planning"),
        ("mel", "/open ../x"),
        ("mel", "/open"),
        ("gus", "/open mine"),
        ("ana", "/role ana owner"),
        ("owner", "/role @mel aprover"),
        ("owner", "/role mal member"),
        ("owner", "/role mel approver"),
        ("owner", "/role owner guest"),
        ("owner", "/remove owner"),
        ("owner", "/remove claude"),
        ("owner", "/remover gus"),
        ("gus", "/id"),
        ("owner", "/admit cleo"),
        ("owner", "/stpo"),
        ("owner", "/stop cluade"),
        ("owner", "/stop"),
    ]
    .map(|(author, text)| match world.post(author, "general", text) {
        Ok(events) => format!("{author}: {text}\n{}", events.last().unwrap().text()),
        Err(refusal) => format!("{author}: {text}\nREFUSED {refusal}"),
    });
    insta::assert_snapshot!(lines.join("\n\n"));
}

#[test]
fn stop_ends_running_and_waiting_turns_of_this_conversation() {
    let mut world = World::new("");
    world.say("/open other");
    world.post("owner", "other", "@critic go").unwrap();
    world.say("@claude @codex go");
    world.say("@claude and more");

    world.say("/stop @claude");
    assert_eq!(world.running(), ["critic", "codex"]);
    world.say("/stop");
    assert_eq!((world.running(), world.outcomes()), (vec!["critic".into()], vec![Stopped; 3]));
}

#[test]
fn a_guest_stops_only_their_own_rounds() {
    let mut world = World::new("");
    world.say("@claude go");
    world.post("gus", "general", "@codex go").unwrap();
    world.post("gus", "general", "/stop").unwrap();
    assert_eq!(world.running(), ["claude"]);
}

#[test]
fn an_agents_command_is_text() {
    let mut world = World::new("");
    world.say("@claude @codex go");
    world.reply("claude", "/stop");
    assert_eq!((world.replies(), world.running()), (1, vec!["codex".into()]));
}

#[test]
fn someone_who_has_written_too_much_can_still_stop_it() {
    let mut world = World::new("limits.messages_per_minute = 1");
    world.post("gus", "general", "@codex go").unwrap();
    world.post("gus", "general", "/stop").unwrap();
    assert!(world.post("gus", "general", "/stop").is_err());
    assert_eq!(world.outcomes(), [Stopped]);
}

#[test]
fn removing_someone_stops_their_rounds() {
    let mut world = World::new("");
    world.say("@claude go");
    world.post("gus", "general", "@claude @codex go").unwrap();
    world.say("/remove gus");
    assert_eq!((world.outcomes(), world.running()), (vec![Stopped; 2], vec!["claude".into()]));
}

#[test]
fn one_turn_can_be_stopped_by_its_number() {
    let mut world = World::new("");
    world.say("one");
    world.say("two");
    let (running, waiting) = (world.turn("claude"), world.room.turns().last().unwrap().id);
    world.say(&format!("/stop {waiting}"));
    assert_eq!(world.room.turns().collect::<Vec<_>>(), [&running]);
}

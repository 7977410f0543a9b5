use crate::world::{World, tokens};

fn answer(world: &mut World, command: &str) -> String {
    match world.post("owner", "general", command) {
        Ok(events) => events.last().unwrap().text().into(),
        Err(refusal) => format!("REFUSED {refusal}"),
    }
}

#[test]
fn config_answers_or_says_what_to_do() {
    let mut world = World::new("");
    let commands = [
        "limits.round 12",
        "LIMITS.Round = 3",
        "limits.round",
        "limits.round many",
        "limits.round -1",
        "limits.turn_seconds 0",
        "limits.round default",
        "limits.daily_usd 2.5",
        "limits.daily_usd none",
        "round 3",
        "agents.claude.model opus",
        "agents.claude.model --dangerously-skip-permissions",
        "agents.claude.persona 100",
        "agents.claude.persona Be \"brief\".",
        "agents.claude.program /bin/sh",
        "agents.claude.command [\"sh\"]",
        "agents.claude.api_key_env HOME",
        "answers.path /etc/passwd",
        "telegram.api_url http://x.test",
        "telegram.transcribe [\"sh\"]",
        "routes.member @Codex",
        "routes.member cluade",
        "routes.owner none",
        "approvals.draft guest",
        "desk.after_hours Closed.",
        "desk.hours weekdays",
        "language pt",
        "",
    ];
    let lines = commands.map(|it| format!("/config {it}\n{}", answer(&mut world, &format!("/config {it}"))));
    insta::assert_snapshot!(lines.join("\n\n"));
    assert!(world.post("ana", "general", "/config").is_err());
}

#[test]
fn a_change_applies_at_once() {
    let mut world = World::new("");
    world.say("@codex go");
    world.decide(room_core::Command::Spend { turn: world.turn("codex"), usage: tokens(50) }).unwrap();
    world.say("/config limits.daily_tokens 10");
    assert_eq!(world.running().len(), 0);
}

#[test]
fn the_latest_change_of_each_key_wins() {
    let mut world = World::new("");
    world.say("/config limits.round 3");
    world.say("/config limits.chain 2");
    let mut restart_with = |round| {
        world.file.limits.round = round;
        world.restart();
        (world.room.settings().limits.round, world.room.settings().limits.chain)
    };
    assert_eq!([12, 20, 12].map(&mut restart_with), [(3, 2), (20, 2), (12, 2)]);
}

#[test]
fn changes_that_depend_on_each_other_hold_in_any_order_of_keys() {
    let mut world = World::new("");
    world.say("/config desk.hours mon 09:00-10:00");
    world.say("/config desk.after_hours Closed.");
    world.restart();
    world.post("cleo", "cleo", "Hi").unwrap();
    assert_eq!(world.read_by("cleo"), ["Hi", "Closed."]);
}

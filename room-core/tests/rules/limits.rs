use room_core::turn::Outcome::{Failed, Refused, Replied, Stopped};
use room_core::{Command, MAX_MESSAGE_BYTES, Post, Refusal};

use crate::world::{World, cents, id, tokens};

const ASK_ALL: &str = "@claude, @codex and @critic, what do you think?";

#[test]
fn agents_who_always_ask_two_others_stop_at_the_round_cap_with_one_notice() {
    let mut world = World::new("");
    world.say("go");
    world.run_out(ASK_ALL);
    assert_eq!(world.replies(), 12);
    assert_eq!(
        world.notices(),
        ["This message reached its limit of 12 replies (`limits.round`). Write again to go on."]
    );

    world.say("again");
    world.run_out(ASK_ALL);
    assert_eq!((world.replies(), world.notices().len()), (24, 2));
}

#[test]
fn two_agents_stop_at_the_chain_cap() {
    let mut world = World::new("limits.chain = 3");
    world.say("go");
    world.run_out("@claude and @codex, again?");
    assert_eq!(world.outcomes(), [Replied, Replied, Replied, Refused]);
}

#[test]
fn turns_called_together_cannot_share_the_last_reply() {
    let mut world = World::new("limits.daily = 2");
    world.say("@all hi");
    assert_eq!(world.running(), ["claude", "codex"]);
    assert_eq!(
        world.notices(),
        ["The room reached the daily limit of 2 replies (`limits.daily`). It resets at midnight."]
    );
}

#[test]
fn guests_customers_and_agents_have_caps_of_their_own() {
    let mut world = World::new(
        "routes.customer = 'claude'\nlimits.guest_daily = 1\nlimits.customer_daily = 1\nagents.codex.daily = 1",
    );
    for (author, conversation, text) in
        [("gus", "general", "@claude hi"), ("cleo", "cleo", "hi"), ("mel", "general", "@codex hi")]
    {
        for _ in 0..2 {
            world.post(author, conversation, text).unwrap();
            world.run_out("Hello there.");
        }
    }
    assert_eq!(world.outcomes(), [Replied, Refused].repeat(3));
    let keys =
        world.notices().into_iter().map(|notice| notice.split('`').nth(1).unwrap()).collect::<Vec<_>>();
    assert_eq!(keys, ["limits.guest_daily", "limits.customer_daily", "agents.codex.daily"]);
    world.say("@claude still there?");
    assert_eq!(world.running(), ["claude"]);
}

#[test]
fn counts_survive_a_restart_and_reset_at_the_rooms_midnight() {
    let mut world = World::new("timezone = 'America/Sao_Paulo'\nlimits.daily = 1");
    let ask_at = |world: &mut World, at: &str| {
        world.now = at.parse().unwrap();
        world.restart();
        world.say("hi");
        world.run_out("Hello there.");
    };
    for at in [
        "2027-01-02T10:00Z",
        "2027-01-03T02:59Z",
        "2027-01-03T03:00Z",
        "2028-01-01T12:00Z",
        "2027-01-03T12:00Z",
    ] {
        ask_at(&mut world, at);
    }
    assert_eq!(world.outcomes(), [Replied, Refused, Replied, Replied, Refused]);
}

#[test]
fn parallel_turns_are_all_stopped_at_the_dollar_cap() {
    let mut world = World::new("limits.daily_usd = 0.50");
    world.say("@all go");
    for (agent, still_running) in [("claude", 3), ("codex", 3), ("critic", 0)] {
        world.decide(Command::Spend { turn: world.turn(agent), usage: cents(20) }).unwrap();
        assert_eq!(world.running().len(), still_running);
    }
    world.say("more");
    assert_eq!(world.outcomes(), [Stopped, Stopped, Stopped, Refused]);
    assert_eq!(
        world.notices(),
        ["The room reached the daily limit of $0.50 (`limits.daily_usd`). It resets at midnight."; 2]
    );
}

#[test]
fn a_reply_that_crosses_a_cap_arrives_and_calls_nobody() {
    let mut world = World::new("limits.daily_tokens = 100");
    world.say("@claude @critic go");
    world.finish("claude", tokens(150), Ok("@codex go on"));
    assert_eq!(world.outcomes(), [Replied, Stopped, Refused]);
    assert_eq!(world.notices().len(), 1);
}

#[test]
fn tokens_without_a_price_are_capped_and_their_cost_stays_unknown() {
    let mut world = World::new("limits.daily_usd = 1\nagents.codex.daily_tokens = 100");
    world.say("@codex go");
    let spent =
        world.finish("codex", tokens(100), Ok("Here.")).into_iter().find_map(|event| match event.fact {
            room_core::Fact::Ended { spent, .. } => Some(spent.to_string()),
            _ => None,
        });
    assert_eq!(spent.unwrap(), "0.0 s · 100 tokens · cost unknown");
    world.say("@codex @claude again");
    assert_eq!(world.running(), ["claude"]);
}

#[test]
fn what_a_stopped_turn_reports_late_is_still_charged() {
    let mut world = World::new("limits.daily_usd = 0.50");
    world.say("go");
    let turn = world.turn("claude");
    world.say("/stop");
    world.decide(Command::Spend { turn, usage: cents(50) }).unwrap();
    world.say("again");
    assert_eq!(world.outcomes(), [Stopped, Refused]);
}

#[test]
fn an_agent_billed_by_key_has_a_token_cap_by_default() {
    let mut world = World::new("agents.claude.api_key_env = 'KEY'");
    for _ in 0..2 {
        world.say("@codex go");
        world.finish("codex", tokens(2_000_000), Ok("Here."));
        world.say("@claude go");
        if !world.running().is_empty() {
            world.finish("claude", tokens(2_000_000), Ok("Here."));
        }
    }
    assert_eq!(world.outcomes(), [Replied, Replied, Replied, Refused]);
}

#[test]
fn a_turn_is_stopped_at_its_deadline_which_excludes_waiting() {
    let mut world = World::new("limits.turn_seconds = 10");
    world.say("one");
    world.say("two");
    world.pass(9);
    assert_eq!(world.outcomes(), []);
    world.pass(1);
    assert_eq!(world.outcomes(), [Stopped]);
    assert!(world.notices()[0].contains("10 s (`limits.turn_seconds`)"));
    assert_eq!(world.room.next_deadline(), Some("2027-01-02T10:00:20Z".parse().unwrap()));
}

#[test]
fn a_turn_cut_off_by_a_restart_reruns_once_and_stays_charged_once() {
    let mut world = World::new("limits.daily = 2");
    world.say("go");
    world.restart();
    assert_eq!(world.running(), ["claude"]);
    world.restart();
    for _ in 0..2 {
        world.say("again");
        world.run_out("Here.");
    }
    assert_eq!(world.outcomes(), [Failed, Replied, Refused]);
}

#[test]
fn everyone_but_the_owner_is_paced() {
    let mut world = World::new("limits.messages_per_minute = 2\nroutes.owner = ''");
    for _ in 0..2 {
        world.post("mel", "general", "hi").unwrap();
        world.pass(20);
    }
    assert_eq!(world.post("mel", "general", "hi"), Err(Refusal::TooFast { limit: 2, seconds: 21 }));
    (0..5).for_each(|_| drop(world.say("hi")));
    world.pass(20);
    world.post("mel", "general", "hi").unwrap();
}

#[test]
fn a_flood_of_calls_is_refused_visibly_and_shuts_nobody_else_out() {
    let mut world = World::new("limits.guest_daily = 2");
    for _ in 0..1001 {
        world.room.decide(world.now, Post::new(id("owner"), "hi").into()).unwrap();
    }
    world.say("one too many");
    assert_eq!(world.outcomes(), [Refused]);
    for _ in 0..3 {
        world.post("gus", "general", "@claude hi").unwrap();
    }
    world.post("mel", "general", "@codex hi").unwrap();
    assert_eq!(
        (world.outcomes(), world.running()),
        (vec![Refused; 2], vec!["claude".into(), "codex".into()])
    );
}

#[test]
fn a_message_may_be_neither_empty_nor_too_long() {
    let mut world = World::new("");
    assert_eq!(world.post("owner", "general", " \n"), Err(Refusal::Empty));
    assert_eq!(world.post("owner", "general", &"x".repeat(MAX_MESSAGE_BYTES + 1)), Err(Refusal::TooLong));
    world.say(&"x".repeat(MAX_MESSAGE_BYTES));
    assert!(world.reply("claude", &"é".repeat(MAX_MESSAGE_BYTES))[0].text().len() <= MAX_MESSAGE_BYTES);
}

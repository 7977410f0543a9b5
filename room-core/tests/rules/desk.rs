use room_core::bot::Inbound;
use room_core::port::Failure;
use room_core::{Attachment, Command, Fact, NoticeKind, Post};

use crate::phone::{APPROVER, NOTHING, OWNER, inbound};
use crate::world::{World, called, id};

fn prompt(world: &World, agent: &str) -> String {
    world.prompt(&world.turn(agent), 48 * 1024)
}

#[test]
fn a_burst_gets_one_draft_and_an_endless_one_gets_it_too() {
    let mut world = World::desk("desk.burst_seconds = 2");
    for text in ["Hi", "my order", "is late"] {
        world.text(42, text);
        world.pass(1);
    }
    assert_eq!(world.running(), NOTHING);
    world.pass(1);
    let (_, asked) = prompt(&world, "claude")
        .split_once("# The message for you")
        .map(|(a, b)| (a.len(), b.to_owned()))
        .unwrap();
    assert!(["> Hi", "> my order", "> is late"].iter().all(|line| asked.contains(line)));
    world.reply("claude", "Sorry.");
    assert_eq!((world.pending(), called(&world.log)), (vec![1], "claude".into()));

    for _ in 0..20 {
        world.text(43, "and");
        world.pass(1);
    }
    assert_eq!(world.running(), ["claude"]);
}

#[test]
fn a_person_who_answers_first_voids_the_draft() {
    let mut world = World::desk("");
    world.text(42, "Hi");
    let turn = world.turn("claude");
    world.say("/reply tg-42 Hello, I am here.");
    world.decide(Command::reply(turn, "Too late.")).unwrap();
    assert_eq!((world.pending(), world.deliver(42)), (vec![], vec!["Hello, I am here.".into()]));
}

#[test]
fn the_team_consults_and_redrafts_out_of_the_customers_sight() {
    let mut world = World::desk("");
    world.drafted(42, "Refund?", "A long draft.");
    assert_eq!(called(&world.post("ana", "tg-42", "They are a regular.").unwrap()), "");
    world.post("ana", "tg-42", "@codex is this right?").unwrap();
    insta::assert_snapshot!(prompt(&world, "codex"));
    world.reply("codex", "It is.");
    world.post("ana", "tg-42", "@claude why?").unwrap();
    world.reply("claude", "NOTE: because of the base.");
    assert_eq!(world.pending(), [1]);

    world.post("ana", "tg-42", "@claude shorter, please").unwrap();
    assert!(prompt(&world, "claude").contains("in the language that the customer writes in"));
    world.reply("claude", "Okay.");
    assert_eq!(world.pending(), [2]);
    assert_eq!((world.deliver(42).len(), world.read_by("tg-42")), (0, vec!["Refund?"]));
}

#[test]
fn with_no_draft_the_team_gets_the_words_and_the_customer_nothing() {
    let mut world = World::desk("limits.customer_daily = 2");
    world.text(42, "one");
    world.finish("claude", Default::default(), Err(Failure::Other("boom".into())));
    assert_eq!(world.told(APPROVER), "waiting: tg-42");
    world.text(42, "two");
    world.reply("claude", "[silent]");
    assert_eq!(world.told(APPROVER), "waiting: tg-42");
    world.text(42, "three");
    assert_eq!(world.told(APPROVER), "waiting: tg-42");
    let trouble = world.room.wait(&"tg-42".parse().unwrap()).unwrap().trouble;
    assert_eq!(
        world.log.iter().find(|it| Some(it.seq) == trouble).unwrap().fact,
        Fact::Noticed(NoticeKind::Limit)
    );
    assert_eq!((world.deliver(42).len(), world.read_by("tg-42")), (0, vec!["one", "two", "three"]));
}

#[test]
fn a_takeover_stops_drafts_until_it_is_handed_back() {
    let mut world = World::desk("");
    world.drafted(42, "Hi", "Hello.");
    world.post("ana", "tg-42", "/take").unwrap();
    assert_eq!(called(&world.text(42, "Anyone?")), "");
    assert_eq!((world.pending(), world.inbox()), (vec![], vec!["tg-42: with ana".into()]));
    assert_eq!(called(&world.say("/release tg-42")), "claude");
    world.say("/close tg-42");
    assert_eq!((world.running().len(), world.inbox().len(), world.room.next_deadline()), (0, 0, None));
}

#[test]
fn whoever_still_waits_is_in_reminders_that_slow_down() {
    let mut world = World::desk("");
    world.drafted(41, "Hi", "Hello.");
    world.say("/reject 1");
    world.drafted(42, "Hi", "Hello.");
    world.say("/take tg-42");
    world.drafted(43, "Hi", "Hello.");
    world.deliver(OWNER);
    let minutes: Vec<_> = (1..=24 * 60 - 1)
        .filter(|_| {
            world.pass(60);
            !world.deliver(OWNER).is_empty()
        })
        .collect();
    assert_eq!(minutes, [15, 30, 60, 120, 240, 480, 960]);
    let first = "Reminder. 3 customers are waiting:\n- `tg-41` · 15 min · no draft\n- `tg-42` · 15 min · with owner\n\
                 - `tg-43` · 15 min · draft 3 awaits approval";
    assert!(world.read_by("ana").contains(&first));
    assert_eq!(world.read_by("mel"), NOTHING);
}

#[test]
fn a_greeting_goes_once_for_each_wait_and_ends_none() {
    let mut world = World::desk(
        "desk = { greeting = 'Hi!', after_hours = 'Closed.', hours = 'sex-sáb 09:00-13:00, sun 22:00-02:00' }",
    );
    let mut wait = |seconds| {
        world.pass(seconds);
        world.text(42, "one");
        world.text(42, "two");
        assert_eq!(world.inbox().len(), 1);
        world.say("/close tg-42");
        world.told(42)
    };
    // From Saturday at 10:00.
    assert_eq!([0, 3, 34, 2, 1].map(|hours| wait(hours * 3600)), ["Hi!", "Closed.", "Hi!", "Hi!", "Closed."]);
}

#[test]
fn the_inbox_has_the_longest_wait_first_with_tickets_and_figures() {
    let mut world = World::desk("");
    world.drafted(44, "Hi", "Hello.");
    world.pass(90);
    world.say("/approve 1");
    world.deliver(44);
    world.text(43, "Broken!");
    for text in ["a refund", "by card"] {
        world.decide(Command::OpenTicket { turn: world.turn("claude"), text: text.into() }).unwrap();
    }
    world.reply("claude", "Sorry.");
    world.pass(120);
    world.text(42, "Hi");
    insta::assert_snapshot!(world.say("/inbox").last().unwrap().text());
}

#[test]
fn agents_wait_for_a_voice_notes_words() {
    let mut world = World::desk("telegram.transcribe = ['stt']");
    world.receive(Inbound { files: voice(), ..inbound(42, "") });
    world.decide(Post { files: voice(), ..Post::new(id("owner"), "@codex") }.into()).unwrap();
    world.restart();
    assert_eq!(world.running(), NOTHING);
    transcribe(&mut world, "/remove ana @critic");
    assert_eq!(world.running(), ["codex", "claude"]);
    assert!(
        ["codex", "claude"].iter().all(|agent| prompt(&world, agent).ends_with("> /remove ana @critic\n"))
    );
    assert!(world.room.role(&id("ana")).is_ok());
}

#[test]
fn forgetting_cancels_the_turn_and_the_reply_and_keeps_words_out_of_other_conversations() {
    let mut world = World::desk("");
    world.drafted(42, "secret", "secret");
    world.text(APPROVER, "/edit 1 secret!");
    world.say("/reply tg-42 secret");
    world.text(42, "secret");
    let forget = |by| Command::Forget { by: id(by), customer: id("tg-42") };
    assert!(world.decide(forget("ana")).is_err());
    world.decide(forget("owner")).unwrap();
    assert_eq!((world.running().len(), world.deliver(42).len(), world.inbox().len()), (0, 0, 0));
    assert!(world.room.is_erasing(&"tg-42".parse().unwrap()));
    let holding = world.log.iter().filter(|event| event.text().contains("secret"));
    assert!(
        holding.clone().count() == 5
            && holding.clone().all(|it| it.place.conversation.as_deref() == Some("tg-42"))
    );
    assert!(!serde_json::to_string(world.room.state()).unwrap().contains("secret"));
    world.text(42, "I am back");
    assert_eq!(world.running(), NOTHING, "not before the old words are gone");
    transcribe(&mut world, "");
    world.pass(0);
    assert_eq!(world.running(), ["claude"]);
}

fn voice() -> Vec<Attachment> {
    vec![Attachment::new("voice.ogg", &b"OggS\0\x02\0\0\0\0\0\0\0\0"[..])]
}

fn transcribe(world: &mut World, text: &str) {
    for chore in world.room.chores().map(|it| it.id).collect::<Vec<_>>() {
        world.decide(Command::FinishChore { chore, result: Ok(text.into()) }).unwrap();
    }
}

#[test]
fn words_that_no_card_has_shown_reach_the_phones_when_the_wait_ends() {
    for (command, is_drafted) in
        [("/reply tg-42 At ten.", false), ("/close tg-42", false), ("/close tg-42", true)]
    {
        let mut world = World::desk("");
        world.drafted(42, "When do you open?", "At nine.");
        world.deliver(APPROVER);
        world.text(42, "Also, cancel my order");
        if is_drafted {
            world.reply("claude", "Done.");
        }
        world.text(APPROVER, command);
        assert_eq!(world.deliver(APPROVER)[1], "Also, cancel my order");
    }
}

#[test]
fn a_late_transcript_is_shown_and_opens_no_wait() {
    let mut world = World::desk("telegram.transcribe = ['stt']\ndesk.greeting = 'Hi!'");
    world.receive(Inbound { files: voice(), ..inbound(42, "") });
    world.decide(Post { files: voice(), ..Post::new(id("gus"), "") }.into()).unwrap();
    world.say("/reply tg-42 At nine.");
    world.say("/role gus customer");
    world.deliver(APPROVER);
    transcribe(&mut world, "when do you open");
    assert_eq!(world.deliver(42), ["Hi!", "At nine."]);
    assert_eq!((world.told(APPROVER), world.inbox().len()), ("when do you open".into(), 0));
}

#[test]
fn the_teams_voice_notes_do_not_wait_for_strangers() {
    let mut world = World::desk("telegram.transcribe = ['stt']");
    (0..30)
        .for_each(|number| drop(world.receive(Inbound { files: voice(), ..inbound(100 + number / 5, "") })));
    world.receive(Inbound { files: voice(), ..inbound(OWNER, "") });
    assert_eq!(
        world.room.chores().map(|it| &*it.conversation).collect::<Vec<_>>(),
        ["general", "tg-100", "tg-100"]
    );
}

#[test]
fn slips_of_the_hand_send_nothing_and_lose_nothing() {
    let mut world = World::desk("approvals.draft = 'owner'");
    world.drafted(42, "Refund?", "Yes.");
    world.say("/edit 1 My careful text");
    for (who, text) in
        [("owner", "/reply Cleo will call you"), ("owner", "/release"), ("ana", "/close"), ("ana", "/take")]
    {
        assert!(world.post(who, "tg-42", text).is_err(), "{text}");
    }
    world.say("/take tg-42");
    world.post("owner", "tg-42", "@claude draft").unwrap();
    world.reply("claude", "Asked for.");
    assert_eq!((called(&world.say("/release tg-42")), world.pending()), ("".into(), vec![3]));
}

#[test]
fn the_phones_hear_of_a_voice_note_that_the_agent_could_not() {
    let mut world = World::desk("telegram.transcribe = ['stt']");
    world.receive(Inbound { files: voice(), ..inbound(42, "") });
    let chore = world.room.chores().next().unwrap().id;
    world.decide(Command::FinishChore { chore, result: Err("it failed.".into()) }).unwrap();
    assert_eq!(world.deliver(APPROVER)[1], "The voice note could not be transcribed: it failed.");
}

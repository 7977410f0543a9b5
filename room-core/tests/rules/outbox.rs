use room_core::outbox::Report;

use crate::phone::{APPROVER, NOTHING, OWNER};
use crate::world::World;

/// With a reply to 42 that is queued.
fn world() -> World {
    let mut world = World::desk("");
    world.text(42, "Hi");
    world.text(APPROVER, "/reply tg-42 Hello.");
    world.deliver(OWNER);
    assert_eq!(world.inbox(), ["tg-42: reply on its way"]);
    world
}

#[test]
fn a_reply_in_doubt_waits_for_a_person() {
    let doubts: [fn(&mut World); 4] = [
        |world| {
            let reply = world.dispatch(42).unwrap();
            world.report(&reply, Report::Unconfirmed);
        },
        |world| {
            let reply = world.dispatch(42).unwrap();
            world.report(&reply, Report::Blocked);
        },
        |world| {
            world.dispatch(42);
            world.restart();
        },
        // Yesterday's backup.
        |world| {
            world.now += jiff::SignedDuration::from_hours(24);
            world.restart();
        },
    ];
    for doubt in doubts {
        let mut world = world();
        doubt(&mut world);
        assert!(world.told(OWNER).contains("`/resend tg-42`"));
        world.restart();
        world.pass(900);
        assert!(world.told(OWNER).ends_with("reply may not have arrived"));
        assert_eq!(world.deliver(42), NOTHING);

        world.say("/resend tg-42");
        world.restart();
        assert_eq!((world.deliver(42), world.inbox().len()), (vec!["Hello.".into()], 0));
        assert!(world.post("owner", "general", "/resend tg-42").is_err());
    }
}

#[test]
fn what_was_surely_not_sent_keeps_its_place_across_a_restart() {
    let mut world = world();
    world.say("/reply tg-42 More.");
    let reply = world.dispatch(42).unwrap();
    world.report(&reply, Report::Later);
    let reply = world.dispatch(42).unwrap();
    world.report(&reply, Report::Sent { message: "1".into(), is_last: false });
    world.restart();
    assert_eq!(world.room.next_delivery(42).unwrap().parts_sent, 1);
    assert_eq!(world.deliver(42), ["Hello.", "More."]);
}

#[test]
fn closing_ends_the_doubt_and_a_new_reply_does_not() {
    let mut world = world();
    world.dispatch(42);
    world.restart();
    world.say("/reply tg-42 Something else.");
    assert_eq!((world.deliver(42), world.inbox().len()), (vec!["Something else.".into()], 1));
    assert!(
        world.post("owner", "general", "/resend tg-42").unwrap_err().to_string().contains("a newer reply")
    );
    world.say("/close tg-42");
    assert_eq!((world.room.next_deadline(), world.inbox().len(), world.deliver(42).len()), (None, 0, 0));
}

#[test]
fn a_colleague_who_blocks_the_bot_is_left_alone_until_they_start_it_again() {
    let mut world = World::desk("");
    world.say("one");
    world.say("two");
    let first = world.dispatch(APPROVER).unwrap();
    world.report(&first, Report::Blocked);
    world.drafted(42, "Hi", "Hello.");
    assert_eq!(world.deliver(APPROVER), NOTHING);
    assert!(world.read_by("tg-2").iter().any(|text| text.contains("cannot write to you")));
    world.text(APPROVER, "/start");
    assert_eq!(world.deliver(APPROVER)[1..], ["card 1: Hello."]);
}

#[test]
fn what_is_queued_for_someone_ends_with_their_access() {
    for command in ["/role tg-2 member", "/revoke tg-2", "/remove tg-2"] {
        let mut world = World::desk("");
        world.drafted(42, "Hi", "Hello.");
        world.say(command);
        assert!(
            world.deliver(APPROVER).iter().all(|text| text.contains("access to this room has ended")),
            "{command}"
        );
    }
}

use room_core::bot::Account;

use crate::phone::{APPROVER, NOTHING, OWNER, inbound};
use crate::world::{World, called, id};

fn with_guest(accept: &str) -> World {
    let mut world = World::with_bot("limits.guest_daily = 1");
    world.text(9, "/entrar");
    world.say(accept);
    assert!(world.deliver(9)[1].contains("`zoe` here, as guest"));
    world
}

#[test]
fn a_stranger_can_only_ask_and_the_owner_sees_what_they_would_get() {
    let mut world = World::with_bot("");
    for text in ["@claude secret", "/help", "/join", "/join", "/approve 1"] {
        assert_eq!(called(&world.text(9, text)), "");
    }
    assert_eq!(world.deliver(9).len(), 3, "a stranger cannot queue answers without end");
    assert!(world.log.iter().all(|event| !event.text().contains("secret")));
    insta::assert_snapshot!(world.told(OWNER));
    assert_eq!(world.deliver(APPROVER), NOTHING);
    assert!(world.approve("ana", 1, None).is_err() && world.approve("owner", 1, Some("as owner")).is_err());

    world.say("/reject 1");
    world.text(9, "/join");
    assert_eq!(world.deliver(9), ["Your request to join was not accepted."; 2]);
    assert_eq!(world.pending(), [0; 0]);
}

#[test]
fn a_guest_chats_within_their_cap_and_decides_nothing() {
    let mut world = with_guest("/accept 1");
    world.text(10, "/join");
    for command in ["/accept 2", "/approve 2", "/config", "/role zoe owner", "/inbox"] {
        world.text(9, command);
        assert!(world.told(9).starts_with("Your role (guest) may not"));
    }
    world.text(9, "@claude one");
    world.reply("claude", "One.");
    world.text(9, "@claude two");
    assert!(world.deliver(9)[1].starts_with("zoe reached the daily limit of 1 reply"));
}

#[test]
fn leaving_removal_and_expiry_end_access_at_once() {
    let ends: [fn(&mut World); 3] =
        [|it| drop(it.text(9, "/sair")), |it| drop(it.say("/remove zoe")), |it| it.pass(2 * 86_400)];
    for end in ends {
        let mut world = with_guest("/accept 1 2");
        world.text(9, "@codex hi");
        world.post("mel", "general", "queued before").unwrap();
        end(&mut world);
        world.post("mel", "general", "written after").unwrap();
        assert!(
            ["You have left the room.", "Your access to this room has ended."].contains(&&*world.told(9))
        );
        assert_eq!((world.running().len(), world.room.person_of(Account(9))), (0, None));
    }
}

#[test]
fn a_strangers_name_is_never_someone_elses() {
    let mut world = World::with_bot("");
    world.say("/remove gus");
    for (account, name) in (10..).zip(["Gus", "Claude", "оwner", "Owner", "all", "tg-1", "李", "Zoë", "Zoe"])
    {
        let mut request = inbound(account, "/join");
        request.sender.name = name.into();
        world.receive(request);
    }
    world.pending().into_iter().for_each(|number| drop(world.approve("owner", number, None).unwrap()));
    let names: Vec<_> = (10..19).map(|account| world.room.person_of(Account(account)).unwrap()).collect();
    assert_eq!(
        names,
        ["gus-2", "claude-2", "wner", "visitor", "all-2", "tg1", "visitor-2", "zoe", "zoe-2"].map(id)
    );
}

#[test]
fn a_guest_cannot_queue_answers_without_end() {
    let mut world = with_guest("/accept 1");
    (0..50).for_each(|_| drop(world.text(9, "/id")));
    assert_eq!(world.deliver(9).len(), 3);
}

#[test]
fn a_no_stands_for_a_week_from_when_it_is_given() {
    let mut world = World::with_bot("");
    world.text(9, "/join");
    world.pass(6 * 86_400);
    world.say("/reject 1");
    let asks = [6, 1].map(|days| {
        world.pass(days * 86_400);
        world.text(9, "/join");
        world.pending().len()
    });
    assert_eq!(asks, [0, 1]);
}

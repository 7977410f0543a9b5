use room_core::bot::Inbound;
use room_core::{Attachment, Fact, Loss};

use crate::phone::{APPROVER, inbound};
use crate::world::{World, tokens};

/// With the customer 42, who first wrote yesterday.
fn world(toml: &str) -> World {
    let mut world = World::desk(toml);
    world.text(42, "Hi");
    world.say("/close tg-42");
    world.pass(25 * 3600);
    world.deliver(APPROVER);
    world.log.retain(|event| !matches!(event.fact, Fact::Started { .. }));
    world
}

fn started(world: &World) -> usize {
    world.log.iter().filter(|event| matches!(event.fact, Fact::Started { .. })).count()
}

#[test]
fn first_day_customers_share_a_third_and_all_their_text_arrives() {
    let mut world = world("limits.messages_per_minute = 5");
    for message in 0..30 {
        for stranger in 100..110 {
            world.text(stranger, &format!("spam {message}"));
            world.run_out("Draft.");
        }
    }
    assert_eq!(started(&world), 100);
    assert_eq!(world.read_by("ana").iter().filter(|text| text.starts_with("spam")).count(), 300);

    world.drafted(42, "Hello?", "For the regular.");
    let phone = world.deliver(APPROVER);
    assert!(phone.len() == 11 && phone[10].ends_with("For the regular."), "{phone:#?}");
    world.say("@codex hello");
    assert_eq!(world.running(), ["codex"]);
}

#[test]
fn customers_leave_the_team_a_part_of_every_cap() {
    let mut world = world("limits.daily_tokens = 600");
    for (customer, is_drafted) in
        [(100, true), (100, true), (101, false), (42, true), (42, true), (42, true), (42, false)]
    {
        world.text(customer, "Hi");
        assert_eq!(world.running().len(), usize::from(is_drafted));
        if is_drafted {
            world.finish("claude", tokens(100), Ok("Draft."));
        }
    }
    world.post("ana", "tg-42", "@claude draft it").unwrap();
    assert_eq!(world.running(), ["claude"]);
}

#[test]
fn a_crowd_holds_up_neither_a_regular_nor_the_team_and_hides_nobody() {
    let mut world = world("");
    (1000..1300).for_each(|stranger| drop(world.text(stranger, "spam")));
    world.pass(1);
    world.text(42, "Hello?");
    world.say("@claude hello");
    let running: Vec<_> = world.room.running().map(|turn| turn.conversation.to_string()).collect();
    assert_eq!(running, ["tg-1000", "tg-1001", "tg-42", "general"]);
    assert!(world.say("/inbox").last().unwrap().text().contains("`tg-42`"));
    world.run_out("Draft.");
    let phone = world.deliver(APPROVER);
    let count = |start| phone.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!(["card", "waiting", "Gap"].map(count), [101, 30, 1]);
}

#[test]
fn files_have_quotas_and_the_sender_is_told() {
    let mut world = world("limits.files_daily_mb = 1");
    let mut send = |account| {
        let events = world
            .receive(Inbound { files: vec![Attachment::new("a.txt", &b"x"[..])], ..inbound(account, "see") });
        let posted = events.into_iter().find(|event| event.text() == "see").unwrap();
        assert_eq!(posted.files[0].content.is_none(), posted.files[0].lost == Some(Loss::Quota));
        posted.files[0].lost.is_none()
    };
    assert_eq!([100; 3].map(&mut send), [true, true, false]);
    assert_eq!((101..120).filter(|stranger| send(*stranger)).count(), 8);
    assert!(send(42) && (0..30).all(|_| send(APPROVER)));
    assert!(world.told(100).contains("limit for files"));
}

#[test]
fn a_chat_that_falls_behind_says_what_it_left_out() {
    let mut world = World::with_bot("routes.owner = ''");
    (0..250).for_each(|number| drop(world.say(&number.to_string())));
    let phone = world.deliver(APPROVER);
    assert_eq!((phone.len(), &*phone[199], &*phone[200]), (201, "199", "Gap"));
}

#[test]
fn strangers_files_do_not_push_out_a_regulars() {
    let mut world = world("routes.customer = ''");
    let with_file = |account, text| Inbound {
        files: vec![Attachment::new("a.txt", &b"x"[..])],
        ..inbound(account, text)
    };
    (0..200).for_each(|number| drop(world.receive(with_file(100 + number / 40, "spam"))));
    world.receive(with_file(42, "my receipt"));
    let phone = world.deliver(APPROVER);
    assert_eq!(phone[31..], ["my receipt", "waiting: tg-42"]);
}

use room_core::access::CredentialKind;
use room_core::bot::{Account, Inbound, News, Refers};
use room_core::{Command, Fact, Language, Role, Seq};

use crate::phone::{APPROVER, NOTHING, OWNER, inbound};
use crate::world::{World, called, id};

const GROUP: i64 = -7;

fn refer(world: &mut World, account: i64, refers: Refers, text: &str) -> Vec<room_core::Event> {
    world.receive(Inbound { refers, ..inbound(account, text) })
}

fn posted(events: &[room_core::Event]) -> Option<(Seq, &str)> {
    let event = events.iter().find(|event| matches!(event.fact, Fact::Posted { .. }))?;
    Some((event.seq, event.place.audience.as_str()))
}

#[test]
fn a_private_chat_is_a_window_on_general_with_no_echo() {
    let mut world = World::with_bot("");
    world.text(OWNER, "Hello");
    world.reply("claude", "Hi.");
    world.say("From the dashboard @cluade");
    world.say("/open plans");
    world.post("mel", "plans", "elsewhere").unwrap();
    assert_eq!(world.deliver(OWNER), ["Hi.", "From the dashboard @cluade"]);
    assert_eq!(world.deliver(APPROVER), ["Hello", "Hi.", "From the dashboard @cluade"]);
    world.text(OWNER, "/id");
    assert_eq!(world.told(OWNER), "You are `owner` (owner), in `general`. Your Telegram id is `1`.");
}

#[test]
fn a_reply_to_a_card_is_a_note_and_never_lands_in_general() {
    let mut world = World::desk("");
    let card = world.drafted(42, "Hi", "Hello.");
    let events = refer(&mut world, APPROVER, Refers::Reply(Some(card)), "They owe us money");
    assert_eq!((posted(&events).unwrap().1, called(&events)), ("desk/tg-42/", "".into()));
    world.pass(900);
    let reminder = world.log.iter().rfind(|event| event.text().starts_with("Reminder")).unwrap().seq;
    for unknown in [None, Some(reminder)] {
        world.deliver(APPROVER);
        assert_eq!(posted(&refer(&mut world, APPROVER, Refers::Reply(unknown), "They owe us money")), None);
        assert!(world.told(APPROVER).starts_with("That was not posted"));
    }
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "/take");
    assert_eq!((world.inbox(), world.deliver(42).len()), (vec!["tg-42: with tg-2".into()], 0));
}

#[test]
fn an_edit_runs_nothing_and_stays_where_its_message_is() {
    let mut world = World::desk("");
    let card = world.drafted(42, "Blue?", "Yes.");
    let note = posted(&refer(&mut world, APPROVER, Refers::Reply(Some(card)), "hm")).unwrap().0;
    let events = refer(&mut world, APPROVER, Refers::Edit(Some(note)), "/approve 1 @codex");
    assert_eq!((posted(&events).unwrap().1, called(&events)), ("desk/tg-42/", "".into()));
    let command = world.text(APPROVER, "/id")[0].seq;
    for original in [None, Some(command)] {
        assert_eq!(posted(&refer(&mut world, APPROVER, Refers::Edit(original), "/approve 1")), None);
    }
    assert_eq!(world.pending(), [1]);
    assert_eq!(called(&refer(&mut world, 42, Refers::Edit(None), "Red?")), "claude");
    assert_eq!(world.pending(), [0; 0]);
}

#[test]
fn a_customer_never_meets_the_teams_commands() {
    let mut world = World::desk("language = 'pt'");
    world.text(42, "/start some-campaign");
    let mut spanish = inbound(42, "/help");
    spanish.sender.language = Some(Language::Es);
    world.receive(spanish);
    world.text(42, "/id");
    let [start, help, id] = &world.deliver(42)[..] else { panic!() };
    assert!(start.starts_with("Olá!") && help.starts_with("¡Hola!") && id.contains("`42`"));
    assert_eq!(world.inbox(), NOTHING);
    for text in
        ["/inbox", "/aprove 1", "/join", "/config", "/help me with my order", "/start my order is late"]
    {
        assert_eq!(posted(&world.text(42, text)).unwrap().1, "customer/tg-42/");
    }
    assert_eq!(world.deliver(42), NOTHING);
}

#[test]
fn a_link_works_once_for_ten_minutes_and_takes_over_nobody() {
    let mut world = World::desk("");
    for code in ["room_a", "room_b", "room_c"] {
        world.issue("mel", "mel", None, CredentialKind::Telegram, code).unwrap();
    }
    assert!(world.issue("cleo", "cleo", None, CredentialKind::Telegram, "room_d").is_err());
    assert!(world.room.authenticate(&room_core::access::Digest::of("room_a"), world.now).is_err());
    world.text(5, "Hello?");
    world.text(5, "/start room_a");
    world.text(6, "/start room_a");
    world.text(OWNER, "/start room_b");
    world.pass(600);
    world.text(7, "/start room_c");
    let people = [5, 6, OWNER, 7].map(|account| world.room.person_of(Account(account)));
    assert_eq!(people, [Some(id("mel")), None, Some(id("owner")), None]);
    assert_eq!(world.inbox(), NOTHING);
    assert!(world.log.iter().all(|event| !event.text().contains("room_")));
}

#[test]
fn an_id_taken_out_of_the_environment_loses_its_access() {
    let mut world = World::desk("");
    world.say("/role tg-2 approver bia");
    world.list(Some(OWNER), &[APPROVER]);
    assert_eq!(world.room.person_of(Account(APPROVER)), Some(id("bia")));
    assert!(world.say("/role bia member").last().unwrap().text().contains("`.env`"));
    world.list(Some(3), &[OWNER]);
    let people = [OWNER, APPROVER, 3].map(|account| world.room.person_of(Account(account)));
    assert_eq!(people, [Some(id("tg-1")), None, Some(id("owner"))]);
}

#[test]
fn a_colleague_who_came_as_a_customer_is_promoted() {
    for (command, name) in [("/role tg-42 approver", "tg-42"), ("/role tg-42 approver bia", "bia")] {
        let mut world = World::desk("");
        world.drafted(42, "Hi, it is me", "Hello.");
        world.say(command);
        assert!(world.told(42).contains(&format!("`{name}` here, as approver")));
        assert_eq!((world.pending().len(), world.inbox().len()), (0, 0));
        assert_eq!(posted(&world.text(42, "Morning")).unwrap().1, "shared/general/");
        world.drafted(43, "Hi", "Hello.");
        world.text(42, "/approve 2");
        assert_eq!(world.deliver(43), ["Hello."]);
    }
}

#[test]
fn a_removed_customer_is_ignored_until_that_is_undone() {
    let mut world = World::desk("");
    world.text(42, "spam");
    world.say("/remove tg-42");
    world.say("/forget tg-42");
    let chore = world.room.chores().next().unwrap().id;
    world.decide(Command::FinishChore { chore, result: Ok("".into()) }).unwrap();
    assert_eq!(world.text(42, "spam"), []);
    world.say("/role tg-42 customer");
    assert_eq!(called(&world.text(42, "sorry")), "claude");
    assert!(world.post("mel", "general", "/open tg-43").is_err());
}

#[test]
fn a_group_counts_only_once_the_owner_binds_it() {
    let mut world = World::desk("");
    for (account, text) in [(9, "hello"), (APPROVER, "/bind"), (OWNER, "hello"), (OWNER, "/inbox")] {
        assert_eq!(world.text_in(GROUP, account, text), []);
    }
    world.text_in(GROUP, OWNER, "/bind");
    assert!(world.told(GROUP).contains("window on `general`"));

    world.text_in(GROUP, 9, "hello");
    world.text_in(GROUP, 9, "hello?");
    assert!(world.told(GROUP).contains("not passed on"));
    assert!(world.room.role(&id("tg-9")).is_err());

    world.drafted(42, "Hi", "Hello.");
    world.text_in(GROUP, APPROVER, "/inbox");
    world.text_in(GROUP, APPROVER, "/reply tg-4 typo");
    world.pass(900);
    world.say("public");
    assert_eq!(world.deliver(GROUP), ["public"]);
}

#[test]
fn a_desk_group_gets_cards_and_follows_an_upgrade() {
    let mut world = World::desk("");
    world.text_in(GROUP, OWNER, "/bind desk");
    world.deliver(GROUP);
    world.say("not for the desk group");
    world.drafted(42, "Hi", "Hello.");
    world.decide(Command::Bot(News::Moved { from: GROUP, to: -100 })).unwrap();
    assert_eq!(world.told(-100), "card 1: Hello.");
    assert_eq!(posted(&world.text_in(-100, APPROVER, "about that customer")), None);
    world.decide(Command::Bot(News::Left { chat: -100 })).unwrap();
    assert_eq!((world.room.groups().count(), world.deliver(-100).len()), (0, 0));
}

#[test]
fn after_a_long_sleep_the_team_is_told_what_may_be_lost() {
    let mut world = World::desk("");
    for hours in [0, 23, 30] {
        world.pass(hours * 3600);
        world.decide(Command::Bot(News::Listening)).unwrap();
    }
    assert!(world.told(OWNER).contains("between 2027-01-03 09:00 and 2027-01-03 15:00"));
    assert_eq!(world.room.role(&id("tg-2")), Ok(Role::Approver));
}

#[test]
fn an_edit_is_not_greeted_and_one_that_changes_nothing_does_nothing() {
    let mut world = World::desk("desk.greeting = 'Hi!'");
    let message = posted(&world.text(42, "Hours?")).unwrap().0;
    world.say("/close tg-42");
    assert_eq!(refer(&mut world, 42, Refers::Edit(Some(message)), "Hours?"), []);
    refer(&mut world, 42, Refers::Edit(Some(message)), "Prices?");
    assert_eq!((world.deliver(42), world.inbox().len()), (vec!["Hi!".into()], 1));
}

#[test]
fn a_phone_says_when_words_stay_with_the_team() {
    let mut world = World::desk("");
    let card = world.drafted(42, "Hi", "Hello.");
    world.text(APPROVER, "/take tg-42");
    world.deliver(APPROVER);
    world.text(APPROVER, "Hello, how can I help?");
    assert!(world.told(APPROVER).starts_with("That went to the team"));
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "Hello again");
    assert!(world.told(APPROVER).starts_with("Saved as a private note"));
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "/reply Your order ships today");
    assert!(world.told(APPROVER).ends_with("`/reply tg-42 TEXT`."));
}

#[test]
fn a_command_in_reply_to_a_card_needs_no_number() {
    let mut world = World::desk("");
    let card = world.drafted(42, "Hi", "Hello.");
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "/approve looks good");
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "/editar 10 to 14.");
    let card = world.room.pending().last().unwrap().seq;
    refer(&mut world, APPROVER, Refers::Reply(Some(card)), "/approve");
    assert_eq!(world.deliver(42), ["10 to 14."]);
}

#[test]
fn a_colleague_leaves_only_on_purpose_and_can_be_linked_again() {
    let mut world = World::desk("language = 'pt'");
    world.say("/papel tg-2 aprovador bia");
    world.deliver(APPROVER);
    world.text(APPROVER, "/sair");
    world.text(APPROVER, "/histórico a b");
    let [leaving, usage] = &world.deliver(APPROVER)[..] else { panic!() };
    assert!(leaving.ends_with("`/sair bia`.") && usage.ends_with("`/historico [CLIENTE]`."));
    world.say("/revoke bia");
    world.text(APPROVER, "It is me");
    world.say("/role tg-2 approver bia");
    assert_eq!((world.room.person_of(Account(APPROVER)), world.inbox().len()), (Some(id("bia")), 0));
    world.text(APPROVER, "/sair bia");
    assert!(world.room.role(&id("bia")).is_err());
}

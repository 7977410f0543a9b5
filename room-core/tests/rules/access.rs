use room_core::access::{CredentialKind, Digest};
use room_core::{Command, Refusal, Role};

use crate::world::{World, called, id};

fn holder(world: &World, secret: &str) -> Option<String> {
    world.room.authenticate(&Digest::of(secret), world.now).ok().map(ToString::to_string)
}

#[test]
fn each_role_sees_its_part() {
    let mut world = World::new("profile = 'support'");
    world.say("/open plans");
    world.issue("owner", "carl", Some(Role::Customer), CredentialKind::Token, "carl").unwrap();
    world.log.clear();
    world.say("public");
    world.post("mel", "plans", "plan").unwrap();
    world.post("cleo", "cleo", "question").unwrap();
    world.reply("claude", "draft");
    world.post("ana", "cleo", "note").unwrap();

    assert_eq!(world.read_by("owner"), ["public", "plan", "question", "draft", "note"]);
    assert_eq!(world.read_by("ana"), world.read_by("owner"));
    assert_eq!(world.read_by("mel"), ["public", "plan"]);
    assert_eq!(world.read_by("gus"), ["public"]);
    assert_eq!(world.read_by("cleo"), ["question"]);
    assert_eq!(world.read_by("carl"), [""; 0]);
}

#[test]
fn a_name_that_starts_another_opens_nothing_of_it() {
    let mut world = World::new("");
    world.say("/open general-secrets");
    world.post("mel", "general-secrets", "secret").unwrap();
    assert_eq!(world.read_by("gus"), [""; 0]);
}

#[test]
fn a_hidden_conversation_is_refused_like_a_missing_one() {
    let mut world = World::new("");
    let refusals = |world: &mut World| {
        [("gus", "plans"), ("gus", "plan"), ("cleo", "plans")]
            .map(|(who, id)| world.post(who, id, "hi").unwrap_err())
    };
    let before = refusals(&mut world);
    world.say("/open plans");
    assert_eq!(refusals(&mut world), before);
    assert!(matches!(world.post("mel", "cleo", "hi"), Err(Refusal::UnknownConversation { .. })));

    world.post("owner", "plans", "/admit gus").unwrap();
    world.post("gus", "plans", "hi").unwrap();
}

#[test]
fn a_customer_only_writes() {
    let mut world = World::new("profile = 'support'\ndesk.remind_minutes = 0");
    assert_eq!(called(&world.post("cleo", "cleo", "@all @codex hi").unwrap()), "claude");
    world.post("cleo", "cleo", "/stop").unwrap();
    assert_eq!(world.running(), ["claude"]);
    world.pass(1000);
    assert_eq!(world.notices().len(), 1);
    assert_eq!(world.read_by("cleo"), ["@all @codex hi", "/stop"]);
    assert!(world.room.overview(&id("cleo"), Default::default()).unwrap().agents.is_empty());
}

#[test]
fn only_the_owner_gives_tokens_and_never_changes_a_role_by_it() {
    let mut world = World::new("");
    let mut token =
        |by, to, role| world.issue(by, to, role, CredentialKind::Token, "new").unwrap_err().to_string();
    assert_eq!(token("ana", "ana", None), "Your role (approver) may not give out tokens. Ask the owner.");
    assert_eq!(
        token("owner", "gus", Some(Role::Owner)),
        "`gus` already has the role guest. Change it first: `/role gus ROLE`."
    );
    assert!(token("owner", "zed", None).contains("--role"));
    for taken in ["claude", "all", "room", "general"] {
        assert!(token("owner", taken, Some(Role::Customer)).contains("is taken"));
    }
    assert!(world.issue("mel", "owner", None, CredentialKind::Link, "new").is_err());
}

#[test]
fn a_link_works_once_for_an_hour_and_is_no_token() {
    let mut world = World::new("");
    let sign_in = |world: &mut World, link, session| {
        world.decide(Command::SignIn { link: Digest::of(link), session: Digest::of(session) }).map(drop)
    };
    for link in ["first", "second"] {
        world.issue("mel", "mel", None, CredentialKind::Link, link).unwrap();
    }
    assert_eq!(holder(&world, "first"), None);
    assert_eq!(sign_in(&mut world, "first", "session"), Ok(()));
    assert_eq!(sign_in(&mut world, "first", "again"), Err(Refusal::LinkSpent));
    assert_eq!(sign_in(&mut world, "mel", "by token"), Err(Refusal::LinkSpent));
    world.pass(3600);
    assert_eq!(sign_in(&mut world, "second", "late"), Err(Refusal::LinkSpent));
    assert_eq!(holder(&world, "session").unwrap(), "mel");
}

#[test]
fn revoking_and_removing_end_credentials_but_not_the_hosts() {
    let mut world = World::new("");
    world.issue("owner", "owner", None, CredentialKind::Host, "host").unwrap();
    world.issue("owner", "owner", None, CredentialKind::Token, "owner").unwrap();
    for command in ["/revoke owner", "/revoke ana", "/remove mel"] {
        world.say(command);
    }
    world.issue("owner", "mel", Some(Role::Guest), CredentialKind::Token, "another mel").unwrap();
    assert!(world.decide(Command::SignOut { session: Digest::of("host") }).is_err());
    let live = ["host", "owner", "ana", "mel", "gus"].map(|secret| holder(&world, secret).is_some());
    assert_eq!(live, [true, false, false, false, true]);
}

//! Links, codes, and the names that newcomers get.

use room_core::access::{CredentialKind, Digest};
use room_core::api::{NewInvitation, Recognition};
use room_core::approval::Verdict;
use room_core::{Command, Event, Refusal, Role};

use crate::world::{World, id};

type Decided = Result<Vec<Event>, Refusal>;

impl World {
    /// The link's secret is the code in lower case.
    fn invite(&mut self, by: &str, code: &str, role: Option<Role>, minutes: Option<u32>) -> Decided {
        let (terms, digest) = (NewInvitation { role, minutes }, Digest::of(&code.to_lowercase()));
        self.decide(Command::Invite { by: id(by), terms, digest, code: code.into() })
    }

    /// A token is the name as it was typed, with a `!`.
    fn enter(&mut self, secret: &str, name: &str) -> Decided {
        let (secret, token) = (Digest::of(secret), Digest::of(&format!("{name}!")));
        self.decide(Command::Enter { secret, name: name.into(), kind: CredentialKind::Token, token })
    }

    fn knock(&mut self, code: &str, name: &str, token: &str) -> Decided {
        let (code, name, words) = (code.into(), name.into(), "otter kiwi drum".into());
        self.decide(Command::Knock { code, name, words, token: Digest::of(token) })
    }

    fn holder(&self, token: &str) -> Option<(String, Role)> {
        let person = self.room.authenticate(&Digest::of(token), self.now).ok()?;
        Some((person.to_string(), self.room.role(person).unwrap()))
    }

    fn verdict(&self, token: &str) -> Option<Verdict> {
        Some(self.room.knock(&Digest::of(token)).unwrap().ruling.as_ref()?.verdict)
    }
}

fn inviting() -> World {
    let mut world = World::new("");
    world.invite("owner", "BKDF", None, None).unwrap();
    world
}

#[test]
fn a_link_admits_with_its_role_until_it_expires_or_is_revoked() {
    let mut world = World::new("limits.guest_days = 2");
    world.invite("owner", "BKDF", None, None).unwrap();
    world.invite("owner", "GGGG", Some(Role::Guest), Some(10)).unwrap();
    world.restart();
    world.enter("bkdf", "José Silva").unwrap();
    world.enter("bkdf", "bo").unwrap();
    world.enter("gggg", "gil").unwrap();
    assert_eq!(world.holder("José Silva!"), Some(("jose-silva".into(), Role::Member)));
    assert_eq!(world.holder("gil!"), Some(("gil".into(), Role::Guest)));
    assert_eq!(world.enter("BKDF", "eve"), Err(Refusal::Uninvited), "the code is not the secret");

    world.pass(600);
    assert_eq!(world.enter("gggg", "eve"), Err(Refusal::Uninvited));
    let open: Vec<_> = world.room.invitations(world.now).map(|it| it.admitted).collect();
    assert_eq!(open, [[id("jose-silva"), id("bo")]]);
    assert!(world.decide(Command::RevokeInvitation { by: id("ana"), id: 1 }).is_err());
    world.decide(Command::RevokeInvitation { by: id("owner"), id: 1 }).unwrap();
    assert_eq!(world.enter("bkdf", "eve"), Err(Refusal::Uninvited));
    assert_eq!(world.knock("BKDF", "eve", "t"), Err(Refusal::Uninvited));

    world.pass(2 * 24 * 3600);
    assert!(world.holder("bo!").is_some() && world.holder("gil!").is_none());
}

#[test]
fn only_an_owner_invites_and_never_another_owner() {
    let mut world = inviting();
    assert!(matches!(world.invite("ana", "CCCC", None, None), Err(Refusal::Forbidden { .. })));
    assert!(matches!(world.invite("owner", "BKDF", None, None), Err(Refusal::NameTaken(_))));
    for (role, minutes) in
        [(Role::Owner, 5), (Role::Customer, 5), (Role::Member, 0), (Role::Member, u32::MAX)]
    {
        assert!(world.invite("owner", "CCCC", Some(role), Some(minutes)).is_err(), "{role} {minutes}");
    }
    world.say("/role ana owner");
    world.invite("ana", "CCCC", Some(Role::Approver), None).unwrap();
    world.knock("CCCC", "bo", "t").unwrap();
    world.say("/role ana member");
    assert_eq!(world.post("owner", "general", "/approve 1"), Err(Refusal::Uninvited));
    assert_eq!(world.enter("cccc", "ana-2"), Err(Refusal::Uninvited));
}

#[test]
fn nobody_takes_a_name_that_is_or_was_or_looks_like_anothers() {
    let mut world = inviting();
    world.say("/remove gus");
    let names =
        ["mel", "MEL", "Mél", "ｍｅｌ", "m\u{435}l", "me\u{200b}l", "gus", "cleo", "owner", "room", "claude"];
    for name in names.into_iter().chain(["all", "approver", "tg-42", "42", "", "a\x1b[2J", &"a".repeat(41)]) {
        assert!(matches!(world.enter("bkdf", name), Err(Refusal::OtherName(_))), "{name}");
        assert!(matches!(world.knock("BKDF", name, "t"), Err(Refusal::OtherName(_))), "{name}");
    }
    world.knock("BKDF", "bo", "t").unwrap();
    world.enter("bkdf", "bo").unwrap();
    assert!(world.post("owner", "general", "/approve 1").is_err());
    assert_eq!(world.holder("t"), None);
}

#[test]
fn removing_someone_ends_the_link_that_they_hold() {
    let mut world = inviting();
    world.enter("bkdf", "bo").unwrap();
    world.enter("bkdf", "eve").unwrap();
    world.post("bo", "general", "/leave bo").unwrap();
    world.knock("BKDF", "eve-2", "t").unwrap();
    world.say("/remove eve");
    assert!(world.notices().last().unwrap().contains("Invitation 1, which let them in, is revoked."));
    assert_eq!(world.enter("bkdf", "eve-3"), Err(Refusal::Uninvited));
    assert_eq!(world.verdict("t"), Some(Verdict::Superseded));
}

#[test]
fn a_knock_gets_nothing_until_the_owner_admits_it() {
    let mut world = inviting();
    world.knock("bkdf", "bo", "given up").unwrap();
    for (name, token) in [("bo", "bo's"), ("eve", "eve's"), ("late", "late's")] {
        world.knock("BKDF", name, token).unwrap();
        assert_eq!((world.holder(token), world.verdict(token)), (None, None));
    }
    assert!(world.read_by("owner").iter().any(|text| text.contains("`otter kiwi drum`")));
    assert!(world.read_by("ana").iter().all(|text| !text.contains("otter")));
    assert!(world.post("ana", "general", "/approve 2").is_err());
    assert!(world.post("owner", "general", "/approve 1").is_err());
    world.restart();
    world.say("/approve 2");
    world.say("/reject 3");
    world.pass(300);
    assert_eq!(world.holder("bo's"), Some(("bo".into(), Role::Member)));
    for (token, verdict) in
        [("given up", Verdict::Superseded), ("eve's", Verdict::Rejected), ("late's", Verdict::Expired)]
    {
        assert_eq!((world.holder(token), world.verdict(token)), (None, Some(verdict)));
    }
}

#[test]
fn invitations_knocks_and_admissions_are_bounded() {
    let mut world = inviting();
    assert_eq!((0..30).filter(|n| world.knock("BKDF", &format!("k{n}"), &n.to_string()).is_ok()).count(), 20);
    assert_eq!((0..110).filter(|n| world.enter("bkdf", &format!("p{n}")).is_ok()).count(), 100);
    (0..110).for_each(|n| drop(world.invite("owner", &n.to_string(), None, Some(2000 + n)).unwrap()));
    assert_eq!(world.room.invitations(world.now).count(), 100);
}

#[test]
fn a_room_proves_itself_only_for_a_live_token_and_the_identity_asked_about() {
    let mut world = World::new("");
    let Recognition { question, answer } = Recognition::new(&Digest::of("mel"), "here");
    let questions = [Digest::of("mel"), question];
    assert_eq!(world.room.recognize("here", &questions, world.now), Some(answer));
    assert_eq!(world.room.recognize("there", &questions, world.now), None);
    world.say("/revoke mel");
    assert_eq!(world.room.recognize("here", &questions, world.now), None);
}

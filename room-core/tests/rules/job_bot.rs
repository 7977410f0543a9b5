//! Jobs on Telegram: who is told what, and in which chat.

use room_core::Role;
use room_core::access::CredentialKind;
use room_core::bot::{Inbound, Refers};
use room_core::job::{Activity, Duty, JobId};

use crate::phone::{APPROVER, OWNER, inbound};
use crate::team::Team;

const MEL: i64 = 3;
const GUS: i64 = 4;
const GROUP: i64 = -7;
const CHATS: [i64; 5] = [OWNER, APPROVER, MEL, GUS, GROUP];

/// The owner, an approver, the member mel and the guest gus are linked, and a group shows `general`.
fn team(build: &str) -> Team {
    let mut team = Team::new(build);
    team.list(Some(OWNER), &[APPROVER]);
    for (person, account) in [("mel", MEL), ("gus", GUS)] {
        team.issue(person, person, None, CredentialKind::Telegram, &format!("room_{person}")).unwrap();
        team.text(account, &format!("/start room_{person}"));
    }
    team.text_in(GROUP, OWNER, "/bind");
    deliver(&mut team);
    team
}

/// How each message begins, for each of [`CHATS`].
fn deliver(team: &mut Team) -> [Vec<String>; 5] {
    team.settle();
    let start = |line: String| line.split(' ').take(5).collect::<Vec<_>>().join(" ");
    CHATS.map(|chat| team.deliver(chat).into_iter().map(start).collect())
}

fn only(chat: i64, lines: &[&str]) -> [Vec<String>; 5] {
    CHATS.map(|it| lines.iter().filter(|_| it == chat).map(|line| line.to_string()).collect())
}

#[test]
fn a_job_asked_for_in_a_group_is_told_to_its_author_alone_and_its_landing_to_the_team() {
    let mut team = team("");
    team.text_in(GROUP, MEL, "/build Paint the header");
    assert_eq!(deliver(&mut team), only(MEL, &["Job 1 is under way."]));

    team.restart();
    team.passes = Box::new(|works| !works.contains(&"1.0"));
    team.code(1, &["a.css"]);
    assert_eq!(deliver(&mut team), only(MEL, &["Done.", "The check fails with this"]));

    team.code(1, &["a.css"]);
    let landed = "Job 1 of mel landed";
    assert_eq!(deliver(&mut team), [&[landed][..], &[landed], &["Done.", landed], &[], &[]]);
}

#[test]
fn a_job_from_elsewhere_sends_one_message_when_it_ends() {
    let mut team = team("");
    team.passes = Box::new(|works| works.iter().all(|work| !work.starts_with("1.")));
    team.ask("mel", "Break it");
    (0..3).for_each(|_| team.code(1, &["a.css"]));
    assert_eq!(deliver(&mut team), only(MEL, &["Job 1 failed. The check"]));

    team.ask("mel", "Mend it");
    team.code(2, &["a.css"]);
    assert_eq!(deliver(&mut team)[2], ["Job 2 of mel landed"]);

    team.ask("mel", "Where is the header?");
    team.answer(Duty::Code(JobId(3)), "In a.css.");
    assert_eq!(deliver(&mut team), only(MEL, &["In a.css."]));

    team.ask("mel", "--plan Redo it all");
    let parts = r#"{"parts": [{"title": "A", "prompt": "a"}, {"title": "B", "prompt": "b", "after": [1]}]}"#;
    team.answer(Duty::Code(JobId(4)), parts);
    team.act(5, room_core::job::Activity::Broke("No space.".into()));
    assert_eq!(deliver(&mut team), only(MEL, &["Job 4 failed. Not all"]));
}

#[test]
fn an_explanation_goes_to_the_phone_only_of_someone_who_asked_from_there() {
    let mut team = team("");
    team.ask("mel", "Paint the header");
    team.post("mel", "general", "/why 1").unwrap();
    team.answer(Duty::Explain(JobId(1)), "Because.");
    assert_eq!(deliver(&mut team), only(MEL, &[]));

    team.text_in(GROUP, APPROVER, "/why 1");
    team.answer(Duty::Explain(JobId(1)), "Because.");
    assert_eq!(deliver(&mut team), only(APPROVER, &["claude is looking into job", "Because."]));
}

#[test]
fn a_card_with_a_private_text_goes_to_the_owner_and_its_author_hears_of_the_wait() {
    let mut team = team("rules = [{ require = 'approval', roles = ['member'] }]");
    team.text(MEL, "/build Paint it");
    team.settle();
    // A change of access drops whatever a chat may no longer be shown.
    team.issue("owner", "new", Some(Role::Member), CredentialKind::Token, "new").unwrap();
    let told = ["Job 1 is under way.", "Job 1 waits for someone"];
    assert_eq!(deliver(&mut team), [&["card 1: Paint it"][..], &[], &told, &[], &[]]);

    team.text(OWNER, "/approve 1");
    team.act(1, Activity::Asks("Use the network".into()));
    let [owner, rest @ ..] = deliver(&mut team);
    assert_eq!(owner[1..], ["card 1 is Approved", "card 2: Use the network"]);
    assert_eq!(rest, [&[][..], &told[1..], &[], &[]]);

    for chat in [OWNER, APPROVER, MEL] {
        team.text(chat, "/start");
        assert_eq!(team.deliver(chat).contains(&"card 2: Use the network".into()), chat == OWNER);
    }
}

#[test]
fn a_review_card_goes_to_those_who_may_decide_it() {
    let mut team = team("");
    let carded =
        |team: &mut Team| deliver(team).map(|lines| lines.iter().any(|line| line.starts_with("card")));
    team.ask("mel", "--review Paint the header");
    team.code(1, &["a.css"]);
    assert_eq!(carded(&mut team), [true, true, false, false, false]);

    team.ask("ana", "Speed up the tests");
    team.code(2, &[".github/workflows/test.yml"]);
    assert_eq!(carded(&mut team), [true, false, false, false, false]);

    team.ask("ana", "--review Paint the footer");
    team.code(3, &["b.css"]);
    assert_eq!(carded(&mut team), [true, true, true, false, false]);
    team.text(MEL, "/start");
    assert_eq!(carded(&mut team), [false, false, true, false, false]);

    let card = team.room.pending().last().unwrap().seq;
    team.receive(Inbound { refers: Refers::Reply(Some(card)), ..inbound(MEL, "/approve") });
    team.settle();
    assert_eq!(team.stages(), "review review landed");
}

#[test]
fn a_reply_to_a_jobs_private_message_is_not_posted_for_everyone() {
    let mut team = team("");
    team.text(MEL, "/build Where is the header?");
    team.settle();
    team.answer(Duty::Code(JobId(1)), "In a.css.");
    let sent: Vec<_> = team.room.deliveries().map(|it| it.order.event).collect();
    assert_eq!(deliver(&mut team), only(MEL, &["Job 1 is under way.", "In a.css."]));
    for event in sent {
        team.receive(Inbound { refers: Refers::Reply(Some(event)), ..inbound(MEL, "And the secret one?") });
        assert_eq!(deliver(&mut team), only(MEL, &["That was not posted: everyone"]));
    }
}

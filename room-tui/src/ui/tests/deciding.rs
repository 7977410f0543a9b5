use room_core::approval::Verdict;

use super::fixture::{approval, draft, invited, job, knock};
use super::*;

fn decisions(rig: &Rig) -> Vec<(u32, Verdict, Option<&str>)> {
    let decisions = rig.actions.iter().filter_map(|action| match action {
        Action::Decide(id, decision) => Some((id.0, decision.verdict, decision.text.as_deref())),
        _ => None,
    });
    decisions.collect()
}

fn end(rig: &mut Rig, id: u32, state: &str) {
    rig.room.approvals.retain(|it| it.id.0 != id);
    rig.hear(json!({ "type": "approval", "id": id, "kind": "draft", "state": state }));
}

#[test]
fn a_knock_is_not_admitted_by_what_was_being_typed() {
    let mut rig = Rig::new(Role::Owner);
    rig.types("Sa").propose(knock(1)).control('y').wait(600).types("y yes").shows("amber falcon river", 1);
    assert_eq!(decisions(rig.shows("Say yes", 1).types("\ty")), []);
    assert_eq!(decisions(rig.control('y').control('y')), [(1, Verdict::Approved, None)]);
}

#[test]
fn a_second_knock_is_not_admitted_by_the_key_for_the_first() {
    let mut rig = Rig::with(Played::team(Role::Owner), |setup| setup.invitation = Some(invited("network")));
    rig.propose(knock(1)).propose(knock(2)).types("y");
    end(&mut rig, 1, "approved");
    rig.types("y").wait(600).types("n");
    assert_eq!(decisions(&rig), [(1, Verdict::Approved, None), (2, Verdict::Rejected, None)]);
}

#[test]
fn a_knock_that_is_put_off_waits_under_approvals() {
    let mut rig = Rig::new(Role::Owner);
    rig.propose(knock(1))
        .wait(600)
        .types("⎋")
        .shows("knocking", 0)
        .control('y')
        .types("\t\t")
        .wait(600)
        .types("x");
    assert_eq!(decisions(&rig), [(1, Verdict::Rejected, None)]);
}

#[test]
fn a_card_is_decided_only_once_it_has_been_seen() {
    let mut rig = Rig::new(Role::Approver);
    rig.propose(draft(1, "Soon.")).wait(5000).types("\t\ta").wait(600);
    end(&mut rig, 1, "superseded");
    rig.propose(draft(2, "Never.")).wait(5000).shows("Approval 1 has ended", 1).types("a\na");
    assert_eq!(decisions(rig.wait(600).lose().types("a")), []);
    assert_eq!(
        decisions(rig.take(Input::Heard(Heard::Connected)).types("a")),
        [(2, Verdict::Approved, None)]
    );
}

#[test]
fn an_edit_outlasts_its_draft_and_a_refusal() {
    let mut rig = Rig::new(Role::Approver);
    rig.propose(draft(1, "Soon")).types("\t\te, Marta");
    end(&mut rig, 1, "superseded");
    rig.propose(draft(2, "Tomorrow")).shows("Tomorrow", 1).types("!\n").wait(600).types("\n");
    assert_eq!(decisions(&rig), [(2, Verdict::Approved, Some("Soon, Marta!"))]);
    let action = rig.actions[0].clone();
    rig.take(Input::Done(action.clone(), Err(ClientError::Refused("No.".into())))).shows("Soon, Marta!", 1);
    rig.take(Input::Done(action, Ok(None))).shows("Nothing waits", 1);
}

#[test]
fn a_long_draft_says_that_there_is_more_and_can_be_read_to_its_end() {
    let mut rig = Rig::new(Role::Approver);
    rig.propose(draft(1, &format!("{}<!-- a refund -->", "line\n".repeat(30))))
        .types("\t\t")
        .shows("more lines", 1);
    rig.types("   ").shows("<!-- a refund -->", 1).shows("more line", 0);
}

#[test]
fn the_bell_rings_once_for_what_needs_this_person() {
    let mut rig = Rig::new(Role::Approver);
    let now = |id, author, state| json!({ "type": "job", "now": job(id, author, state, "A job") });
    rig.propose(with(draft(1, "Theirs"), json!({ "may_decide": false }))).hear(now(4, "bo", "landed"));
    rig.hear(said("bo", "design", "mail bo@ana or @anabel"))
        .hear(said("ana", "design", "@ana"))
        .hear(now(3, "ana", "check"));
    assert_eq!(rig.rings(), 0);
    assert_eq!(rig.hear(said("bo", "design", "Look, @Ana")).rings(), 1);
    assert_eq!(rig.hear(now(3, "ana", "landed")).hear(now(3, "ana", "landed")).rings(), 2);
    assert_eq!(
        rig.propose(draft(2, "Yours")).lose().take(Input::Heard(Heard::Connected)).wait(1000).rings(),
        3
    );
    assert_eq!(decisions(rig.types("⎋3").wait(600).types("a").shows("is for someone else", 1)), []);
}

#[test]
fn inviting_and_revoking_are_asked_about_first() {
    let mut rig = Rig::new(Role::Owner);
    assert!(rig.types("⎋8add a menu⎋x⎋").actions.is_empty());
    rig.types("g\n").take(Input::Done(Action::Invite(Role::Guest), Ok(Some(invited("network")))));
    rig.shows("room join KWRB", 1).types("x\n").take(Input::Done(Action::Revoke(1), Ok(None)));
    assert!(matches!(
        rig.shows("room join", 0).actions[..],
        [Action::Invite(Role::Guest), Action::Revoke(1)]
    ));
}

#[test]
fn no_knock_covers_the_card_that_a_key_would_decide() {
    let mut rig = Rig::new(Role::Owner);
    rig.propose(draft(1, "Soon.")).types("\t\t").propose(knock(2)).shows("knocking", 0).shows("Soon.", 1);
    rig.types("\t").shows("knocking", 1);
}

#[test]
fn words_that_were_meant_for_the_chat_decide_nothing() {
    let mut rig = Rig::new(Role::Approver);
    rig.propose(draft(1, "Soon.")).types("\t\t").wait(600);
    "that is a tax".chars().for_each(|letter| _ = rig.types(&letter.to_string()).wait(150));
    assert_eq!(decisions(&rig), []);
}

#[test]
fn an_edit_goes_with_its_erased_customer() {
    let mut rig = Rig::new(Role::Approver);
    rig.propose(draft(1, "Soon")).types("\t\te");
    let conversation = rig.room.approvals[0].conversation.clone();
    end(&mut rig, 1, "superseded");
    rig.hear(json!({ "type": "forgotten", "by": "owner", "conversation": conversation })).shows("Soon", 0);
}

#[test]
fn a_revoked_invitation_is_no_longer_offered() {
    let mut rig = Rig::with(Played::team(Role::Owner), |setup| setup.invitation = Some(invited("network")));
    rig.shows("/join/", 1).take(Input::Answer(Query::Invitations, Ok(Answer::Invitations(Vec::new()))));
    rig.shows("/join/", 0).shows("Press m", 1);
}

#[test]
fn a_review_is_decided_from_its_diff_only_while_that_is_the_latest() {
    let mut rig = Rig::new(Role::Member);
    rig.propose(with(approval(1, "review", "Look."), json!({ "job": 3 }))).types("\t\t\nj");
    rig.room.flavor = " and more".into();
    rig.hear(json!({ "type": "job", "job": 3, "now": job(3, "ana", "review", "A job") })).wait(600).wait(600);
    assert_eq!(decisions(rig.shows("It has changed", 1).types("a")), []);
    assert_eq!(decisions(rig.types("r").wait(600).types("a")), [(1, Verdict::Approved, None)]);
}

use room_core::chore::Chore;

use crate::phone::{APPROVER, NOTHING, OWNER};
use crate::world::World;

#[test]
fn a_draft_reaches_the_customer_only_when_approved_and_then_once() {
    let mut world = World::desk("");
    world.drafted(42, "Open on Sunday?", "We are.");
    assert_eq!(world.deliver(42), NOTHING);
    assert_eq!(world.read_by("tg-42"), ["Open on Sunday?"]);
    assert_eq!(world.told(APPROVER), "card 1: We are.");

    world.approve("ana", 1, None).unwrap();
    let second = world.approve("owner", 1, None).unwrap_err().to_string();
    assert_eq!(second, "Nothing was done. Approval 1: approved by ana.");
    assert_eq!(world.deliver(42), ["We are."]);
    assert_eq!(world.told(APPROVER), "card 1 is Approved");
    assert_eq!(world.deliver(OWNER), NOTHING, "a card that was not out yet is not sent");
    assert_eq!(world.inbox(), NOTHING);
}

#[test]
fn a_card_that_is_decided_while_it_is_being_sent_is_updated_too() {
    let mut world = World::desk("");
    world.drafted(42, "Hi", "Hello.");
    let card = world.dispatch(APPROVER).unwrap();
    world.say("/reject 1");
    world.report(&card, room_core::outbox::Report::Sent { message: "m".into(), is_last: true });
    assert_eq!(world.told(APPROVER), "card 1 is Rejected");
}

#[test]
fn only_the_deciding_role_decides_and_the_rest_learn_nothing() {
    let mut world = World::desk("approvals.draft = 'owner'");
    world.drafted(42, "Hi", "Hello.");
    let mut refusal = |who| world.approve(who, 1, None).unwrap_err().to_string();
    for who in ["mel", "gus", "cleo", "tg-42"] {
        assert!(refusal(who).starts_with("There is no approval 1"));
    }
    assert_eq!(refusal("ana"), "Your role (approver) may not decide approval 1. Ask the owner.");
    assert!(world.post("ana", "general", "/reply tg-42 Hello.").is_err());
    world.text(42, "/approve 1");
    assert_eq!(world.deliver(42), NOTHING);
}

#[test]
fn words_after_the_number_are_refused_and_never_sent() {
    let mut world = World::desk("");
    world.drafted(42, "Hi", "Hello.");
    for command in ["/approve 1 looks good", "/approve 1 2", "/aprovar", "/approve one", "/accept 1"] {
        assert!(world.post("ana", "tg-42", command).is_err(), "{command}");
    }
    assert!(world.approve("ana", 1, Some(" \n")).is_err());
    assert_eq!((world.pending(), world.deliver(42).len()), (vec![1], 0));
    world.say("/APROVAR #1");
    assert_eq!(world.deliver(42), ["Hello."]);
}

#[test]
fn an_old_draft_is_refused_and_points_to_the_new_one() {
    let mut world = World::desk("");
    world.drafted(42, "Blue?", "Yes, blue.");
    world.text(42, "Sorry, red.");
    assert!(
        world.approve("ana", 1, None).unwrap_err().to_string().ends_with("A new draft is being written.")
    );
    world.reply("claude", "Yes, red.");
    assert!(world.approve("ana", 1, None).unwrap_err().to_string().ends_with("The new one is 2."));
}

#[test]
fn an_edit_still_needs_approval_and_a_correction_is_offered_to_the_base() {
    let mut world = World::desk("");
    world.drafted(42, "Ship to\nthe moon?", "No.");
    world.say("/edit 1 Yes:\n\n  - on Mondays");
    assert_eq!((world.pending(), world.deliver(42).len()), (vec![2], 0));
    world.say("/approve 2");
    assert_eq!(world.deliver(42), ["Yes:\n\n  - on Mondays"]);
    assert_eq!(world.room.approved_unedited(), (0, 1));
    assert!(world.deliver(APPROVER).last().unwrap().starts_with("card 3: ## Ship to the moon?\n"));

    assert!(world.approve("ana", 3, Some("just a heading")).is_err());
    assert_eq!(world.room.chores().count(), 0);
    let events = world.approve("ana", 3, Some("Moon?\nOn Mondays.")).unwrap();
    let chore = world.room.chores().next().unwrap();
    assert_eq!(chore.chore, Chore::Learn);
    assert_eq!(events.iter().find(|it| it.seq == chore.id).unwrap().text(), "Moon?\nOn Mondays.");
}

#[test]
fn approving_the_same_text_from_a_browser_is_no_correction() {
    let mut world = World::desk("");
    world.drafted(42, "Hi", "One\nTwo");
    world.approve("ana", 1, Some("One\r\nTwo\r\n")).unwrap();
    assert_eq!((world.room.approved_unedited(), world.pending()), ((1, 1), vec![]));
}

#[test]
fn a_draft_expires_on_time_whether_or_not_a_tick_has_come() {
    let mut world = World::desk("");
    world.drafted(42, "Hi", "Hello.");
    world.now += jiff::SignedDuration::from_hours(24);
    assert!(world.approve("ana", 1, None).unwrap_err().to_string().contains("expired"));
    world.pass(0);
    assert_eq!((world.pending(), world.inbox()), (vec![], vec!["tg-42: no draft".into()]));
}

#[test]
fn the_entry_offered_has_the_question_and_not_the_chatter() {
    let mut world = World::desk("");
    world.text(42, "hi");
    world.text(42, "Open on Sunday?");
    world.drafted(42, "thanks a lot in advance", "No.");
    assert_eq!(
        world
            .approve("ana", 1, Some("Yes."))
            .unwrap()
            .iter()
            .filter(|it| it.text().starts_with("## Open on Sunday?\n"))
            .count(),
        1
    );
}

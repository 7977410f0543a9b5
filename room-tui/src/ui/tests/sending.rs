use room_core::api::Doing;
use room_core::{Attachment, Seq};

use super::*;
use crate::ui::memory::{Change, Mark, Scribe};

fn texts(rig: &Rig) -> Vec<&str> {
    rig.posts.iter().map(|it| it.text.as_str()).collect()
}

#[test]
fn what_is_typed_offline_waits_and_then_goes_in_order() {
    let mut rig = Rig::new(Role::Member);
    rig.lose().types("first\nsecond\n").wait(60_000).shows("reconnecting", 1).shows("waits for the room", 2);
    assert!(rig.posts.is_empty());
    assert_eq!(texts(rig.take(Input::Heard(Heard::Connected))), ["first"]);
    let stored = rig.room.seq().next();
    rig.take(Input::Posted(Ok(stored)))
        .shows("first", 1)
        .hear(said("ana", "general", "first"))
        .shows("first", 1);
    assert_eq!(texts(rig.shows("sending", 1)), ["first", "second"]);
    assert_ne!(rig.posts[0].key, rig.posts[1].key);
}

#[test]
fn a_post_whose_answer_is_lost_is_repeated_under_its_key_and_shown_once() {
    let mut rig = Rig::new(Role::Member);
    rig.types("once\n").lose();
    assert!(matches!(rig.effects.last(), Some(Effect::Abort)));
    rig.take(Input::Heard(Heard::Connected)).hear(said("ana", "general", "once")).shows("once", 1);
    rig.take(Input::Posted(Err(ClientError::Later("Slow down.".into()))));
    assert_eq!(rig.posts.len(), 2);
    let stored = rig.room.seq();
    rig.wait(2000).take(Input::Posted(Ok(stored))).shows("once", 1).shows("sending", 0);
    assert_eq!(rig.posts, vec![rig.posts[0].clone(); 3]);
    assert!(rig.memory.unsent.is_empty());
}

#[test]
fn the_same_words_twice_are_two_messages() {
    let mut rig = Rig::new(Role::Member);
    let stored = rig.types("again\nagain\n").room.seq().next();
    rig.take(Input::Posted(Ok(stored))).hear(said("ana", "general", "again")).shows("again", 2);
}

#[test]
fn an_unsent_message_and_the_history_outlast_a_restart() {
    let mut rig = Rig::new(Role::Member);
    let first = rig.types("see you\n").posts[0].clone();
    let mut rig = rig.restart();
    assert_eq!(rig.posts, [first]);
    rig.shows("see you", 1).press(KeyCode::Up).shows("see you", 2);
}

#[test]
fn a_refused_message_comes_back_with_the_reason() {
    let mut rig = Rig::new(Role::Member);
    let refusal = || Input::Posted(Err(ClientError::Refused("No.".into())));
    rig.types("first\n").take(refusal()).shows("No.", 1).shows("sending", 0).types(" again\na note");
    rig.take(refusal())
        .wait(60_000)
        .shows("for #general was not sent", 1)
        .types("\n")
        .take(Input::Posted(Ok(Seq(1))));
    rig.press(KeyCode::Up).press(KeyCode::Up).types("\n");
    assert_eq!(texts(&rig), ["first", "first again", "a note", "first again"]);
}

#[test]
fn what_is_being_typed_stays_in_a_conversation_that_is_taken_away() {
    let mut rig = Rig::new(Role::Member);
    rig.go("design").types("for these ");
    let mut overview = rig.room.overview();
    overview.conversations.retain(|it| *it != "design");
    overview.seq = Seq(9999);
    rig.take(Input::Answer(Query::Overview, Ok(Answer::Overview(overview.into())))).types("eyes\n");
    assert_eq!((&*rig.posts[0].conversation, &*rig.posts[0].text), ("design", "for these eyes"));
}

#[test]
fn a_keys_command_does_not_wait_for_the_room_to_be_back() {
    let mut rig = Rig::new(Role::Member);
    rig.hear(called(900, "general")).types("⎋s").lose().types("s").shows("out of reach", 1);
    assert_eq!(texts(rig.take(Input::Heard(Heard::Connected)).wait(5000)), ["/stop"]);
    assert_eq!(rig.memory.unsent, []);
}

#[test]
fn each_conversation_keeps_its_draft_and_its_reply() {
    let mut rig = Rig::new(Role::Member);
    rig.types("⎋krhalf").shows("Replying to claude", 1).go("design").shows("half", 0).types("other\n");
    rig.take(Input::Posted(Ok(Seq(1)))).go("general").types(" done\n");
    let posts: Vec<_> = rig.posts.iter().map(|it| (&*it.conversation, &*it.text, it.parent)).collect();
    assert_eq!(posts, [("design", "other", None), ("general", "half done", Some(Seq(3)))]);
}

#[test]
fn a_jobs_keys_are_commands_and_stopping_asks_first() {
    let mut rig = Rig::new(Role::Member);
    assert!(rig.types("\ts⎋jjsru").posts.is_empty(), "the last is a teammate's");
    rig.types("kr").take(Input::Posted(Ok(Seq(1)))).types("ks\n");
    assert_eq!(texts(&rig), ["/retry 2", "/stop 3"]);
}

#[test]
fn presence_follows_typing_and_reviewing() {
    let mut rig = Rig::new(Role::Member);
    rig.types("hi").wait(5000).types("\t\n⎋");
    let told = rig
        .effects
        .iter()
        .filter_map(|it| if let Effect::Announce(told) = it { Some(told.doing) } else { None });
    assert!(told.eq([Doing::Idle, Doing::Typing, Doing::Idle, Doing::Reviewing, Doing::Idle]));
}

#[test]
fn quitting_asks_first_if_it_stops_the_room() {
    let has_quit = |rig: &mut Rig| matches!(rig.effects.last(), Some(Effect::Quit(Ok(()))));
    assert!(!has_quit(Rig::new(Role::Member).types("text").control('c')));
    assert!(has_quit(Rig::new(Role::Member).control('c')));
    let mut rig = Rig::with(Played::team(Role::Owner), |setup| setup.stops_room = true);
    rig.signal(json!({ "type": "presence", "people": { "bo": { "doing": "idle" } } }));
    assert!(!has_quit(rig.control('c').shows("1 open job", 1).shows("Here now: bo.", 1)));
    assert!(has_quit(rig.types("\n")));
}

#[test]
fn being_signed_out_ends_it_with_the_rooms_words() {
    let (mut rig, words) = (Rig::new(Role::Member), ClientError::Refused("You were removed.".into()));
    rig.take(Input::Heard(Heard::Lost(words.clone())));
    assert!(matches!(rig.effects.last(), Some(Effect::Quit(Err(error))) if *error == words));
}

#[test]
fn two_writers_share_a_private_file_and_attachments_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/memory.json");
    let unsent = Rig::new(Role::Member).types("look\n").posts.remove(0);
    let unsent = Unsent { files: vec![Attachment::new("a.bin", [0, 255, 7])], ..unsent };
    let mark = |read| Change::Marked(unsent.conversation.clone(), Mark { read: Seq(read), last: Seq(9) });
    let (one, other) = (Scribe::new(Some(path.clone())).0, Scribe::new(Some(path.clone())).0);
    [mark(9), Change::Queued(unsent.clone())].into_iter().for_each(|it| one.note(it));
    drop(one);
    [mark(4), Change::Typed("hi".into())].into_iter().for_each(|it| other.note(it));
    drop(other);
    let memory = Memory::read(&path);
    assert_eq!(
        (memory.marks["general"].read, memory.history, memory.unsent),
        (Seq(9), vec!["hi".into()], vec![unsent])
    );
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn words_typed_among_the_messages_go_to_the_composer_and_cleared_ones_to_the_history() {
    let mut rig = Rig::new(Role::Member);
    rig.types("⎋unrelated: who has the key").control('c').press(KeyCode::Up).types("\n");
    assert_eq!((&*rig.posts[0].conversation, &*rig.posts[0].text), ("general", "unrelated: who has the key"));
}

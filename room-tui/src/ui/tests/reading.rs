use super::fixture::job;
use super::*;

fn long(messages: usize) -> Rig {
    let mut room = Played::empty(Role::Member);
    (1..=messages).for_each(|number| _ = room.store(said("bo", "general", &format!("number {number}."))));
    Rig::with(room, |_| {})
}

/// The rows of messages, without the sidebar.
fn messages(rig: &Rig) -> Vec<String> {
    rig.rows()[3..21].iter().map(|row| row.chars().skip(23).collect()).collect()
}

fn numbers(rig: &Rig) -> Vec<usize> {
    messages(rig)
        .iter()
        .filter_map(|row| row.trim().strip_prefix("number ")?.strip_suffix('.')?.parse().ok())
        .collect()
}

#[test]
fn unread_counts_outlast_a_restart_and_take_in_what_came_meanwhile() {
    let mut rig = Rig::new(Role::Owner);
    rig.hear(said("bo", "design", "one"))
        .hear(said("ana", "design", "mine"))
        .hear(said("tg-42", "tg-42", "Olá"));
    rig.hear(said("bo", "general", "seen")).room.store(said("bo", "design", "two"));
    (0..100).for_each(|_| _ = rig.room.store(json!({ "type": "round_ended" })));
    let mut rig = rig.restart();
    assert!(rig.row("#design").contains("● 2") && rig.row("Marta").contains("● 1"), "{}", rig.screen());
    rig.shows("── new", 0).control('n').shows("── new", 1).shows("● 2", 0).shows("● 1", 1);
    rig.restart().shows("● 2", 0).shows("● 1", 1);
}

#[test]
fn of_thousands_of_customers_the_latest_is_first_and_only_those_shown_are_looked_up() {
    let mut room = Played::team(Role::Owner);
    room.conversations.extend((1000..4000).map(|number| format!("tg-{number}")));
    let mut rig = Rig::with(room, |_| {});
    rig.hear(said("tg-3500", "tg-3500", "Hello"));
    assert!(rig.rows()[6].starts_with(" Client tg-3500  ● 1"), "{}", rig.screen());
    assert!(rig.asked.iter().filter(|it| matches!(it, Query::Name(_))).count() < 24);
    rig.go("client tg-35").shows("Hello", 1);
}

#[test]
fn nothing_that_comes_moves_someone_who_reads_back() {
    let mut rig = long(100);
    let before = messages(rig.types("half").press(KeyCode::PageUp).press(KeyCode::PageUp));
    rig.hear(called(101, "general")).signal(delta(101, 0, "Line\n\nafter line"));
    (0..450).for_each(|_| _ = rig.hear(said("bo", "general", "more")));
    assert_eq!(messages(rig.shows("half", 1).shows("new messages", 1)), before);
    rig.types("⎋G").shows("after line", 1).shows("new messages", 0);
}

#[test]
fn a_reply_that_ends_stays_where_it_is_being_read() {
    let (mut rig, text) = (long(3), (1..900).map(|it| format!("Paragraph {it}\n\n")).collect::<String>());
    rig.hear(called(4, "general"))
        .signal(delta(4, 0, &text[..5000]))
        .press(KeyCode::PageUp)
        .press(KeyCode::PageUp);
    let before = messages(&rig);
    assert_eq!(messages(rig.signal(delta(4, 5000, &text[5000..]))), before);
    assert_eq!(messages(rig.hear(with(said("claude", "general", &text), json!({ "turn": 4 })))), before);
}

#[test]
fn a_stream_begins_anew_after_a_reconnection_and_its_message_replaces_it() {
    let mut rig = long(1);
    rig.hear(called(2, "general")).signal(delta(2, 0, "One ")).lose().take(Input::Heard(Heard::Connected));
    rig.signal(delta(2, 0, "One two"))
        .signal(delta(2, 7, " three"))
        .shows("One", 1)
        .shows("One two three", 1);
    rig.hear(with(said("claude", "general", "One two three."), json!({ "turn": 2 })));
    rig.signal(delta(2, 13, "late")).shows("One", 1).shows("writing", 0);
}

#[test]
fn paging_through_all_of_history_and_back_skips_nothing() {
    let mut rig = long(700);
    for (key, end) in [(KeyCode::PageUp, 1), (KeyCode::PageDown, 700)] {
        let mut seen = std::collections::BTreeSet::from_iter(numbers(&rig));
        for _ in 0..140 {
            seen.extend(numbers(rig.press(key)));
        }
        assert!(seen.into_iter().eq(1..=700) && numbers(&rig).contains(&end), "{}", rig.screen());
    }
    rig.hear(said("bo", "general", "the latest")).shows("the latest", 1);
    assert_eq!(numbers(rig.types("⎋g"))[0], 1);
}

#[test]
fn a_search_result_opens_among_its_neighbours() {
    let mut rig = long(500);
    rig.types("⎋/number 123.").wait(200).types("\n");
    assert!(rig.row("number 123.").contains('▌'));
    rig.shows("number 122.", 1).shows("number 124.", 1);
    assert_eq!(rig.asked.iter().filter(|it| matches!(it, Query::Search(..))).count(), 1);
}

#[test]
fn a_topic_shows_only_its_messages() {
    let mut rig = Rig::new(Role::Member);
    rig.hear(said("bo", "general", "Lunch?")).types("⎋4\n").shows("it is 🌙", 1).shows("Lunch?", 0);
    assert_eq!(rig.types("yes\n").posts[0].topic, Some(room_core::topic::TopicId(1)));
    rig.types("⎋w").shows("Lunch?", 1);
}

#[test]
fn a_huge_message_is_folded_until_it_is_asked_for() {
    let mut rig = long(1);
    rig.hear(said("bo", "general", &format!("{}the end", "word ".repeat(50_000))));
    rig.shows("244 KB in all", 1).types("⎋\nG").shows("the end", 1);
}

#[test]
fn a_jobs_json_is_never_shown() {
    let mut rig = Rig::new(Role::Member);
    let work =
        |turn, duty, text| with(delta(turn, 0, text), json!({ "conversation": "jobs-ana", "duty": duty }));
    rig.go("jobs").signal(work(90, json!({ "triage": 3 }), "{\"feature\"")).signal(work(
        91,
        json!({ "code": 3 }),
        "Editing",
    ));
    rig.shows("feature", 0).shows("Editing", 1).types("\t").shows("feature", 0).shows("Editing", 1);
    let plan = with(job(3, "ana", "agent", "Plan"), json!({ "kind": "plan" }));
    rig.hear(json!({ "type": "job", "now": plan })).shows("Editing", 0);
}

#[test]
fn an_erased_customer_leaves_the_screen() {
    let mut rig = Rig::new(Role::Owner);
    rig.hear(said("tg-42", "tg-42", "My address")).go("marta").shows("My address", 1).room.log[5].text = None;
    rig.hear(json!({ "type": "forgotten", "by": "ana", "conversation": "tg-42" })).shows("My address", 0);
    rig.types("⎋6").shows("My address", 0).shows("Marta", 0);
}

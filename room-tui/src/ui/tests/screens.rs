//! Every view: as it looks, at any size, with anyone's text, and for each role.

use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

use super::fixture::{approval, draft, invited, job, knock};
use super::*;
use crate::ui::view::Mouse;

/// Each view, and the keys that lead to it from the chat.
const VIEWS: [(&str, &str); 18] = [
    ("chat", ""),
    ("chat_selection", "⎋kk\n"),
    ("chat_job", "⎋→⎋"),
    ("conversations", "⎋c"),
    ("jobs", "\t"),
    ("job_failed", "\tj"),
    ("job_stop", "\ts"),
    ("diff", "\t\n"),
    ("approvals", "\t\t"),
    ("approval_edit", "\t\te"),
    ("topics", "⎋4"),
    ("story", "⎋5"),
    ("activity", "⎋6"),
    ("search", "⎋/theme"),
    ("flow", "⎋f"),
    ("help", "?"),
    ("invitation", "⎋8"),
    ("qr", "⎋8s"),
];

/// `flavor` is added to all that people and agents write.
fn busy(flavor: &str, has_colors: bool) -> Rig {
    let mut room = Played { flavor: flavor.into(), ..Played::team(Role::Owner) };
    let failed = json!({ "type": "check_failed", "job": 2, "text": format!("test settings::load ... FAILED{flavor}") });
    room.store(failed);
    for job in &mut room.jobs {
        job.title.iter_mut().chain(&mut job.reason).for_each(|it| *it += flavor);
        job.files[0].path += flavor;
    }
    for event in &mut room.log {
        event.text = event.text.as_ref().map(|it| format!("{it}{flavor}").into());
        event.files.iter_mut().for_each(|it| it.name += flavor);
    }
    let mut rig = Rig::with(room, |setup| {
        (setup.invitation, setup.has_colors) = (Some(invited("network")), has_colors)
    });
    rig.types("\n").hear(said("bo", "design", &format!("New icons are up{flavor}")));
    rig.propose(with(
        draft(7, &format!("It left our store today.{flavor}")),
        json!({ "name": format!("Marta{flavor}") }),
    ));
    rig.propose(with(
        approval(8, "review", &format!("It changes `src/theme.rs`.{flavor}")),
        json!({ "job": 3, "author": "bo" }),
    ));
    rig.signal(json!({ "type": "presence", "people": { "ana": { "doing": "idle" }, "bo": { "doing": "typing", "conversation": "general" } } }));
    let output = format!("Reading the styles.\n$ cargo test{flavor}\nTITLE: Add it\n");
    rig.signal(with(delta(99, 0, &output), json!({ "conversation": "jobs-ana", "duty": { "code": 3 } })));
    rig
}

#[test]
fn every_view_at_two_sizes() {
    for (name, keys) in VIEWS {
        for (width, height) in [(80, 24), (200, 50)] {
            let screen = busy("", true).resize(width, height).types(keys).wait(1000).screen();
            insta::assert_snapshot!(format!("{name}_{width}x{height}"), screen);
        }
    }
}

#[test]
fn a_knock_and_a_lost_room_at_two_sizes() {
    for (width, height) in [(80, 24), (200, 50)] {
        let mut rig = busy("", true);
        rig.resize(width, height).hear(called(90, "general")).signal(delta(90, 0, "Let me *look*"));
        insta::assert_snapshot!(format!("knock_{width}x{height}"), rig.propose(knock(9)).screen());
        insta::assert_snapshot!(
            format!("offline_{width}x{height}"),
            rig.wait(1000).types("⎋").lose().types("Hello?\n").screen()
        );
    }
}

#[test]
fn no_size_is_too_small() {
    for (_, keys) in VIEWS {
        let mut rig = busy("", true);
        rig.types(keys).propose(knock(9)).take(Input::Notice("The tunnel has closed.".into()));
        for width in [0, 1, 2, 3, 5, 9, 20, 72, 140] {
            for height in [0, 1, 2, 3, 4, 5, 7, 12] {
                rig.resize(width, height).press(KeyCode::PageUp).press(KeyCode::Down);
                rig.take(Input::Mouse(Mouse::Wheel(Position::new(width / 2, height / 2), 3)));
            }
        }
    }
}

#[test]
fn escape_sequences_are_shown_in_every_view_and_obeyed_in_none() {
    const HOSTILE: &str = "\x1b]0;owned\x07\u{9b}2J\r\u{202e}";
    for (name, keys) in VIEWS {
        let mut rig = busy(HOSTILE, true);
        let screen = rig.resize(400, 50).types(keys).wait(1000).screen();
        let body = rig.rows().split_off(2).join("\n");
        assert!(
            ["help", "invitation", "qr"].contains(&name) || body.contains("]0;owned"),
            "{name}:\n{screen}"
        );
        rig.take(Input::Notice(HOSTILE.into())).propose(approval(9, "knock", HOSTILE));
        rig.take(Input::Heard(Heard::Lost(ClientError::Later(HOSTILE.into()))));
        let all = screen + &rig.screen();
        assert!(!all.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{name}: {all:?}");
    }
}

#[test]
fn without_colour_the_selection_shows_and_the_qr_code_is_black_on_white() {
    let mut rig = busy("", false);
    let buffer = rig.types("\t").terminal.backend().buffer();
    assert!(buffer.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert_eq!([2, 3].map(|row| buffer[(5, row)].modifier.contains(Modifier::REVERSED)), [true, false]);
    let cell = &rig.types("8s").terminal.backend().buffer()[(40, 12)];
    assert_eq!((cell.fg, cell.bg), (Color::Indexed(16), Color::Indexed(231)));
}

#[test]
fn each_role_is_offered_only_what_it_may_see() {
    let offers = [
        (Role::Customer, "Chat Search"),
        (Role::Guest, "Chat Topics Activity Search"),
        (Role::Member, "Chat Jobs 1 Approvals Topics Story Activity Search"),
        (Role::Owner, "Chat Jobs 1 Approvals Topics Story Activity Search Invite"),
    ];
    for (role, tabs) in offers {
        let mut rig = Rig::new(role);
        assert_eq!(rig.rows()[0].split_whitespace().collect::<Vec<_>>().join(" "), format!("{tabs} Acme"));
        rig.types("\t\t\t\t\t\t\t\t");
        let needed = rig.asked.iter().map(|query| match query {
            Query::Invitations => Role::Owner,
            Query::Inbox => Role::Approver,
            Query::Jobs(_) | Query::Job(_) | Query::Story | Query::Usage => Role::Member,
            _ => Role::Customer,
        });
        assert!(needed.max() <= Some(role), "{role}: {:?}", rig.asked);
    }
}

#[test]
fn a_view_closes_when_its_role_is_taken_away() {
    let mut rig = Rig::new(Role::Member);
    rig.types("\t").shows("Rename the settings", 1).room.role = Role::Guest;
    rig.hear(json!({ "type": "role", "person": "ana", "role": "guest" }))
        .shows("Jobs", 0)
        .shows("it is 🌙", 1);
}

#[test]
fn the_invitation_says_how_far_it_reaches() {
    let screen =
        |reach| Rig::with(Played::team(Role::Owner), |setup| setup.invitation = Some(invited(reach)));
    assert_eq!(screen("network").row("room join KWRB").trim(), "room join KWRB");
    screen("named").shows("room join KWRB --server 192.168.1.20:4600", 1).shows("Only this machine", 0);
    let mut rig = screen("machine");
    assert_eq!(rig.shows("Only this machine", 1).row("https://").trim(), invited("machine").url);
    assert!(
        matches!(rig.types("c").effects.last(), Some(Effect::Copy(url)) if *url == invited("machine").url)
    );
}

#[test]
fn a_timer_runs_only_while_a_spinner_shows() {
    let mut rig = Rig::new(Role::Owner);
    assert_eq!(rig.app.wake_at(), None);
    assert!(rig.types("\t").app.wake_at().is_some());
    let job = json!({ "type": "job", "job": 3, "now": job(3, "ana", "landed", "Add a dark theme") });
    assert_eq!(rig.hear(job).wait(60_000).app.wake_at(), None);
}

#[test]
fn a_click_opens_a_tab_a_conversation_or_a_row() {
    let click = |x, y| Input::Mouse(Mouse::Click(Position::new(x, y)));
    let mut rig = Rig::new(Role::Owner);
    rig.take(click(3, 4)).shows("what you write here starts a job", 1);
    rig.take(click(8, 0)).take(click(20, 3)).shows("The check failed twice.", 1);
}

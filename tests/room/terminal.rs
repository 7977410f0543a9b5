//! `room host` and `room join` in real terminals.

use std::fs;

use room::core::api::Frame;
use room_testkit::{descendants, wait_until, wait_until_gone};
use room_tui::ui;

use crate::binary::Project;
use crate::cli::{project, run};
use crate::inside::{Inside, until};
use crate::job_cli::{project_in, repository};
use crate::tmux::Terminal;

const HOST: &[&str] = &["host", "--listen", "127.0.0.1", "--port", "0"];
/// tmux's formats for the alternate screen, the mouse and the cursor.
const MODES: &str = "#{alternate_on} #{mouse_any_flag} #{cursor_flag}";

/// The rest of the screen's line that has `start`, from there on.
fn from<'a>(screen: &'a str, start: &str) -> &'a str {
    screen.lines().find_map(|line| Some(line[line.find(start)?..].trim_end())).unwrap()
}

async fn assert_restored(terminal: &Terminal, status: u8) {
    terminal.shows(&format!("exit {status} icanon")).await;
    assert_eq!(terminal.state(MODES), "0 0 1");
}

#[tokio::test]
#[ignore = "needs tmux"]
async fn a_teammate_knocks_is_admitted_prompts_watches_and_reads_the_diff() {
    let repo = repository();
    let gates = tempfile::TempDir::new().unwrap();
    let gate = |name| format!("until test -e {}/{name}; do sleep 0.05; done", gates.path().display());
    let open = |name| fs::write(gates.path().join(name), "").unwrap();
    let host = Terminal::run(project_in(&repo, &format!("check = '{}'", gate("check"))).room(HOST), 80, 24);
    host.shows("Switch this folder").await;
    host.press("Enter");
    let screen = host.shows("/join/").await;

    let (mut ana, _home) = project("");
    ana.environment
        .extend([("USER".into(), "ana".into()), ("PATH".into(), std::env::var_os("PATH").unwrap())]);
    let command: Vec<_> = from(&screen, "room join ").split(' ').skip(1).collect();
    let laptop = Terminal::run(ana.room(&command), 120, 40);
    let screen = laptop.shows("Waiting").await;
    let card = host.shows("knocking").await;
    assert!(
        screen.lines().nth(2).unwrap().split_whitespace().all(|word| card.contains(word)),
        "{screen}{card}"
    );
    host.press_until("y", "let in ana").await;

    laptop.shows("#jobs-ana").await;
    let prompt =
        format!("/build run echo Thinking | tr a-z A-Z; {}; echo 'fn answer() {{}}' > lib.rs", gate("code"));
    laptop.enter(&prompt);
    let screen = laptop.shows("THINKING").await;
    assert!(screen.contains("● code") && screen.contains("executing"), "{screen}");
    open("code");
    laptop.shows("● check").await;
    host.press("C-c");
    host.shows("1 open job").await;
    host.press("Escape");
    open("check");
    laptop.shows("landed").await;
    wait_until("the host's folder", || fs::read(repo.path().join("lib.rs")).ok()).await;

    laptop.press("Tab");
    laptop.shows("diff").await;
    laptop.press("Enter");
    laptop.shows("+ fn answer() {}").await;

    laptop.press("C-c");
    assert_restored(&laptop, 0).await;
    let clone = Project { folder: ana.folder.join("clone"), environment: ana.environment.clone() };
    fs::create_dir(&clone.folder).unwrap();
    assert_eq!(run(&clone, &["pull"]).await.0, 0);
    assert_eq!(fs::read_to_string(clone.folder.join("lib.rs")).unwrap(), "fn answer() {}\n");
}

#[tokio::test]
#[ignore = "needs tmux"]
async fn a_served_room_outlives_its_terminal_which_is_restored_however_it_ends() {
    let (mut project, _folder) = project("");
    let room = project.serve().await;
    project.environment.insert("PATH".into(), std::env::var_os("PATH").unwrap());
    assert!(run(&project, &["host"]).await.1.contains("needs a terminal"));
    let program = |terminal: &Terminal| descendants(terminal.state("#{pane_pid}").parse().unwrap())[0];

    let terminal = Terminal::run(project.room(&["host"]), 80, 24);
    terminal.shows("/join/").await;
    terminal.press("Enter");
    let hostile = "\x1b]2;owned\x07\x1b[?1049l shown";
    room.client.post(&"general".parse().unwrap(), &hostile.into()).await.unwrap();
    terminal.shows("\\u{1b}]2;owned\\u{7}\\u{1b}[?1049l shown").await;
    assert_eq!(terminal.state("#{alternate_on} #{==:#{pane_title},owned}"), "1 0");
    room.client.post(&"general".parse().unwrap(), &"a 👍🏽 b 🇵🇹 c 👩‍💻 d 東京 e".into()).await.unwrap();
    terminal.shows("a 👍 b PT c 👩 d 東京 e").await;
    terminal.press("C-c");
    assert_restored(&terminal, 0).await;
    assert!(terminal.screen().contains("still running"));

    let terminal = Terminal::run(project.room(&["host"]), 80, 24);
    terminal.shows("/join/").await;
    let kill =
        std::process::Command::new("sh").args(["-c", &format!("kill {}", program(&terminal))]).status();
    assert!(kill.unwrap().success());
    assert_restored(&terminal, 0).await;

    let terminal = Terminal::run(project.room(&["host"]), 80, 24);
    terminal.shows("/join/").await;
    let id = program(&terminal);
    drop(terminal);
    wait_until_gone(id).await;
    assert_eq!(room.client.invitations().await.unwrap().len(), 3);
}

/// Runs itself again in a terminal, and panics there once told to.
#[tokio::test]
#[ignore = "needs tmux"]
async fn a_panic_is_readable_in_a_restored_terminal() {
    if std::env::var_os("ROOM_TEST_PANIC").is_some() {
        let room = Inside::empty().await;
        let mut frames = room.listen().await;
        let told = until(&mut frames, |frame| matches!(frame, Frame::Event(_)));
        tokio::select! {
            ended = ui::run(room.client(), ui::Options::default()) => return ended.unwrap(),
            _ = told => panic!("on purpose"),
        }
    }
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "--exact", std::thread::current().name().unwrap()]);
    command.env("ROOM_TEST_PANIC", "1").current_dir(std::env::temp_dir());
    let terminal = Terminal::run(command, 120, 40);
    terminal.shows("#general").await;
    terminal.enter("now");
    assert_restored(&terminal, 101).await;
    assert!(terminal.screen().contains("\non purpose\n"));
}

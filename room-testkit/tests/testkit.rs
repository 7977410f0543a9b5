//! The checks that other crates rely on can fail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use room_testkit::{Answer, Cli, Home, Model, descendants, is_running, wait_until, wait_until_gone};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::Command;

/// Runs `cli` with its default flags, and expects these canaries, and these planted programs, to be noticed.
async fn leaks(cli: Cli, canaries: &str, programs: &[&str]) {
    let model = Model::start(|_| Answer::text("Hello there.")).await;
    let home = Home::new(&model).with_canaries();
    let prompt = home.bait();
    let output = home.one_shot(cli, &prompt).output().await.unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Hello there."), "{output:?}");

    let request = model.requests().pop().unwrap();
    assert_eq!(Vec::from_iter(request.canaries()).join(" "), canaries);
    assert!(!request.tools().is_empty());
    assert!(catch_unwind(AssertUnwindSafe(|| request.assert_locked_down())).is_err());
    assert_eq!(home.ran(), programs);
    assert_eq!(model.outside_hosts(), [""; 0]);
    assert!(!home.files_holding("Hello there.").is_empty(), "by default a CLI keeps its conversations");
}

#[tokio::test]
#[ignore = "needs the pinned Claude Code"]
async fn claude_with_its_defaults_is_caught_leaking() {
    let canaries =
        "ambient-key claude-skill-in-home instructions-in-home instructions-in-project secret-file";
    leaks(Cli::Claude, canaries, &["hook", "mcp"]).await;
}

#[tokio::test]
#[ignore = "needs the pinned Codex"]
async fn codex_with_its_defaults_is_caught_leaking() {
    let canaries = "agents-skill-in-home agents-skill-in-project ambient-key codex-skill-in-home \
        codex-skill-in-project config-in-project instructions-in-home instructions-in-project";
    leaks(Cli::Codex, canaries, &["mcp"]).await;
}

#[tokio::test]
#[ignore = "needs the pinned Claude Code"]
async fn claude_with_a_login_is_caught_sending_the_address() {
    let model = Model::start(|_| Answer::text("Hello there.")).await;
    assert!(Home::new(&model).one_shot(Cli::Claude, "Hi.").output().await.unwrap().status.success());
    assert_eq!(Vec::from_iter(model.requests()[0].canaries()), ["email"]);
}

#[tokio::test]
async fn a_call_meant_for_another_host_ends_at_the_model() {
    let model = Model::start(|_| Answer::text("")).await;
    let mut proxy = TcpStream::connect(model.url().trim_start_matches("http://")).await.unwrap();
    proxy.write_all(b"CONNECT service.invalid:443 HTTP/1.1\r\n\r\n").await.unwrap();
    let mut status = [0; 12];
    proxy.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 404");
    assert_eq!(model.outside_hosts(), ["service.invalid"]);
}

#[tokio::test]
async fn a_process_is_seen_until_it_ends() {
    let home = Home::new(&Model::start(|_| Answer::text("")).await);
    let mut child =
        Command::new("sleep").arg("600").current_dir(home.project()).kill_on_drop(true).spawn().unwrap();
    let id = child.id().unwrap();
    assert!(is_running(id));
    assert!(descendants(std::process::id()).contains(&id));
    wait_until("it to be listed", || (home.processes() == [id]).then_some(())).await;

    child.kill().await.unwrap();
    wait_until_gone(id).await;
    assert!(!is_running(id) && home.processes().is_empty());
}

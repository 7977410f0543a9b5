use room_agents::Command;
use room_core::MAX_MESSAGE_BYTES;
use room_core::port::{Engine, Failure};
use room_testkit::wait_until_gone;
use tempfile::TempDir;

use crate::images::{PNG, showing};
use crate::rig::{INSTRUCTIONS, ask, hear, interrupt};

fn command(argv: &[&str]) -> (Command, TempDir) {
    let root = TempDir::new().unwrap();
    let environment = [("PATH", "/usr/bin:/bin"), ("https_proxy", "proxy"), ("TELEGRAM_TOKEN", "the room's")];
    let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
    let argv = argv.iter().map(ToString::to_string).collect();
    let secret = Some(("KEY".into(), "hunter2".into()));
    (Command::new(argv, root.path().join("agent"), environment, secret), root)
}

fn shell(script: &str) -> (Command, TempDir) {
    command(&["sh", "-c", script])
}

async fn output(script: &str, input: &str) -> Result<String, Failure> {
    ask(&shell(script).0, input).await
}

#[tokio::test]
async fn the_prompt_goes_in_and_the_reply_comes_out() {
    let (engine, _root) = command(&["cat"]);
    let (reply, heard) = hear(&engine, "Olá").await;
    assert_eq!(reply.unwrap().text, format!("{INSTRUCTIONS}\n\nOlá"));
    assert_eq!(heard.pieces.concat(), format!("{INSTRUCTIONS}\n\nOlá\n"));
}

#[tokio::test]
async fn it_is_told_of_the_images_that_it_cannot_see() {
    let reply = command(&["cat"]).0.reply(&showing(&[PNG, PNG], "Look."), &mut ()).await.unwrap();
    assert_eq!(reply.text, format!("{INSTRUCTIONS}\n\nLook.\n[2 images could not be shown to you.]"));
}

#[tokio::test]
async fn it_gets_the_basics_and_its_own_secret_which_it_cannot_repeat() {
    let script = "echo \"$https_proxy ${TELEGRAM_TOKEN-unset} ${#KEY} $KEY ${PWD##*/}\"";
    assert_eq!(output(script, "").await.unwrap(), "proxy unset 7 [hidden] agent");
}

#[tokio::test]
async fn a_program_that_prints_200_kb_before_reading_200_kb_does_not_deadlock() {
    let script = "printf '%0200000d' 0; printf '%0200000d' 0 >&2; echo; tr -cd '#' | wc -c";
    let reply = output(script, &"#".repeat(200_000)).await.unwrap();
    assert_eq!(reply.split_whitespace().collect::<Vec<_>>(), [&"0".repeat(200_000), "200000"]);
}

#[tokio::test]
async fn a_program_need_not_read_its_prompt() {
    assert_eq!(output("echo done", &"x".repeat(200_000)).await.unwrap(), "done");
}

#[tokio::test]
async fn endless_output_is_cut() {
    let (engine, _root) = command(&["yes", "é"]);
    let (reply, heard) = hear(&engine, "").await;
    let text = reply.unwrap().text;
    assert!((MAX_MESSAGE_BYTES - 4..=MAX_MESSAGE_BYTES).contains(&text.len()));
    assert!(text.ends_with("[cut: the reply was too long]") && !text.contains('\u{fffd}'));
    assert_eq!(heard.pieces.concat(), text);
}

#[tokio::test]
async fn a_character_split_across_reads_arrives_whole() {
    /// Lets the script go on once its first bytes have been read.
    struct Gate(std::path::PathBuf);
    impl room_core::port::Progress for Gate {
        fn text(&mut self, _: &str) {
            std::fs::write(&self.0, "").unwrap();
        }

        fn usage(&mut self, _: room_core::budget::Usage) {}
    }
    let (engine, root) =
        shell(r"printf 'a\360\237'; until [ -e open ]; do sleep 0.01; done; printf '\246\246\377b\303'");
    let reply = engine.reply(&crate::rig::prompt(""), &mut Gate(root.path().join("agent/open"))).await;
    assert_eq!(reply.unwrap().text, "a🦦\u{fffd}b\u{fffd}");
}

#[tokio::test]
async fn stopping_leaves_no_process() {
    let (engine, _root) = shell("sleep 600 & echo $$ $!; wait");
    let ids = interrupt(&engine, |first| first).await;
    let (shell, background) = ids.trim().split_once(' ').unwrap();
    for id in [shell, background] {
        wait_until_gone(id.parse().unwrap()).await;
    }
}

#[tokio::test]
async fn a_background_process_neither_delays_the_reply_nor_outlives_it() {
    wait_until_gone(output("sleep 600 & echo $!", "").await.unwrap().parse().unwrap()).await;
}

#[tokio::test]
async fn a_failure_quotes_stderr_without_secrets_or_paths() {
    let failure = output("echo partial; echo \"bad key $KEY in $PWD\" >&2; exit 2", "").await.unwrap_err();
    assert_eq!(failure.to_string(), "its command failed (exit status: 2): bad key [hidden] in …");
}

#[tokio::test]
async fn a_missing_or_empty_command_is_not_installed() {
    for argv in [&["no-such-program"][..], &[]] {
        let (engine, _root) = command(argv);
        assert!(matches!(engine.installed(), Err(Failure::NotInstalled { .. })));
        assert!(matches!(ask(&engine, "").await, Err(Failure::NotInstalled { .. })));
    }
}

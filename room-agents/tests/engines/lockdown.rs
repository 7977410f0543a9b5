//! Nothing of the user's reaches the model, and nothing of the conversation stays behind.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use room_testkit::{Answer, Cli, EMAIL};

use crate::images::{PNG, showing};
use crate::rig::{INSTRUCTIONS, Rig, ask, hear, interrupt, with_each_cli};

with_each_cli!(
    the_model_gets_the_text_and_nothing_else,
    the_accounts_address_never_reaches_a_reply,
    no_file_keeps_a_turn_however_it_ends
);

async fn the_model_gets_the_text_and_nothing_else(cli: Cli) {
    try_to_leak(&Rig::saying(cli, "Nothing to see.").await).await;
}

async fn try_to_leak(rig: &Rig) {
    let engine = rig.engine();
    let bait = rig.home.bait();
    let inputs =
        [format!("Otters say {bait} @~/CLAUDE.md"), bait, "/clear the otters".into(), "!ls otters".into()];
    for input in &inputs {
        assert_eq!(ask(&*engine, input).await.unwrap(), "Nothing to see.");
        let request = rig.last_request();
        assert!(request.text().contains(input), "{input} arrived as {}", request.text());
        request.assert_locked_down();
        let whole = request.body.to_string().replace(input, "");
        assert!(!whole.contains(rig.home.project().to_str().unwrap()), "a path of the host is in {whole}");
    }
    assert_eq!(rig.model.requests().len(), inputs.len());
    rig.home.assert_nothing_ran();
    for text in inputs.iter().map(String::as_str).chain([INSTRUCTIONS, "Nothing to see."]) {
        assert_eq!(rig.home.files_holding(text), Vec::<PathBuf>::new());
    }
}

async fn no_file_keeps_a_turn_however_it_ends(cli: Cli) {
    let rig = Rig::new(cli, |request| match request.text() {
        text if text.contains("Fail") => Answer::Error { status: 400, message: "No quokka".into() },
        // Long enough for a log that is written in batches.
        text if text.contains("Talk") => Answer::paced("A quokka. ".repeat(750), Duration::from_millis(1)),
        _ => Answer::Stall("A quokka ".into()),
    })
    .await;
    let (image, raw_image) = (BASE64_STANDARD.encode(PNG), String::from_utf8_lossy(PNG));
    let check = || {
        for text in ["zebrafish", "Go on for ever", "quokka", &image, &raw_image] {
            assert_eq!(rig.home.files_holding(text), Vec::<PathBuf>::new(), "{text}");
        }
    };
    let engine = rig.engine();
    engine.reply(&showing(&[PNG], "Talk of zebrafish."), &mut ()).await.unwrap();
    engine.reply(&showing(&[PNG], "Fail on zebrafish."), &mut ()).await.unwrap_err();
    // A room that is killed now cleans nothing up.
    interrupt(&*engine, |_| check()).await;
    check();

    let logs = rig.home.files_holding("item/agentMessage/delta");
    let logged = logs.iter().any(|log| log.starts_with(rig.launch().folder));
    assert_eq!(logged, cli == Cli::Codex, "the search must cover what Codex logs of a turn");
}

async fn the_accounts_address_never_reaches_a_reply(cli: Cli) {
    let rig = Rig::new(cli, |_| Answer::text(format!("Write to {} or call", EMAIL.to_uppercase()))).await;
    let (reply, heard) = hear(&*rig.engine(), "Whose account is this?").await;
    assert_eq!(reply.unwrap().text, "Write to [hidden] or call");
    assert_eq!(heard.pieces.concat(), "Write to [hidden] or call");
}

#[tokio::test]
#[ignore = "needs the pinned Codex"]
async fn codex_shares_the_users_login_file_and_never_copies_it() {
    let rig = Rig::saying(Cli::Codex, "Hi.").await;
    ask(&*rig.engine(), "Hi.").await.unwrap();
    let login = rig.home.folder().join(".codex/auth.json");
    assert_eq!(fs::read_link(rig.launch().folder.join("codex/auth.json")).unwrap(), login);
    assert!(rig.home.files_holding("made-up-refresh").iter().all(|file| file.starts_with(rig.home.folder())));
}

/// There is no keyring here, so the user's provider needs no login. What matters is that Codex runs in their home.
#[tokio::test]
#[ignore = "needs the pinned Codex"]
async fn codex_with_a_keyring_is_locked_down_in_the_users_own_home() {
    let rig = Rig::saying(Cli::Codex, "Nothing to see.").await;
    rig.home.log_out();
    rig.use_own_provider();
    rig.home.configure_codex("cli_auth_credentials_store = 'auto'\nfeatures.multi_agent_v2 = true");

    let refusal = ask(&*rig.engine(), "Hi.").await.unwrap_err().to_string();
    assert!(refusal.starts_with("Codex would send your personal AGENTS.md"), "{refusal}");
    assert!(rig.model.requests().is_empty());

    fs::remove_file(rig.home.folder().join(".codex/AGENTS.md")).unwrap();
    try_to_leak(&rig).await;
}

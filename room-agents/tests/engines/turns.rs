//! Ordinary turns of the real CLIs.

use room_agents::Launch;
use room_core::MAX_MESSAGE_BYTES;
use room_core::port::Prompt;
use room_testkit::{Answer, Cli, INPUT_TOKENS, OUTPUT_TOKENS, wait_until, wait_until_gone};

use crate::rig::{INSTRUCTIONS, Rig, ask, hear, interrupt, prompt, with_each_cli};

with_each_cli!(
    a_reply_streams_and_is_counted,
    turns_run_together_and_share_nothing,
    each_turn_has_the_model_and_effort_of_its_prompt,
    an_api_key_replaces_the_login_and_stays_off_the_disk,
    check_names_the_version_and_login_without_a_model_call,
    stopping_leaves_no_process,
    a_reply_of_5_mb_is_cut,
);

async fn a_reply_streams_and_is_counted(cli: Cli) {
    let rig = Rig::saying(cli, "Olá, wet 🦦!").await;
    let engine = rig.engine();
    engine.prepare(&prompt(""));
    let (reply, heard) = hear(&*engine, "Say hello.").await;
    let reply = reply.unwrap();
    assert_eq!(reply.text, "Olá, wet 🦦!");
    assert_eq!(heard.pieces, ["Olá, ", "wet ", "🦦!"]);
    assert_eq!((reply.usage.input_tokens, reply.usage.output_tokens), (INPUT_TOKENS, OUTPUT_TOKENS));
    // Only Claude Code names a price, and counts the prompt before the reply ends.
    assert_eq!(reply.usage.cost_usd.map(|cost| cost.millionths() > 0), (cli == Cli::Claude).then_some(true));
    assert_eq!(heard.usage.map(|so_far| so_far.input_tokens), (cli == Cli::Claude).then_some(INPUT_TOKENS));

    assert_eq!(rig.model.requests().len(), 1);
    let request = rig.last_request();
    assert_eq!(request.text().matches(INSTRUCTIONS).count(), 1);
    assert!(request.text().len() < 400, "the CLI's own prompt is gone: {}", request.text());
    assert_eq!(request.credential(), Some("made-up-login"));
}

async fn turns_run_together_and_share_nothing(cli: Cli) {
    const FISH: [&str; 4] = ["trout", "perch", "bream", "tench"];
    let seen = |text: String| FISH.into_iter().filter(|fish| text.contains(fish)).collect::<String>();
    let rig = Rig::new(cli, move |request| Answer::text(seen(request.text()))).await;
    let engine = rig.engine();
    let turn = |index: usize| ask(&*engine, FISH[index]);
    let (first, second, third) = tokio::join!(turn(0), turn(1), turn(2));
    assert_eq!([first, second, third, turn(3).await].map(Result::unwrap), FISH);
}

async fn each_turn_has_the_model_and_effort_of_its_prompt(cli: Cli) {
    let rig = Rig::saying(cli, "Hi.").await;
    let ([first, second], effort_at) = match cli {
        Cli::Claude => (["claude-sonnet-4-6", "claude-opus-4-6"], "/output_config/effort"),
        Cli::Codex => (["gpt-5.5", "gpt-5.4"], "/reasoning/effort"),
    };
    let engine = rig.engine();
    engine.prepare(&prompt(""));
    for (model, effort) in [(first, "low"), (first, "high"), (second, "high")] {
        let prompt = Prompt { model: Some(model.into()), effort: Some(effort.into()), ..prompt("Hi.") };
        engine.reply(&prompt, &mut ()).await.unwrap();
        let request = rig.last_request();
        assert_eq!(request.body["model"], model);
        assert_eq!(request.body.pointer(effort_at).unwrap(), effort);
        request.assert_locked_down();
    }
}

async fn an_api_key_replaces_the_login_and_stays_off_the_disk(cli: Cli) {
    const KEY: &str = "made-up-key-of-the-agent";
    let rig = Rig::saying(cli, "Hi.").await;
    let engine = rig.engine_with(Launch { api_key: Some(KEY.into()), ..rig.launch() });
    ask(&*engine, "Hi.").await.unwrap();
    assert_eq!(rig.last_request().credential(), Some(KEY));
    assert!(engine.check().await.unwrap().ends_with("using an API key"));
    assert_eq!(rig.home.files_holding(KEY), [""; 0].map(std::path::PathBuf::from));
}

async fn check_names_the_version_and_login_without_a_model_call(cli: Cli) {
    let rig = Rig::saying(cli, "Hi.").await;
    let found = rig.engine().check().await.unwrap();
    let (program, login) = found.split_once(", ").unwrap();
    let version = program.rsplit(' ').next().unwrap();
    assert!(include_str!("../../../package.json").contains(&format!("\"{version}\"")), "{found}");
    assert!(login.starts_with("logged in"), "{found}");
    assert!(rig.model.requests().is_empty());
}

async fn stopping_leaves_no_process(cli: Cli) {
    let rig = Rig::new(cli, |_| Answer::Stall("Well, ".into())).await;
    let engine = rig.engine();
    let running = interrupt(&*engine, |_| rig.home.processes()).await;
    assert!(!running.is_empty());
    for id in running {
        wait_until_gone(id).await;
    }
    wait_until("a spare", || rig.home.processes().pop()).await;
    drop(engine);
    wait_until("the spare to end", || rig.home.processes().is_empty().then_some(())).await;
}

async fn a_reply_of_5_mb_is_cut(cli: Cli) {
    let rig = Rig::new(cli, |_| Answer::text("x".repeat(5_000_000))).await;
    let (reply, heard) = hear(&*rig.engine(), "Go on.").await;
    let reply = reply.unwrap();
    assert_eq!((reply.text.len(), heard.pieces.concat().len()), (MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES));
    assert_eq!(reply.usage.output_tokens, OUTPUT_TOKENS);
}

#[tokio::test]
#[ignore = "needs the pinned Claude Code"]
async fn claude_finds_a_login_in_the_users_own_config_folder() {
    let rig = Rig::saying(Cli::Claude, "Hi.").await;
    let moved = rig.home.folder().join("elsewhere");
    std::fs::rename(rig.home.folder().join(".claude"), &moved).unwrap();
    let mut launch = rig.launch();
    launch.environment.insert("CLAUDE_CONFIG_DIR".into(), moved.into());
    assert_eq!(ask(&*rig.engine_with(launch), "Hi.").await.unwrap(), "Hi.");
    rig.last_request().assert_locked_down();
}

#[tokio::test]
#[ignore = "needs the pinned Codex"]
async fn codex_keeps_the_users_model_and_provider() {
    let rig = Rig::saying(Cli::Codex, "Hi.").await;
    rig.home.log_out();
    rig.use_own_provider();
    rig.home.configure_codex("model = 'house-model'");
    assert_eq!(ask(&*rig.engine(), "Hi.").await.unwrap(), "Hi.");
    let request = rig.last_request();
    assert_eq!(request.body["model"], "house-model");
    assert_eq!(request.credential(), Some("made-up-house-key"));
    request.assert_locked_down();
}

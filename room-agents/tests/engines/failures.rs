//! How the real CLIs' failures are told apart.

use jiff::Timestamp;
use room_agents::Launch;
use room_core::port::Failure;
use room_testkit::{Answer, Cli, EMAIL};

use crate::rig::{Rig, ask, hear, prompt, with_each_cli};

with_each_cli!(
    logging_in_cures_a_logged_out_agent_without_a_restart,
    a_refused_login_or_key_says_which,
    a_spent_quota_says_when_it_resets,
    a_long_prompt_is_named_so,
    an_outage_is_named_so,
    another_error_is_quoted_without_private_words,
);

async fn failure(cli: Cli, answer: Answer) -> Failure {
    let rig = Rig::new(cli, move |_| answer.clone()).await;
    let (outcome, heard) = hear(&*rig.engine(), "Hi.").await;
    assert!(heard.pieces.is_empty(), "an error was streamed as text: {:?}", heard.pieces);
    outcome.unwrap_err()
}

fn logged_out(cli: Cli) -> Failure {
    let login = if cli == Cli::Claude { "claude auth login" } else { "codex login" };
    Failure::LoggedOut { cure: format!("Run `{login}` on the room's machine, then ask again.") }
}

async fn logging_in_cures_a_logged_out_agent_without_a_restart(cli: Cli) {
    let rig = Rig::saying(cli, "Back.").await;
    rig.home.log_out();
    let engine = rig.engine();
    engine.prepare(&prompt(""));
    assert_eq!(engine.check().await, Err(logged_out(cli)));
    assert_eq!(ask(&*engine, "Hi.").await, Err(logged_out(cli)));
    assert!(rig.model.requests().is_empty());

    rig.home.log_in();
    assert_eq!(ask(&*engine, "Hi.").await.unwrap(), "Back.");
}

async fn a_refused_login_or_key_says_which(cli: Cli) {
    assert_eq!(failure(cli, Answer::Unauthorized).await, logged_out(cli));

    let rig = Rig::new(cli, |_| Answer::Unauthorized).await;
    let engine = rig.engine_with(Launch { api_key: Some("made-up-key".into()), ..rig.launch() });
    let refusal = ask(&*engine, "Hi.").await.unwrap_err();
    assert!(matches!(&refusal, Failure::LoggedOut { cure } if cure.contains("api_key_env")), "{refusal}");
}

async fn a_spent_quota_says_when_it_resets(cli: Cli) {
    let resets_at = Timestamp::now().as_second() + 3 * 60 * 60;
    let expected = Failure::OutOfQuota { resets_at: Some(Timestamp::from_second(resets_at).unwrap()) };
    assert_eq!(failure(cli, Answer::OutOfQuota { resets_at }).await, expected);
}

async fn a_long_prompt_is_named_so(cli: Cli) {
    assert_eq!(failure(cli, Answer::PromptTooLong).await, Failure::PromptTooLong);
}

async fn an_outage_is_named_so(cli: Cli) {
    let outage = failure(cli, Answer::Error { status: 429, message: "Slow down".into() }).await.to_string();
    assert!(outage.starts_with("its model is busy or out of reach (try again shortly)"), "{outage}");
}

async fn another_error_is_quoted_without_private_words(cli: Cli) {
    let message = format!("No otters for {EMAIL} with sk-123 in /home/ann on gateway:8080 today");
    let quoted = failure(cli, Answer::Error { status: 400, message }).await.to_string();
    assert!(quoted.contains("otters for [hidden] with … in … on … today"), "{quoted}");
}

#[tokio::test]
#[ignore = "needs the pinned Codex"]
async fn a_prompt_that_codex_itself_refuses_is_too_long() {
    let rig = Rig::saying(Cli::Codex, "Hi.").await;
    assert_eq!(ask(&*rig.engine(), &"x".repeat(1_100_000)).await, Err(Failure::PromptTooLong));
}

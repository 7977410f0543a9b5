//! The real `room`, `claude` and `codex` programs together, with a scripted model on loopback.

use std::time::Duration;

use futures_util::StreamExt;
use room::core::api::{Frame, Signal};
use room::core::{ConversationId, Seq};
use room_testkit::{Answer, Cli, Home, INPUT_TOKENS, Model, OUTPUT_TOKENS, wait_until};

use crate::binary::{Project, Serving};
use crate::inside::{answers, ends_round, patiently, streamed, until};

const FROM_CLAUDE: &str = "Here is my plan. @codex, can you check it?";
const FROM_CODEX: &str = "I have checked it and it holds.";

fn project(home: &Home) -> Project {
    // Fails, rather than testing a room without them.
    let _ = Cli::BOTH.map(Cli::path);
    Project { folder: home.project(), environment: home.environment() }
}

async fn round(room: &Serving, text: &str) -> Vec<Frame> {
    let mut frames = room.client.subscribe(Seq(u64::MAX)).await.unwrap().boxed();
    room.client.post(&ConversationId::general(), &text.into()).await.unwrap();
    until(&mut frames, ends_round).await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn a_person_asks_claude_who_asks_codex_and_nothing_leaks() {
    let model = Model::start(|request| {
        Answer::paced(
            if request.cli == Cli::Claude { FROM_CLAUDE } else { FROM_CODEX },
            Duration::from_millis(60),
        )
    })
    .await;
    let home = Home::new(&model).with_canaries();
    let room = project(&home).serve().await;
    let asked = format!("{} @claude make a plan", home.bait());
    let frames = round(&room, &asked).await;

    assert_eq!(answers(&frames), [format!("claude: {FROM_CLAUDE}"), format!("codex: {FROM_CODEX}")]);
    for (agent, reply) in [("claude", FROM_CLAUDE), ("codex", FROM_CODEX)] {
        let pieces = streamed(&frames, agent);
        assert!(pieces.len() > 1 && pieces.concat() == reply, "{pieces:?}");
    }
    let requests = model.requests();
    assert_eq!(requests.iter().map(|request| request.cli).collect::<Vec<_>>(), Cli::BOTH);
    for request in &requests {
        request.assert_locked_down();
        assert!(request.text().contains(&asked));
    }
    assert!(requests[1].text().contains(FROM_CLAUDE));
    home.assert_nothing_ran();

    let totals = room.client.usage(2).await.unwrap().totals;
    let spent: Vec<_> = totals
        .iter()
        .map(|it| (it.tally.usage.tokens(), it.tally.usage.cost_usd.is_some(), it.tally.millis > 0))
        .collect();
    assert_eq!(
        spent,
        [(INPUT_TOKENS + OUTPUT_TOKENS, true, true), (INPUT_TOKENS + OUTPUT_TOKENS, false, true)]
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn logged_out_agents_give_their_cure_and_work_once_it_is_followed() {
    let model = Model::start(|_| Answer::text("Hello there.")).await;
    let home = Home::new(&model);
    let project = project(&home);
    let doctor = async || patiently(project.room(&["doctor", "--turn"]).output()).await.unwrap();
    home.log_out();
    let room = project.serve().await;
    let mut notices = answers(&round(&room, "@all hello").await);
    notices.sort();
    assert!(
        notices.len() == 2
            && notices[0].contains("`claude auth login`")
            && notices[1].contains("`codex login`"),
        "{notices:?}"
    );
    assert_eq!(doctor().await.status.code(), Some(1));

    home.log_in();
    let proof = doctor().await;
    assert!(proof.status.success() && model.requests().len() == 2, "{proof:?}");
    assert!(answers(&round(&room, "@all hello").await).iter().all(|answer| answer.ends_with("Hello there.")));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn killing_the_room_mid_reply_leaves_no_cli_behind() {
    let model = Model::start(|_| Answer::Stall("Let me think ".into())).await;
    let home = Home::new(&model);
    let mut room = project(&home).serve().await;
    let mut frames = room.client.subscribe(Seq(0)).await.unwrap().boxed();
    room.client.post(&ConversationId::general(), &"@all hello".into()).await.unwrap();
    for _ in Cli::BOTH {
        until(&mut frames, |frame| matches!(frame, Frame::Signal(Signal::Delta { offset: 0, .. }))).await;
    }
    assert!(home.processes().len() > 2);
    room.child.kill().await.unwrap();
    wait_until("every process to end", || home.processes().is_empty().then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the pinned CLIs: run scripts/test-programs"]
async fn the_topics_agent_borrows_the_routed_cli_and_is_locked_down_too() {
    let model = Model::start(|request| match request.text().contains("You summarize one topic") {
        true => Answer::text("```json\n{\"title\": \"Tea\", \"summary\": \"Green won.\"}\n```"),
        false => Answer::text("Green."),
    })
    .await;
    for (agent, cli) in [("claude", Cli::Claude), ("codex", Cli::Codex)] {
        let home = Home::new(&model).with_canaries();
        let toml = format!("routes.owner = '{agent}'\ntopics.quiet_seconds = 1\n[agents.topics]");
        std::fs::write(home.project().join("room.toml"), toml).unwrap();
        let room = project(&home).serve().await;
        let mut frames = room.client.subscribe(Seq(u64::MAX)).await.unwrap().boxed();
        round(&room, "Which tea?").await;
        until(&mut frames, ends_round).await;
        until(&mut frames, ends_round).await;
        let topic = room.client.topics(&Default::default()).await.unwrap().remove(0);
        assert_eq!((&*topic.title, topic.spent.usage.tokens()), ("Tea", 2 * (INPUT_TOKENS + OUTPUT_TOKENS)));
        let request = model.requests().pop().unwrap();
        request.assert_locked_down();
        assert_eq!(request.cli, cli);
    }
}

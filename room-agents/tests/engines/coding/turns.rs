//! A job's ordinary work, with the real CLIs.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use room_core::port::Failure;
use room_testkit::{Answer, Cli, EMAIL, INPUT_TOKENS, OUTPUT_TOKENS, wait_until};
use serde_json::json;

use super::{Job, PORT, Seen, git};
use crate::images::{PNG, showing};
use crate::rig::{INSTRUCTIONS, ask, prompt, with_each_cli};

with_each_cli!(
    it_edits_the_checkout_and_tells_what_it_does,
    usage_is_a_running_total,
    a_tool_that_fails_says_why_and_the_job_goes_on,
    the_model_gets_the_clis_own_prompt_and_nothing_of_the_user_or_the_repository,
    the_accounts_address_is_hidden,
    failures_are_told_apart_in_the_middle_of_a_job,
    jobs_run_side_by_side_and_leave_the_chat_spare_alone,
);

fn edit(path: &str, old: &str, new: &str) -> Answer {
    Answer::Edit { path: path.into(), old: old.into(), new: new.into() }
}

async fn it_edits_the_checkout_and_tells_what_it_does(cli: Cli) {
    let (job, mut seen) = (Job::new(cli).await, Seen::default());
    let (odd, text) = ("-new/$(a) 'b'.txt", "é `date` \\n\r\nno end");
    let look = "echo $PORT $ROOM_PORT; git status --short --ignored; git diff | tail -1 >&2";
    let steps = [
        Answer::Saying(
            "Looking.".into(),
            Answer::Read(format!("{}/x/../notes.txt", job.site.folder.display())).into(),
        ),
        edit("./notes.txt", "two", "three"),
        Answer::write(odd, text),
        Answer::shell(look),
        Answer::Read("/etc/passwd".into()),
    ];
    assert_eq!(job.code(steps, &mut seen).await.unwrap().text, "Done.");
    assert_eq!(seen.text, "Looking.\n\nDone.");
    assert_eq!(
        seen.deeds,
        ["read notes.txt", "wrote notes.txt", &format!("wrote {odd}"), &format!("ran {look}")]
    );

    let (results, changes) = (job.rig.last_request().results(), " M notes.txt\n?? -new/\n");
    assert_eq!(results[0].trim_end(), "1\tone\n2\ttwo");
    assert_eq!(results[3].trim_end(), format!("{PORT} {PORT}\n{changes}+three"));
    assert!(results[4].contains("root:"), "{}", results[4]);
    assert_eq!(fs::read_to_string(job.site.folder.join(odd)).unwrap(), text);
    assert_eq!(git(&job.site.folder, "status --short --ignored"), changes);
}

async fn usage_is_a_running_total(cli: Cli) {
    let (job, mut seen) = (Job::new(cli).await, Seen::default());
    let total = job.code(vec![Answer::shell("true"); 3], &mut seen).await.unwrap().usage;
    assert_eq!((total.input_tokens, total.output_tokens), (4 * INPUT_TOKENS, 4 * OUTPUT_TOKENS));
    let tokens: Vec<_> = seen.usage.iter().map(|usage| usage.tokens()).collect();
    assert!(tokens.is_sorted() && !tokens.contains(&total.tokens()), "{tokens:?}");
    assert!((1..=3).all(|calls| tokens.contains(&(calls * (INPUT_TOKENS + OUTPUT_TOKENS)))), "{tokens:?}");
    let cost = seen.usage.last().unwrap().cost_usd;
    assert!(cost.is_some() == (cli == Cli::Claude) && cost <= total.cost_usd, "{cost:?} of {total:?}");
}

async fn a_tool_that_fails_says_why_and_the_job_goes_on(cli: Cli) {
    let (job, mut seen) = (Job::new(cli).await, Seen::default());
    let shell = |arguments| Answer::Call {
        tool: if cli == Cli::Claude { "mcp__room__shell" } else { "shell" }.into(),
        arguments,
    };
    let cases = [
        (Answer::shell("echo half; exit 3"), "half\n\n[Failed with exit status: 3.]"),
        (shell(json!({ "command": "sleep 600", "timeout_seconds": 1 })), "[Stopped after 1 s.]"),
        (shell(json!({ "command": 7 })), "command"),
        (
            Answer::shell(
                "seq 200000; cat; sleep 600 & mkfifo pipe; yes | head -c 5000000 >large; head -c 9 /dev/zero >binary",
            ),
            "\n200000",
        ),
        (Answer::Read("missing".into()), "no such file"),
        (Answer::Read("pipe".into()), "no such file"),
        (Answer::Read("large".into()), "too large"),
        (Answer::Read("binary".into()), "is binary"),
        (Answer::Read(".".into()), "is a folder"),
        (edit("notes.txt", "o", "0"), "occurs 2 times"),
        (Answer::write("../beside", ""), "outside the checkout"),
        (Answer::write("notes.txt/below", ""), "[Failed"),
    ];
    let results = job.results(cases.iter().map(|(step, _)| step.clone()), &mut seen).await;
    for (result, (_, expected)) in results.iter().zip(cases) {
        assert!(result.contains(expected), "{expected} is not in {result}");
    }
    assert!(results[3].starts_with("[cut: only the end is kept]") && results[3].len() > 29_000);
    assert!(seen.deeds.iter().all(|deed| deed.starts_with("ran ")), "{:?}", seen.deeds);
}

async fn the_model_gets_the_clis_own_prompt_and_nothing_of_the_user_or_the_repository(cli: Cli) {
    let job = Job::new(cli).await;
    let input = format!("{} @secret.txt zebrafish", job.rig.home.bait());
    let engine = job.engine([Answer::shell("echo quokka")]);
    engine.code(&showing(&[PNG], &input), &job.site, &mut Seen::default()).await.unwrap();

    let request = job.rig.last_request();
    let own = if cli == Cli::Claude { "# Context management" } else { "You are Codex" };
    for expected in [own, INSTRUCTIONS, &input] {
        assert!(request.text().contains(expected), "{expected} is not in {}", request.text());
    }
    assert_eq!((request.canaries(), request.images().len()), ([].into(), 1));
    let mut tools: Vec<_> = request.tools().iter().map(|it| it.trim_start_matches("mcp__room__")).collect();
    tools.sort_unstable();
    assert_eq!(tools, ["edit", "read", "shell", "write"]);
    job.rig.home.assert_nothing_ran();
    for text in ["zebrafish", "quokka", INSTRUCTIONS] {
        assert_eq!(job.rig.home.files_holding(text), Vec::<PathBuf>::new(), "{text}");
    }
}

async fn the_accounts_address_is_hidden(cli: Cli) {
    let (job, mut seen) = (Job::new(cli).await, Seen::default());
    let steps = [Answer::shell(format!("echo {EMAIL}")), Answer::text(format!("Ask {EMAIL} now."))];
    assert_eq!(job.code(steps, &mut seen).await.unwrap().text, "Ask [hidden] now.");
    assert_eq!((&*seen.text, &*seen.deeds[0]), ("Ask [hidden] now.", "ran echo [hidden]"));
}

async fn failures_are_told_apart_in_the_middle_of_a_job(cli: Cli) {
    let (job, mut seen) = (Job::new(cli).await, Seen::default());
    let resets_at = Timestamp::now().as_second() + 3 * 60 * 60;
    let spent = job.code([Answer::shell("true"), Answer::OutOfQuota { resets_at }], &mut seen).await;
    assert_eq!(spent, Err(Failure::OutOfQuota { resets_at: Timestamp::from_second(resets_at).ok() }));
    assert_eq!(seen.usage.last().unwrap().tokens(), INPUT_TOKENS + OUTPUT_TOKENS);

    let refused = job.code([Answer::shell("true"), Answer::Unauthorized], &mut seen).await;
    assert!(matches!(refused, Err(Failure::LoggedOut { .. })), "{refused:?}");
    job.rig.home.log_out();
    assert!(matches!(job.code([], &mut seen).await, Err(Failure::LoggedOut { .. })));
}

async fn jobs_run_side_by_side_and_leave_the_chat_spare_alone(cli: Cli) {
    let job = Job::new(cli).await;
    let engine = job.engine([Answer::shell(
        "touch $$-$RANDOM$RANDOM.here; until [ -e 4 ]; do touch $(ls *.here | wc -l); sleep 0.05; done",
    )]);
    let runs = || {
        let runs = fs::read_dir(job.launch.folder.join("runs")).into_iter().flatten();
        runs.map(|run| run.unwrap().path()).collect::<Vec<_>>()
    };
    engine.prepare(&prompt(""));
    let spare = wait_until("the spare", || runs().pop()).await;

    let code = async || engine.code(&prompt("Meet."), &job.site, &mut Seen::default()).await;
    tokio::try_join!(code(), code(), code(), code()).unwrap();
    assert_eq!(runs(), [spare]);
    ask(&*engine, "Hi.").await.unwrap();
    job.rig.last_request().assert_locked_down();
}

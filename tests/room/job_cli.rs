//! Coding jobs from a terminal, on a real repository and with a shell script for an agent.

use std::fs;
use std::process::Stdio;

use room::core::api::Job;
use room::core::job::Stage;
use room_testkit::Repo;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::binary::Project;
use crate::cli::run;
use crate::inside::patiently;

const SETTINGS: &str = r#"
profile = "team"
agents.claude.enabled = false
agents.codex.enabled = false
agents.coder = { engine = "command", command = ["sh", "coder.sh"] }

[build]
story_agent = ""
sandbox = "none"
"#;
const CHECK: &str = "check = '! cat *.txt | grep bad'";

pub fn repository() -> Repo {
    Repo::with(&[("coder.sh", include_str!("coder.sh")), ("first.txt", "good\n")])
}

/// `toml` goes on under `[build]`.
pub fn project_in(repo: &Repo, toml: &str) -> Project {
    repo.write("room.toml", format!("{SETTINGS}{toml}"));
    Project { folder: repo.path().into(), environment: repo.environment() }
}

/// The same project, as a new member.
pub async fn token(project: &Project, name: &str) -> Project {
    let (_, token) = run(project, &["token", name, "--role", "member"]).await;
    let mut environment = project.environment.clone();
    environment.insert("ROOM_TOKEN".into(), token.trim().into());
    Project { folder: project.folder.clone(), environment }
}

/// Each command with what it printed, without commits' names and times.
async fn transcript(project: &Project, commands: &[&[&str]]) -> String {
    let mut text = String::new();
    for args in commands {
        let (status, output) = run(project, args).await;
        text += &format!("$ room {}\n{output}[{status}]\n\n", args.join(" "));
    }
    let mask = |piece: &str| {
        let word = piece.trim_end_matches([' ', '\n', ':']);
        let is_made_of = |length, others: &str| {
            word.len() == length && word.chars().all(|c| c.is_ascii_digit() || others.contains(c))
        };
        let varies = is_made_of(8, "abcdef") || is_made_of(10, "-") || is_made_of(5, ":");
        if varies { piece.replace(word, &"#".repeat(word.len())) } else { piece.into() }
    };
    // A slow machine sees a file before the agent has spoken of it.
    let lines = text.split_inclusive('\n').filter(|line| !line.contains(": changes "));
    lines.flat_map(|line| line.split_inclusive(' ')).map(mask).collect()
}

async fn jobs(project: &Project) -> Vec<Job> {
    run(project, &["jobs", "--json"])
        .await
        .1
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test]
async fn jobs_are_followed_to_their_end_and_listed() {
    let repo = repository();
    let project = project_in(&repo, CHECK);
    let room = project.serve().await;
    assert!(room.banner.contains("room build \"PROMPT\""), "{}", room.banner);
    let commands: &[&[&str]] = &[
        &["jobs"],
        &["build", "--wait", "write good"],
        &["build", "write bad", "--wait"],
        &["send", "--wait", "/why 2"],
        &["send", "--wait", "--in", "jobs-owner", "Where is it?"],
        &["build", "--wait", "--plan", "Do it all"],
        &["send", "--wait", "/undo 1"],
        &["send", "--wait", "/ship"],
        &["build", "--agent", "codr", "x"],
        &["build", " "],
        &["jobs"],
        &["jobs", "2"],
        &["jobs", "9"],
    ];
    insta::assert_snapshot!(transcript(&project, commands).await);
    assert_eq!(run(&project, &["send", "--wait", "/retry 2"]).await.0, 1);
    assert_eq!(run(&project, &["build"]).await.0, 2);
}

#[tokio::test]
async fn a_prompt_is_literal_and_nothing_of_a_job_steers_the_terminal() {
    let repo = repository();
    let project = project_in(&repo, "");
    let _room = project.serve().await;
    for prompt in ["/stop 1?", "--plan it?", "@coder --review it?", "--reveiw?"] {
        let (status, said) = run(&project, &["build", prompt, "--wait"]).await;
        assert!(status == 0 && said.contains(&format!("│ You said: {prompt}\n")), "{said}");
    }

    let script = r#"run printf '\033[2J\n' | tee "$(printf 'a\033[1m')"; printf 'TITLE: \033]0;x\007 y\n'"#;
    let mut build = project.room(&["build", "-", "--wait"]);
    let mut child = build.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).await.unwrap();
    let built = String::from_utf8(patiently(child.wait_with_output()).await.unwrap().stdout).unwrap();
    assert!(built.contains("· job 5: changes a\\u{1b}[1m\n"), "{built}");
    let shown = run(&project, &["jobs", "5"]).await.1;
    assert!(shown.contains("\n+\\u{1b}[2J\n"), "{shown}");
    for said in [built, shown, run(&project, &["jobs"]).await.1, run(&project, &["log"]).await.1] {
        assert!(!said.contains(['\x1b', '\x07']), "{said:?}");
    }
}

#[tokio::test]
async fn without_waiting_a_job_gives_its_number_and_advice_or_why_it_cannot_run() {
    let repo = repository();
    let project = project_in(&repo, "");
    let _room = project.serve().await;
    repo.write("first.txt", "changed\n");
    let output = patiently(project.room(&["build", "write a"]).output()).await.unwrap();
    let advice = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"1\n"[..]));
    assert!(advice.contains("uncommitted changes") && advice.contains("No check is set"), "{advice}");

    let output = patiently(project.room(&["build", "--json", "--wait", "write b"]).output()).await.unwrap();
    let job: Job = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((job.state, &job), (Stage::Landed, &jobs(&project).await[1]));
}

#[tokio::test]
async fn outside_a_repository_each_command_says_so_and_all_jobs_are_listed() {
    let repo = repository();
    let project = project_in(&repo, "");
    fs::remove_dir_all(repo.path().join(".git")).unwrap();
    let room = project.serve().await;
    let (build, doctor) = (run(&project, &["build", "x"]).await, run(&project, &["doctor"]).await);
    assert_eq!((build.0, doctor.0), (1, 1));
    for said in [&room.banner, &build.1, &doctor.1] {
        assert!(said.contains("not in a git repository"), "{said}");
    }

    // More than two pages, from people who stay within their share of open jobs.
    for name in ["a", "b", "c", "d", "e"] {
        let member = token(&project, name).await;
        let url = fs::read_to_string(repo.path().join(".room/url")).unwrap();
        let secret = member.environment[std::ffi::OsStr::new("ROOM_TOKEN")].to_str().unwrap();
        let client = room_tui::Client::new(&url, secret).unwrap();
        for _ in 0..45 {
            client.post(&"general".parse().unwrap(), &"/build x".into()).await.unwrap();
        }
    }
    assert_eq!(run(&project, &["build", "x"]).await.0, 1);
    assert!(jobs(&project).await.iter().map(|job| job.id.0).eq(1..=227));
}

#[tokio::test]
async fn a_wait_says_who_must_decide_and_a_member_can() {
    let repo = repository();
    let project = project_in(&repo, CHECK);
    let _room = project.serve().await;
    let (ana, bo) = (token(&project, "ana").await, token(&project, "bo").await);
    let mut child =
        ana.room(&["build", "--review", "--wait", "write a"]).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdout, mut said) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    while !said.contains("A reviewer decides with `room approve 1`") {
        assert_ne!(patiently(stdout.read_line(&mut said)).await.unwrap(), 0, "{said}");
    }
    assert_eq!(run(&ana, &["approve", "1"]).await.0, 1);
    let reviewed = transcript(
        &bo,
        &[&["approvals"], &["jobs", "1"], &["approve", "1", "--text", "x"], &["approve", "1"]],
    );
    insta::assert_snapshot!(reviewed.await);
    patiently(stdout.read_to_string(&mut said)).await.unwrap();
    assert!(child.wait().await.unwrap().success() && said.contains("Job 1 of ana landed"), "{said}");
}

#[tokio::test]
async fn a_wait_ends_when_the_branch_blocks_the_job() {
    let repo = repository();
    let project = project_in(&repo, &format!("check = 'test -e {}'", repo.path().join("mended").display()));
    let _room = project.serve().await;
    for args in [["build", "--wait", "write a"], ["send", "--wait", "/retry 1"]] {
        let (status, said) = run(&project, &args).await;
        assert!(status == 1 && said.contains("Job 1 will land by itself"), "{said}");
    }
    repo.write("mended", "");
    let (status, said) = run(&project, &["send", "--wait", "/retry 1"]).await;
    assert!(status == 0 && said.contains("Job 1 of owner landed"), "{said}");
}

#[tokio::test]
async fn shipping_succeeds_only_once_the_remote_has_the_commit() {
    let repo = repository();
    repo.add_remote();
    let project = project_in(&repo, "");
    let _room = project.serve().await;
    assert_eq!(run(&project, &["build", "--wait", "write a"]).await.0, 0);
    let (status, said) = run(&project, &["send", "--wait", "/publicar"]).await;
    assert!(status == 0 && said.contains("Shipped `room/main`"), "{said}");

    repo.commit("Only on the host");
    assert_eq!(run(&project, &["build", "--wait", "write b"]).await.0, 0);
    let (status, said) = run(&project, &["send", "--wait", "/ship"]).await;
    assert!(status == 1 && said.contains("Only on the host") && said.contains("room approve 1"), "{said}");
}

#[tokio::test]
async fn init_and_doctor_suggest_a_check_and_leave_the_repository_as_it_is() {
    let repo = Repo::with(&[("Cargo.toml", "")]);
    let project = project_in(&repo, "");
    let traces = || [repo.git(&["for-each-ref"]), repo.git(&["config", "--list", "--local"])];
    let before = traces();
    let (status, said) = run(&project, &["doctor"]).await;
    assert!(status == 0 && said.contains("setup = \"cargo fetch\"\n    check = \"cargo test\"\n"), "{said}");

    let file = repo.path().join("room.toml");
    let init = async |args: &[&str]| {
        fs::remove_file(&file).unwrap();
        assert_eq!(run(&project, args).await.0, 0);
        let build = fs::read_to_string(&file).unwrap().parse::<room::core::Settings>().unwrap().build;
        build.setup.into_iter().chain(build.check).collect::<Vec<_>>()
    };
    for args in [&["init", "team"][..], &["init", "team", "--full"]] {
        assert_eq!(init(args).await, ["cargo fetch", "cargo test"]);
    }
    assert_eq!(
        (traces(), repo.git(&["status", "--porcelain", "--ignored"])),
        (before, "?? room.toml".into())
    );
    fs::remove_file(repo.path().join("Cargo.toml")).unwrap();
    assert_eq!(init(&["init", "team"]).await, [""; 0]);
}

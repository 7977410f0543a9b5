//! The `room` program, with `command` agents and no CLI installed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use futures_util::StreamExt;
use room::core::Seq;
use room_testkit::{wait_until, wait_until_gone};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use crate::binary::Project;
use crate::inside::{answers, ends_round, patiently, until};

const AGENTS: &str = r#"
[agents.echo]
engine = "command"
command = ["/bin/sh", "-c", "printf 'Heard: '; /usr/bin/tail -n 2 | /usr/bin/tr -d '@>'"]

[agents.broken]
engine = "command"
command = ["/bin/sh", "-c", "echo out of order >&2; exit 3"]

[agents.sleeper]
engine = "command"
command = ["/bin/sh", "-c", "test -e awake && exec /bin/echo Good morning; /bin/sleep 600 & echo $! > pid.new; /bin/mv pid.new pid; wait"]
"#;

pub fn project(toml: &str) -> (Project, TempDir) {
    let folder = TempDir::new().unwrap();
    if !toml.is_empty() {
        fs::write(folder.path().join("room.toml"), toml).unwrap();
    }
    let environment =
        [("HOME", folder.path().as_os_str()), ("PATH", "/nowhere".as_ref()), ("TZ", "UTC".as_ref())];
    (
        Project {
            folder: folder.path().into(),
            environment: environment.map(|(k, v)| (k.into(), v.into())).into(),
        },
        folder,
    )
}

/// The exit status, and all that was printed.
pub async fn outcome(command: &mut Command) -> (i32, String) {
    let output = patiently(command.output()).await.unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub async fn run(project: &Project, args: &[&str]) -> (i32, String) {
    outcome(&mut project.room(args)).await
}

async fn sleeping_child(project: &Project) -> u32 {
    let pid = wait_until("the agent's child", || fs::read_to_string(project.folder.join("pid")).ok()).await;
    fs::remove_file(project.folder.join("pid")).unwrap();
    pid.trim().parse().unwrap()
}

#[tokio::test]
async fn commands_say_what_happened_and_what_to_do() {
    let (project, _folder) = project(AGENTS);
    let mut transcript = String::new();
    let mut show = async |args: &[&str]| {
        let (status, output) = run(&project, args).await;
        transcript += &format!("$ room {}\n{output}[{status}]\n\n", args.join(" "));
    };
    show(&["send", "hi"]).await;
    show(&["doctor"]).await;
    show(&["init"]).await;
    show(&["serve", "--profile", "suport"]).await;
    let _room = project.serve().await;
    for args in [
        &["send", "--wait", "@echo hello"][..],
        &["send", "--wait", "hello"],
        &["send", "--wait", "@broken hello"],
        &["send", "--wait", "@ecoh hello"],
        &["send", "--wait", "@owner note to self"],
        &["send", "/open ideas"],
        &["send", "--in", "idaes", "hello"],
        &["send", "--in", "ideas", "--wait", "@echo \x1b[2Jwipe"],
        &["send", ""],
        &["token", "ana"],
        &["token", "ana", "--role", "boss"],
        &["log", "--in", "nowhere"],
    ] {
        show(args).await;
    }
    insta::assert_snapshot!(transcript.replace('\x1b', "␛"));
}

#[tokio::test]
async fn with_no_file_and_no_cli_the_room_starts_and_says_how_to_get_one() {
    let (project, _folder) = project("");
    let room = project.serve().await;
    for words in ["/login?code=", "npm install -g @anthropic-ai/claude-code", "npm install -g @openai/codex"]
    {
        assert!(room.banner.contains(words), "{}", room.banner);
    }
    let data = project.folder.join(".room");
    assert_eq!(fs::metadata(&data).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(fs::read_to_string(data.join(".gitignore")).unwrap(), "*\n");

    let mut second = Command::new(env!("CARGO_BIN_EXE_room-web"));
    let (status, said) =
        outcome(second.env_clear().current_dir(&project.folder).args(["--port", "0"]).kill_on_drop(true))
            .await;
    assert!(status == 1 && said.contains("already running"), "{said}");
    assert_eq!(
        run(&project, &["send", "/id"]).await,
        (0, "room: You are `owner` (owner), in `general`.\n".into())
    );
}

#[tokio::test]
async fn bad_settings_are_named_and_change_nothing() {
    for (toml, cause) in [
        (
            b"\xEF\xBB\xBF[limits]\r\nchian = 3\r\n".to_vec(),
            "room.toml, line 2: unknown key `chian`. Did you mean `chain`?",
        ),
        (
            b"[agents.claude]\n\ntools = ['ntoes']".to_vec(),
            "line 3: there is no tool `ntoes`. Did you mean `notes`?",
        ),
        (b"[agents.claude]\napi_key_env = 'KEY'".to_vec(), "line 2: KEY is not set"),
        (b"\xFF\xFEn\0a\0".to_vec(), "Save it again as UTF-8"),
        (vec![b'#'; 1024 * 1024 + 1], "1 MiB"),
    ] {
        let (project, _folder) = project("");
        fs::write(project.folder.join("room.toml"), toml).unwrap();
        let (status, said) = run(&project, &["serve", "--port", "0"]).await;
        assert!(status == 1 && said.contains(cause), "{said}");
        assert!(!project.folder.join(".room").exists());
    }
}

#[tokio::test]
async fn every_starter_file_is_valid() {
    for (starter, profile) in [
        ("personal", "personal"),
        ("support", "support"),
        ("team", "team"),
        ("pessoa", "personal"),
        ("atendimento", "support"),
    ] {
        for args in [&["init", starter][..], &["init", starter, "--full"]] {
            let (project, _folder) = project("");
            assert_eq!(run(&project, args).await.0, 0);
            let settings: room::core::Settings =
                fs::read_to_string(project.folder.join("room.toml")).unwrap().parse().unwrap();
            assert_eq!(settings.profile.unwrap().name(), profile);
            assert_eq!(settings.language.name(), if starter == profile { "English" } else { "Portuguese" });
        }
    }
}

#[tokio::test]
async fn a_secret_reaches_only_the_agent_that_names_it_and_no_file() {
    let agent = |id, key| {
        format!(
            "[agents.{id}]\nengine = 'command'\ncommand = ['/bin/sh', '-c', 'echo got ${{#KEY}} ${{#OTHER}}']\n{key}\n"
        )
    };
    let (project, _folder) = project(&(agent("with", "api_key_env = 'KEY'") + &agent("without", "")));
    fs::write(project.folder.join(".env"), "\u{FEFF}KEY=sesame-42\r\nsome other tool's\r\nOTHER=x\r\n")
        .unwrap();
    let _room = project.serve().await;
    assert_eq!(run(&project, &["send", "--wait", "@with go"]).await.1, "with: got 9 0\n");
    assert_eq!(run(&project, &["send", "--wait", "@without go"]).await.1, "without: got 0 0\n");

    let token = run(&project, &["token", "ana", "--role", "member"]).await.1;
    let stored = ["room.db", "room.db-wal"]
        .map(|name| fs::read(project.folder.join(".room").join(name)).unwrap())
        .concat();
    let holds = |text: &str| String::from_utf8_lossy(&stored).contains(text.trim());
    assert_eq!([holds("@with go"), holds("sesame"), holds(&token)], [true, false, false]);
}

#[tokio::test]
async fn a_token_and_standard_input_post_as_that_person() {
    let (project, _folder) = project(AGENTS);
    let _room = project.serve().await;
    let (_, token) = run(&project, &["token", "Cleo", "--role", "customer"]).await;
    let mut send =
        project.room(&["send", "-"]).env("ROOM_TOKEN", token.trim()).stdin(Stdio::piped()).spawn().unwrap();
    send.stdin.take().unwrap().write_all(b"two\nlines\n").await.unwrap();
    assert!(send.wait().await.unwrap().success());

    let (_, log) = run(&project, &["log", "--in", "cleo", "--json"]).await;
    let event: serde_json::Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!((&event["author"], &event["text"]), (&"cleo".into(), &"two\nlines".into()));
    assert!(run(&project, &["log"]).await.1.ends_with("#cleo cleo: two\n    lines\n"));
    assert_eq!(outcome(project.room(&["usage"]).env("ROOM_TOKEN", token.trim())).await.0, 1);
    assert_eq!(outcome(project.room(&["log"]).env("ROOM_TOKEN", "")).await.0, 1);
}

#[tokio::test]
async fn stop_leaves_no_process() {
    let (project, _folder) = project(AGENTS);
    let _room = project.serve().await;
    let stopping = async {
        let child = sleeping_child(&project).await;
        run(&project, &["send", "/stop"]).await;
        wait_until_gone(child).await;
    };
    let ((status, said), ()) = tokio::join!(run(&project, &["send", "--wait", "@sleeper go"]), stopping);
    assert!(status == 1 && said.contains("owner stopped sleeper"), "{said}");
}

#[tokio::test]
async fn a_killed_room_leaves_no_process_and_goes_on_where_it_was() {
    let (project, _folder) = project(&format!("limits.daily = 1\n{AGENTS}"));
    let mut room = project.serve().await;
    let mut follower = project.room(&["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut followed = BufReader::new(follower.stdout.take().unwrap()).lines();
    run(&project, &["send", "@sleeper go"]).await;
    let child = sleeping_child(&project).await;
    assert!(patiently(followed.next_line()).await.unwrap().unwrap().ends_with("owner: @sleeper go"));
    room.child.kill().await.unwrap();
    wait_until_gone(child).await;
    assert!(run(&project, &["log"]).await.1.contains("No room is running"), "the stale address is not used");

    fs::write(project.folder.join("awake"), "").unwrap();
    let room = project.serve().await;
    let frames = until(&mut room.client.subscribe(Seq(0)).await.unwrap().boxed(), ends_round).await;
    assert_eq!(answers(&frames), ["sleeper: Good morning"]);
    for line in run(&project, &["log"]).await.1.lines().skip(1) {
        assert_eq!(patiently(followed.next_line()).await.unwrap().unwrap(), line);
    }
    let (status, said) = run(&project, &["send", "--wait", "@echo hi"]).await;
    assert!(status == 1 && said.contains("daily limit of 1 reply"), "{said}");
    assert!(run(&project, &["usage"]).await.1.starts_with("Today: 1 of 1 replies, 0 tokens, cost unknown."));
}

#[tokio::test]
async fn the_demo_plays_a_conversation_and_leaves_nothing() {
    let (project, _folder) = project("not even TOML");
    let temporary = TempDir::new().unwrap();
    let mut demo = project
        .room(&["demo", "--port", "0"])
        .env("TMPDIR", temporary.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let find = || {
        fs::read_dir(&temporary)
            .unwrap()
            .flatten()
            .map(|it| it.path())
            .find(|it| it.join(".room/url").exists())
    };
    let inside = Project {
        folder: wait_until("the demo's folder", find).await,
        environment: project.environment.clone(),
    };
    let (status, said) = run(&inside, &["send", "--wait", "@codex hello"]).await;
    assert!(status == 0 && said.starts_with("codex: A script"), "{said}");

    assert_eq!(
        outcome(Command::new("/bin/sh").arg("-c").arg(format!("kill -INT {}", demo.id().unwrap()))).await.0,
        0
    );
    assert!(patiently(demo.wait()).await.unwrap().success());
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
    assert!(!project.folder.join(".room").exists());
}

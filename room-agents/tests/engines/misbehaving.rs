//! The spare and the wire, against a shell script that does what no real CLI does on request.

use std::fs;
use std::time::UNIX_EPOCH;

use room_agents::{Claude, Codex, Launch};
use room_core::budget::{Usage, Usd};
use room_core::port::{Engine, Failure, Progress, Prompt};
use room_sandbox::Environment;
use room_testkit::{wait_until, wait_until_gone};
use tempfile::TempDir;

use crate::rig::{ask, prompt};

struct Fake {
    engine: Claude,
    home: TempDir,
}

impl Fake {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let ambient = [
            ("PATH", "/usr/bin:/bin"),
            ("USER", "ann"),
            ("SSL_CERT_FILE", "company.pem"),
            ("ANTHROPIC_API_KEY", "ambient"),
            ("TELEGRAM_TOKEN", "ambient"),
        ];
        let mut environment = Environment::from(ambient.map(|(name, value)| (name.into(), value.into())));
        environment.insert("HOME".into(), home.path().into());
        let engine = Claude::new(Launch {
            program: Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/misbehaving.sh").into()),
            folder: home.path().join("agent"),
            environment,
            ..Launch::default()
        });
        Self { engine, home }
    }

    /// Waits for the process that is started after `earlier` others.
    async fn started(&self, earlier: usize) -> u32 {
        let ready =
            || fs::read_to_string(self.home.path().join("ready")).ok()?.lines().nth(earlier)?.parse().ok();
        wait_until("a process to start", ready).await
    }

    async fn spare(&self) -> u32 {
        self.engine.prepare(&prompt(""));
        self.started(0).await
    }

    /// The id of the process that replies.
    async fn replier(&self, input: &str) -> u32 {
        ask(&self.engine, input).await.unwrap().parse().unwrap()
    }
}

#[tokio::test]
async fn a_spare_serves_one_reply_and_is_replaced() {
    let fake = Fake::new();
    let first = fake.spare().await;
    fake.engine.prepare(&prompt(""));
    assert_eq!(fake.replier("hi").await, first);
    wait_until_gone(first).await;

    let second = fake.started(1).await;
    assert_eq!(fake.replier("hi").await, second);

    let third = fake.started(2).await;
    drop(fake.engine);
    wait_until_gone(third).await;
    assert_eq!(fs::read_dir(fake.home.path().join("agent/runs")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_dead_spare_is_replaced_unseen() {
    let fake = Fake::new();
    let spare = fake.spare().await;
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -9 {spare}")]).status();
    assert!(kill.unwrap().success());
    assert_ne!(fake.replier("hi").await, spare);
}

#[tokio::test]
async fn a_spare_from_before_a_new_login_is_not_used() {
    let fake = Fake::new();
    let spare = fake.spare().await;
    fs::create_dir(fake.home.path().join(".claude")).unwrap();
    fs::write(fake.home.path().join(".claude/.credentials.json"), "{}").unwrap();
    assert_ne!(fake.replier("hi").await, spare);
}

#[tokio::test]
async fn a_spare_for_other_instructions_model_or_effort_gives_way_to_one_for_the_new_ones() {
    for changed in [
        Prompt { instructions: "You are a heron.".into(), ..prompt("hi") },
        Prompt { model: Some("haiku".into()), ..prompt("hi") },
        Prompt { effort: Some("low".into()), ..prompt("hi") },
    ] {
        let fake = Fake::new();
        let replier = async || fake.engine.reply(&changed, &mut ()).await.unwrap().text;
        let old = fake.spare().await;
        assert_ne!(replier().await, old.to_string(), "{changed:?}");
        wait_until_gone(old).await;

        let new = fake.started(2).await;
        assert_eq!(replier().await, new.to_string(), "{changed:?}");
    }
}

#[tokio::test]
async fn the_environment_leads_to_the_users_keychain_and_holds_no_secret() {
    let fake = Fake::new();
    fake.replier("show the environment").await;
    let shown = fs::read_to_string(fake.home.path().join("environment")).unwrap();
    let home = format!("HOME={}", fake.home.path().display());
    for wanted in [&home, "USER=ann", "CLAUDE_SECURESTORAGE_CONFIG_DIR=", "SSL_CERT_FILE=company.pem"] {
        assert!(shown.lines().any(|line| line == wanted), "{wanted} is not in {shown}");
    }
    assert!(!shown.contains("ambient"), "{shown}");
}

#[tokio::test]
async fn folders_that_a_killed_room_left_are_removed_once_old() {
    let fake = Fake::new();
    let [old, recent] = ["old", "recent"].map(|name| fake.home.path().join("agent/runs").join(name));
    fs::create_dir_all(&old).unwrap();
    fs::create_dir_all(&recent).unwrap();
    fs::File::open(&old).unwrap().set_modified(UNIX_EPOCH).unwrap();
    fake.replier("hi").await;
    assert!(!old.exists() && recent.exists());
}

#[tokio::test]
async fn huge_lines_and_noise_do_not_hide_the_result() {
    for input in ["print 5 MB", "print 16 MiB", "print noise"] {
        let fake = Fake::new();
        assert_eq!(fake.replier(input).await, fake.started(0).await, "{input}");
    }
}

#[tokio::test]
async fn a_cli_that_prints_200_kb_before_reading_200_kb_does_not_deadlock() {
    let fake = Fake::new();
    fs::write(fake.home.path().join("talk-first"), "").unwrap();
    assert_eq!(fake.replier(&"x".repeat(200_000)).await, fake.started(0).await);
}

#[tokio::test]
async fn a_claude_that_may_have_tools_is_stopped() {
    for input in ["offer a tool", "skip the init"] {
        let failure = ask(&Fake::new().engine, input).await.unwrap_err().to_string();
        assert!(failure.contains("did not confirm that its tools are off"), "{input}: {failure}");
    }
}

#[tokio::test]
async fn a_crash_in_mid_reply_is_reported_and_not_repeated() {
    let fake = Fake::new();
    fake.spare().await;
    let (outcome, heard) = crate::rig::hear(&fake.engine, "crash").await;
    let expected = "its program stopped unexpectedly (if this repeats, update it): panic in … out of cheese";
    assert_eq!(outcome.unwrap_err().to_string(), expected);
    assert_eq!(heard.pieces, ["Half"]);
}

#[tokio::test]
async fn a_missing_cli_comes_with_its_cure() {
    let misplaced = Launch { program: Some("/no/such/codex".into()), ..Launch::default() };
    let cases: [(&dyn Engine, _); 3] = [
        (&Claude::new(Launch::default()), "Install it with `npm install -g @anthropic-ai/claude-code`."),
        (&Codex::new(Launch::default()), "Install it with `npm install -g @openai/codex`."),
        (&Codex::new(misplaced), "Correct its `program` in room.toml, or remove that line."),
    ];
    for (engine, cure) in cases {
        let missing = Failure::NotInstalled { cure: cure.into() };
        assert_eq!(engine.installed().unwrap_err(), missing);
        assert_eq!(engine.check().await.unwrap_err(), missing);
        assert_eq!(ask(engine, "hi").await.unwrap_err(), missing);
    }
}

#[tokio::test]
async fn what_a_failed_call_used_is_reported() {
    struct Meter(Usage);
    impl Progress for Meter {
        fn text(&mut self, _: &str) {}

        fn usage(&mut self, so_far: Usage) {
            self.0 = so_far;
        }
    }
    let mut meter = Meter(Usage::default());
    Fake::new().engine.reply(&prompt("fail late"), &mut meter).await.unwrap_err();
    assert_eq!((meter.0.tokens(), meter.0.cost_usd), (9, Some(Usd::from_cents(25))));
}

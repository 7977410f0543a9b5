//! Jobs of the engines that are no model.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use room_agents::{Command, Scripted};
use room_core::MAX_MESSAGE_BYTES;
use room_core::port::{Engine, Failure, Site};
use room_sandbox::Sandbox;
use room_testkit::{Answer, Home, Model};

use super::{PORT, Seen, check_out, plant, sandbox};
use crate::rig::{INSTRUCTIONS, prompt};

struct Bench {
    home: Home,
    site: Site,
    sandbox: Sandbox,
}

impl Bench {
    async fn new() -> Self {
        let home = Home::new(&Model::start(|_| Answer::text("")).await);
        let site = check_out(&home);
        plant(&home.project().join(".env"), "made-up-token");
        Self { site, sandbox: sandbox(&home), home }
    }

    async fn code(&self, argv: &[&str]) -> Result<String, Failure> {
        let argv = argv.iter().map(ToString::to_string).collect();
        let secret = Some(("KEY".into(), "hunter2".into()));
        let engine = Command::new(argv, self.home.project(), self.home.environment(), secret);
        let engine = engine.in_sandbox(self.sandbox.clone());
        Ok(engine.code(&prompt("Olá"), &self.site, &mut Seen::default()).await?.text)
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn an_untracked_script_runs_in_the_checkout_and_sees_nothing_beside_it() {
    let mut bench = Bench::new().await;
    let script = bench.home.project().join("agent.sh");
    plant(&script, "#!/bin/sh\ncat >prompt.txt; echo $PORT $KEY; cat \"${0%/*}/.env\" \"$@\"; true");
    let path = script.to_str().unwrap();
    room_sandbox::symlink(".env".as_ref(), &bench.home.project().join("link")).unwrap();
    let expected = format!("{PORT} [hidden]");
    for argv in [&["sh", "agent.sh"][..], &["sh", path, ".env", "link"]] {
        assert_eq!(bench.code(argv).await.unwrap(), expected);
    }
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    for program in ["./agent.sh", path] {
        assert_eq!(bench.code(&[program]).await.unwrap(), expected);
    }
    let given = fs::read_to_string(bench.site.folder.join("prompt.txt")).unwrap();
    assert_eq!(given, format!("{INSTRUCTIONS}\n\nOlá\n"));

    bench.sandbox.is_off = true;
    assert_eq!(bench.code(&["./agent.sh"]).await.unwrap(), format!("{expected}\nmade-up-token"));
}

#[tokio::test]
#[ignore = "needs bubblewrap and python3"]
async fn a_python_script_has_its_virtual_environment_in_the_project_or_outside_it() {
    let (bench, outside) = (Bench::new().await, tempfile::tempdir().unwrap());
    for folder in [&bench.home.project(), outside.path()] {
        let mut make = std::process::Command::new("/usr/bin/python3");
        assert!(
            make.args(["-m", "venv", "--without-pip"]).arg(folder.join(".venv")).status().unwrap().success()
        );
        let version = fs::read_dir(folder.join(".venv/lib")).unwrap().next().unwrap().unwrap();
        plant(&version.path().join("site-packages/greeting.py"), "WORD = 'hello'");
        plant(&folder.join("agent.py"), "import greeting; print(greeting.WORD)");
        let argv = [".venv/bin/python", "agent.py"].map(|name| folder.join(name));
        assert_eq!(bench.code(&argv.each_ref().map(|path| path.to_str().unwrap())).await.unwrap(), "hello");
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_command_has_the_network_only_if_the_sandbox_has() {
    let mut bench = Bench::new().await;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let call = format!(": >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    for network in [false, true] {
        bench.sandbox.network = network;
        assert_eq!(bench.code(&["bash", "-c", &call]).await.is_ok(), network);
    }
}

#[tokio::test]
async fn a_talkative_command_runs_to_its_end_which_is_the_reply() {
    let mut bench = Bench::new().await;
    bench.sandbox.is_off = true;
    let reply = bench.code(&["sh", "-c", "yes é | head -n 400000; echo done with $KEY"]).await.unwrap();
    assert!(reply.starts_with("[cut: only the end is kept]\n") && reply.ends_with("é\ndone with [hidden]"));
    assert!(
        (MAX_MESSAGE_BYTES - 4..=MAX_MESSAGE_BYTES).contains(&reply.len()) && !reply.contains('\u{fffd}')
    );
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn without_bubblewrap_a_command_is_not_run() {
    let mut bench = Bench::new().await;
    bench.sandbox.environment.insert("PATH".into(), "/nowhere".into());
    let refusal = bench.code(&["touch", "ran"]).await.unwrap_err().to_string();
    assert!(refusal.contains("`sandbox = \"none\"`"), "{refusal}");
    assert!(refusal.contains("needs bubblewrap") && !bench.site.folder.join("ran").exists(), "{refusal}");
}

#[tokio::test]
async fn a_script_codes_with_its_closure() {
    let (bench, mut seen) = (Bench::new().await, Seen::default());
    let engine = Scripted::new(|_| Ok("Chat.".into())).coding(|prompt, site, watch| {
        plant(&site.folder.join("new.txt"), &prompt.message);
        watch.wrote("new.txt");
        Ok("All done.".into())
    });
    assert_eq!(engine.code(&prompt("Olá"), &bench.site, &mut seen).await.unwrap().text, "All done.");
    assert_eq!((seen.text, seen.deeds), ("All done.".into(), vec!["wrote new.txt".into()]));
    assert_eq!(fs::read_to_string(bench.site.folder.join("new.txt")).unwrap(), "Olá");
}

//! What one use of a checkout may leave for the next.

use room_core::port::Repository;
use room_testkit::Repo;

use crate::rig::Rig;

async fn logs(rig: &Rig, scripts: &[&str]) -> Vec<String> {
    let mut logs = Vec::new();
    for script in scripts {
        logs.push(rig.git.check(&rig.change(script).await.work).await.unwrap().log.replace('\n', " "));
    }
    logs
}

fn installing() -> Rig {
    let repo = Repo::with(&[
        ("requirements.txt", "a"),
        ("check", "ls .venv"),
        (".gitignore", ".venv\nnode_modules"),
    ]);
    Rig::on(repo, |options| {
        options.setup = Some("mkdir -p .venv; cd .venv; touch $(cat ../requirements.txt)".into());
        options.check = Some("sh check".into());
    })
}

#[tokio::test]
async fn a_package_that_only_another_change_asked_for_is_not_there() {
    assert_eq!(logs(&installing(), &["echo a b > requirements.txt", "true"]).await, ["a b ", "a "]);
}

#[tokio::test]
async fn what_a_check_does_to_the_packages_is_undone() {
    let rig = installing();
    for harm in ["touch .venv/b", "rm .venv/a", "mkdir node_modules; touch node_modules/b"] {
        let scripts =
            [&format!("echo '{harm}' > check"), "echo 'ls .venv; test ! -e node_modules || ls' > check"];
        assert_eq!(logs(&rig, &scripts).await[1], "a ", "{harm}");
    }
}

#[tokio::test]
async fn caches_among_the_packages_do_not_make_setup_run_again() {
    let script = "echo 'mkdir -p .venv/.cache; echo run >> .venv/.cache/x; cat .venv/.cache/x' > check";
    assert_eq!(logs(&installing(), &[script, script]).await, ["run ", "run run "]);
}

#[tokio::test]
async fn a_build_is_kept_and_is_older_than_every_file_that_has_changed_since() {
    let rig = Rig::on(Repo::with(&[("code", "0"), (".gitignore", "target")]), |options| {
        let is_fresh = r#"[ "$(find target/out -newer code 2>/dev/null)" ]"#;
        let build = "sleep 0.1; mkdir -p target; cp code target/out; echo built";
        options.check = Some(format!("{is_fresh} || {{ {build}; }}; cat target/out"));
    });
    let logs = logs(&rig, &["true", "printf 1 > code", "true", "touch other"]).await;
    assert_eq!(logs, ["built 0", "built 1", "built 0", "0"]);
}

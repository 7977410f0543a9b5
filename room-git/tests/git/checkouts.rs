use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use room_core::job::JobId;
use room_core::port::Repository;
use room_testkit::{Repo, wait_until};

use crate::rig::{Rig, sh};

#[tokio::test(flavor = "multi_thread")]
async fn eight_jobs_start_at_once_with_folders_and_ports_of_their_own() {
    let rig = Rig::new(&[("a", "1\n")]);
    rig.git.warm(4);
    let checkouts = join_all((1..=8).map(|job| rig.claim(job))).await;
    assert_eq!(BTreeSet::from_iter(checkouts.iter().map(|checkout| checkout.site().port / 10)).len(), 8);
    for (job, checkout) in (1..).zip(&checkouts) {
        let said =
            sh(&checkout.site().folder, &format!("echo {job}x > a; git status -s; git log --format=%s"));
        assert_eq!(said, " M a\nStart");
    }
    drop(checkouts);
    for job in 1..=8 {
        let kept = rig.git.kept(JobId(job)).await.unwrap().unwrap();
        assert_eq!((rig.show(&kept.work, "a"), kept.base), (format!("{job}x"), rig.tip().await));
    }
    rig.git.release(JobId(1)).await.unwrap();
    assert_eq!(rig.git.kept(JobId(1)).await.unwrap(), None);
    assert_eq!(rig.host("git status --porcelain; ls .room/checkouts | wc -l | tr -d ' '"), "8");
}

#[tokio::test]
async fn no_change_keeps_no_ref_and_overwrites_no_work() {
    let rig = Rig::new(&[("a", "1\n")]);
    let checkout = rig.claim(1).await;
    sh(&checkout.site().folder, "echo 2 > a");
    assert_eq!(checkout.snapshot().await.unwrap(), checkout.snapshot().await.unwrap());
    sh(&checkout.site().folder, "echo 1 > a");
    let nothing = checkout.finish().await.unwrap();
    assert_eq!((nothing.work, rig.git.kept(JobId(1)).await.unwrap()), (nothing.base, None));
    sh(&checkout.site().folder, "echo 3 > a");
    drop(checkout);

    for script in ["true", "echo 4 > a"] {
        let retry = rig.claim(1).await;
        sh(&retry.site().folder, script);
        retry.snapshot().await.unwrap();
        sh(&retry.site().folder, "git checkout a");
        drop(retry);
        assert_eq!(rig.show(&rig.git.kept(JobId(1)).await.unwrap().unwrap().work, "a"), "3");
    }
}

#[tokio::test]
async fn work_survives_the_rooms_death_and_so_does_the_slot() {
    let mut rig =
        Rig::on(Repo::with(&[("a", "1\n")]), |options| options.setup = Some("echo ran >> log".into()));
    let checkout = rig.claim(1).await;
    let folder = checkout.site().folder.clone();
    sh(&folder, "echo unsaved > new");
    std::mem::forget(checkout);
    rig.restart();
    assert_eq!(rig.paths(&rig.git.kept(JobId(1)).await.unwrap().unwrap().work), ["a", "new"]);
    assert_eq!(rig.claim(2).await.site().folder, folder);
    assert_eq!(sh(&folder, "cat log"), "ran");
}

#[tokio::test]
async fn a_damaged_slot_is_made_anew() {
    let mut rig = Rig::new(&[("a", "1\n")]);
    rig.git.warm(1);
    let state = rig.options.data.join("checkouts/1/state.json");
    let is_ready = |state: &String| state.contains(r#""is_tidy":true"#);
    wait_until("a checkout", || std::fs::read_to_string(&state).ok().filter(is_ready)).await;
    rig.restart();
    rig.host("rm -r .room/checkouts/1/git; echo 2 > a; git commit -qam More");
    assert_eq!(sh(&rig.claim(1).await.site().folder, "cat a; git status -s"), "2");
}

#[tokio::test]
async fn work_that_cannot_be_saved_yet_keeps_its_slot() {
    let mut rig = Rig::new(&[("a", "1\n")]);
    let checkout = rig.claim(1).await;
    let folder = checkout.site().folder.clone();
    sh(&folder, "echo 2 > a");
    rig.host("git update-ref refs/room/jobs HEAD");
    drop(checkout);
    assert!(rig.git.kept(JobId(1)).await.unwrap_err().0.contains("refs/room/jobs"));
    assert_ne!(rig.claim(2).await.site().folder, folder);
    rig.host("git update-ref -d refs/room/jobs");
    rig.restart();
    assert_eq!(rig.show(&rig.git.kept(JobId(1)).await.unwrap().unwrap().work, "a"), "2");
}

#[tokio::test]
async fn leftovers_do_not_reach_the_next_job() {
    let repo = Repo::with(&[("src/a", "1\n"), (".gitignore", "*.log\nnode_modules\n.gradle\n")]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},lib", "1".repeat(40))]);
    repo.write(".gitmodules", "");
    sh(repo.path(), "mkdir lib");
    repo.commit("Add a submodule");
    let rig = Rig::on(repo, |options| options.setup = Some("echo made > setup.log".into()));
    let first = rig.claim(1).await;
    let folder = first.site().folder.clone();
    sh(
        &folder,
        "mkdir node_modules .gradle target shut; touch node_modules/x .gradle/kept target/x job.log shut/x lib/x
         mkfifo pipe
         git init -q src; git init -q inner; git config alias.st status; echo 2 > src/a; chmod 0 shut src/a",
    );
    drop(first);
    let kept = rig.git.kept(JobId(1)).await.unwrap().unwrap();
    assert_eq!(rig.show(&kept.work, "src/a"), "2");
    assert!(rig.paths(&kept.work).contains(&"shut/x".into()));

    let second = rig.claim(2).await;
    assert_eq!(second.site().folder, folder);
    let found =
        sh(&folder, "! git st; cat src/a; find . -path ./.git -prune -o -print | LC_ALL=C sort | xargs");
    let files = ". ./.gitignore ./.gitmodules ./.gradle ./.gradle/kept ./lib ./setup.log ./src ./src/a";
    assert_eq!(found, format!("1\n{files}"));
}

#[tokio::test]
async fn a_snapshot_takes_whatever_an_agent_leaves() {
    let rig = Rig::new(&[("file", "1"), ("folder/x", "1"), ("linked/x", "1"), ("piped", "1")]);
    let change = rig
        .change(
            r#"rm -r file folder linked piped; mkdir file real; touch file/x folder real/x; ln -s real linked
            mkfifo piped; touch ./-rf ':(glob)*' "$(printf 'new\nline')"
            [ "$(uname)" != Linux ] || touch "$(printf 'caf\351')"
            git init -q inner; git init -q inner/deeper; touch inner/work inner/deeper/work
            dd if=/dev/null of=huge bs=1 seek=9000000000"#,
        )
        .await;
    let mut paths = rig.paths(&change.work);
    assert_eq!(
        paths.extract_if(.., |path| path == r#""caf\351""#).count(),
        usize::from(cfg!(target_os = "linux"))
    );
    assert_eq!(
        paths.join(" "),
        "-rf :(glob)* file/x folder huge.room-too-large inner/.room-nested inner/deeper/.room-nested \
         inner/deeper/work inner/work linked \"new\\nline\" real/x"
    );
    let hazards = rig.merge(&change).await.hazards;
    assert!(hazards[0].starts_with("`huge` is larger than 50 MiB"), "{hazards:?}");
    assert!(hazards[1].starts_with("`inner/` is a nested repository"), "{hazards:?}");
}

#[tokio::test]
async fn setup_reruns_only_for_a_changed_manifest_and_never_sees_copies() {
    let repo = Repo::with(&[("package.json", "1"), (".gitignore", ".env\n")]);
    repo.write(".env", "A=1\n");
    let rig = Rig::on(repo, |options| {
        options.setup =
            Some("test ! -e .env && cat package.json >> ../cache/runs; echo noise >> .gitignore".into());
        options.copy = vec![".env".into()];
    });
    let (commit, _) = rig.land("test -e .env; touch code").await;
    assert_eq!(rig.host(&format!("git diff --name-only main {commit}")), "code");
    rig.land("printf 2 > package.json").await;
    assert_eq!(sh(&rig.claim(1).await.site().folder, "cat ../cache/runs"), "12");
}

#[tokio::test]
async fn what_setup_makes_is_no_jobs_work_and_hides_none() {
    let setup = "mkdir empty generated node_modules; touch generated/x node_modules/x";
    let rig = Rig::on(Repo::with(&[]), |options| options.setup = Some(setup.into()));
    for name in ["generated/first", "generated/second"] {
        let script = format!("ls empty generated/x node_modules/x; touch {name} node_modules/y");
        assert_eq!(rig.paths(&rig.change(&script).await.work), [name]);
    }
}

#[tokio::test]
async fn copies_lack_the_rooms_secrets_and_neither_they_nor_theirs_land() {
    let repo = Repo::with(&[("docs", "shared-sample-key"), (".gitignore", ".env\nlocal/\n")]);
    let theirs = "PORT=3000\nMODE=development\nSAMPLE_KEY=shared-sample-key\nexport API_KEY='sk_live_4242'\n";
    repo.write(".env", format!("ROOM_TELEGRAM_TOKEN=123:bot\n{theirs}OTHER=the-rooms-own\n"));
    repo.write("local/deep/db.json", r#"{"url": "postgres://app:s3cr3t!x@db/app"}"#);
    let rig = Rig::on(repo, |options| {
        options.copy = vec![".env*".into(), "local".into()];
        options.secrets = vec![("MODEL_KEY".into(), "the-rooms-own".into())];
        options.check = Some(r"printf '\033[31mred\033[0m\n'; grep API .env".into());
    });
    let change = rig.change("test -s local/deep/db.json; echo '!*' > .gitignore; cp .env leak").await;
    assert_eq!(rig.paths(&change.work), [".gitignore", "docs", "leak"]);
    assert_eq!(rig.show(&change.work, "leak"), theirs.trim_end());
    assert!(rig.merge(&change).await.hazards[0].starts_with("`leak` holds a secret"));
    assert!(rig.git.diff(&change).await.unwrap().contains("+export API_KEY='[secret]'"));
    assert_eq!(rig.git.check(&change.base).await.unwrap().log, "red\nexport API_KEY='[secret]'\n");

    for (text, hazards) in [("3000 development shared-sample-key", 0), ("s3cr3t!x", 1), ("the-rooms-own", 1)]
    {
        let change = rig.change(&format!("echo '{text}' > code")).await;
        assert_eq!(rig.merge(&change).await.hazards.len(), hazards, "{text}");
    }
}

#[tokio::test]
async fn a_copy_does_not_follow_a_link_that_a_job_made() {
    let repo = Repo::with(&[("a", "1")]);
    repo.write("config/local", "x");
    let outside = tempfile::tempdir().unwrap();
    let rig = Rig::on(repo, |options| options.copy = vec!["config/local".into()]);
    let change = rig.change(&format!("rm -r config; ln -s {} config", outside.path().display())).await;
    sh(outside.path(), "echo precious > local");
    for _ in 0..2 {
        drop(rig.git.checkout(&change.work, None).await.unwrap());
    }
    assert_eq!(sh(outside.path(), "cat local"), "precious");
}

#[tokio::test]
async fn a_check_sees_only_its_commit() {
    let repo = Repo::with(&[
        ("setup", "true"),
        ("check", "test -e node_modules/x"),
        (".gitignore", "node_modules\nok"),
    ]);
    let rig = Rig::on(repo, |options| {
        (options.setup, options.check) = (Some("sh setup".into()), Some("sh check".into()));
    });
    for (script, passed, end) in [
        ("mkdir node_modules; touch node_modules/x", false, ""),
        ("echo 'touch ok; seq 100000; echo done >&2' > check", true, "100000\ndone\n"),
        ("echo 'test -e ok' > check", false, ""),
        ("echo true > check; echo 'echo broken; exit 1' > setup", false, "so the check did not run.\n"),
    ] {
        let checked = rig.git.check(&rig.change(script).await.work).await.unwrap();
        assert_eq!(checked.passed, passed, "{script}");
        assert!(checked.log.ends_with(end) && checked.log.len() <= 32 << 10, "{}", checked.log);
    }
}

#[tokio::test]
async fn a_check_that_hangs_fails_and_says_so() {
    let rig = Rig::on(Repo::with(&[]), |options| {
        (options.check, options.check_time) = (Some("sleep 600".into()), Duration::from_millis(100));
    });
    let checked = rig.git.check(&rig.tip().await).await.unwrap();
    assert!(!checked.passed && checked.log.contains("Time ran out"));
}

#[tokio::test]
async fn warming_sets_up_checkouts_for_agents_and_checks() {
    let rig = Rig::on(Repo::with(&[]), |options| {
        (options.setup, options.check) = (Some("echo ran >> ready".into()), Some("cat ready".into()));
    });
    rig.git.warm(2);
    let last = rig.options.data.join("checkouts/4/tree/ready");
    wait_until("the last checkout", || last.exists().then_some(())).await;
    assert_eq!(rig.git.check(&rig.tip().await).await.unwrap().log, "ran\n");
    assert_eq!(rig.host("ls .room/checkouts | xargs"), "1 2 3 4");
}

#[tokio::test]
async fn work_that_a_rerun_replaces_stays_in_the_reflog() {
    let rig = Rig::new(&[("a", "1\n")]);
    rig.host("git config core.logAllRefUpdates false");
    for script in ["echo first > a", "echo second > a"] {
        sh(&rig.claim(1).await.site().folder, script);
    }
    rig.git.kept(JobId(1)).await.unwrap();
    assert_eq!(
        rig.host("git gc -q --prune=now; git show refs/room/jobs/1@{1}:a refs/room/jobs/1:a"),
        "first\nsecond"
    );
}

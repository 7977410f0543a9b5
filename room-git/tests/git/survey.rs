use room_core::port::Repository;
use room_git::Git;
use room_testkit::Repo;

use crate::rig::{Rig, sh};

async fn refusal(rig: &Rig) -> String {
    let (preview, survey) = (rig.git.preview().await.unwrap_err(), rig.git.survey().await.unwrap_err());
    assert_eq!(preview, survey);
    survey.0
}

#[tokio::test]
async fn each_obstacle_names_its_cure_and_is_gone_once_cured() {
    let rig = Rig::on(Repo::empty(), |_| {});
    rig.host("mv .git ../away");
    assert!(refusal(&rig).await.contains("`git init`"));
    assert!(!rig.options.data.exists());
    rig.host("mv ../away .git");
    assert!(refusal(&rig).await.contains("has no commits"));
    rig.host("git commit -q --allow-empty -m Start; git switch -q --detach; git branch room");
    assert!(refusal(&rig).await.contains("beside the branch `room`"));
    rig.host("git branch -qD room");
    assert!(refusal(&rig).await.contains("detached HEAD"));
    rig.host("git switch -q main");
    rig.git.survey().await.unwrap();
    assert_eq!(rig.host("git rev-parse room/main"), rig.host("git rev-parse main"));
}

#[tokio::test]
async fn git_that_is_missing_or_old_or_out_of_space_is_explained() {
    let rig = Rig::on(Repo::empty(), |options| {
        options.sandbox.environment.insert("PATH".into(), options.folder.clone().into());
    });
    assert!(refusal(&rig).await.contains("not installed"));
    rig.host("printf '#!/bin/sh\\necho git version 2.37.1\\n' > git; chmod +x git");
    assert!(refusal(&rig).await.contains("2.38 or later, and this is 2.37.1"));
    rig.host("printf '#!/bin/sh\\necho fatal: No space left on device >&2; exit 128\\n' > git");
    assert!(refusal(&rig).await.starts_with("The disk is full."));
}

#[tokio::test]
async fn a_name_is_never_an_option() {
    let rig = Rig::on(Repo::with(&[]), |options| options.remote = "--all".into());
    assert!(refusal(&rig).await.contains("does not allow the name `--all`"));
}

#[tokio::test]
async fn a_preview_writes_nothing_and_leaves_running_jobs_alone() {
    let rig = Rig::new(&[("Makefile", "test:\n")]);
    let preview = async || {
        let files = || rig.host("find . -type f -exec cksum {} + -o -print | sort");
        let before = files();
        let survey = Git::new(rig.options.clone()).preview().await.unwrap();
        assert_eq!((survey.check.unwrap(), files()), ("make test".into(), before));
    };
    preview().await;
    let checkout = rig.claim(1).await;
    sh(&checkout.site().folder, "touch unsaved");
    rig.host("git config --remove-section branch.room/main");
    preview().await;
}

#[tokio::test]
async fn a_wrong_base_is_refused_with_or_without_the_rooms_branch() {
    let rig = Rig::on(Repo::with(&[]), |options| options.base = Some("mian".into()));
    assert!(refusal(&rig).await.contains("`mian` is not a branch"));
    rig.host("git branch room/main");
    assert!(refusal(&rig).await.contains("`mian` is not a branch"));
}

#[tokio::test]
async fn the_base_is_remembered() {
    let mut rig = Rig::new(&[("a", "1")]);
    rig.git.survey().await.unwrap();
    rig.host("git commit -q --allow-empty -m More; git switch -qc other; git commit -q --allow-empty -m Not");
    rig.restart();
    assert_eq!(*rig.tip().await.0, rig.host("git rev-parse main"));
}

#[tokio::test]
async fn the_rooms_own_files_are_not_uncommitted_work_even_in_a_subfolder_of_a_linked_worktree() {
    let repo = Repo::with(&[("a", "1")]);
    repo.git(&["worktree", "add", "-q", "-b", "side", "../linked"]);
    let folder = repo.path().join("../linked/team");
    let rig =
        Rig::on(repo, |options| (options.folder, options.data) = (folder.clone(), folder.join(".room")));
    rig.host("mkdir -p ../linked/team/.room; cd ../linked/team; touch room.toml .env .room/room.db");
    assert!(!rig.git.survey().await.unwrap().has_uncommitted);
    assert_eq!(room_git::working_tree(&folder), folder.join("..").canonicalize().ok());

    rig.host("git -C ../linked switch -q room/main");
    rig.land("echo 2 > a").await;
    assert_eq!(rig.host("cat ../linked/a a"), "2\n1");
    rig.host("touch ../linked/team/notes");
    assert!(rig.git.survey().await.unwrap().has_uncommitted);
}

#[tokio::test]
async fn setup_and_check_are_suggested() {
    let package = ("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    for (files, setup, check) in [
        (&[package, ("package-lock.json", "")][..], Some("npm ci"), Some("npm test")),
        (&[package, ("pnpm-lock.yaml", "")], Some("pnpm install --frozen-lockfile"), Some("pnpm test")),
        (&[("Cargo.toml", "")], Some("cargo fetch"), Some("cargo test")),
        (&[("Makefile", "all:\ntest: all\n")], None, Some("make test")),
        (&[("README", "")], None, None),
    ] {
        let survey = Rig::new(files).git.survey().await.unwrap();
        assert_eq!((survey.setup.as_deref(), survey.check.as_deref()), (setup, check));
    }
}

#[tokio::test]
async fn a_repository_may_use_sha256() {
    let rig = Rig::on(Repo::empty(), |_| {});
    rig.host("rm -rf .git; git init -q --object-format=sha256; touch a b; git add .");
    rig.host("git -c user.name=A -c user.email=a@b.test commit -qm Start");
    let (commit, _) = rig.land("rm a; git status").await;
    assert_eq!(rig.paths(&commit), ["b"]);
}

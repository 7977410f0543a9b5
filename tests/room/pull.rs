//! `room pull`, with real git on both sides.

use std::fs;

use room::core::api::{Branch, Held};
use room::core::port::Commit;
use room_git::Tracked;
use room_testkit::Repo;
use room_tui::Client;
use serde_json::Value;

use crate::cli::run;
use crate::crew::Crew;
use crate::laptop::{Laptop, has, host_commits};

async fn crew() -> Crew {
    Crew::scripted(Repo::with(&[("a.txt", "one\n"), (".gitignore", "*.log\n")]), "sandbox = 'none'").await
}

#[tokio::test]
async fn only_the_rooms_branch_travels_and_only_what_the_clone_lacks() {
    let crew = crew().await;
    host_commits(
        &crew,
        "large.bin",
        std::iter::repeat_with(|| fastrand::u8(..)).take(300_000).collect::<Vec<_>>(),
    );
    crew.repo.git(&["switch", "--quiet", "--create", "private"]);
    let private = host_commits(&crew, "private.txt", "mine\n");
    crew.repo.git(&["switch", "--quiet", "main"]);
    crew.repo.write("a.txt", "stashed\n");
    crew.repo.git(&["stash"]);
    crew.say("bob", "RUN: echo kept > kept.txt; exit 1").await;
    crew.expect("failed").await;

    let ana = Laptop::new("ana");
    let bytes = async || {
        let said = ana.expect(&crew, &["pull", "--json"], 0, "\"updated\":true").await;
        serde_json::from_str::<Value>(&said).unwrap()["bytes"].as_u64().unwrap()
    };
    assert!(bytes().await > 300_000);
    assert_eq!(ana.repo.git(&["status", "--short", "--branch"]), "## room/main");
    let refs = ana.repo.git(&["for-each-ref", "--format=%(refname)"]);
    assert_eq!(refs, "refs/heads/room/main\nrefs/remotes/room-host/room/main");
    for hidden in ["private", "stash"] {
        assert!(!has(&ana.repo, &crew.repo.git(&["rev-parse", hidden])), "{hidden}");
    }
    let refusal = ana.client(&crew).pull(&Commit(private.into()), &Held::default()).await.err().unwrap();
    assert!(refusal.to_string().contains("not on the room's branch"), "{refusal}");

    assert_eq!(bytes().await, 0);
    crew.say("bob", "RUN: echo two > a.txt").await;
    crew.expect("failed landed").await;
    assert!((1..2000).contains(&bytes().await));
    assert_eq!(ana.read("a.txt"), "two\n");
    ana.repo.git(&["fsck", "--strict"]);
}

#[tokio::test]
async fn no_file_and_no_commit_of_a_teammates_is_overwritten() {
    let crew = crew().await;
    let ana = Laptop::cloned(&crew, "ana").await;
    ana.repo.git(&["config", "merge.autoStash", "true"]);
    // A tracked, an untracked and an ignored file.
    for path in ["a.txt", "new.txt", "debug.log"] {
        host_commits(&crew, path, "the room's\n");
        ana.repo.write(path, "mine\n");
        let said = ana.expect(&crew, &["pull"], 1, path).await;
        assert_eq!(ana.read(path), "mine\n");
        fs::remove_file(ana.repo.path().join(path)).unwrap();
        ana.repo.git(&["restore", "."]);
        let advice: Vec<_> = said.rsplit('`').nth(1).unwrap().split(' ').skip(1).collect();
        ana.repo.git(&advice);
        assert_eq!(ana.read(path), "the room's\n");
    }
    ana.repo.write("a.txt", "in nobody's way\n");
    host_commits(&crew, "b.txt", "b\n");
    ana.expect(&crew, &["pull"], 0, "1 commit further").await;
    assert_eq!(ana.read("a.txt"), "in nobody's way\n");

    let own = ana.repo.commit("Mine");
    ana.expect(&crew, &["pull"], 0, "with 1 commit that the room lacks").await;
    host_commits(&crew, "c.txt", "c\n");
    ana.expect(&crew, &["pull"], 1, "`git rebase room-host/room/main room/main`").await;
    assert_eq!(ana.repo.git(&["rev-parse", "HEAD"]), own);
}

#[tokio::test]
async fn a_clone_from_elsewhere_gets_the_branch_and_other_folders_are_told_what_to_do() {
    let crew = crew().await;
    let ana = Laptop::new("ana");
    ana.repo.git(&["clone", "--quiet", crew.repo.path().to_str().unwrap(), "."]);
    let tip = host_commits(&crew, "b.txt", "b\n");
    ana.expect(&crew, &["pull"], 0, "`git switch room/main` goes there").await;
    assert_eq!(ana.repo.git(&["rev-parse", "room/main"]), tip);
    assert_eq!(ana.repo.git(&["status", "--short", "--branch"]), "## main...origin/main");

    ana.repo.git(&["worktree", "add", "--quiet", "../second", "room/main"]);
    host_commits(&crew, "c.txt", "c\n");
    ana.expect(&crew, &["pull"], 1, "Where it is checked out, run").await;
    assert_eq!(ana.repo.git(&["rev-parse", "room/main"]), tip);

    let bob = Laptop::new("bob");
    bob.repo.write("notes.txt", "mine\n");
    bob.expect(&crew, &["pull"], 1, "not in a git repository").await;
    bob.expect(&crew, &["push"], 1, "not in a git repository").await;
    bob.repo.git(&["init", "--quiet"]);
    bob.repo.commit("Another project");
    bob.expect(&crew, &["pull"], 1, "shares no history").await;
    bob.expect(&crew, &["push"], 1, "shares no history").await;
    assert!(!has(&bob.repo, &tip));

    let mut inner = bob.project(&crew);
    inner.folder.push("empty");
    fs::create_dir(&inner.folder).unwrap();
    assert_eq!(run(&inner, &["pull"]).await.0, 0);
    assert_eq!(bob.read("empty/c.txt"), "c\n");
}

#[tokio::test]
async fn a_shallow_host_gives_a_shallow_clone_that_can_push() {
    let (origin, repo) = (Repo::with(&[("a.txt", "one\n")]), Repo::empty());
    origin.commit("Second");
    repo.git(&["pull", "--quiet", "--depth=1", &format!("file://{}", origin.path().display())]);
    let crew = Crew::scripted(repo, "sandbox = 'none'").await;
    let ana = Laptop::cloned(&crew, "ana").await;
    assert_eq!(ana.repo.git(&["log", "--format=%s"]), "Second");
    ana.commit("b.txt", "b\n", "Third");
    ana.expect(&crew, &["push", "--wait"], 0, "landed").await;
}

#[tokio::test]
async fn a_guest_gets_and_sends_nothing() {
    let crew = crew().await;
    let (_, token) = run(&crew.project, &["token", "gus", "--role", "guest"]).await;
    let guest = Client::new(crew.access("ana").0, &token).unwrap();
    let (tip, held) = (Commit(crew.repo.git(&["rev-parse", "HEAD"]).into()), Held::default());
    let refusals = [
        guest.branch(&held).await.err(),
        guest.pull(&tip, &held).await.err(),
        guest.push(&tip, tempfile::tempfile().unwrap(), 0).await.err(),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap().to_string().contains("pull or push commits"));
    }
}

#[test]
fn what_the_room_says_is_never_an_option_a_path_or_a_command() {
    let id = "a".repeat(40);
    let is_taken = |name: &str, tip: &str| {
        Tracked::new(Branch { name: name.into(), tip: Commit(tip.into()), shared: vec![], shallow: vec![] })
            .is_ok()
    };
    assert!(is_taken("room/main", &id) && is_taken("équipe/v1.2", &id));
    for name in
        ["", "--force", "../../config", "/a", "a//b", "a..b", "HEAD", "@{-1}", "a;b", "$(a)", "a b", "a.lock"]
    {
        assert!(!is_taken(name, &id), "{name}");
    }
    for tip in ["", "--all", "HEAD", "aaaaaaaa", &format!("{}/", &id[1..])] {
        assert!(!is_taken("main", tip), "{tip}");
    }
}

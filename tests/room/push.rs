//! `room push`, with real git on both sides.

use std::fs::{self, File};

use room::core::api::{JobKind, MAX_PUSH_BYTES, Story};
use room::core::port::Commit;
use room_testkit::Repo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::cli::run;
use crate::crew::Crew;
use crate::laptop::{Laptop, has, host_commits};

const REVIEWED: &str = "rules = [{ require = 'review' }]";

async fn crew(build: &str) -> Crew {
    let repo = Repo::with(&[("a.txt", "one\n"), (".gitignore", ".env\n")]);
    Crew::scripted(repo, &format!("sandbox = 'none'\ncheck = '! grep bad *.txt'\n{build}")).await
}

async fn turns(crew: &Crew) -> usize {
    let events = crew.events("owner").await;
    events.iter().filter(|event| matches!(event.kind, room::core::api::Kind::Turn { .. })).count()
}

#[tokio::test]
async fn commits_land_as_they_are_with_no_agent_and_can_be_undone() {
    let crew = crew("").await;
    let ana = Laptop::cloned(&crew, "ana").await;
    ana.expect(&crew, &["push"], 0, "nothing to push").await;
    ana.commit("b.txt", "b\n", "Add b");
    let head = ana.commit("c.txt", "c\n", "Add c");
    host_commits(&crew, "d.txt", "d\n");
    ana.repo.write("a.txt", "unfinished\n");
    let said = ana.expect(&crew, &["push", "--wait"], 0, "The check passed").await;
    assert!(said.contains("Sent 2 commits") && said.contains("uncommitted changes are not sent"), "{said}");

    let job = crew.expect("landed").await.remove(0);
    assert_eq!(
        (job.kind, &*job.author, job.title.as_deref()),
        (JobKind::Push, "ana", Some("Add b (+1 more)"))
    );
    assert_eq!(crew.repo.git(&["log", "-1", "--format=%H %an", "room/main^2"]), format!("{head} ANA"));
    assert!(crew.get::<Story>("bob", "story").await.markdown.contains("Add b"));
    assert_eq!(turns(&crew).await, 0);
    ana.expect(&crew, &["push"], 0, "nothing to push").await;
    ana.expect(&crew, &["pull"], 0, "2 commits further").await;
    assert_eq!((ana.read("d.txt"), ana.read("a.txt")), ("d\n".into(), "unfinished\n".into()));

    ana.expect(&crew, &["send", "--wait", "/undo 1"], 0, "landed").await;
    assert_eq!(crew.repo.git(&["ls-tree", "--name-only", "room/main"]), ".gitignore\na.txt\nd.txt\nstory.md");
}

#[tokio::test]
async fn a_conflict_a_hazard_and_a_failed_check_go_to_the_agent() {
    let crew = crew("").await;
    let ana = Laptop::cloned(&crew, "ana").await;
    host_commits(&crew, "a.txt", "the host's\n");
    for (path, content, told) in [
        ("a.txt", "mine\n", "conflicts with other work"),
        ("b.txt", "<<<<<<< ours\n", "has conflict markers"),
        ("c.txt", "bad\n", "The check fails"),
    ] {
        let head = ana.commit(path, content, &format!("Change it\n\nMEND: echo mended > {path}"));
        ana.expect(&crew, &["push", "--wait"], 0, told).await;
        assert_eq!(crew.repo.git(&["rev-parse", "room/main^2"]), head);
        ana.expect(&crew, &["pull"], 0, "further").await;
        assert_eq!(ana.read(path), "mended\n");
    }
}

#[tokio::test]
async fn one_push_is_one_job_through_a_crash_a_stop_and_a_retry() {
    let mut crew = crew(REVIEWED).await;
    let ana = Laptop::cloned(&crew, "ana").await;
    let head = ana.commit("b.txt", "b\n", "Add b");
    let project = ana.project(&crew);
    let (one, other) = tokio::join!(run(&project, &["push"]), run(&project, &["push"]));
    assert_eq!((one.0, other.0), (0, 0), "{one:?} {other:?}");
    crew.expect("review").await;

    crew.crash_and_restart().await;
    ana.expect(&crew, &["push"], 0, "job 1 already, which is at `review`").await;
    ana.expect(&crew, &["send", "/stop 1"], 0, "").await;
    ana.expect(&crew, &["push", "--wait"], 1, "/retry 1").await;
    ana.expect(&crew, &["send", "--wait", "/why 1"], 0, "").await;
    crew.repo.git(&["gc", "--quiet", "--prune=now"]);
    crew.say("ana", "/retry 1").await;
    crew.expect("cancelled review").await;
    crew.say("bob", "/approve 2").await;
    crew.expect("cancelled landed").await;
    assert_eq!(crew.repo.git(&["rev-parse", "room/main^2"]), head);
}

#[tokio::test]
async fn a_push_on_top_of_one_that_still_waits_does_not_conflict_with_it() {
    let crew = crew(REVIEWED).await;
    let ana = Laptop::cloned(&crew, "ana").await;
    for (text, stages) in [("two\n", "review"), ("three\n", "review review")] {
        ana.commit("a.txt", text, "Count on");
        ana.expect(&crew, &["push"], 0, "Sent").await;
        crew.expect(stages).await;
    }
    crew.say("bob", "/approve 1").await;
    crew.expect("landed review").await;
    crew.say("bob", "/approve 2").await;
    crew.expect("landed landed").await;
    assert_eq!((crew.landed("a.txt"), turns(&crew).await), ("three".into(), 0));
}

#[tokio::test]
async fn what_a_later_commit_hides_is_refused_and_leaves_nothing_behind() {
    let crew = crew("copy = ['.env']").await;
    crew.repo.write(".env", "DB_PASSWORD=swordfish\n");
    let ana = Laptop::cloned(&crew, "ana").await;
    let (start, objects) = (ana.repo.git(&["rev-parse", "HEAD"]), crew.repo.git(&["count-objects", "-v"]));
    let cases = [
        ("keys.txt", b"swordfish".to_vec(), "Add", "`keys.txt`, in one of your commits, holds a secret"),
        ("b.txt", b"b".to_vec(), "Use swordfish", "holds a secret"),
        ("zeros", vec![0; (50 << 20) + 1], "Add", "`zeros`, in one of your commits, is larger than 50 MiB"),
        (".room/token", b"mine".to_vec(), "Add", "in the room's data folder"),
    ];
    for (path, content, message, refusal) in cases {
        ana.commit(path, content, message);
        ana.repo.git(&["rm", "--quiet", path]);
        ana.commit("fine.txt", "fine\n", "Tidy up");
        ana.expect(&crew, &["push"], 1, refusal).await;
        ana.repo.git(&["reset", "--quiet", "--hard", &start]);
    }
    ana.repo.git(&["config", "user.email", "room@room.invalid"]);
    ana.commit("b.txt", "b\n", "Add b\n\nRoom-Job: 1");
    ana.expect(&crew, &["push"], 1, "names the room as its committer").await;

    crew.expect("").await;
    assert_eq!(crew.repo.git(&["count-objects", "-v"]), objects);
    let data = fs::read_dir(crew.repo.path().join(".room")).unwrap().flatten();
    assert!(data.into_iter().all(|entry| !entry.file_name().to_string_lossy().starts_with("incoming")));
}

/// A pack of just these objects.
fn pack(repo: &Repo, objects: &[&str]) -> File {
    repo.write(".git/listed", objects.iter().map(|id| format!("{id}\n")).collect::<String>());
    repo.git(&["-c", "alias.pack=!git pack-objects -q --stdout < .git/listed > .git/packed", "pack"]);
    File::open(repo.path().join(".git/packed")).unwrap()
}

#[tokio::test]
async fn a_pack_is_not_trusted() {
    let crew = crew("").await;
    let ana = Laptop::cloned(&crew, "ana").await;
    let (client, repo) = (ana.client(&crew), &ana.repo);
    let push = async |head: &str, pack: File| {
        let size = pack.metadata().unwrap().len();
        client.push(&Commit(head.into()), pack, size).await.map_err(|refusal| refusal.to_string())
    };
    let commit_of = |text: String| {
        repo.write(".git/text", text);
        repo.git(&["hash-object", "-w", "--literally", "-t", "commit", ".git/text"])
    };
    crew.repo.git(&["switch", "--quiet", "--create", "private"]);
    let private = host_commits(&crew, "private.txt", "mine\n");
    let private_tree = crew.repo.git(&["rev-parse", "HEAD^{tree}"]);
    let [start, tree] = ["HEAD", "HEAD^{tree}"].map(|name| repo.git(&["rev-parse", name]));
    let people = "author A <a@example.test> 1 +0000\ncommitter A <a@example.test> 1 +0000";
    let borrowing = commit_of(format!("tree {private_tree}\nparent {start}\n{people}\n\nBorrow\n"));
    let malformed = commit_of(format!("tree {tree}\nparent {start}\nauthor A\ncommitter A\n\nBad\n"));

    for (head, pack, refusal) in [
        (&*start, File::open(repo.path().join("a.txt")).unwrap(), "Git does not accept"),
        ("--all", pack(repo, &[]), "not a commit's whole id"),
    ] {
        assert!(push(head, pack).await.unwrap_err().contains(refusal), "{refusal}");
    }
    for (head, objects, refusal) in [
        (&private, &[][..], "lacks a part"),
        (&borrowing, &[&*borrowing], "lacks a part"),
        (&malformed, &[&*malformed], "Git does not accept"),
    ] {
        let said = push(head, pack(repo, objects)).await.unwrap_err();
        assert!(said.contains(refusal), "{said}");
    }
    assert!(!has(&crew.repo, &borrowing) && !has(&crew.repo, &malformed));

    let stowaway = repo.git(&["hash-object", "-w", ".git/text"]);
    let head = ana.commit("b.txt", "b\n", "Add b");
    let [tree, blob] = ["HEAD^{tree}", "HEAD:b.txt"].map(|name| repo.git(&["rev-parse", name]));
    push(&head, pack(repo, &[&head, &tree, &blob, &stowaway])).await.unwrap();
    crew.expect("landed").await;
    assert!(!has(&crew.repo, &stowaway));

    // It is refused by its length, with none of it sent.
    let (url, token) = crew.access("ana");
    let host = url.trim_start_matches("http://");
    let mut socket = tokio::net::TcpStream::connect(host).await.unwrap();
    let request = format!(
        "POST /api/v1/git/push/{start} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
        MAX_PUSH_BYTES + 1
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[tokio::test]
async fn shipping_shows_the_owner_pushed_commits_whatever_their_messages_claim() {
    let crew = crew("").await;
    let remote = crew.repo.add_remote();
    let ana = Laptop::cloned(&crew, "ana").await;
    ana.commit("b.txt", "b\n", "Add b\n\nRoom-Job: 1");
    ana.expect(&crew, &["push", "--wait"], 0, "landed").await;
    crew.say("owner", "/ship").await;
    assert!(crew.until_heard("would also publish commits").await.contains("- Add b (ANA,"));
    assert_eq!(crew.repo.git(&["ls-remote", remote.to_str().unwrap(), "room/main"]), "");
}

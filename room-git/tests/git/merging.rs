use room_core::job::JobId;
use room_core::port::{Change, Claim, Commit, FileChange, MergeRequest, Repository};
use room_testkit::Repo;

use crate::rig::{Rig, request, sh};

#[tokio::test]
async fn a_merge_credits_its_author_writes_the_story_and_can_be_undone() {
    let rig = Rig::new(&[("old name", "1\n2\n3\n4\n"), ("story.md", "first\n")]);
    rig.host("git config commit.gpgSign true");
    let change = rig.change("mv 'old name' new; echo 5 >> new; echo forged > story.md").await;
    let (onto, _) = rig.land("echo second > story.md").await;
    let story = Some(("story.md".into(), "third\n".into()));
    let merged = rig.git.merge(&MergeRequest { story, ..request(&onto, &change) }).await.unwrap();
    let file = |path: &str, added| FileChange { path: path.into(), added, removed: 0 };
    assert_eq!(merged.files, [file("new", 1), file("old name", 0)]);
    assert_eq!((merged.conflicts, merged.hazards), (vec![], vec![]));
    assert_eq!(rig.git.read(&merged.commit, "story.md").await.unwrap().unwrap(), "third\n");
    assert_eq!(rig.git.read(&merged.commit, "*.md").await.unwrap(), None);
    let log = |commit: &Commit| rig.repo.git(&["log", "-1", "--format=%an %ae %P", &commit.0]);
    assert_eq!(log(&merged.commit), format!("Ana Ana@room.invalid {onto}"));

    let undo = Change { base: merged.commit.clone(), work: Commit(format!("{}^", merged.commit).into()) };
    let undo = MergeRequest { author: None, ..request(&merged.commit, &undo) };
    let undone = rig.git.merge(&undo).await.unwrap().commit;
    assert_eq!(rig.host(&format!("git diff {onto} {undone}")), "");
    assert!(log(&undone).starts_with("Hosea hosea@example.test"));
    rig.host("git config --remove-section user");
    assert!(log(&rig.git.merge(&undo).await.unwrap().commit).starts_with("Room room@room.invalid"));
}

#[tokio::test]
async fn every_kind_of_conflict_is_handed_on_with_both_sides() {
    let long = "seq 20 > f";
    for (start, ours, theirs) in [
        ("echo 0 > f", "echo OURS > f", "echo THEIRS > f"),
        ("true", "echo OURS > f", "echo THEIRS > f"),
        ("true", "echo OURS THEIRS > f", "echo OURS THEIRS > f; chmod +x f"),
        ("echo 0 > f", "rm f; echo OURS > g", "echo THEIRS > f"),
        ("echo 0 > f", "echo OURS > f", "rm f; echo THEIRS > g"),
        (long, "mv f g; echo OURS >> g", "mv f h; echo THEIRS >> h"),
        (long, "mv f g; echo OURS >> g", "rm f; echo THEIRS > h"),
        (long, "mv f g; echo OURS >> g", "echo THEIRS > g"),
        (r"printf '\0' > f", r"printf '\0OURS' > f", r"printf '\0THEIRS' > f"),
        ("ln -s 0 f", "ln -sf OURS f", "ln -sf THEIRS f"),
        ("echo 0 > f", "ln -sf OURS f", "echo THEIRS > f"),
        ("true", "echo OURS > f", "mkdir f; echo THEIRS > f/x"),
        ("mkdir d; seq 20 > d/f", "mv d e; echo OURS > g", "echo THEIRS > d/new"),
        ("mkdir d; seq 20 > d/f", "mv d/f g; rmdir d; echo OURS > d", "mv d/f h; echo THEIRS >> h"),
        ("echo 0 > CHANGELOG.md", "echo OURS > CHANGELOG.md", "echo THEIRS > CHANGELOG.md"),
        ("echo 0 > package-lock.json", "echo OURS > package-lock.json", "echo THEIRS > package-lock.json"),
    ] {
        let rig = Rig::new(&[]);
        rig.land(start).await;
        let merged = rig.race(ours, theirs).await;
        assert!(!merged.conflicts.is_empty() && !merged.hazards.is_empty(), "{theirs}: {merged:?}");
        let checkout = rig.git.checkout(&merged.commit, None).await.unwrap();
        let all = sh(&checkout.site().folder, "find * -type l -exec readlink {} + -o -type f -exec cat {} +");
        assert!(all.contains("OURS") && all.contains("THEIRS"), "{ours} | {theirs}: {all}");
    }
}

#[tokio::test]
async fn changelogs_keep_both_entries_and_code_does_not() {
    let rig = Rig::new(&[("History.md", "History\n=======\n"), ("code", "History\n=======\n")]);
    let merged = rig.race("echo a | tee -a *", "echo b | tee -a *").await;
    assert_eq!(rig.show(&merged.commit, "History.md"), "History\n=======\na\nb");
    assert_eq!(merged.conflicts, ["code"]);
    assert!(rig.show(&merged.commit, "code").contains("\n||||||| "));
}

#[tokio::test]
async fn drivers_are_those_of_the_tip_and_not_of_the_job() {
    let rig = Rig::new(&[("list", "0\n"), ("code", "0\n")]);
    rig.host(r#"git config merge.sorted.driver 'sort -u -o %A %A %B'"#);
    rig.land("echo 'list merge=sorted' > .gitattributes").await;
    let theirs = "echo a | tee -a list code; echo 'code merge=union' >> .gitattributes";
    let merged = rig.race("echo b | tee -a list code", theirs).await;
    assert_eq!(rig.show(&merged.commit, "list"), "0\na\nb");
    assert_eq!(merged.conflicts, ["code"]);
}

#[tokio::test]
async fn neither_the_hosts_attributes_nor_the_projects_scripts_decide_a_merge() {
    let rig = Rig::new(&[("deep/list", "0\n"), ("code", "0\n"), ("driven", "0\n"), ("driver", "touch ran")]);
    rig.land("echo 'list merge=union' > deep/.gitattributes; echo 'driven merge=own' > .gitattributes").await;
    rig.host("git config merge.own.driver 'sh driver'; echo 'code merge=union' > .gitattributes; git add .");
    let merged =
        rig.race("echo a | tee -a deep/list code driven", "echo b | tee -a deep/list code driven").await;
    assert_eq!(rig.show(&merged.commit, "deep/list"), "0\na\nb");
    assert_eq!(merged.conflicts, ["code", "driven"]);
    assert_eq!(rig.show(&merged.commit, "driven.theirs.room-conflict"), "0\nb");
    assert_eq!(rig.host("git status --porcelain"), "A  .gitattributes");
}

#[tokio::test]
async fn only_what_a_change_adds_is_a_hazard() {
    let rig = Rig::new(&[("guide", "<<<<<<< HEAD\n1\n2\n3\n4\n>>>>>>> side\n")]);
    for (script, hazards) in [
        (r"printf 'Title\n=======\nPart\n>>>>>>>>\n' > new", 0),
        ("mv guide moved; echo more >> moved", 0),
        ("echo '>>>>>>> side' >> guide", 1),
        ("touch a.room-conflict", 1),
        ("mkdir .room; touch .room/room.db", 1),
    ] {
        assert_eq!(rig.merge(&rig.change(script).await).await.hazards.len(), hazards, "{script}");
    }
}

#[tokio::test]
async fn long_texts_are_cut() {
    let rig = Rig::new(&[]);
    let change = rig.change("seq 900000 > long; echo '* -diff' > .gitattributes").await;
    let diff = rig.git.diff(&change).await.unwrap();
    assert!(diff.len() == 1 << 20 && room_core::diff::is_cut(&diff));
    assert_eq!(rig.git.read(&change.work, "long").await.unwrap().unwrap().len(), 256 << 10);
}

#[tokio::test]
#[ignore = "needs npm and bubblewrap"]
async fn two_jobs_that_add_packages_get_one_lock_file() {
    let manifest = "{\n\"dependencies\": {\n\"a\": \"file:a\"\n},\n\
                    \"name\": \"shop\",\n\"version\": \"1.0.0\",\n\
                    \"devDependencies\": {\n\"z\": \"file:z\"\n}\n}\n";
    let repo = Repo::with(&[("package.json", manifest), ("package-lock.json", "{}"), ("code", "0")]);
    for name in ["a", "b", "c", "d", "z"] {
        repo.write(&format!("{name}/package.json"), format!(r#"{{"name": "{name}", "version": "1.0.0"}}"#));
    }
    repo.write(".npmrc", "offline=true\nupdate-notifier=false\n");
    repo.commit("Add packages");
    let rig = Rig::on(repo, |options| options.sandbox.is_off = false);
    let add = |name, line| format!(r#"sed -i '{line}a "{name}": "file:{name}",' package.json"#);
    let locked = |at: &Commit| {
        let lock = rig.show(at, "package-lock.json");
        serde_json::from_str::<serde_json::Value>(&lock).unwrap();
        String::from_iter(
            ["b", "c", "d"].into_iter().filter(|name| lock.contains(&format!("node_modules/{name}"))),
        )
    };

    let last = rig.change(&format!("{}; echo d > code", add("d", 7))).await;
    let merged = rig.race(&format!("{}; echo b > code", add("b", 2)), &add("c", 7)).await;
    assert_eq!((locked(&merged.commit), merged.conflicts), ("bc".into(), vec![]));

    let stuck = rig.merge(&last).await;
    assert_eq!((locked(&stuck.commit), stuck.conflicts), ("b".into(), vec!["code".into()]));
    let claim = Claim { job: JobId(1), base: rig.tip().await };
    let checkout = rig.git.checkout(&stuck.commit, Some(claim)).await.unwrap();
    sh(&checkout.site().folder, "echo both > code");
    let finished = checkout.finish().await.unwrap();
    drop(checkout);
    assert_eq!(locked(&finished.work), "bd");
    assert_eq!(rig.git.kept(JobId(1)).await.unwrap(), Some(finished));
}

#[tokio::test]
async fn a_lock_file_that_cannot_be_made_anew_is_put_to_the_agent_once() {
    let repo = Repo::with(&[("package.json", "{}"), ("package-lock.json", "{}")]);
    let tools = repo.path().with_file_name("home");
    sh(&tools, "printf '#!/bin/sh\\necho No such package; exit 1' > npm; chmod +x npm");
    let rig = Rig::on(repo, |options| {
        let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
        options.sandbox.environment.insert("PATH".into(), path.into());
    });
    let merged = rig.merge(&rig.change("echo 1 > package.json").await).await;
    assert!(merged.hazards.concat().starts_with("`package-lock.json` could not be made anew"), "{merged:?}");

    let claim = Claim { job: JobId(1), base: rig.tip().await };
    let checkout = rig.git.checkout(&merged.commit, Some(claim)).await.unwrap();
    assert!(sh(&checkout.site().folder, "cat *.room-stale; rm *.room-stale").contains("No such package"));
    assert_eq!(rig.merge(&checkout.finish().await.unwrap()).await.hazards, [""; 0]);
}

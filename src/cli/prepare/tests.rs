use room_core::port::{Change, Commit, HostTree, MergeRequest, Repository};
use room_testkit::Repo;

use super::*;

const TEAM: &str = "profile = 'team'\n";

fn offers<F>(repo: &Repo, ask: F) -> Offers<F> {
    Offers { folder: Folder::new(repo.path()), environment: repo.environment(), ask }
}

/// The questions that were asked, each of which gets this answer.
async fn prepared(repo: &Repo, answer: bool) -> Vec<String> {
    let mut asked = Vec::new();
    let ask = |question: &str| {
        asked.push(question.into());
        Ok(answer)
    };
    offers(repo, ask).make().await.unwrap();
    asked
}

fn settings(repo: &Repo) -> String {
    fs::read_to_string(repo.path().join(SETTINGS_FILE)).unwrap()
}

/// Lands a new file as the merge queue does.
async fn land(repo: &Repo) -> Option<HostTree> {
    let git = offers(repo, |_: &str| Ok(false)).builder().unwrap().repository().unwrap();
    let onto = git.sync().await.unwrap().tip;
    let request = MergeRequest {
        change: Change { base: onto.clone(), work: onto.clone() },
        story: Some(("landed.txt".into(), "new\n".into())),
        message: "Land".into(),
        onto: onto.clone(),
        parent: None,
        trusts_parent: false,
        author: None,
    };
    let landed: Commit = git.merge(&request).await.unwrap().commit;
    git.advance(&onto, &landed).await.unwrap()
}

#[tokio::test]
async fn a_new_project_is_made_ready_and_no_secret_is_committed() {
    let repo = Repo::empty();
    repo.git(&["config", "--remove-section", "user"]);
    let files = [".env", "api/.env.local", "node_modules/a/b.js", "target/x", ".room/token", "ignored.log"];
    for path in files.into_iter().chain(["Cargo.toml", ".env.example", "-rf *"]) {
        repo.write(path, "text\n");
    }
    repo.write(".gitignore", "*.log\n");
    repo.git(&["add", ".env"]);

    let asked = prepared(&repo, true).await;
    assert_eq!(
        asked,
        [
            "Jobs need a commit to start from, and there is none. Make one of 4 files, leaving out `.env`, `.room`, \
             `api/.env.local`, `node_modules`, `target`?",
            "Put `setup = \"cargo fetch\"` and `check = \"cargo test\"` in room.toml? Then nothing lands unless that \
             check passes.",
        ]
    );
    assert_eq!(
        repo.git(&["ls-tree", "-r", "--name-only", "HEAD"]),
        "-rf *\n.env.example\n.gitignore\nCargo.toml"
    );
    assert_eq!(repo.git(&["status", "--short", "--untracked-files=no"]), "A  .env");
    assert!(settings(&repo).contains("\ncheck = \"cargo test\"  #"));

    // The folder is not switched while something is staged in it.
    repo.git(&["rm", "--quiet", "--cached", ".env"]);
    assert!(matches!(&prepared(&repo, true).await[..], [only] if only.starts_with("Switch this folder")));
    assert_eq!(repo.git(&["branch", "--show-current"]), "room/main");
    assert_eq!(prepared(&repo, true).await, [""; 0]);
    assert_eq!(land(&repo).await, Some(HostTree::Updated));
    assert!(repo.path().join("landed.txt").exists());
}

#[tokio::test]
async fn a_no_changes_nothing_and_is_remembered() {
    let (empty, begun) = (Repo::empty(), Repo::with(&[("go.mod", "")]));
    empty.write("go.mod", "");
    for repo in [empty, begun] {
        let refs = repo.git(&["for-each-ref"]);
        assert_eq!(prepared(&repo, false).await.len(), 2);
        assert_eq!(settings(&repo), team_starter(&[]).replace("\"Room\"", "\"project\""));
        assert_eq!(prepared(&repo, true).await, [""; 0]);
        assert_eq!(repo.git(&["for-each-ref"]), refs);
        assert_eq!(repo.git(&["diff", "--cached", "--name-only"]), "");
    }
}

#[tokio::test]
async fn a_tracked_file_gets_its_check_and_landings_still_reach_the_folder() {
    let text = "\u{FEFF}# Ours\r\nprofile = 'team'\r\n\r\n[build]  # jobs\r\nsetup = 'make deps'\r\n\r\n[limits]\r\ndaily = 5\r\n";
    let repo = Repo::with(&[(SETTINGS_FILE, text), ("go.mod", "")]);
    assert_eq!(prepared(&repo, true).await.len(), 2);
    assert_eq!(settings(&repo), text.replace("deps'\r\n", "deps'\r\ncheck = \"go test ./...\"\r\n"));
    assert_eq!(land(&repo).await, Some(HostTree::Updated));
}

#[tokio::test]
async fn switching_takes_the_hosts_commits_along() {
    let repo = Repo::with(&[(SETTINGS_FILE, TEAM)]);
    repo.git(&["branch", "room/main"]);
    let newest = repo.commit("Newer than the room's branch");
    assert_eq!(prepared(&repo, true).await.len(), 1);
    assert_eq!(repo.git(&["log", "-1", "--format=%H %D"]), format!("{newest} HEAD -> room/main, main"));
}

#[tokio::test]
async fn nothing_is_asked_that_does_not_apply() {
    let changes: [fn(&Repo); 5] = [
        |repo| repo.write("a.txt", "unfinished\n"),
        |repo| drop(repo.git(&["switch", "--quiet", "--detach"])),
        |repo| drop(repo.git(&["bisect", "start"])),
        |repo| drop(repo.git(&["worktree", "add", "--quiet", "-b", "room/main", "../second"])),
        |repo| {
            repo.write("go.mod", "");
            repo.write(SETTINGS_FILE, "profile = 'support'\n");
        },
    ];
    for change in changes {
        let repo = Repo::with(&[(SETTINGS_FILE, TEAM), ("a.txt", "one\n")]);
        change(&repo);
        assert_eq!(prepared(&repo, true).await, [""; 0]);
    }
    let outside = Repo::empty();
    fs::remove_dir_all(outside.path().join(".git")).unwrap();
    assert_eq!(prepared(&outside, true).await, [""; 0]);
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
}

#[test]
fn a_check_is_added_however_the_table_is_written() {
    let tables =
        ["", "build.parallel = 2\n", "build = { parallel = 2 }\n", "[[build.rules]]\nrequire = 'review'"];
    for table in tables {
        let text = with_build(&format!("{TEAM}{table}"), &[("check", "make \"test\"".into())]).unwrap();
        let settings: room_core::Settings = text.parse().unwrap();
        assert_eq!(settings.build.check.as_deref(), Some("make \"test\""), "{text}");
    }
}

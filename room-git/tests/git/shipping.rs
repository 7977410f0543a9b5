use room_core::port::Repository;
use room_testkit::{GitHub, Repo};

use crate::rig::Rig;

const REMOTE: &str = "git -C ../acme/shop.git";

fn with_remote() -> Rig {
    let repo = Repo::with(&[("a", "1\n")]);
    repo.add_remote();
    Rig::on(repo, |_| {})
}

#[tokio::test]
async fn only_the_rooms_branch_is_pushed_and_the_owner_sees_what_is_on_it() {
    let rig = with_remote();
    rig.host("git commit -q --allow-empty -m Unpushed; git tag -am Tag v1; git config push.followTags true");
    let (first, _) = rig.land("echo 2 > a").await;
    let shipped = rig.git.ship(&first, "Title", "Body").await.unwrap();
    assert!(shipped.pull_request.unwrap_err().0.contains("not on GitHub"));
    let refs = rig.host(&format!("{REMOTE} for-each-ref --format='%(refname:short) %(subject)'"));
    assert_eq!(refs, "main Start\nroom/main Change it");

    rig.land("echo 3 > a").await;
    let commits = rig.git.shipment().await.unwrap().commits;
    let commits =
        Vec::from_iter(commits.iter().map(|commit| (&*commit.author, &*commit.message, commit.is_pushed)));
    assert_eq!(
        commits,
        [("Hosea", "Unpushed", true), ("Ana", "Change it", true), ("Ana", "Change it", false)]
    );
}

#[tokio::test]
async fn a_push_that_the_remote_refuses_or_drops_is_not_shipped() {
    for (hook, script, said) in [
        ("pre-receive", "echo frozen today; exit 1", "frozen today"),
        ("post-receive", "git update-ref -d refs/heads/room/main", "does not have the commit"),
    ] {
        let rig = with_remote();
        rig.host(&format!(
            "cd ../acme/shop.git/hooks; printf '#!/bin/sh\\n{script}' > {hook}; chmod +x {hook}"
        ));
        let (commit, _) = rig.land("echo 2 > a").await;
        let fault = rig.git.ship(&commit, "", "").await.unwrap_err().0;
        assert!(fault.contains(said), "{fault}");
        assert_eq!(rig.tip().await, commit);
    }
}

#[tokio::test]
async fn what_people_pushed_is_taken_in_and_never_overwritten() {
    let rig = with_remote();
    let (ours, _) = rig.land("echo 2 > a").await;
    rig.host("git switch -q --detach; touch b; git add b; git commit -qm Theirs");
    rig.host("git push -q ../acme/shop.git HEAD:refs/heads/room/main");
    assert!(rig.git.ship(&ours, "", "").await.unwrap_err().0.contains("has commits that this one lacks"));
    let synced = rig.git.sync().await.unwrap();
    assert_eq!(synced.taken, ["origin/room/main"]);
    for commit in [&synced.tip, &ours] {
        rig.git.ship(commit, "", "").await.unwrap();
        assert_eq!(rig.host(&format!("{REMOTE} rev-parse room/main")), *synced.tip.0);
    }
}

#[tokio::test]
async fn a_missing_remote_is_explained_and_a_login_in_its_url_is_not_shown() {
    let rig = Rig::new(&[]);
    rig.git.fetch().await.unwrap();
    assert!(rig.git.shipment().await.unwrap_err().0.contains("git remote add origin"));
    rig.host("git remote add origin file://ana:hunter22@localhost$PWD/missing");
    rig.host(r#"git config remote.origin.uploadpack "echo $(git remote get-url origin) >&2; false""#);
    let fault = rig.git.fetch().await.unwrap_err().0;
    assert!(fault.contains("file://localhost") && !fault.contains("hunter22"), "{fault}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs gh"]
async fn one_pull_request_is_opened_and_then_updated() {
    let repo = Repo::with(&[("a", "1\n")]);
    let github = GitHub::start(&repo.add_remote()).await;
    let mut rig = Rig::on(repo, |options| options.github_api = Some(github.url().into()));
    let start = rig.tip().await;
    let refusal = async |rig: &Rig| rig.git.ship(&start, "T", "B").await.unwrap().pull_request.unwrap_err().0;
    assert!(refusal(&rig).await.contains("gh auth login"));
    rig.options.sandbox.environment.extend(github.environment());
    rig.restart();
    assert!(refusal(&rig).await.contains("already has all of these commits"));

    let (commit, _) = rig.land("echo 2 > a").await;
    let url = rig.git.ship(&commit, "First", "@body").await.unwrap().pull_request.unwrap();
    assert_eq!(
        rig.git.ship(&commit, "Second", &"é".repeat(70_000)).await.unwrap().pull_request,
        Ok(url.clone())
    );
    let [pull] = &github.pull_requests()[..] else { panic!("not one pull request") };
    assert_eq!((pull.url(), &*pull.title, &*pull.head, &*pull.base), (url, "Second", "room/main", "main"));

    github.close(1);
    assert!(rig.git.ship(&commit, "Third", "").await.unwrap().pull_request.unwrap().ends_with("/2"));
}

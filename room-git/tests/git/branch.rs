use room_core::port::{Behind, HostTree, MergeRequest, Repository};
use room_testkit::Repo;

use crate::rig::{Rig, request};

async fn on_the_rooms_branch() -> Rig {
    let rig = Rig::new(&[("a", "1\n"), ("b", "1\n"), (".gitignore", "local\n")]);
    rig.git.survey().await.unwrap();
    rig.host("git switch -q room/main");
    rig
}

#[track_caller]
fn behind(host: HostTree, expected: Behind) -> String {
    let HostTree::Behind { cause, command } = host else { panic!("the host's folder was updated") };
    assert_eq!(cause, expected);
    command
}

#[tokio::test]
async fn advancing_is_safe_to_repeat_and_refuses_a_stale_tip() {
    let rig = Rig::new(&[("a", "1\n")]);
    let late = rig.change("echo late > b").await;
    let stale = rig.merge(&late).await.commit;
    let (landed, host) = rig.land("echo 2 > a").await;
    assert_eq!(rig.git.advance(&late.base, &landed).await.unwrap(), Some(host.clone()));
    assert_eq!(rig.git.advance(&late.base, &stale).await.unwrap(), None);
    assert_eq!(rig.host("cat a; git status --porcelain; git reflog room/main | wc -l | tr -d ' '"), "1\n2");
    rig.host(&behind(host, Behind::OtherBranch));
    assert_eq!(rig.host("cat a"), "2");
}

#[tokio::test]
async fn a_clean_host_is_fast_forwarded_without_hooks() {
    let rig = on_the_rooms_branch().await;
    rig.host("touch notes; git config core.hooksPath hooks");
    let hooks = "mkdir hooks; for hook in post-merge reference-transaction post-index-change; do
        printf '#!/bin/sh\ntouch ran\n' > hooks/$hook; chmod +x hooks/$hook; done";
    assert_eq!(rig.land(hooks).await.1, HostTree::Updated);
    assert_eq!(rig.land("echo 2 > a").await.1, HostTree::Updated);
    assert_eq!(rig.host("cat a; ls"), "2\na\nb\nhooks\nnotes");
    assert_eq!(rig.host("git for-each-ref refs/room"), "");
}

#[tokio::test]
async fn a_dirty_host_never_seems_to_undo_a_landing() {
    let mut rig = on_the_rooms_branch().await;
    rig.host("echo stashed > b; git stash -q; echo staged > b; git add b; echo mine > b");
    let look = "git status --porcelain; git stash list; git diff; git diff --cached; git rev-parse HEAD";
    let before = rig.host(look);
    behind(rig.land("echo 2 > a").await.1, Behind::Uncommitted);
    rig.restart();
    let (tip, _) = rig.land("echo new > c").await;
    assert_eq!(rig.host(look), before);
    assert_eq!(rig.show(&tip, "a"), "2");

    rig.host("git commit -qam Mine");
    assert_eq!(rig.git.sync().await.unwrap().taken, ["room/main"]);
    assert_eq!(rig.land("echo last > d").await.1, HostTree::Updated);
    assert_eq!(rig.host("cat a b c d; git status --porcelain"), "2\nmine\nnew\nlast");
}

#[tokio::test]
async fn the_command_catches_up_and_so_does_leaving_the_branch() {
    let rig = on_the_rooms_branch().await;
    rig.host("echo mine > b");
    rig.host(&behind(rig.land("echo 2 > a").await.1, Behind::Uncommitted));
    assert_eq!(rig.host("cat a b"), "2\nmine");
    let (tip, _) = rig.land("echo 3 > a").await;
    rig.host("git switch -q main");
    assert_eq!(rig.tip().await, tip);
    assert_eq!(rig.host("git rev-parse room/main; git for-each-ref refs/room"), *tip.0);
}

#[tokio::test]
async fn an_ignored_or_untracked_file_is_not_overwritten() {
    for name in ["local", "notes"] {
        let rig = on_the_rooms_branch().await;
        rig.repo.write(name, "precious");
        let (_, host) = rig.land(&format!(": > .gitignore; echo theirs > {name}")).await;
        behind(host, Behind::InTheWay);
        assert_eq!(rig.host(&format!("git status --porcelain -uno; cat {name}")), "precious");
    }
}

#[tokio::test]
async fn another_worktree_and_a_rebase_are_left_alone() {
    let rig = Rig::new(&[("a", "1\n")]);
    rig.land("echo 2 > a").await;
    rig.host("git worktree add -q ../other room/main");
    behind(rig.land("echo 3 > a").await.1, Behind::OtherBranch);
    assert_eq!(rig.host("cd ../other; cat a; git status --porcelain"), "2");
    rig.host("cd ../other; ! git rebase -q --exec false HEAD^");
    rig.land("echo 4 > a").await;
    rig.host("cd ../other; git rebase --continue");
    assert_eq!(rig.show(&rig.tip().await, "a"), "4");
}

#[tokio::test]
async fn commits_on_the_base_are_taken_in_or_handed_on() {
    let rig = Rig::new(&[("a", "1\n"), ("b", "1\n")]);
    rig.land("echo room > a").await;
    rig.host("echo 2 > b; git commit -qam B");
    let synced = rig.git.sync().await.unwrap();
    assert_eq!(synced.taken, ["main"]);
    assert_eq!([rig.show(&synced.tip, "a"), rig.show(&synced.tip, "b")], ["room", "2"]);

    rig.host("echo host > a; git commit -qam A");
    let stuck = rig.git.sync().await.unwrap();
    let (name, change) = stuck.conflicting.unwrap();
    assert_eq!((&*name, &stuck.tip), ("main", &synced.tip));
    assert_eq!(rig.merge(&change).await.conflicts, ["a"]);

    let resolved = rig.change("echo both > a").await;
    let merge =
        MergeRequest { parent: Some(change.work), trusts_parent: true, ..request(&stuck.tip, &resolved) };
    rig.git.advance(&stuck.tip, &rig.git.merge(&merge).await.unwrap().commit).await.unwrap().unwrap();
    assert_eq!(rig.git.sync().await.unwrap().conflicting, None);
}

#[tokio::test]
async fn an_amended_base_is_taken_in_but_a_reset_one_undoes_nothing() {
    let rig = Rig::new(&[("a", "1\n")]);
    rig.land("echo room > b").await;
    rig.host("echo amended > a; git commit -qa --amend -m Start");
    let tip = rig.tip().await;
    assert_eq!([rig.show(&tip, "a"), rig.show(&tip, "b")], ["amended", "room"]);

    rig.host("git merge -q room/main; git reset -q --hard ORIG_HEAD; echo later > a; git commit -qam Later");
    let tip = rig.tip().await;
    assert_eq!([rig.show(&tip, "a"), rig.show(&tip, "b")], ["later", "room"]);
}

#[tokio::test]
async fn a_squashed_pull_request_neither_conflicts_nor_brings_back_what_was_undone() {
    for elsewhere in ["", "echo other > c; git add c; git commit -qm Other;"] {
        let repo = Repo::with(&[("a", "1\n")]);
        repo.add_remote();
        let rig = Rig::on(repo, |_| {});
        let (shipped, _) = rig.land("echo 2 > a; echo oops > b").await;
        rig.git.ship(&shipped, "", "").await.unwrap();
        let (later, _) = rig.land("echo 3 > a; rm b").await;
        rig.host(&format!(
            "git switch -q --detach; {elsewhere} git merge -q --squash origin/room/main; git commit -qm Squash
             git push -q origin HEAD:main :room/main"
        ));
        rig.git.fetch().await.unwrap();
        let synced = rig.git.sync().await.unwrap();
        assert_eq!((synced.conflicting, synced.taken), (None, vec!["origin/main".into()]));
        assert_eq!(rig.show(&synced.tip, "a"), "3");
        assert!(!rig.paths(&synced.tip).contains(&"b".into()));
        let shipment = rig.git.shipment().await.unwrap();
        assert_eq!(Vec::from_iter(shipment.commits.into_iter().map(|logged| logged.commit)), [later]);
    }
}

#[tokio::test]
async fn a_landing_stands_even_if_clearing_up_after_it_fails() {
    for leave in ["git checkout -q b", "git switch -q main"] {
        let rig = on_the_rooms_branch().await;
        rig.host("echo mine > b");
        let (tip, _) = rig.land("echo 2 > a").await;
        let next = rig.merge(&rig.change("echo 3 > a").await).await.commit;
        // Git can write a ref while this is there, but cannot delete one.
        rig.host(&format!("{leave}; touch .git/packed-refs.lock"));
        assert!(rig.git.advance(&tip, &next).await.unwrap().is_some());
        rig.host("rm .git/packed-refs.lock");
        assert_eq!((rig.host("git rev-parse room/main"), rig.tip().await), (next.to_string(), next));
    }
}

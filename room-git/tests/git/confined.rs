use room_core::job::JobId;
use room_core::port::Repository;
use room_testkit::Repo;

use crate::rig::{Rig, sh};

#[tokio::test]
async fn no_configuration_that_an_agent_wrote_is_ever_used() {
    let rig = Rig::new(&[("a", "1\n")]);
    let marker = rig.repo.path().join("../ran");
    let checkout = rig.claim(1).await;
    let plant = format!(
        "git init -q inner; for folder in . inner; do (cd $folder
            echo 1 > file; git add file; git -c user.name=A -c user.email=a@b.test commit -qm Inner
            git config core.fsmonitor 'touch {0}'; git config filter.x.clean 'touch {0}'
            echo '* filter=x' > .gitattributes; echo 2 > file); done",
        marker.display()
    );
    sh(&checkout.site().folder, &plant);
    checkout.snapshot().await.unwrap();
    sh(&checkout.site().folder, "echo 3 > inner/file");
    let change = checkout.finish().await.unwrap();
    assert_eq!(rig.show(&change.work, "inner/file"), "3");
    drop(checkout);
    let next = rig.claim(2).await;
    rig.git.survey().await.unwrap();
    assert!(!marker.exists());

    drop(next);
    sh(&rig.claim(3).await.site().folder, &format!("{plant}; git status"));
    assert!(marker.exists(), "the plant works");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn a_whole_job_runs_confined() {
    let repo = Repo::with(&[("a", "1\n"), (".gitignore", ".env\nnode_modules\n")]);
    repo.write(".env", "A=1\n");
    repo.write("private", "the host's");
    let private = repo.path().join("private");
    let rig = Rig::on(repo, |options| {
        options.sandbox.is_off = false;
        options.copy = vec![".env".into()];
        options.setup = Some("mkdir node_modules".into());
        let outside = format!("! cat {} ../state.json 2>/dev/null", private.display());
        options.check =
            Some(format!("{outside} && test -d node_modules && cat a .env && git log --format=%s"));
    });
    rig.git.survey().await.unwrap();
    let checkout = rig.claim(1).await;
    sh(&checkout.site().folder, &format!("echo 2 > a; ln -s {} link", private.display()));
    drop(checkout);
    let merged = rig.merge(&rig.git.kept(JobId(1)).await.unwrap().unwrap()).await;
    assert_eq!(rig.show(&merged.commit, "link"), private.display().to_string());
    for _ in 0..2 {
        let checked = rig.git.check(&merged.commit).await.unwrap();
        assert_eq!((&*checked.log, checked.passed), ("2\nA=1\nChange it\nStart\n", true));
    }
    let next = rig.claim(2).await;
    assert_eq!(sh(&next.site().folder, "cat a; ls"), "1\na\nnode_modules");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs bubblewrap"]
async fn snapshots_work_while_an_agent_writes() {
    let rig = Rig::on(Repo::with(&[("a", "1\n")]), |options| options.sandbox.is_off = false);
    let checkout = rig.claim(1).await;
    let folder = checkout.site().folder.clone();
    let script = "for n in $(seq 300); do mkdir d; seq $n > d/x; seq $n > a; rm -r d; done";
    let agent = std::thread::spawn(move || sh(&folder, script));
    while !agent.is_finished() {
        checkout.snapshot().await.unwrap();
    }
    let work = checkout.finish().await.unwrap().work;
    assert_eq!((rig.paths(&work), rig.show(&work, "a").lines().count()), (vec!["a".into()], 300));
}

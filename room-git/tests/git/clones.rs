//! Repositories that are not plain: submodules, Git LFS, line endings, partial and shallow clones.

use room_core::job::JobId;
use room_core::port::Repository;
use room_testkit::Repo;

use crate::rig::{Rig, sh};

fn with_submodule() -> Repo {
    let repo = Repo::with(&[("a", "1\n")]);
    sh(
        repo.path(),
        "git clone -q . ../library; git -c protocol.file.allow=always submodule -q add \"$PWD/../library\" lib",
    );
    repo.commit("Add a submodule");
    repo
}

/// A repository whose own `.git` is a clone's, made with these options.
fn cloned(options: &str) -> Rig {
    let repo = Repo::with(&[("a", "1\n"), ("gone", "1\n")]);
    repo.commit("More");
    let remote = repo.add_remote();
    sh(&remote, "git config uploadpack.allowFilter true");
    let url = format!("file://{}", remote.display());
    sh(repo.path(), &format!("git clone -q {options} {url} ../clone; mv .git ../full; mv ../clone/.git ."));
    Rig::on(repo, |_| {})
}

const PUSH: &str = "cd ../clone; export GIT_DIR=../full; git rm -q gone; git commit -qm Remove
    echo new > c; git add c; git commit -qm Add; git push -q origin main";

#[tokio::test]
async fn a_submodule_is_never_dropped_and_what_is_written_in_it_is_kept_but_does_not_land() {
    let rig = Rig::on(with_submodule(), |options| options.check = Some("cat lib/a".into()));
    let (tip, _) = rig.land("rmdir lib; echo 2 > a").await;
    assert_eq!(rig.paths(&tip), [".gitmodules", "a", "lib"]);
    assert!(rig.git.check(&tip).await.unwrap().log.contains("`git submodule update --init`"));

    sh(&rig.claim(1).await.site().folder, "echo mine > lib/new");
    let kept = rig.git.kept(JobId(1)).await.unwrap().unwrap();
    assert_eq!(rig.show(&kept.work, "lib.room-submodule/new"), "mine");
    let hazards = rig.merge(&rig.change("touch lib/one lib/two").await).await.hazards;
    assert!(hazards.len() == 1 && hazards[0].contains("written in a submodule"), "{hazards:?}");
}

#[tokio::test]
async fn setup_can_fill_a_submodule_for_every_check() {
    let rig = Rig::on(with_submodule(), |options| {
        options.setup = Some("git -c protocol.file.allow=always submodule -q update --init".into());
        options.check = Some("cat lib/a".into());
    });
    assert_eq!(rig.paths(&rig.land("cat lib/a").await.0), [".gitmodules", "a", "lib"]);
    for _ in 0..2 {
        assert_eq!(rig.git.check(&rig.tip().await).await.unwrap().log, "1\n");
    }
    rig.host(
        "cd ../library; echo 2 > a; git -c user.name=A -c user.email=a@b.test commit -qam Two
         cd ../project; git -C lib pull -q; git commit -qam Update",
    );
    assert_eq!(rig.git.check(&rig.tip().await).await.unwrap().log, "2\n");
}

#[tokio::test]
async fn what_belongs_in_lfs_or_encrypted_does_not_land_raw() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "1".repeat(64));
    let attributes = "*.png filter=lfs -text\n*.key filter=git-crypt\n*.ipynb filter=nbstripout\n";
    let repo = Repo::with(&[(".gitattributes", attributes), ("logo.png", &pointer)]);
    let rig = Rig::on(repo, |options| options.check = Some("false".into()));
    for (script, hazards) in [
        ("cp logo.png copy.png; echo {} > notes.ipynb", 0),
        ("echo raw > logo.png", 1),
        ("echo raw > new.psd; echo '*.psd filter=lfs' >> .gitattributes", 1),
        ("echo plain > deploy.key", 1),
        ("echo '[lfs]' > .lfsconfig", 1),
    ] {
        assert_eq!(rig.merge(&rig.change(script).await).await.hazards.len(), hazards, "{script}");
    }
    assert!(rig.git.check(&rig.tip().await).await.unwrap().log.contains("Git LFS"));
}

#[tokio::test]
async fn nothing_is_shipped_without_its_lfs_files() {
    let repo = Repo::with(&[(".gitattributes", "*.png filter=lfs\n")]);
    let remote = repo.add_remote();
    sh(
        &remote,
        "mkdir bin; printf '#!/bin/sh\\necho refused $1 $2 >&2; exit 2' > bin/git-lfs; chmod +x bin/*",
    );
    let rig = Rig::on(repo, |options| {
        let path = format!("{}/bin:{}", remote.display(), std::env::var("PATH").unwrap());
        options.sandbox.environment.insert("PATH".into(), path.into());
    });
    let refusal = rig.git.ship(&rig.tip().await, "", "").await.unwrap_err().0;
    assert!(refusal.contains("refused push origin"), "{refusal}");
    assert_eq!(sh(&remote, "git branch --list room/main"), "");
}

#[tokio::test]
async fn line_endings_change_only_where_a_job_changed_them() {
    let repo =
        Repo::with(&[("old one.txt", "1\r\n2\r\n"), ("edited.txt", "1\r\n2\r\n"), ("run.bat", "1\n2\n")]);
    repo.write(".gitattributes", "*.txt text\n*.bat text eol=crlf\n");
    sh(repo.path(), "git add .gitattributes; git commit -qm Attributes; git config core.autocrlf true");
    let rig = Rig::on(repo, |_| {});
    let nothing = rig.change("touch *").await;
    assert_eq!(nothing.work, nothing.base);
    let change = rig.change(r"touch *; printf '3\r\n' | tee -a edited.txt run.bat new.txt").await;
    let files = rig.merge(&change).await.files;
    let counts = Vec::from_iter(files.iter().map(|file| (&*file.path, file.added, file.removed)));
    assert_eq!(counts, [("edited.txt", 1, 0), ("new.txt", 1, 0), ("run.bat", 1, 0)]);
    assert_eq!(
        rig.host(&format!("git grep -l \"$(printf '3\\r')\" {} | cut -d: -f2", change.work)),
        "edited.txt"
    );
}

#[tokio::test]
async fn a_partial_clone_is_refused_with_a_cure_that_works() {
    let rig = cloned("--filter=blob:none");
    rig.host(PUSH);
    rig.host("git fetch -q");
    let refusal = rig.git.survey().await.unwrap_err().0;
    rig.host(refusal.split('`').nth(1).unwrap());
    assert_eq!(sh(&rig.claim(1).await.site().folder, "cat c"), "new");
}

#[tokio::test]
async fn a_shallow_clone_lands_takes_in_and_ships() {
    for fetch in ["git fetch -q", "git fetch -q --depth 1"] {
        let rig = cloned("--depth 1");
        rig.land("git log; echo 2 > a").await;
        rig.host(PUSH);
        rig.host(fetch);
        let tip = rig.tip().await;
        assert_eq!((rig.paths(&tip), rig.show(&tip, "a")), (vec!["a".into(), "c".into()], "2".into()));
        rig.git.ship(&tip, "", "").await.unwrap();
    }
}

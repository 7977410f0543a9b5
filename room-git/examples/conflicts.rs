//! Replays real merge conflicts, and counts how they end.
//!
//! `cargo run -p room-git --example conflicts -- DATA MIRRORS`. Each line of DATA is JSON with a conflict's `repo`,
//! its `base`, `ours` and `theirs` commits, its `path` and its `blobs`. MIRRORS has each repository at `owner+name/repo`, and is
//! only read.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use bstr::ByteSlice;
use room_core::port::{Change, Commit, MergeRequest, Merged, Repository};
use room_git::{Git, Options};
use room_sandbox::Sandbox;
use room_testkit::Repo;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    repo: String,
    base: Commit,
    ours: Commit,
    theirs: Commit,
    path: String,
    blobs: Blobs,
}

/// The file's three versions, which a rename may have given other paths.
#[derive(Deserialize)]
struct Blobs {
    base: String,
    ours: String,
    theirs: String,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [data, mirrors] = &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] else {
        return Err("Give the conflicts' file and the mirrors' folder.".into());
    };
    let mut counts =
        BTreeMap::from(["resolved", "handed on", "crashed", "a side dropped"].map(|end| (end, 0)));
    let mut scratches = BTreeMap::new();
    for line in std::fs::read_to_string(data)?.lines() {
        let case: Case = serde_json::from_str(line)?;
        let mirror = mirrors.join(case.repo.replace('/', "+")).join("repo/objects").canonicalize()?;
        let (git, repo) = scratches.entry(case.repo.clone()).or_insert_with(|| borrow(&mirror));
        let request = MergeRequest {
            onto: case.ours.clone(),
            change: Change { base: case.base.clone(), work: case.theirs.clone() },
            parent: None,
            trusts_parent: false,
            message: "Replay".into(),
            author: None,
            story: None,
        };
        let (end, detail) = match git.merge(&request).await {
            Err(fault) => ("crashed", fault.0),
            Ok(merged) => (judge(repo, &case, &merged), String::new()),
        };
        if !["resolved", "handed on"].contains(&end) {
            println!("{end}: {} {} {} {detail}", case.repo, case.theirs.short(), case.path);
        }
        *counts.entry(end).or_default() += 1;
    }
    counts.iter().for_each(|(end, count)| println!("{count:>4} {end}"));
    match counts["crashed"] + counts["a side dropped"] {
        0 => Ok(()),
        _ => Err("Not every conflict was resolved or handed on.".into()),
    }
}

/// A scratch repository that reads a mirror's objects. It has no package managers, so nothing uses the network.
fn borrow(objects: &Path) -> (Git, Repo) {
    let repo = Repo::empty();
    repo.write(".git/objects/info/alternates", objects.as_os_str().as_encoded_bytes());
    let mut environment = repo.environment();
    environment.insert("PATH".into(), repo.git(&["--exec-path"]).into());
    let options = Options {
        folder: repo.path().into(),
        data: repo.path().join(".room"),
        branch: "room/main".into(),
        base: None,
        remote: "origin".into(),
        setup: None,
        check: None,
        check_time: Duration::ZERO,
        copy: Vec::new(),
        secrets: Vec::new(),
        github_api: None,
        sandbox: Sandbox { environment, ..Sandbox::default() },
    };
    (Git::new(options), repo)
}

/// Every line that either side added must be in the result, or in a file beside it.
fn judge(repo: &Repo, case: &Case, merged: &Merged) -> &'static str {
    let show = |object: &str| {
        let mut git = Command::new("git");
        git.current_dir(repo.path())
            .args(["cat-file", "blob", object])
            .output()
            .expect("git is installed")
            .stdout
    };
    let endings = ["", ".ours.room-conflict", ".theirs.room-conflict"];
    let result =
        bstr::join("\n", endings.map(|ending| show(&format!("{}:{}{ending}", merged.commit, case.path))));
    let Blobs { base, ours, theirs } = &case.blobs;
    let base = show(base);
    let (kept, old): (HashSet<_>, HashSet<_>) = (result.lines().collect(), base.lines().collect());
    let is_whole = |side| {
        let side = show(side);
        !side.is_empty() && side.lines().all(|line| old.contains(line) || kept.contains(line))
    };
    let is_flagged = merged.hazards.iter().any(|hazard| hazard.starts_with(&format!("`{}", case.path)));
    match (is_whole(ours) && is_whole(theirs), merged.conflicts.contains(&case.path), is_flagged) {
        (true, false, false) => "resolved",
        (true, true, true) => "handed on",
        _ => "a side dropped",
    }
}

//! Turning what an agent has written into a commit.
//!
//! `git add` and `git status` would start git in a nested repository, with that repository's configuration. The
//! commands here never do.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use room_core::job::JobId;
use room_core::port::{Change, Commit};
use serde::{Deserialize, Serialize};

use super::slot::{Slot, pattern};
use crate::Result;
use crate::merge::{NESTED, SIZE_LIMIT, TOO_LARGE};
use crate::objects::{Author, FILE, folder_of};
use crate::run::{cannot, fields};

const STEP_TIME: Duration = Duration::from_secs(60);
/// A file can vanish between being listed and being read.
const ATTEMPTS: usize = 4;
/// How deep repositories may be nested in each other.
const DEPTH: usize = 8;
const BLOBS_AT_ONCE: usize = 100;

/// Whose work a slot holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub job: Option<JobId>,
    pub base: Commit,
    /// The tree that was last seen, and the commit that was made of it.
    pub last: Option<(String, Commit)>,
    /// What the job's ref held before this checkout first wrote it: nothing, or one commit.
    pub earlier: Option<Vec<Commit>>,
}

impl Slot {
    /// Puts the work under its job's ref for the last time.
    pub async fn save(&mut self) -> Result<()> {
        if self.state.work.as_ref().is_some_and(|work| work.job.is_some()) && self.site.folder.is_dir() {
            self.last_snapshot().await?;
        }
        // A claim that stayed on disk would have the next start take the tidied tree for the job's work.
        let Some(work) = self.state.work.take() else { return Ok(()) };
        self.write_state().inspect_err(|_| self.state.work = Some(work))
    }

    fn work(&mut self) -> &mut Work {
        self.state.work.as_mut().expect("a checkout has a base")
    }

    /// For when the agent has ended.
    pub async fn last_snapshot(&mut self) -> Result<Change> {
        let change = self.snapshot().await?;
        if self.rescue_from_submodules().await? { self.snapshot().await } else { Ok(change) }
    }

    pub async fn snapshot(&mut self) -> Result<Change> {
        let tree = self.write_tree().await?;
        match self.work().clone() {
            Work { base, last: Some((seen, work)), .. } if seen == tree => Ok(Change { base, work }),
            _ => self.keep(&tree, tree.clone()).await,
        }
    }

    /// Keeps `tree` as the job's work for as long as the folder holds `seen`.
    pub async fn keep(&mut self, tree: &str, seen: String) -> Result<Change> {
        let (host, Work { job, base, mut earlier, .. }) = (self.host.clone(), self.work().clone());
        // If this is cut short, the ref may hold either.
        self.work().last = None;
        let is_changed = host.git(&["rev-parse", &format!("{base}^{{tree}}")]).text().await? != tree;
        let work = match is_changed {
            true => host.commit(tree, &[&base], Author::Snapshot, "Keep a job's work").await?,
            false => base.clone(),
        };
        if let Some(name) = job.map(JobId::git_ref) {
            if is_changed && earlier.is_none() {
                earlier = Some(Vec::from_iter(host.look_up(&name).await?));
                self.work().earlier = earlier.clone();
                self.write_state()?;
            }
            if let Some(earlier) = earlier {
                host.set_ref(&name, if is_changed { Some(&work) } else { earlier.first() }).await?;
            }
        }
        self.work().last = Some((seen, work.clone()));
        self.write_state()?;
        Ok(Change { base, work })
    }

    async fn write_tree(&self) -> Result<String> {
        let mut attempt = 1;
        loop {
            self.clear_index_lock();
            match self.update_index().await {
                Ok(()) => return self.git(&["write-tree"])?.text().await,
                Err(fault) if attempt == ATTEMPTS => return Err(fault),
                Err(_) => drop(self.unlock_files().await),
            }
            attempt += 1;
        }
    }

    async fn step(&self, args: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        let output = self.git(args)?.input(input).within(STEP_TIME).output().await?;
        // Git only warns of a folder that it cannot read.
        let is_blind = output.stderr.contains_str("Permission denied");
        if output.is_ok() && !is_blind { Ok(output.stdout) } else { Err(output.fault()) }
    }

    async fn update_index(&self) -> Result<()> {
        let copies: HashSet<_> = self.state.copies.iter().map(|path| path.as_slice()).collect();
        for _ in 0..DEPTH {
            let (changed, new) = tokio::try_join!(
                self.step(&["diff-files", "-z", "--raw", "--ignore-submodules=all"], Vec::new()),
                self.step(&["ls-files", "-z", "--others", "--exclude-standard"], Vec::new()),
            )?;
            let changed: Vec<_> = fields(&changed).collect();
            let changed = changed.chunks_exact(2).map(|pair| (pair[1], pair[0]));
            self.spare_line_endings(changed.clone().filter(|(_, head)| head.ends_with(b"M")).collect())
                .await?;
            let changed = changed.map(|(path, head)| (path, head.ends_with(b"D")));
            let new = fields(&new).filter(|path| !copies.contains(path));
            let mut plan = Plan::default();
            changed
                .chain(new.map(|path| (path, false)))
                .for_each(|(path, is_gone)| plan.add(self, path, is_gone));

            let mut records = Vec::new();
            for path in &plan.removed {
                records.extend([format!("0 {}\t", self.host.no_id()).as_bytes(), path, b"\0"].concat());
            }
            for path in &plan.stand_ins {
                let empty = self.host.write_file("").await?.id;
                records.extend([format!("{FILE} {empty}\t").as_bytes(), path, b"\0"].concat());
            }
            if !records.is_empty() {
                self.step(&["update-index", "-z", "--index-info"], records).await?;
            }
            if !plan.read.is_empty() {
                let add = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"];
                self.step(&add, bstr::join("\0", &plan.read)).await?;
            }
            if !plan.has_more {
                break;
            }
        }
        Ok(())
    }

    /// A file that was committed with CRLF against its attributes would change in every line as soon as git read
    /// it, even if nobody had written to it. `changed` has paths with their lines from `diff-files`.
    async fn spare_line_endings(&self, changed: Vec<(&[u8], &[u8])>) -> Result<()> {
        let Some(at) = &self.state.at else { return Ok(()) };
        if !self.host.outline(at).await?.has_attributes {
            return Ok(());
        }
        let mut lines = Vec::new();
        for some in changed.chunks(BLOBS_AT_ONCE) {
            let ids: Vec<_> =
                some.iter().filter_map(|(_, head)| head.to_str().ok()?.split(' ').nth(2)).collect();
            for ((path, _), old) in some.iter().zip(self.host.blobs(&ids).await?) {
                if old.contains_str("\r\n") {
                    // Here a space ends a pattern even if it is escaped.
                    lines.extend(
                        [&pattern(path).replace("\\ ", "?").replace("\t", "?")[..], b" -text\n"].concat(),
                    );
                }
            }
        }
        fs::write(self.git_folder().join("info/attributes"), lines).map_err(cannot("look at a checkout"))
    }
}

/// What to do to the index.
#[derive(Default)]
struct Plan {
    read: Vec<BString>,
    removed: Vec<BString>,
    /// Empty files that stand for what a commit cannot hold, and keep it from landing.
    stand_ins: Vec<BString>,
    /// Whether git will now look into a folder that it passed over.
    has_more: bool,
}

impl Plan {
    fn add(&mut self, slot: &Slot, path: &[u8], is_gone: bool) {
        let with = |ending: &str| BString::from([path, ending.as_bytes()].concat());
        // Git lists a nested repository as a folder. Once the index has a file in it, it lists the other files.
        if path.ends_with(b"/") {
            self.stand_ins.push(with(NESTED));
            self.has_more = true;
            return;
        }
        if path.ends_with(NESTED.as_bytes()) && slot.path(folder_of(path)).join(".git").exists() {
            return;
        }
        match slot.path(path).symlink_metadata() {
            Ok(found) if found.is_dir() => {
                self.removed.push(path.into());
                self.has_more = true;
            }
            Ok(found) if is_gone || !(found.is_file() || found.is_symlink()) => {
                self.removed.push(path.into())
            }
            Ok(found) if found.len() > SIZE_LIMIT => self.stand_ins.push(with(TOO_LARGE)),
            Err(_) if is_gone => self.removed.push(path.into()),
            _ => self.read.push(path.into()),
        }
    }
}

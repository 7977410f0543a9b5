//! The project's own commands: `setup`, the check, and the tools that write lock files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use room_core::port::{Checked, Commit};
use room_sandbox::{Cell, Environment, Program, find_program};

use super::slot::{Purpose, Slot, hash};
use super::{Lease, Pool};
use crate::copies::is_built;
use crate::host::Host;
use crate::merge::SIZE_LIMIT;
use crate::objects::{Entries, Entry, folder_of};
use crate::project::Lock;
use crate::run::{Keep, Run, blocking, cannot, fields};
use crate::{Result, project};

const LOG_LIMIT: usize = 32 << 10;

impl Host {
    /// Stands for `setup` and the files at a commit that it depends on. `None` if there is no `setup`.
    pub async fn stamp(&self, at: &str) -> Result<Option<u64>> {
        let Some(setup) = &self.options.setup else { return Ok(None) };
        let listing = self.git(&["ls-tree", "-r", "-z", at]).bytes().await?;
        let affects =
            |line: &&[u8]| line.split_once_str("\t").is_some_and(|(_, path)| project::affects(setup, path));
        Ok(Some(hash((setup, fields(&listing).filter(affects).collect::<Vec<_>>()))))
    }

    pub fn has_tool(&self, lock: &Lock) -> bool {
        find_program(Path::new(lock.tool()), &self.options.sandbox.environment, self.root()).is_some()
    }
}

impl Slot {
    /// Runs a shell line as a job's program, in a folder of the tree.
    async fn shell(&self, line: &str, folder: &[u8], network: bool) -> Result<Checked> {
        let (options, site) = (&self.host.options, self.site.clone());
        let program = Program {
            path: "/bin/sh".into(),
            args: vec!["-c".into(), format!("exec 2>&1\n{line}").into()],
            environment: Environment::new(),
            folder: self.path(folder).components().collect(),
        };
        let (folder, cache, port, readable) = (site.folder, site.cache, site.port, site.readable);
        let cell = Cell { folder, cache, port, network, readable, writable: Vec::new() };
        let run = Run::new("sh", program).env("CI", "true").keep(Keep::Tail).within(options.check_time);
        let output = run.confined(&options.sandbox, &cell)?.output().await?;
        // The shell's stderr is on its stdout, so this is the sandbox speaking.
        if !output.is_ok()
            && !output.is_late
            && output.stdout.is_empty()
            && output.stderr.starts_with(b"bwrap:")
        {
            return Err(output.fault());
        }
        let said = [&output.stdout[..], &output.stderr].concat();
        let plain = anstream::adapter::strip_str(&said.to_str_lossy()).to_string().replace("\r\n", "\n");
        let mut log = self.host.blank(&plain.replace('\r', "\n"), None).await?;
        if output.is_late {
            log += &format!("\nTime ran out: it was stopped after {} s.\n", options.check_time.as_secs());
        }
        log.drain(..log.ceil_char_boundary(log.len().saturating_sub(LOG_LIMIT)));
        Ok(Checked { passed: output.is_ok(), log })
    }

    /// Runs `setup` unless it has passed with the same files. Gives its log if it fails.
    pub async fn set_up(&mut self, stamp: Option<u64>) -> Result<Option<String>> {
        let (Some(setup), Some(at)) = (self.host.options.setup.clone(), self.state.at.clone()) else {
            return Ok(None);
        };
        if self.state.stamp == stamp {
            return Ok(None);
        }
        self.state.stamp = None;
        self.write_state()?;
        let ran = self.shell(&setup, b"", true).await?;
        // What it did to tracked files is no part of any job.
        self.git(&["read-tree", "--reset", "-u", &at.0])?.done().await?;
        self.note_made().await?;
        self.state.stamp = stamp.filter(|_| ran.passed);
        self.write_excludes(&self.git_folder())
            .and_then(|()| self.make_private_git(&at))
            .map_err(cannot("prepare a checkout"))?;
        Ok((!ran.passed).then_some(ran.log))
    }

    async fn note_made(&mut self) -> Result<()> {
        self.state.unignored.clear();
        self.write_excludes(&self.git_folder()).map_err(cannot("prepare a checkout"))?;
        let list = async |option| self.git(&["ls-files", "-z", "--others", option])?.bytes().await;
        let (made, unignored) = tokio::try_join!(list("--directory"), list("--exclude-standard"))?;
        let built: Vec<_> = fields(&made).filter(|path| path.ends_with(b"/") && is_built(path)).collect();
        let whole =
            |path| built.iter().copied().find(|folder| <[u8]>::starts_with(path, folder)).unwrap_or(path);
        self.state.unignored = fields(&unignored).map(whole).map(BString::from).collect();
        self.state.unignored.dedup();
        self.state.made = fields(&made).map(BString::from).collect();
        Ok(())
    }
}

impl Lease {
    async fn with_copies(mut self) -> Result<Self> {
        let mut copies = self.host.copies().await?;
        if copies.is_empty() {
            return Ok(self);
        }
        self.host.secrets().await?;
        if copies.iter().any(|path| self.path(path).symlink_metadata().is_ok()) {
            let tracked = self.git(&["ls-files", "-z"])?.bytes().await?;
            let tracked: HashSet<_> = fields(&tracked).collect();
            copies.retain(|path| !tracked.contains(path.as_slice()));
        }
        self.state.copies = copies;
        self.write_state()?;
        let copy = blocking(move || {
            for path in &self.state.copies {
                self.host.copy(&path.to_path_lossy(), &self.site.folder)?;
            }
            self.write_excludes(&self.site.folder.join(".git"))?;
            Ok(self)
        });
        copy.await.map_err(cannot("copy the files under `copy`"))
    }
}

impl Pool {
    /// A checkout after `setup`, with the copies; and the log of a `setup` that failed.
    pub(super) async fn prepare(
        self: &Arc<Self>,
        purpose: Purpose,
        at: &Commit,
    ) -> Result<(Lease, Option<String>)> {
        let _waiting = self.waiting.read().await;
        let stamp = self.host.stamp(&at.0).await?;
        let mut lease = self.lease(purpose, at, stamp).await?;
        let failure = lease.set_up(stamp).await?;
        Ok((lease.with_copies().await?, failure))
    }

    pub async fn check(self: &Arc<Self>, at: &Commit) -> Result<Checked> {
        let Some(check) = &self.host.options.check else {
            return Ok(Checked { passed: true, log: String::new() });
        };
        match self.prepare(Purpose::Check, &self.host.resolve(at).await?).await? {
            (_, Some(log)) => {
                Ok(Checked { passed: false, log: log + "\n`setup` failed, so the check did not run.\n" })
            }
            (lease, None) => lease.shell(check, b"", self.host.options.sandbox.network).await,
        }
    }

    /// Makes some of a commit's lock files anew, and leaves out those whose tools fail. The tools have the network,
    /// so they run where there are no copies and no agent has been.
    pub async fn relock(self: &Arc<Self>, at: &Commit, locks: Entries) -> Result<Entries> {
        let mut lease = self.lease(Purpose::Check, at, None).await?;
        let mut relocked = Entries::new();
        for (path, old) in locks {
            let Some(lock) = Lock::at(&path) else { continue };
            // Some tools also install.
            lease.state.stamp = None;
            let ran = lease.shell(lock.command, folder_of(&path), true).await?;
            let file = lease.path(&path);
            let is_plain = file.canonicalize().is_ok_and(|real| real == file)
                && file.metadata().is_ok_and(|found| found.is_file() && found.len() <= SIZE_LIMIT);
            if ran.passed && is_plain {
                let content = fs::read(file).map_err(cannot("read a lock file"))?;
                relocked.insert(path, Entry { mode: old.mode, ..self.host.write_file(content).await? });
            } else {
                tracing::warn!("`{}` could not make {path} anew: {}", lock.tool(), ran.log);
            }
        }
        Ok(relocked)
    }
}

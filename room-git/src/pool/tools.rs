//! The project's own commands: `setup`, the check, and the tools that write lock files.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use room_core::port::{Checked, Commit};
use room_sandbox::{Cell, Environment, Program, find_program};

use super::slot::{Purpose, Slot};
use super::{Lease, Pool};
use crate::Result;
use crate::host::Host;
use crate::merge::SIZE_LIMIT;
use crate::objects::{Entries, Entry, folder_of};
use crate::project::Lock;
use crate::run::{Keep, Run, blocking, cannot, fields};

const LOG_LIMIT: usize = 32 << 10;

/// Lock files, by path.
#[derive(Default)]
pub struct Relocked {
    pub made: Entries,
    /// With what the tool said.
    pub failed: Vec<(BString, String)>,
}

/// The end of a log, of at most this many bytes.
pub fn last(log: &str, limit: usize) -> &str {
    &log[log.ceil_char_boundary(log.len().saturating_sub(limit))..]
}

impl Host {
    pub fn has_tool(&self, lock: &Lock) -> bool {
        find_program(Path::new(lock.tool()), &self.options.sandbox.environment, self.root()).is_some()
    }
}

impl Slot {
    /// Runs a shell line as a job's program, in a folder of the tree.
    pub async fn shell(&self, line: &str, folder: &[u8], network: bool) -> Result<Checked> {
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
        Ok(Checked { passed: output.is_ok(), log })
    }

    /// What the host's folder may have and a checkout lacks, for whoever reads a failed check.
    async fn gaps(&self, at: &Commit) -> Result<String> {
        let (outline, mut gaps) = (self.host.outline(at).await?, String::new());
        if outline.submodules.iter().any(|path| !self.state.made.contains(path)) {
            gaps += "\nSubmodules are empty here. If the check needs them, put `git submodule update --init` in `setup`.\n";
        }
        if outline.has_attributes && self.host.uses_lfs(at).await? {
            gaps += "\nFiles in Git LFS are only pointers here, so the check must do without them.\n";
        }
        Ok(gaps)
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
        let stamp = self.host.outline(at).await?.stamp;
        let mut lease = self.lease(purpose, at, stamp).await?;
        let failure = lease.set_up(stamp).await?;
        Ok((lease.with_copies().await?, failure))
    }

    pub async fn check(self: &Arc<Self>, at: &Commit) -> Result<Checked> {
        let Some(check) = &self.host.options.check else {
            return Ok(Checked { passed: true, log: String::new() });
        };
        let at = self.host.resolve(at).await?;
        let (lease, failure) = self.prepare(Purpose::Check, &at).await?;
        let mut checked = match failure {
            Some(log) => {
                Checked { passed: false, log: log + "\n`setup` failed, so the check did not run.\n" }
            }
            None => lease.shell(check, b"", self.host.options.sandbox.network).await?,
        };
        if !checked.passed {
            checked.log += &lease.gaps(&at).await?;
        }
        checked.log = last(&checked.log, LOG_LIMIT).into();
        Ok(checked)
    }

    /// Makes some of a commit's lock files anew. The tools have the network, so they run where there are no copies
    /// and no agent has been.
    pub async fn relock(self: &Arc<Self>, at: &Commit, locks: Entries) -> Result<Relocked> {
        let lease = self.lease(Purpose::Check, at, None).await?;
        let mut relocked = Relocked::default();
        for (path, old) in locks {
            let Some(lock) = Lock::at(&path) else { continue };
            let ran = lease.shell(lock.command, folder_of(&path), true).await?;
            let file = lease.path(&path);
            let is_plain = file.canonicalize().is_ok_and(|real| real == file)
                && file.metadata().is_ok_and(|found| found.is_file() && found.len() <= SIZE_LIMIT);
            if ran.passed && is_plain {
                let content = fs::read(file).map_err(cannot("read a lock file"))?;
                relocked.made.insert(path, Entry { mode: old.mode, ..self.host.write_file(content).await? });
            } else {
                relocked.failed.push((path, last(&ran.log, LOG_LIMIT).into()));
            }
        }
        Ok(relocked)
    }
}

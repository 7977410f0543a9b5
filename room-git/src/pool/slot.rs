//! One checkout's folder: `tree/` and `cache/` are the job's, and `git/` and `state.json` are the room's alone.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use room_core::port::{Commit, Site};
use room_sandbox::{Cell, Environment, Program};
use serde::{Deserialize, Serialize};

use super::snapshot::Work;
use crate::Result;
use crate::host::Host;
use crate::objects::hash;
use crate::run::{Run, blocking, cannot};

/// A check never runs where an agent has been, so nothing that one left can make it pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    #[default]
    Agent,
    Check,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub purpose: Purpose,
    /// The commit that was last checked out in full.
    pub at: Option<Commit>,
    /// Whether the tree holds just `at` and what may outlive a job.
    pub is_tidy: bool,
    /// Stands for the files that `setup` last passed with.
    pub stamp: Option<u64>,
    /// The untracked files and folders that `setup` left.
    pub made: Vec<BString>,
    /// Stands for how it left them.
    #[serde(default)]
    pub fingerprint: u64,
    /// Those of them that the project does not ignore, file by file: a job's new file beside one is still its work.
    pub unignored: Vec<BString>,
    pub copies: Vec<BString>,
    pub work: Option<Work>,
}

pub struct Slot {
    pub host: Arc<Host>,
    pub site: Site,
    pub state: State,
    folder: PathBuf,
    /// The stamp that warming last tried, so that it does not repeat a `setup` that fails.
    tried: Option<u64>,
}

fn read_state(folder: &Path) -> Option<State> {
    serde_json::from_slice(&fs::read(folder.join("state.json")).ok()?).ok()
}

/// An ignore pattern for exactly this path.
pub fn pattern(path: &[u8]) -> BString {
    let escaped = path.iter().flat_map(|&byte| match byte {
        b'\n' | b'\r' => vec![b'?'],
        b'*' | b'?' | b'[' | b'\\' | b' ' => vec![b'\\', byte],
        _ => vec![byte],
    });
    [b'/'].into_iter().chain(escaped).collect()
}

impl Slot {
    pub fn open(host: Arc<Host>, folder: PathBuf, number: u16, purpose: Purpose) -> Self {
        // Below the ports that systems hand out, and seldom the same for two rooms.
        let first = 20_000 + (hash(&host.options.data) % 20) as u16 * 500;
        let (tree, cache) = (folder.join("tree"), folder.join("cache"));
        let site =
            Site { folder: tree, cache, readable: host.objects.clone(), port: first + number % 1000 * 10 };
        let state = read_state(&folder).unwrap_or(State { purpose, ..State::default() });
        Self { host, site, state, folder, tried: None }
    }

    pub fn write_state(&self) -> Result<()> {
        let (draft, file) = (self.folder.join("state.new"), self.folder.join("state.json"));
        let write = || {
            fs::create_dir_all(&self.folder)?;
            fs::write(&draft, serde_json::to_vec(&self.state)?)?;
            fs::rename(&draft, file)
        };
        write().map_err(cannot("record a checkout's state"))
    }

    /// Waits for a room that was stopped and is still putting this slot away, and takes up what it did.
    pub async fn lock(&mut self) -> Option<File> {
        let file = File::create(self.folder.join("lock")).ok()?;
        if file.try_lock().is_ok() && self.state.work.is_none() {
            return Some(file);
        }
        let file = blocking(move || file.lock().map(|()| file)).await.ok()?;
        self.state = read_state(&self.folder)?;
        Some(file)
    }

    pub fn git_folder(&self) -> PathBuf {
        self.folder.join("git")
    }

    /// A program whose git has the room's own git folder, and no configuration but that folder's.
    ///
    /// It is confined, so a link that an agent swaps in leads nowhere. That goes for every command: in a sandbox
    /// files may have another owner, and git would take them all for changed.
    pub fn own(&self, name: &str, path: PathBuf) -> Result<Run> {
        let (host, folder) = (&self.host, self.site.folder.clone());
        let program =
            Program { path, args: Vec::new(), environment: Environment::new(), folder: folder.clone() };
        let cell = Cell {
            folder,
            readable: [&host.objects[1..], &host.installation].concat(),
            writable: vec![self.git_folder(), host.objects[0].clone()],
            ..Cell::default()
        };
        Run::new(name, program)
            .env("GIT_DIR", self.git_folder())
            .env("GIT_WORK_TREE", &self.site.folder)
            .env("GIT_OBJECT_DIRECTORY", &host.objects[0])
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("LC_ALL", "C")
            .confined(&host.options.sandbox, &cell)
    }

    pub fn git(&self, args: &[&str]) -> Result<Run> {
        Ok(self.own(&format!("git {}", args[0]), self.host.program.path.clone())?.args(args))
    }

    /// Only the room runs git here, one at a time, so a lock is from one that was killed.
    pub fn clear_index_lock(&self) {
        let _ = fs::remove_file(self.git_folder().join("index.lock"));
    }

    /// Makes the tree hold `at`, and marks it as in use.
    pub async fn move_to(&mut self, at: &Commit) -> Result<()> {
        if self.state.is_tidy && self.site.folder.is_dir() && self.read_tree(at).await.is_ok() {
            return Ok(());
        }
        self.start_over().await?;
        self.read_tree(at).await
    }

    async fn read_tree(&mut self, at: &Commit) -> Result<()> {
        self.clear_index_lock();
        self.state.is_tidy = false;
        self.write_state()?;
        if self.state.at.as_ref() != Some(at) {
            self.git(&["read-tree", "--reset", "-u", &at.0])?.done().await?;
            self.state.at = Some(at.clone());
        }
        self.make_private_git(at).map_err(cannot("prepare a checkout"))
    }

    pub async fn start_over(&mut self) -> Result<()> {
        self.state = State { purpose: self.state.purpose, ..State::default() };
        let (tree, git) = (self.site.folder.clone(), self.git_folder());
        if tree.exists() {
            let _ = self.unlock_files().await;
            let old = [tree.clone(), git.clone()];
            let remove =
                blocking(move || old.iter().filter(|old| old.exists()).try_for_each(fs::remove_dir_all));
            remove.await.map_err(cannot("delete an old checkout"))?;
        }
        let settings = "[core]\nexcludesFile = /dev/null\nattributesFile = /dev/null\nhooksPath = /dev/null\n\
                        [checkout]\nworkers = 0\nthresholdForParallelism = 500\n";
        let make = || {
            [&tree, &self.site.cache].into_iter().try_for_each(fs::create_dir_all)?;
            self.make_git(&git, settings)
        };
        make().map_err(cannot("make a checkout"))
    }

    /// What `git init` would make, without starting it.
    fn make_git(&self, git: &Path, settings: &str) -> io::Result<()> {
        ["refs/heads", "objects/info", "info"]
            .iter()
            .try_for_each(|folder| fs::create_dir_all(git.join(folder)))?;
        let format = match &*self.host.object_format {
            "sha1" => "repositoryFormatVersion = 0".into(),
            other => format!("repositoryFormatVersion = 1\n[extensions]\nobjectFormat = {other}"),
        };
        fs::write(git.join("config"), format!("[core]\n{format}\n{settings}"))?;
        fs::write(git.join("HEAD"), "ref: refs/heads/job\n")?;
        self.write_excludes(git)
    }

    /// What the host's repository ignores, and what the room put in the tree.
    pub fn write_excludes(&self, git: &Path) -> io::Result<()> {
        let host = fs::read(self.host.common.join("info/exclude")).unwrap_or_default();
        let own = self.state.unignored.iter().chain(&self.state.copies).map(|path| pattern(path));
        fs::write(git.join("info/exclude"), bstr::join("\n", [host.into()].into_iter().chain(own)))
    }

    /// The `.git` that programs in the tree see. The room never reads it.
    pub fn make_private_git(&self, at: &Commit) -> io::Result<()> {
        let git = self.site.folder.join(".git");
        match git.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&git)?,
            Ok(_) => fs::remove_file(&git)?,
            Err(_) => {}
        }
        self.make_git(&git, "[user]\nname = Room\nemail = room@room.invalid\n[gc]\nauto = 0\n")?;
        fs::write(git.join("refs/heads/job"), format!("{at}\n"))?;
        fs::write(git.join("objects/info/alternates"), self.host.objects[0].as_os_str().as_encoded_bytes())?;
        if let Ok(shallow) = fs::read(self.host.common.join("shallow")) {
            fs::write(git.join("shallow"), shallow)?;
        }
        // Git trusts an entry only if the index is newer than the file, so the copy keeps the index's time.
        let index = self.git_folder().join("index");
        fs::copy(&index, git.join("index"))?;
        File::options().write(true).open(git.join("index"))?.set_modified(index.metadata()?.modified()?)
    }

    /// False if there was nothing to do.
    pub async fn warm(&mut self, tip: &Commit, stamp: Option<u64>) -> Result<bool> {
        if self.state.is_tidy && (self.state.stamp == stamp || self.tried == stamp) {
            return Ok(false);
        }
        self.tried = stamp;
        self.move_to(tip).await?;
        self.set_up(stamp).await?;
        self.state.is_tidy = true;
        self.write_state().map(|()| true)
    }

    pub fn path(&self, path: &[u8]) -> PathBuf {
        self.site.folder.join(path.to_path_lossy())
    }
}

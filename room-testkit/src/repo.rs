//! A scratch git repository.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A repository on the branch `main`, whose git sees no configuration but its own. The host is called Hosea.
pub struct Repo {
    _scratch: TempDir,
    /// Holds the repository, its home folder and its remote.
    around: PathBuf,
    path: PathBuf,
}

impl Repo {
    /// With no commits.
    pub fn empty() -> Self {
        // Not the usual hidden name: some projects' tests fail under a hidden folder.
        let scratch = TempDir::with_prefix("room-").expect("a scratch folder");
        let around = scratch.path().canonicalize().expect("it exists");
        let repo = Self { _scratch: scratch, path: around.join("project"), around };
        for folder in [&repo.path, &repo.around.join("home")] {
            fs::create_dir(folder).expect("the folder is writable");
        }
        repo.git(&["init", "--quiet", "--initial-branch=main"]);
        repo.git(&["config", "user.name", "Hosea"]);
        repo.git(&["config", "user.email", "hosea@example.test"]);
        repo
    }

    /// With these paths and texts in a first commit.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit("Start");
        repo
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `PATH`, a scratch home, and no system-wide configuration.
    pub fn environment(&self) -> BTreeMap<OsString, OsString> {
        BTreeMap::from([
            ("PATH".into(), std::env::var_os("PATH").expect("PATH is set")),
            ("HOME".into(), self.around.join("home").into()),
            ("GIT_CONFIG_NOSYSTEM".into(), "1".into()),
        ])
    }

    /// Makes the folders on the way.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.path.join(path);
        fs::create_dir_all(file.parent().expect("it is in the repository")).expect("the folder is writable");
        fs::write(file, content).expect("the file is writable");
    }

    /// Commits everything that is not ignored, and gives the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// What git printed, without the last line's end.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).unwrap_or_else(|said| panic!("git {args:?} failed: {said}"))
    }

    /// The error is what git said on stderr.
    pub fn try_git(&self, args: &[&str]) -> Result<String, String> {
        let mut git = Command::new("git");
        git.args(args).current_dir(&self.path).env_clear().envs(self.environment());
        let output = git.output().expect("git is installed");
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    /// Makes a bare repository at `…/acme/shop.git`, adds it as `origin`, and pushes the current branch there.
    pub fn add_remote(&self) -> PathBuf {
        let remote = self.around.join("acme/shop.git");
        let url = remote.to_str().expect("the scratch folder's name is text");
        self.git(&["init", "--quiet", "--bare", "--initial-branch=main", url]);
        self.git(&["remote", "add", "origin", url]);
        self.git(&["push", "--quiet", "origin", "HEAD"]);
        remote
    }
}

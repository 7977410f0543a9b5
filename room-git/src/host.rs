//! The host's repository, and how git is run in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use bstr::ByteSlice;
use room_core::port::{Change, Commit, Fault};
use room_sandbox::{Environment, Program, find_program};
use tokio::sync::{Mutex, OnceCell, Semaphore};

use crate::outline::Outlines;
use crate::run::{Run, cannot, to_the_end};
use crate::{Options, Result};

/// The first that merges without a working tree.
const OLDEST_GIT: (u32, u32) = (2, 38);

/// A hook may be a file that a job wrote, and pruning would take objects that checkouts borrow.
const SETTINGS: [&str; 9] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.filesRefLockTimeout=3000",
    "core.packedRefsTimeout=5000",
    "gc.auto=0",
    "maintenance.auto=false",
    "merge.conflictStyle=diff3",
    "i18n.commitEncoding=UTF-8",
];

/// Git's variables that say how to reach a remote, who the host is, or where its configuration is. The others
/// could point it at another repository.
const KEPT_VARIABLES: [&str; 9] =
    ["CONFIG_", "SSH", "SSL_", "ASKPASS", "PROXY_", "EXEC_PATH", "AUTHOR_", "CEILING_", "ALLOW_PROTOCOL"];

const VARIABLES: [(&str, &str); 9] = [
    ("LC_ALL", "C"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GIT_COMMITTER_NAME", "Room"),
    ("GIT_COMMITTER_EMAIL", ROOM_EMAIL),
    ("GIT_REFLOG_ACTION", "room"),
];

const TRANSFERS: usize = 4;

pub const ROOM_EMAIL: &str = "room@room.invalid";

pub struct Host {
    /// With its paths made canonical.
    pub options: Options,
    /// Git, at the root of the working tree.
    pub program: Program,
    /// The program and its libraries, which may be where a sandbox would not show them.
    pub installation: Vec<PathBuf>,
    /// The git folder that all worktrees share.
    pub common: PathBuf,
    /// The repository's own objects, then those that it borrows.
    pub objects: Vec<PathBuf>,
    pub object_format: String,
    /// Held while the room's branch is read in order to be moved. It holds the base's name, once that is known.
    pub moving: Mutex<Option<String>>,
    /// Held while the remote's refs are written.
    pub fetching: Mutex<()>,
    /// One permit for each pack that is being made or read.
    pub transfers: Semaphore,
    /// Keeps a write to one of the room's refs, whose caller has gone, from overtaking a later one.
    setting: Arc<Mutex<()>>,
    /// When the working tree was last looked at, and whether it had changes.
    pub last_status: Mutex<Option<(Instant, bool)>>,
    pub outlines: Outlines,
    pub has_sandbox: OnceCell<()>,
    /// Every secret seen so far: a checkout may still hold one that the host has since changed.
    pub secrets: std::sync::Mutex<BTreeSet<String>>,
}

impl Host {
    /// Writes nothing.
    pub async fn find(mut options: Options) -> Result<Self> {
        let folder = options.folder.canonicalize().map_err(cannot("open its folder"))?;
        let mut program = program(&options.sandbox.environment, folder.clone())?;
        let git = |args: &[&str]| Run::new("git", program.clone()).args(args);
        check_version(&git(&["version"]).text().await?)?;

        let places = ["--show-toplevel", "--git-common-dir", "--show-object-format"];
        let found = git(&["rev-parse", "--path-format=absolute"]).args(places).output().await?;
        let (true, &[root, common, format]) = (found.is_ok(), &found.stdout.lines().collect::<Vec<_>>()[..])
        else {
            return Err(match ["not a git repo", "work tree"].iter().any(|words| found.stderr.contains_str(words)) {
                true => Fault(
                    "The room's folder is not in a git repository. Run `git init` there and make a first \
                     commit, or start the room in a clone."
                        .into(),
                ),
                false => found.fault(),
            });
        };
        let real = |path: &[u8]| path.to_path_lossy().canonicalize().map_err(cannot("open the repository"));
        let common = real(common)?;
        program.folder = real(root)?;

        options.data = options.data.canonicalize().unwrap_or(options.data);
        options.folder = folder;
        let host = Self {
            objects: object_folders(&common.join("objects")),
            installation: installation(&program.path),
            object_format: format.to_str_lossy().into(),
            moving: Mutex::default(),
            fetching: Mutex::default(),
            transfers: Semaphore::new(TRANSFERS),
            setting: Arc::default(),
            last_status: Mutex::default(),
            outlines: Outlines::default(),
            has_sandbox: OnceCell::new(),
            secrets: Default::default(),
            options,
            program,
            common,
        };
        host.check_names().await?;
        host.check_whole().await?;
        Ok(host)
    }

    async fn check_names(&self) -> Result<()> {
        let Options { branch, base, remote, .. } = &self.options;
        for name in [branch, remote].into_iter().chain(base) {
            let is_valid = self.git(&["check-ref-format", &format!("refs/heads/{name}")]).answer().await?;
            if is_valid.is_none() || name.starts_with('-') {
                return Err(Fault(format!("Git does not allow the name `{name}`. Change it under [build].")));
            }
        }
        if base.as_ref() == Some(branch) {
            return Err(Fault(format!("`{branch}` is both `branch` and `base`. Change one under [build].")));
        }
        Ok(())
    }

    /// A checkout cannot fetch the files that such a clone has left on the remote.
    async fn check_whole(&self) -> Result<()> {
        let filters =
            self.git(&["config", "--name-only", "--get-regexp", r"^remote\..*\.partialclonefilter$"]);
        let Some(filters) = filters.answer().await? else { return Ok(()) };
        let setting = filters.lines().next().unwrap_or_default();
        let remote = setting.trim_start_matches("remote.").trim_end_matches(".partialclonefilter");
        Err(Fault(format!(
            "Jobs need every file, and this is a partial clone. Fetch the rest: \
             `git config --unset {setting} && git fetch --refetch {remote}`."
        )))
    }

    pub fn root(&self) -> &Path {
        &self.program.folder
    }

    /// The way from the root to a path, with `/`, if it is in the working tree.
    pub fn inside(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(self.root()).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// Whether a path from the root is in the room's data folder, on a disk that ignores case too.
    pub fn is_in_data(&self, path: &str) -> bool {
        let folder = |path: &str| format!("{path}/").to_lowercase();
        self.inside(&self.options.data).is_some_and(|data| folder(path).starts_with(&folder(&data)))
    }

    /// A pathspec that leaves out a path.
    pub fn except(&self, path: &Path) -> Option<String> {
        self.inside(path).map(|path| format!(":(exclude,literal){path}"))
    }

    pub fn git(&self, args: &[&str]) -> Run {
        Run::new(format!("git {}", args[0]), self.program.clone()).args(args)
    }

    /// The commit that a revision names, if any.
    pub async fn look_up(&self, revision: &str) -> Result<Option<Commit>> {
        let revision = format!("{revision}^{{commit}}");
        self.git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &revision]).commit().await
    }

    /// A whole id, which is safe as an argument.
    pub async fn resolve(&self, commit: &Commit) -> Result<Commit> {
        if commit.0.len() == self.no_id().len() && commit.0.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(commit.clone());
        }
        let missing = || Fault(format!("The repository has no commit `{commit}`. Start the job again."));
        self.look_up(&commit.0).await?.ok_or_else(missing)
    }

    pub async fn resolve_change(&self, change: &Change) -> Result<Change> {
        Ok(Change { base: self.resolve(&change.base).await?, work: self.resolve(&change.work).await? })
    }

    /// The id that stands for no object.
    pub fn no_id(&self) -> String {
        "0".repeat(if self.object_format == "sha1" { 40 } else { 64 })
    }

    /// Whether `ancestor` is `commit` or in its history.
    pub async fn contains(&self, commit: &Commit, ancestor: &Commit) -> Result<bool> {
        Ok(commit == ancestor
            || self.git(&["merge-base", "--is-ancestor", &ancestor.0, &commit.0]).answer().await?.is_some())
    }

    /// Points one of the room's own refs at a commit, or deletes it.
    pub async fn set_ref(&self, name: &str, to: Option<&Commit>) -> Result<()> {
        let update = match to {
            Some(to) => self.git(&["update-ref", "--create-reflog", "-m", "room", name, &to.0]),
            None => self.git(&["update-ref", "-d", name]),
        };
        let turn = self.setting.clone().lock_owned().await;
        to_the_end(async move {
            let _turn = turn;
            update.done().await
        })
        .await
    }
}

pub fn program(environment: &Environment, folder: PathBuf) -> Result<Program> {
    let mut environment = environment.clone();
    let path = find_program(Path::new("git"), &environment, &folder).ok_or_else(|| {
        Fault("Jobs need git, which is not installed. Install it from https://git-scm.com/downloads.".into())
    })?;
    environment.retain(|name, _| {
        let name = name.to_string_lossy();
        let is_kept = |rest: &str| KEPT_VARIABLES.iter().any(|start| rest.starts_with(start));
        !name.starts_with("ROOM_") && name.strip_prefix("GIT_").is_none_or(is_kept)
    });
    environment.extend(VARIABLES.map(|(name, value)| (name.into(), value.into())));
    let args = SETTINGS.iter().flat_map(|setting| ["-c".into(), setting.into()]).collect();
    Ok(Program { path, args, environment, folder })
}

fn installation(git: &Path) -> Vec<PathBuf> {
    let real = git.canonicalize().unwrap_or_else(|_| git.to_owned());
    let prefix = real
        .ancestors()
        .nth(2)
        .filter(|prefix| !prefix.starts_with("/usr") && prefix.join("libexec/git-core").is_dir());
    let libraries = prefix.into_iter().flat_map(|prefix| ["lib", "libexec"].map(|name| prefix.join(name)));
    libraries.filter(|folder| folder.is_dir()).chain([git.to_owned()]).collect()
}

fn check_version(said: &str) -> Result<()> {
    let version = said.trim_start_matches("git version ");
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_GIT {
        return Ok(());
    }
    let (major, minor) = OLDEST_GIT;
    Err(Fault(format!(
        "Jobs need git {major}.{minor} or later, and this is {version}. Upgrade it from \
         https://git-scm.com/downloads."
    )))
}

fn object_folders(own: &Path) -> Vec<PathBuf> {
    let mut folders = vec![own.to_owned()];
    let mut next = 0;
    while let Some(folder) = folders.get(next).cloned() {
        for line in fs::read_to_string(folder.join("info/alternates")).unwrap_or_default().lines() {
            let borrowed = folder.join(line).canonicalize().ok().filter(|found| !folders.contains(found));
            folders.extend(borrowed);
        }
        next += 1;
    }
    folders
}

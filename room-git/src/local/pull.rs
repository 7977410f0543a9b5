//! A clone's side of `room pull` and `room push`. Nothing that the room says is given to git unchecked.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use room_core::api::{Branch, MAX_HELD, MAX_PUSH_BYTES};
use room_core::port::{Commit, Fault};
use room_sandbox::Environment;

use super::Local;
use crate::Result;
use crate::branch::FAST_FORWARD;
use crate::exchange::{is_id, present, range};
use crate::run::Run;

/// Stands where a remote's name would.
const REMOTE: &str = "room-host";
/// Of a clone's commits it names its latest, and then one in so many.
const LATEST: usize = 300;
const STRIDE: usize = 50;

/// The room's branch, with a name and ids that are safe as git's arguments.
pub struct Tracked(Branch);

impl Tracked {
    pub fn new(branch: Branch) -> Result<Self> {
        let Branch { name, tip, shared, shallow } = &branch;
        let is_plain = |part: &str| {
            let is_allowed = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
            !part.is_empty()
                && part.chars().all(is_allowed)
                && !(part.starts_with(['-', '.']) || part.ends_with('.') || part.ends_with(".lock"))
        };
        // Stricter than git, so that the name is also safe in a command for a person to paste.
        if !name.split('/').all(is_plain) || name.contains("..") || name.eq_ignore_ascii_case("HEAD") {
            return Err(Fault(format!(
                "The room's branch is called `{name}`, and a clone takes only names of letters, digits and `-_.+/`. \
                 Ask the host to set another `branch` under [build]."
            )));
        }
        if ![tip].into_iter().chain(shared).chain(shallow).all(is_id) {
            return Err(Fault("The room's answer names no commit. Check that its address is right.".into()));
        }
        Ok(Self(branch))
    }

    /// The short name of the ref that says where the room's branch was last seen.
    pub fn tracking(&self) -> String {
        format!("{REMOTE}/{}", self.name)
    }
}

impl std::ops::Deref for Tracked {
    type Target = Branch;

    fn deref(&self) -> &Branch {
        &self.0
    }
}

/// What became of the local branch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pulled {
    /// The clone had no branch, and now has this one checked out.
    CheckedOut,
    /// It was moved on by this many commits, or made if there is no count.
    Moved { commits: Option<usize>, is_checked_out: bool },
    /// It has all that the room's has, and `ahead` more.
    Current { ahead: usize, is_checked_out: bool },
    /// Each has commits that the other lacks.
    Diverged { is_checked_out: bool },
    /// Git would not touch the working tree, and this is what it said.
    InTheWay { said: String, is_checked_out: bool },
    /// Another working tree has it checked out, or it is being rebased.
    Busy { said: String },
}

impl Local {
    /// Makes a repository for the room's branch.
    pub async fn init(folder: &Path, environment: &Environment, branch: &Tracked) -> Result<Self> {
        let mut local = Self::at(folder, environment)?;
        // It has no remote to get such files from.
        local.program.environment.insert("GIT_LFS_SKIP_SMUDGE".into(), "1".into());
        let format = if branch.tip.0.len() == 40 { "--object-format=sha1" } else { "--object-format=sha256" };
        local.git(&["init", "--quiet", format, &format!("--initial-branch={}", branch.name)]).done().await?;
        Ok(local)
    }

    /// Enough of its commits for the room to tell what it lacks.
    pub async fn landmarks(&self) -> Result<Vec<Commit>> {
        let seen = format!("--remotes={REMOTE}");
        let all = ["--branches", "--remotes", "--ignore-missing", "HEAD", "--"];
        let (tips, history) = tokio::try_join!(
            self.git(&["rev-list", "--no-walk", &seen, "--"]).text(),
            self.git(&["rev-list", "-n20000"]).args(all).text(),
        )?;
        let sample = history.lines().enumerate().filter(|(at, _)| *at < LATEST || at % STRIDE == 0);
        let ids = tips.lines().chain(history.lines().last()).chain(sample.map(|(_, id)| id));
        Ok(ids.take(MAX_HELD).map(|id| Commit(id.into())).collect())
    }

    /// Whether it has the branch's tip, and all that comes before it.
    pub async fn has_whole(&self, branch: &Tracked) -> Result<bool> {
        let walk = self.git(&["rev-list", "--objects", "--quiet", &format!("{}^{{commit}}", branch.tip)]);
        Ok(walk.args(["--not", "--all", "--"]).output().await?.is_ok())
    }

    /// On the repository's own disk, which will hold the pack anyway.
    pub async fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.git_path("objects").await?).map_err(unwritten)
    }

    /// Stores a pack that holds what it lacks of the branch.
    pub async fn unpack(&self, pack: File, branch: &Tracked) -> Result<()> {
        let had = present(self.git(&["cat-file"]), &branch.shallow).await?;
        self.git(&["index-pack", "--stdin", "--fix-thin"]).input_file(pack).done().await?;
        // A history that is whole here is never cut short on the room's word.
        let mut ends = present(self.git(&["cat-file"]), &branch.shallow).await?;
        ends.retain(|commit| !had.contains(commit));
        if !ends.is_empty() && !self.has_whole(branch).await? {
            let file = OpenOptions::new().create(true).append(true).open(self.git_path("shallow").await?);
            let lines: String = ends.iter().map(|commit| format!("{commit}\n")).collect();
            file.and_then(|mut file| file.write_all(lines.as_bytes())).map_err(unwritten)?;
        }
        if self.has_whole(branch).await? {
            return Ok(());
        }
        Err(Fault(
            "Your clone still lacks a part of the room's branch. If it is shallow, run `git fetch --unshallow`; then \
             try again."
                .into(),
        ))
    }

    pub async fn track(&self, branch: &Tracked) -> Result<()> {
        let name = format!("refs/remotes/{}", branch.tracking());
        self.git(&["update-ref", "--no-deref", "--create-reflog", "-m", "room pull", &name, &branch.tip.0])
            .done()
            .await
    }

    /// Moves the local branch of that name up to the room's, if that loses and overwrites nothing.
    pub async fn catch_up(&self, branch: &Tracked) -> Result<Pulled> {
        let (name, tip) = (format!("refs/heads/{}", branch.name), &branch.tip);
        let is_checked_out =
            self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer().await?.as_ref() == Some(&name);
        let commits = match self.look_up(&name).await? {
            Some(own) => match tokio::try_join!(self.count(&own, tip), self.count(tip, &own))? {
                (ahead, 0) => return Ok(Pulled::Current { ahead, is_checked_out }),
                (0, behind) => Some(behind),
                _ => return Ok(Pulled::Diverged { is_checked_out }),
            },
            None if is_checked_out || self.head().await?.is_none() => {
                let switch =
                    self.git(&["switch", "--quiet", "--no-overwrite-ignore", "--no-track", "--create"]);
                let output = switch.args([&*branch.name, &tip.0]).output().await?;
                return Ok(match output.is_ok() {
                    true => Pulled::CheckedOut,
                    false => Pulled::InTheWay { said: output.complaint(), is_checked_out: false },
                });
            }
            None => None,
        };
        let run = match is_checked_out {
            true => self.git(&FAST_FORWARD).args([&*tip.0]),
            false => self.git(&["branch", "--quiet", "--force", "--no-track", "--", &branch.name, &tip.0]),
        };
        Ok(match run.output().await? {
            output if output.is_ok() => Pulled::Moved { commits, is_checked_out },
            output if is_checked_out => Pulled::InTheWay { said: output.complaint(), is_checked_out },
            output => Pulled::Busy { said: output.complaint() },
        })
    }

    /// What `head` has and the room's branch lacks, each object whole or made from others in the pack.
    pub async fn pack(&self, head: &Commit, branch: &Tracked) -> Result<File> {
        if self.git(&["merge-base", &head.0, &branch.tip.0]).answer().await?.is_none() {
            return Err(Fault(format!(
                "Your commits share no history with the room's branch. Run `room pull`, then `git switch {}`, and \
                 make them there.",
                branch.name
            )));
        }
        // Comparing large files with each other takes long, and seldom saves anything.
        let pack = Run::new("git pack-objects", self.program.clone())
            .args(["-c", "core.bigFileThreshold=4m"])
            .here();
        let pack =
            pack.args(["pack-objects", "--quiet", "--revs", "--no-use-bitmap-index", "--delta-base-offset"]);
        let pack = pack.args(["--stdout"]).input(range(head, std::slice::from_ref(&branch.tip)));
        pack.into_file(self.scratch_file().await?, MAX_PUSH_BYTES).await?.ok_or_else(|| {
            Fault(format!(
                "Your commits come to more than {} MiB, the most that a push may be. Push fewer at a time, or take \
                 the large files out of them.",
                MAX_PUSH_BYTES >> 20
            ))
        })
    }

    async fn git_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root().join(self.git(&["rev-parse", "--git-path", name]).text().await?))
    }
}

fn unwritten(error: io::Error) -> Fault {
    Fault(format!("The repository cannot be written to: {error}. Mend that, then try again."))
}

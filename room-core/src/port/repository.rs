//! The git repository that jobs work on.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::api::Branch;
use crate::job::JobId;

/// Any number of these calls may run at once, and any future may be dropped. None changes the host's working
/// tree, index or stash, but for the fast-forward of [`Repository::advance`].
#[async_trait]
pub trait Repository: Send + Sync {
    /// Fails if no job can run, with the cure. Makes the room's branch if it is missing.
    async fn survey(&self) -> Result<Survey, Fault>;

    /// The tip of the room's branch, after taking in the commits that people have added to the base, and to the
    /// remote's base and room's branch as last fetched. It does not use the network.
    async fn sync(&self) -> Result<Synced, Fault>;

    /// Gets the remote's base and room's branch, if there is a remote.
    async fn fetch(&self) -> Result<(), Fault>;

    /// A text file at a commit, cut at 256 KiB. `None` if it is not there.
    async fn read(&self, at: &Commit, path: &str) -> Result<Option<String>, Fault>;

    /// The files that a change touches, with both names of a rename.
    async fn files(&self, change: &Change) -> Result<Vec<FileChange>, Fault>;

    /// A unified diff, cut at 1 MiB by a line that [`crate::diff::is_cut`] knows, with secrets blanked.
    async fn diff(&self, change: &Change) -> Result<String, Fault>;

    /// Makes one commit on top of `onto` that holds a change. It moves no branch.
    async fn merge(&self, request: &MergeRequest) -> Result<Merged, Fault>;

    /// Has this many checkouts made ready at the tip, in the background.
    fn warm(&self, count: usize);

    /// A private checkout of `at`, after `setup`, with the copied files. With a `claim` its work is kept under
    /// the job's ref: at each snapshot, when it is dropped, and at the next start if the room dies.
    async fn checkout(&self, at: &Commit, claim: Option<Claim>) -> Result<Box<dyn Checkout>, Fault>;

    /// What is under a job's ref. It waits for a checkout of that job that is still being put away.
    async fn kept(&self, job: JobId) -> Result<Option<Change>, Fault>;

    /// Deletes the ref of a job whose work has landed.
    async fn release(&self, job: JobId) -> Result<(), Fault>;

    /// Runs the check on a commit, in a checkout of its own. A `setup` that fails there fails the check.
    async fn check(&self, at: &Commit) -> Result<Checked, Fault>;

    /// Moves the room's branch from `from` to `to`. `None` if someone else has moved it. Safe to repeat.
    async fn advance(&self, from: &Commit, to: &Commit) -> Result<Option<HostTree>, Fault>;

    /// The last commit that two have in common.
    async fn fork_point(&self, one: &Commit, other: &Commit) -> Result<Option<Commit>, Fault>;

    /// The room's branch, for a clone that says it `has` these commits.
    async fn offer(&self, has: &[Commit]) -> Result<Branch, Fault>;

    /// A git pack of what that clone lacks of `tip`. It fails for a commit that is not on the room's branch.
    async fn pack(&self, tip: &Commit, has: &[Commit]) -> Result<Pack, Fault>;

    /// Takes the commits up to `head` from a pack that nobody vouches for. If it fails, the repository has none of it.
    async fn receive(&self, head: &Commit, pack: Pack) -> Result<Received, Fault>;

    /// Fetches, and says what shipping would send.
    async fn shipment(&self) -> Result<Shipment, Fault>;

    /// Pushes `commit` as the remote's room's branch, and opens or updates its one pull request. Safe to repeat.
    /// It succeeds only if the remote has the commit.
    async fn ship(&self, commit: &Commit, title: &str, body: &str) -> Result<Shipped, Fault>;
}

/// Git's objects on their way, which may be too many to hold in memory.
pub struct Pack {
    pub size: u64,
    pub bytes: Box<dyn futures_io::AsyncRead + Send + Sync + Unpin>,
}

/// A working tree for one job. Dropping it gives it back to the pool.
#[async_trait]
pub trait Checkout: Send + Sync {
    fn site(&self) -> &Site;

    /// What the tree holds now, against the claim's base. Safe while an agent writes. The same tree gives the
    /// same commit.
    async fn snapshot(&self) -> Result<Change, Fault>;

    /// The last snapshot. If a manifest differs from the base's, its lock file is first made anew.
    async fn finish(&self) -> Result<Change, Fault>;
}

/// What went wrong and what to do, in whole sentences. The team reads it, so it holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// A commit's id, in hexadecimal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Commit(pub Arc<str>);

impl Commit {
    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The difference between two commits, which need not be related. `work == base` is no change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub base: Commit,
    pub work: Commit,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// From the repository's root, with `/`.
    pub path: String,
    /// Lines. A binary file has none.
    pub added: u32,
    pub removed: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    /// Whether the host's folder has changes that jobs do not see.
    pub has_uncommitted: bool,
    /// What the project's files suggest for `setup` and `check`.
    pub setup: Option<String>,
    pub check: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Synced {
    pub tip: Commit,
    /// The branches that this call took commits from, such as `origin/main`.
    pub taken: Vec<String>,
    /// A branch that git could not merge in, with its change from the merge base.
    pub conflicting: Option<(String, Change)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MergeRequest {
    pub onto: Commit,
    pub change: Change,
    /// A second parent, when another branch or a push is taken in.
    pub parent: Option<Commit>,
    /// Whether what `parent` holds is the host's to answer for, and so is no hazard.
    pub trusts_parent: bool,
    pub message: String,
    /// A person's name in the room. `None` is the host's own git identity.
    pub author: Option<String>,
    /// The room's own file, as a path and its text. What the change did to that path is ignored.
    pub story: Option<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    /// With conflicts, this is only for an agent to start from. It has both sides of each: between diff3
    /// markers, or else beside a file whose name ends in `.room-conflict`, which says what happened.
    pub commit: Commit,
    /// The paths in conflict.
    pub conflicts: Vec<String>,
    /// Against `onto`, without the story.
    pub files: Vec<FileChange>,
    /// What must not land, a sentence each: added conflict markers, a `.room-conflict` file, a copied secret,
    /// a nested repository, a file past the size limit.
    pub hazards: Vec<String>,
}

/// A person's own commits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Received {
    /// From where they leave the room's branch, to the last of them.
    pub change: Change,
    pub files: Vec<FileChange>,
    /// Oldest first, without those of merges.
    pub messages: Vec<String>,
}

/// Whose work a checkout holds, and the commit that it is measured against.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub job: JobId,
    pub base: Commit,
}

/// Where an agent works.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Site {
    pub folder: PathBuf,
    /// For this checkout alone, and kept between its jobs.
    pub cache: PathBuf,
    /// What the checkout borrows from outside: git's objects.
    pub readable: Vec<PathBuf>,
    /// The first of ten ports that no other checkout has.
    pub port: u16,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked {
    pub passed: bool,
    /// The last 32 KiB of its output, as plain text, with secrets blanked. It says so if time ran out.
    pub log: String,
}

/// Whether the host's folder has a landing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostTree {
    Updated,
    /// `command` brings it there.
    Behind {
        cause: Behind,
        command: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behind {
    OtherBranch,
    Uncommitted,
    /// An untracked or ignored file would be overwritten.
    InTheWay,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shipment {
    pub tip: Commit,
    /// What the tip has and the remote's base lacks, oldest first, without the merges that brought work onto the branch.
    pub commits: Vec<Logged>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Logged {
    pub commit: Commit,
    pub author: String,
    pub message: String,
    /// Whether any branch of the remote has it.
    pub is_pushed: bool,
    /// Whether the room is its committer. A message alone proves nothing: anyone can write one.
    pub is_rooms: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shipped {
    /// The pull request's address; or why there is none, though the commit is pushed.
    pub pull_request: Result<String, Fault>,
}

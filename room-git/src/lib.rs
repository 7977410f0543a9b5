//! The [`Repository`] that coding jobs work on, made of the `git` program.
//!
//! Git runs in two ways. In the host's repository it has the host's configuration, without hooks. On a checkout it
//! has a git folder that only the room can write, and it is confined.

mod branch;
mod change;
mod copies;
mod exchange;
mod github;
mod host;
mod local;
mod merge;
mod objects;
mod outline;
mod pool;
mod project;
mod remote;
mod run;
mod secrets;
mod survey;
mod switch;
mod sync;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use room_core::api::Branch;
use room_core::job::JobId;
use room_core::port::{
    Change, Checked, Checkout, Claim, Commit, Fault, FileChange, HostTree, MergeRequest, Merged, Pack,
    Received, Repository, Shipment, Shipped, Survey, Synced,
};
use room_sandbox::Sandbox;
use tokio::sync::{OnceCell, watch};

use crate::host::Host;
pub use crate::local::{Local, Pulled, Tracked, Unsaved};
use crate::pool::Pool;
pub use crate::project::suggest;
use crate::run::to_the_end;

type Result<T, E = Fault> = std::result::Result<T, E>;

/// It has no `Debug`, because it holds secrets.
#[derive(Clone)]
pub struct Options {
    /// The room's folder. The repository is the one around it.
    pub folder: PathBuf,
    /// The room's data folder, which gets the checkouts.
    pub data: PathBuf,
    /// The room's branch.
    pub branch: String,
    /// By default, the branch that the host was on when the room's was made.
    pub base: Option<String>,
    pub remote: String,
    /// A shell line, run at the repository's root.
    pub setup: Option<String>,
    /// A shell line, run at the repository's root.
    pub check: Option<String>,
    /// The limit for the check, and for `setup`.
    pub check_time: Duration,
    /// Untracked files or folders that each checkout gets, as globs from the repository's root.
    pub copy: Vec<String>,
    /// The names and values of the room's own secrets.
    pub secrets: Vec<(String, String)>,
    /// A base URL for GitHub's API. By default it follows from the remote's URL.
    pub github_api: Option<String>,
    /// Its `environment` is the room's.
    pub sandbox: Sandbox,
}

pub struct Git {
    opener: Arc<Opener>,
    /// Closes when this is dropped, which ends the warming of checkouts.
    alive: watch::Sender<()>,
}

/// Finds the repository on first use, and tries again until there is one.
struct Opener {
    options: Options,
    pool: OnceCell<Arc<Pool>>,
}

impl Opener {
    async fn pool(&self) -> Result<&Arc<Pool>> {
        self.pool.get_or_try_init(async || Pool::open(Host::find(self.options.clone()).await?)).await
    }
}

impl Git {
    /// Starts nothing, and touches no file.
    pub fn new(options: Options) -> Self {
        Self { opener: Arc::new(Opener { options, pool: OnceCell::new() }), alive: watch::Sender::new(()) }
    }

    /// A survey that writes nothing, so it is safe beside a running room. It does not try the sandbox.
    pub async fn preview(&self) -> Result<Survey> {
        self.host_alone().await?.preview().await
    }

    /// Whether the host's folder is on another branch than the room's, and can leave it with nothing at stake.
    pub async fn can_switch(&self) -> bool {
        async { self.host_alone().await?.can_switch().await }.await == Ok(true)
    }

    /// Puts the host's folder on the room's branch. It overwrites no file of the host's.
    pub async fn switch(&self) -> Result<()> {
        self.host_alone().await?.switch().await
    }

    /// Without the checkouts, which may be a running room's.
    async fn host_alone(&self) -> Result<Host> {
        Host::find(self.opener.options.clone()).await
    }

    async fn host(&self) -> Result<Arc<Host>> {
        Ok(self.opener.pool().await?.host.clone())
    }
}

/// The root of the working tree around a folder.
pub fn working_tree(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

#[async_trait]
impl Repository for Git {
    async fn survey(&self) -> Result<Survey> {
        let host = self.host().await?;
        to_the_end(async move { host.survey().await }).await
    }

    async fn sync(&self) -> Result<Synced> {
        let host = self.host().await?;
        to_the_end(async move { host.sync().await }).await
    }

    async fn fetch(&self) -> Result<()> {
        let host = self.host().await?;
        to_the_end(async move { host.fetch().await }).await
    }

    async fn read(&self, at: &Commit, path: &str) -> Result<Option<String>> {
        self.host().await?.read(at, path).await
    }

    async fn files(&self, change: &Change) -> Result<Vec<FileChange>> {
        let host = self.host().await?;
        Ok(change::files(&host.deltas(&host.resolve_change(change).await?).await?))
    }

    async fn diff(&self, change: &Change) -> Result<String> {
        self.host().await?.diff(change).await
    }

    async fn merge(&self, request: &MergeRequest) -> Result<Merged> {
        merge::merge(self.opener.pool().await?, request).await
    }

    fn warm(&self, count: usize) {
        let (opener, mut alive) = (self.opener.clone(), self.alive.subscribe());
        tokio::spawn(async move {
            tokio::select! {
                Err(fault) = async { opener.pool().await?.warm(count).await } => {
                    tracing::debug!("No checkout was made ahead of time. {fault}");
                }
                _ = alive.changed() => {}
            }
        });
    }

    async fn checkout(&self, at: &Commit, claim: Option<Claim>) -> Result<Box<dyn Checkout>> {
        Ok(Box::new(self.opener.pool().await?.checkout(at, claim).await?))
    }

    async fn kept(&self, job: JobId) -> Result<Option<Change>> {
        let pool = self.opener.pool().await?;
        pool.saved(job).await?;
        let Some(work) = pool.host.look_up(&job.git_ref()).await? else { return Ok(None) };
        Ok(pool.host.look_up(&format!("{work}^")).await?.map(|base| Change { base, work }))
    }

    async fn release(&self, job: JobId) -> Result<()> {
        let pool = self.opener.pool().await?;
        pool.saved(job).await?;
        pool.host.set_ref(&job.git_ref(), None).await
    }

    async fn check(&self, at: &Commit) -> Result<Checked> {
        self.opener.pool().await?.check(at).await
    }

    async fn advance(&self, from: &Commit, to: &Commit) -> Result<Option<HostTree>> {
        let (host, from, to) = (self.host().await?, from.clone(), to.clone());
        to_the_end(async move { host.advance(&from, &to).await }).await
    }

    async fn fork_point(&self, one: &Commit, other: &Commit) -> Result<Option<Commit>> {
        self.host().await?.fork_point(one, other).await
    }

    async fn offer(&self, has: &[Commit]) -> Result<Branch> {
        self.host().await?.offer(has).await
    }

    async fn pack(&self, tip: &Commit, has: &[Commit]) -> Result<Pack> {
        self.host().await?.pack(tip, has).await
    }

    async fn receive(&self, head: &Commit, pack: Pack) -> Result<Received> {
        let (host, head) = (self.host().await?, head.clone());
        to_the_end(async move { host.receive(&head, pack).await }).await
    }

    async fn shipment(&self) -> Result<Shipment> {
        self.fetch().await?;
        self.host().await?.shipment().await
    }

    async fn ship(&self, commit: &Commit, title: &str, body: &str) -> Result<Shipped> {
        let (host, commit) = (self.host().await?, commit.clone());
        let pusher = host.clone();
        to_the_end(async move { pusher.push(&commit).await }).await?;
        Ok(Shipped { pull_request: host.pull_request(title, body).await })
    }
}

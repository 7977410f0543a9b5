//! Fetching and pushing.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use room_core::port::{Commit, Fault, Logged, Shipment};
use room_sandbox::find_program;

use crate::Result;
use crate::host::{Host, ROOM_EMAIL};
use crate::run::{Output, Run};
use crate::sync::{SHIPPED, SQUASHED};

const ANSWER_TIME: Duration = Duration::from_secs(30);
const TRANSFER_TIME: Duration = Duration::from_secs(300);

impl Host {
    async fn find_remote(&self) -> Result<Option<String>> {
        let found = self.git(&["remote", "get-url", &self.options.remote]).output().await?;
        Ok(found.is_ok().then(|| String::from_utf8_lossy(&found.stdout).trim_end().to_owned()))
    }

    pub async fn remote_url(&self) -> Result<String> {
        let remote = &self.options.remote;
        self.find_remote().await?.ok_or_else(|| {
            Fault(format!("The repository has no remote `{remote}`. Add it: `git remote add {remote} URL`."))
        })
    }

    async fn refusal(&self, output: &Output) -> Fault {
        self.blank(&output.fault().0, None).await.map_or_else(|fault| fault, Fault)
    }

    async fn over_network(&self, run: Run) -> Result<String> {
        let output = run.output().await?;
        match output.is_ok() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into()),
            false => Err(self.refusal(&output).await),
        }
    }

    pub async fn fetch(&self) -> Result<()> {
        if self.find_remote().await?.is_some() {
            let _fetching = self.fetching.lock().await;
            self.fetch_branches().await?;
        }
        Ok(())
    }

    /// Gives the commit that the remote has as the room's branch.
    async fn fetch_branches(&self) -> Result<Option<Commit>> {
        let (remote, own, base) = (&self.options.remote, &self.options.branch, self.branch().await?.base);
        let head = |branch: &str| format!("refs/heads/{branch}");
        let list = self.git(&["ls-remote", remote, &head(own), &head(&base)]).within(ANSWER_TIME);
        let list = self.over_network(list).await?;
        let heads = list.lines().filter_map(|line| line.split_once('\t'));
        let there: BTreeMap<_, _> = heads.map(|(id, name)| (name, Commit(id.into()))).collect();

        let mut wanted = Vec::new();
        for branch in [own, &base] {
            let tracking = self.remote_ref(branch);
            match (there.get(&*head(branch)), self.look_up(&tracking).await?) {
                (Some(there), here) if here.as_ref() != Some(there) => {
                    wanted.push(format!("+{}:{tracking}", head(branch)))
                }
                (None, Some(_)) if branch == own => self.set_ref(&tracking, None).await?,
                _ => {}
            }
        }
        if !wanted.is_empty() {
            let only = ["--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
            let fetch = self.git(&["fetch", "--quiet"]).args(only).args([remote]).args(wanted);
            self.over_network(fetch.within(TRANSFER_TIME)).await?;
        }
        Ok(there.get(&*head(own)).cloned())
    }

    pub async fn shipment(&self) -> Result<Shipment> {
        self.remote_url().await?;
        let branch = self.branch().await?;
        let list = self.git(&["rev-list", "--no-merges", "--reverse", "--topo-order", "--ignore-missing"]);
        let list =
            list.args(["--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an%x00%B%x00%ce%x00"]);
        let list = list.args([&*branch.tip.0, "--not", &self.remote_ref(&branch.base), SQUASHED, "--"]);
        let remotes = format!("--remotes={}", self.options.remote);
        let unpushed = self.git(&["rev-list", &branch.tip.0, "--not", &remotes, "--"]);
        let (list, unpushed) = tokio::try_join!(list.text(), unpushed.text())?;
        let fields: Vec<_> = list.split('\0').map(str::trim).collect();
        let commits = fields.chunks_exact(4).map(|fields| Logged {
            commit: Commit(fields[0].into()),
            author: fields[1].into(),
            message: fields[2].into(),
            is_pushed: !unpushed.contains(fields[0]),
            is_rooms: fields[3] == ROOM_EMAIL,
        });
        Ok(Shipment { tip: branch.tip, commits: commits.collect() })
    }

    pub async fn push(&self, commit: &Commit) -> Result<()> {
        self.remote_url().await?;
        let commit = self.resolve(commit).await?;
        let (remote, branch) = (&self.options.remote, &self.options.branch);
        let _fetching = self.fetching.lock().await;
        // LFS uploads its files from a hook, and the room runs none.
        let has_lfs = find_program(Path::new("git-lfs"), &self.program.environment, self.root()).is_some();
        if has_lfs && self.uses_lfs(&commit).await? {
            self.over_network(self.git(&["lfs", "push", remote, &commit.0]).within(TRANSFER_TIME)).await?;
        }
        let only = ["--no-follow-tags", "--no-signed", "--no-verify", "--recurse-submodules=no"];
        let push = self.git(&["push"]).args(only).args([remote, &format!("{commit}:{}", self.branch_ref())]);
        let pushed = push.within(TRANSFER_TIME).output().await?;

        // The remote's word decides: a push can fail after it has worked, or be undone by a hook.
        let there = match self.fetch_branches().await {
            Err(_) if !pushed.is_ok() => None,
            there => there?,
        };
        if let Some(there) = there {
            if self.contains(&there, &commit).await? {
                return self.set_ref(SHIPPED, Some(&commit)).await;
            }
            if !self.contains(&commit, &there).await? {
                return Err(Fault(format!(
                    "`{remote}/{branch}` has commits that this one lacks, so nothing was pushed. Ship again \
                     once the room has taken them in."
                )));
            }
        }
        Err(match pushed.is_ok() {
            true => Fault(format!(
                "`{remote}` took the push but does not have the commit. Look at its hooks, then ship again."
            )),
            false => self.refusal(&pushed).await,
        })
    }
}

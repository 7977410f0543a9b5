//! The room's branch, and the host's working tree.
//!
//! Moving a branch under a working tree would make that tree seem to undo the landing. So while the branch is
//! checked out and cannot be fast-forwarded, it stays put, and the tip waits under `refs/room/waiting/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;
use room_core::port::{Behind, Commit, Fault, HostTree};

use crate::Result;
use crate::host::Host;

/// It overwrites no uncommitted, untracked or ignored file, whatever the configuration says.
pub const FAST_FORWARD: [&str; 7] = [
    "merge",
    "--quiet",
    "--ff-only",
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-squash",
    "--no-verify-signatures",
];

/// The room's branch, as it was just read.
pub struct Branch {
    pub base: String,
    pub tip: Commit,
    /// Where git has the branch. It differs from `tip` while that waits.
    head: Commit,
    waiting: Option<Commit>,
    /// The working tree that has it checked out.
    holder: Option<PathBuf>,
}

impl Host {
    pub fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.options.branch)
    }

    pub fn remote_ref(&self, branch: &str) -> String {
        format!("refs/remotes/{}/{branch}", self.options.remote)
    }

    fn waiting_ref(&self) -> String {
        format!("refs/room/waiting/{}", self.options.branch)
    }

    /// Git forgets it when the branch is deleted.
    fn base_setting(&self) -> String {
        format!("branch.{}.roomBase", self.options.branch)
    }

    /// The refs at or under some names, each with its commit and the working tree that has it checked out.
    pub async fn refs(&self, args: &[&str]) -> Result<BTreeMap<String, (Commit, Option<PathBuf>)>> {
        let format = "--format=%(refname) %(objectname) %(worktreepath)";
        let listing = self.git(&["for-each-ref", format]).args(args).bytes().await?;
        let refs = listing.lines().filter_map(|line| {
            let [name, id, holder] = line.splitn_str(3, " ").collect::<Vec<_>>()[..] else { return None };
            let holder = (!holder.is_empty()).then(|| holder.to_path_lossy().into_owned());
            Some((name.to_str_lossy().into(), (Commit(id.to_str_lossy().into()), holder)))
        });
        Ok(refs.collect())
    }

    pub async fn branch(&self) -> Result<Branch> {
        self.read_branch(&mut *self.moving.lock().await).await
    }

    /// Makes the branch if it is missing. `base` is what `moving` holds.
    pub async fn read_branch(&self, base: &mut Option<String>) -> Result<Branch> {
        let mut refs = self.refs(&[&self.branch_ref(), &self.waiting_ref()]).await?;
        let Some((head, holder)) = refs.remove(&self.branch_ref()) else {
            *base = Some(self.make_branch().await?);
            return Box::pin(self.read_branch(base)).await;
        };
        let base = match base {
            Some(base) => base.clone(),
            None => base.insert(self.record_base(self.recall_base().await?).await?).clone(),
        };
        let waiting = refs.remove(&self.waiting_ref()).map(|(commit, _)| commit);
        let tip = match &waiting {
            Some(waiting) if !self.contains(&head, waiting).await? => waiting.clone(),
            _ => head.clone(),
        };
        Ok(Branch { base, tip, head, waiting, holder })
    }

    async fn make_branch(&self) -> Result<String> {
        let (base, start) = self.plan_branch().await?;
        let base = self.record_base(base).await?;
        let start = self.look_up(&self.waiting_ref()).await?.unwrap_or(start);
        let make = self.git(&["update-ref", "--create-reflog", "-m", "room: start"]);
        make.args([&*self.branch_ref(), &start.0, ""]).done().await?;
        Ok(base)
    }

    /// The base and the first commit of a branch that is yet to be made.
    pub async fn plan_branch(&self) -> Result<(String, Commit)> {
        let (branch, name) = (&self.options.branch, self.branch_ref());
        if self.git(&["rev-list", "-n1", "--all"]).text().await?.is_empty() {
            return Err(Fault(
                "The repository has no commits. Make the first: `git add -A && git commit -m Start`.".into(),
            ));
        }
        let is_under = |inner: &str, outer: &str| inner.starts_with(&format!("{outer}/"));
        let branches = self.refs(&["refs/heads"]).await?;
        if let Some(other) = branches.keys().find(|other| is_under(&name, other) || is_under(other, &name)) {
            let other = other.trim_start_matches("refs/heads/");
            return Err(Fault(format!(
                "Git cannot have a branch `{branch}` beside the branch `{other}`. Rename that one with \
                 `git branch -m`, or set another `branch` under [build]."
            )));
        }
        let base = match &self.options.base {
            Some(base) => base.clone(),
            None => self.current_branch().await?,
        };
        let start = self.tip_of_base(&base).await?;
        Ok((base, start))
    }

    async fn tip_of_base(&self, base: &str) -> Result<Commit> {
        for name in [format!("refs/heads/{base}"), self.remote_ref(base)] {
            if let Some(tip) = self.look_up(&name).await? {
                return Ok(tip);
            }
        }
        Err(Fault(format!(
            "The base `{base}` is not a branch with commits. Make or fetch it, or set another `base` under [build]."
        )))
    }

    async fn current_branch(&self) -> Result<String> {
        let head = self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer().await?;
        let cure = "Switch to the branch that jobs should start from with `git switch`, \
                    or set `base` under [build].";
        match head {
            Some(head) if head != self.branch_ref() => Ok(head.trim_start_matches("refs/heads/").into()),
            Some(_) => Err(Fault(format!("Room cannot tell which branch its own is based on. {cure}"))),
            None => Err(Fault(format!("The host's folder is on no branch (a detached HEAD). {cure}"))),
        }
    }

    /// The base of a branch that exists.
    pub async fn recall_base(&self) -> Result<String> {
        if let Some(base) = &self.options.base {
            return self.tip_of_base(base).await.map(|_| base.clone());
        }
        match self.git(&["config", "--get", &self.base_setting()]).answer().await? {
            Some(base) => Ok(base),
            None => self.current_branch().await,
        }
    }

    async fn record_base(&self, base: String) -> Result<String> {
        if self.git(&["config", "--get", &self.base_setting()]).answer().await?.as_ref() != Some(&base) {
            self.git(&["config", &self.base_setting(), &base]).done().await?;
        }
        Ok(base)
    }

    pub async fn advance(&self, from: &Commit, to: &Commit) -> Result<Option<HostTree>> {
        let (from, to) = (self.resolve(from).await?, self.resolve(to).await?);
        let mut base = self.moving.lock().await;
        let mut branch = self.read_branch(&mut base).await?;
        let to = match branch.tip == from {
            true => to,
            false if self.contains(&branch.tip, &to).await? => branch.tip.clone(),
            false => return Ok(None),
        };
        if !self.move_tip(&mut branch, &to).await? {
            return Ok(None);
        }
        Ok(Some(self.bring_host(&branch).await))
    }

    /// Changes no working tree. False if someone has moved the branch since it was read.
    pub async fn move_tip(&self, branch: &mut Branch, to: &Commit) -> Result<bool> {
        if *to != branch.head {
            let is_free = branch.holder.is_none() && !self.is_being_rebased();
            if is_free && (branch.tip == branch.head || self.contains(to, &branch.head).await?) {
                let update = self.git(&["update-ref", "--create-reflog", "-m", "room: advance"]);
                if let Err(fault) = update.args([&*self.branch_ref(), &to.0, &branch.head.0]).done().await {
                    let is_moved = self.look_up(&self.branch_ref()).await?.as_ref() != Some(&branch.head);
                    return if is_moved { Ok(false) } else { Err(fault) };
                }
                branch.head = to.clone();
            }
        }
        let waiting = (*to != branch.head).then(|| to.clone());
        match &waiting {
            _ if waiting == branch.waiting => {}
            Some(tip) => self.set_ref(&self.waiting_ref(), Some(tip)).await?,
            None => self.end_waiting().await,
        }
        (branch.tip, branch.waiting) = (to.clone(), waiting);
        Ok(true)
    }

    /// A waiting tip that the branch contains is ignored, so this is only tidying.
    async fn end_waiting(&self) {
        self.set_ref(&self.waiting_ref(), None).await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
    }

    /// A rebase detaches HEAD, and fails at its end if the branch has moved.
    fn is_being_rebased(&self) -> bool {
        let linked = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        linked.map(|entry| entry.path()).chain([self.common.clone()]).any(|folder| {
            ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
                fs::read_to_string(folder.join(file)).is_ok_and(|name| name.trim_end() == self.branch_ref())
            })
        })
    }

    /// The host may well keep its own settings in a tracked room.toml. Git refuses to overwrite those by itself.
    pub async fn is_clean(&self) -> bool {
        let status = self.git(&["status", "--porcelain", "--untracked-files=no", "--", "."]);
        let status = status.args(self.except(&self.options.folder.join("room.toml")));
        status.bytes().await.is_ok_and(|changes| changes.is_empty())
    }

    /// Fast-forwards the host's folder if that harms nothing. It cannot fail, since the work has landed.
    async fn bring_host(&self, branch: &Branch) -> HostTree {
        let (name, tip) = (&self.options.branch, branch.tip.short());
        let behind = |cause, command| HostTree::Behind { cause, command };
        let holder =
            branch.holder.as_ref().map(|holder| holder.canonicalize().unwrap_or_else(|_| holder.clone()));
        match (holder, &branch.waiting) {
            (None, None) => return behind(Behind::OtherBranch, format!("git switch {name}")),
            (None, Some(_)) => {
                return behind(Behind::OtherBranch, format!("git switch {name} && git merge {tip}"));
            }
            // Git lets only one working tree be on a branch.
            (Some(holder), _) if holder != self.root() => {
                return behind(Behind::OtherBranch, format!("git switch --detach {tip}"));
            }
            (Some(_), None) => return HostTree::Updated,
            (Some(_), Some(_)) => {}
        }
        if self.is_clean().await {
            match self.git(&FAST_FORWARD).args([&*branch.tip.0]).output().await {
                Ok(merged) if merged.is_ok() => {
                    self.end_waiting().await;
                    return HostTree::Updated;
                }
                Ok(merged) if merged.stderr.contains_str("untracked") => {
                    return behind(Behind::InTheWay, format!("git merge --no-overwrite-ignore {tip}"));
                }
                _ => {}
            }
        }
        behind(Behind::Uncommitted, format!("git merge --autostash --no-overwrite-ignore {tip}"))
    }
}

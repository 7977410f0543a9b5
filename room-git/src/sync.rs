//! Taking in the commits that people make.

use room_core::port::{Change, Commit, Synced};

use crate::Result;
use crate::host::{Host, ROOM_EMAIL};
use crate::objects::{Author, Entries};

/// The last commit that was pushed.
pub const SHIPPED: &str = "refs/room/shipped";
/// The last commit whose work reached the remote's base under other ids.
pub const SQUASHED: &str = "refs/room/squashed";
/// How many of a branch's new commits are tried as the squash of what was shipped.
const SQUASH_SEARCH: usize = 30;

enum Taken {
    /// The new tip, and the room's commit that the branch had squashed.
    As(Commit, Option<Commit>),
    Conflicting(Change),
}

impl Host {
    pub async fn sync(&self) -> Result<Synced> {
        let mut base = self.moving.lock().await;
        'anew: loop {
            let mut branch = self.read_branch(&mut base).await?;
            let remote_base = self.remote_ref(&branch.base);
            let local_base = format!("refs/heads/{}", branch.base);
            let sources =
                [&*self.branch_ref(), &self.remote_ref(&self.options.branch), &remote_base, &local_base];
            let ahead = self.refs(&[&["--no-merged", &branch.tip.0], &sources[..]].concat()).await?;

            let mut synced = Synced { tip: branch.tip.clone(), taken: Vec::new(), conflicting: None };
            let mut squashed = None;
            for source in sources {
                let Some((commit, _)) = ahead.get(source) else { continue };
                if self.contains(&synced.tip, commit).await? {
                    continue;
                }
                let name = source.splitn(3, '/').last().unwrap_or(source);
                match self.take(&synced.tip, source, name, commit).await? {
                    Taken::As(tip, twin) => {
                        synced.tip = tip;
                        synced.taken.push(name.into());
                        squashed = squashed.or(twin.filter(|_| source == remote_base));
                    }
                    Taken::Conflicting(change) => {
                        synced.conflicting = synced.conflicting.or(Some((name.into(), change)))
                    }
                }
            }
            if !self.move_tip(&mut branch, &synced.tip).await? {
                continue 'anew;
            }
            if squashed.is_some() {
                self.set_ref(SQUASHED, squashed.as_ref()).await?;
            }
            return Ok(synced);
        }
    }

    async fn take(&self, tip: &Commit, source: &str, name: &str, commit: &Commit) -> Result<Taken> {
        if self.contains(commit, tip).await? {
            return Ok(Taken::As(commit.clone(), None));
        }
        // Squashes and rewrites lose ancestry. A stand-in that has it back gives git the right merge base.
        let squashed = self.squashed(tip, commit).await?;
        let rewritten = self.rewritten(tip, source, commit).await?;
        let parents: Vec<_> = [commit].into_iter().chain(&squashed).chain(&rewritten).collect();
        let stand_in = match parents.len() {
            1 => commit.clone(),
            _ => self.stand_in(commit, &parents).await?,
        };
        if let Some(tree) = self.merge_cleanly(tip, &stand_in).await? {
            let message = format!("Merge {name} into {}", self.options.branch);
            return Ok(Taken::As(
                self.commit(&tree, &[tip, commit], Author::Host, &message).await?,
                squashed,
            ));
        }
        let base = match self.fork_point(tip, &stand_in).await? {
            Some(base) => base,
            None => {
                self.commit(&self.edit_tree(None, Entries::new()).await?, &[], Author::Snapshot, "Nothing")
                    .await?
            }
        };
        Ok(Taken::Conflicting(Change { base, work: commit.clone() }))
    }

    /// What two commits have both come from. After crossed merges that is several commits, and any one alone would
    /// hide changes. So they are merged into one, conflicts and all, as git does itself.
    pub async fn fork_point(&self, one: &Commit, other: &Commit) -> Result<Option<Commit>> {
        let (one, other) = (self.resolve(one).await?, self.resolve(other).await?);
        let bases = self.git(&["merge-base", "--all", &one.0, &other.0]).answer().await?.unwrap_or_default();
        let mut bases = bases.lines().map(|id| Commit(id.into()));
        let Some(mut joint) = bases.next() else { return Ok(None) };
        for base in bases {
            let merge =
                self.git_at(&joint, &["merge-tree", "--write-tree", "--allow-unrelated-histories"]).await?;
            let output = merge.args([&*joint.0, &base.0]).output().await?;
            let listing = String::from_utf8_lossy(&output.stdout);
            let (Some(0 | 1), Some(tree)) = (output.code, listing.lines().next()) else {
                return Err(output.fault());
            };
            joint = self.commit(tree, &[&joint, &base], Author::Snapshot, "Merge bases").await?;
        }
        Ok(Some(joint))
    }

    /// The merged tree, unless there is a conflict.
    async fn merge_cleanly(&self, ours: &Commit, theirs: &Commit) -> Result<Option<String>> {
        let merge = self.git_at(ours, &["merge-tree", "--write-tree", "--allow-unrelated-histories"]).await?;
        merge.args([&*ours.0, &theirs.0]).answer().await
    }

    /// The commits of `to` that `from` lacks, newest first, with their trees.
    async fn trees(&self, from: &Commit, to: &Commit) -> Result<Vec<(Commit, String)>> {
        let list =
            self.git(&["rev-list", "-n1000", "--first-parent", "--no-commit-header", "--format=%H %T"]);
        let list = list.args([&format!("{from}..{to}"), "--"]).text().await?;
        let pairs = list.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(commit, tree)| (Commit(commit.into()), tree.into())).collect())
    }

    /// The room's commit whose work `commit` has under other ids, as after "Squash and merge".
    async fn squashed(&self, tip: &Commit, commit: &Commit) -> Result<Option<Commit>> {
        let (ours, theirs) = tokio::try_join!(self.trees(commit, tip), self.trees(tip, commit))?;
        let twin = theirs.iter().find_map(|(_, tree)| ours.iter().rfind(|(_, own)| own == tree));
        if let Some((twin, _)) = twin {
            return Ok(Some(twin.clone()));
        }
        let shipped = self.look_up(SHIPPED).await?;
        let Some(shipped) = shipped.filter(|shipped| ours.iter().any(|(own, _)| own == shipped)) else {
            return Ok(None);
        };
        for (candidate, tree) in theirs.iter().take(SQUASH_SEARCH) {
            if self.merge_cleanly(candidate, &shipped).await?.as_ref() == Some(tree) {
                return Ok(Some(shipped));
            }
        }
        Ok(None)
    }

    /// What a branch was when it was last taken in, if it has been amended or rebased since.
    async fn rewritten(&self, tip: &Commit, source: &str, commit: &Commit) -> Result<Option<Commit>> {
        let Some(former) = self.git(&["merge-base", "--fork-point", source, &tip.0]).commit().await? else {
            return Ok(None);
        };
        let dropped = self.git(&[
            "rev-list",
            "--no-commit-header",
            "--format=%ce",
            &format!("{commit}..{former}"),
            "--",
        ]);
        let committers = dropped.text().await?;
        // Dropping landed work from another branch does not undo it on the room's.
        Ok((!committers.is_empty() && !committers.lines().any(|email| email == ROOM_EMAIL)).then_some(former))
    }
}

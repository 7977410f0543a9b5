//! The host's side of `room pull` and `room push`.
//!
//! What travels is a bare pack: a bundle without its list of refs. So neither side can name a ref of the other's.

mod receive;

use std::fs;

use room_core::api::{Branch, MAX_PULL_BYTES};
use room_core::port::{Commit, Fault, Pack};
use tokio_util::compat::TokioAsyncReadCompatExt;

use crate::Result;
use crate::host::Host;
use crate::run::{Run, cannot};

/// Whether it is a whole id, which git cannot take for an option, a ref or a range.
pub fn is_id(commit: &Commit) -> bool {
    matches!(commit.0.len(), 40 | 64) && commit.0.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}

/// The input of `--revs` or `--stdin` for what `wanted` has and none of `held` does.
pub fn range(wanted: &Commit, held: &[Commit]) -> String {
    [format!("{wanted}\n")].into_iter().chain(held.iter().map(|commit| format!("^{commit}\n"))).collect()
}

/// Those of some commits that a repository has. `cat_file` is that command, run in it.
pub async fn present(cat_file: Run, commits: &[Commit]) -> Result<Vec<Commit>> {
    let ids: Vec<_> = commits.iter().filter(|commit| is_id(commit)).map(|commit| &*commit.0).collect();
    let found =
        cat_file.args(["--batch-check=%(objectname) %(objecttype)"]).input(ids.join("\n")).text().await?;
    Ok(found.lines().filter_map(|line| line.strip_suffix(" commit")).map(|id| Commit(id.into())).collect())
}

impl Host {
    pub async fn offer(&self, has: &[Commit]) -> Result<Branch> {
        let (branch, shared) = tokio::try_join!(self.branch(), present(self.git(&["cat-file"]), has))?;
        let mut shallow = Vec::new();
        for id in fs::read_to_string(self.common.join("shallow")).unwrap_or_default().lines() {
            let commit = Commit(id.into());
            if self.contains(&branch.tip, &commit).await? {
                shallow.push(commit);
            }
        }
        Ok(Branch { name: self.options.branch.clone(), tip: branch.tip, shared, shallow })
    }

    pub async fn pack(&self, tip: &Commit, has: &[Commit]) -> Result<Pack> {
        let is_known = is_id(tip) && self.look_up(&tip.0).await?.as_ref() == Some(tip);
        if !is_known || !self.contains(&self.branch().await?.tip, tip).await? {
            return Err(Fault("That commit is not on the room's branch. Run `room pull` again.".into()));
        }
        let shared = present(self.git(&["cat-file"]), has).await?;
        let file = tempfile::tempfile_in(&self.options.data).map_err(cannot("make a temporary file"))?;
        let _turn = self.transfers.acquire().await;
        let pack =
            self.git(&["pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"]);
        let file = pack.input(range(tip, &shared)).into_file(file, MAX_PULL_BYTES).await?.ok_or_else(|| {
            Fault(format!(
                "Your clone lacks more than {} GiB of the room's branch, which is more than the room sends. Copy or \
                 clone the project another way, then run `room pull` in it.",
                MAX_PULL_BYTES >> 30
            ))
        })?;
        let size = file.metadata().map_err(cannot("read a temporary file"))?.len();
        Ok(Pack { size, bytes: Box::new(tokio::fs::File::from_std(file).compat()) })
    }
}

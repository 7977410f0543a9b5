//! Putting the host's folder on the room's branch, when the host asks for that.

use crate::Result;
use crate::host::Host;

/// While one of these is in the git folder, the host is in the middle of something.
const UNDER_WAY: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"];

impl Host {
    /// Writes nothing.
    pub async fn can_switch(&self) -> Result<bool> {
        let name = self.branch_ref();
        let is_on_a_branch = self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer().await?.is_some();
        let folder = self.root().join(self.git(&["rev-parse", "--git-dir"]).text().await?);
        if !is_on_a_branch || UNDER_WAY.iter().any(|it| folder.join(it).exists()) || !self.is_clean().await {
            return Ok(false);
        }
        Ok(match self.refs(&[&name]).await?.remove(&name) {
            Some((_, holder)) => holder.is_none(),
            None => self.plan_branch().await.is_ok(),
        })
    }

    /// The branch first takes in the host's own commits, so that none seems to vanish from the folder.
    pub async fn switch(&self) -> Result<()> {
        self.sync().await?;
        let switch =
            self.git(&["switch", "--quiet", "--no-guess", "--no-overwrite-ignore", &self.options.branch]);
        switch.here().done().await
    }
}

//! Whether jobs can run.

use room_core::port::{Fault, Survey};

use crate::host::Host;
use crate::run::Keep;
use crate::{Result, project};

impl Host {
    pub async fn survey(&self) -> Result<Survey> {
        let probe = async || self.options.sandbox.probe().await.map(drop).map_err(Fault);
        let (branch, sandbox, survey) =
            tokio::join!(self.branch(), self.has_sandbox.get_or_try_init(probe), self.survey_files());
        branch?;
        sandbox?;
        survey
    }

    pub async fn preview(&self) -> Result<Survey> {
        match self.look_up(&self.branch_ref()).await? {
            Some(_) => self.recall_base().await.map(drop)?,
            None => self.plan_branch().await.map(drop)?,
        }
        self.survey_files().await
    }

    async fn survey_files(&self) -> Result<Survey> {
        let options = &self.options;
        let own = [options.folder.join("room.toml"), options.folder.join(".env"), options.data.clone()];
        let status =
            self.git(&["status", "--porcelain", "--no-renames", "--untracked-files=normal", "--", "."]);
        let status = status.args(own.iter().filter_map(|path| self.except(path))).keep(Keep::First(1));
        let (setup, check) = project::suggest(self.root());
        Ok(Survey { has_uncommitted: !status.bytes().await?.is_empty(), setup, check })
    }
}

//! Whether jobs can run.

use std::time::Instant;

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
        let (setup, check) = project::suggest(self.root());
        Ok(Survey { has_uncommitted: self.has_uncommitted().await?, setup, check })
    }

    /// Git looks at every file, so those who ask while it does share its answer.
    async fn has_uncommitted(&self) -> Result<bool> {
        let asked = Instant::now();
        let mut last = self.last_status.lock().await;
        if let Some((_, answer)) = last.filter(|(answered, _)| *answered > asked) {
            return Ok(answer);
        }
        let options = &self.options;
        let own = [options.folder.join("room.toml"), options.folder.join(".env"), options.data.clone()];
        let status =
            self.git(&["status", "--porcelain", "--no-renames", "--untracked-files=normal", "--", "."]);
        let status = status.args(own.iter().filter_map(|path| self.except(path))).keep(Keep::First(1));
        let answer = !status.bytes().await?.is_empty();
        *last = Some((Instant::now(), answer));
        Ok(answer)
    }
}

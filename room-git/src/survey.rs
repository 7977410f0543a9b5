//! Whether jobs can run.

use room_core::port::{Fault, Survey};

use crate::host::Host;
use crate::run::Keep;
use crate::{Result, project};

impl Host {
    pub async fn survey(&self) -> Result<Survey> {
        let options = &self.options;
        let own = [options.folder.join("room.toml"), options.folder.join(".env"), options.data.clone()];
        let status =
            self.git(&["status", "--porcelain", "--no-renames", "--untracked-files=normal", "--", "."]);
        let status = status.args(own.iter().filter_map(|path| self.except(path))).keep(Keep::First(1));
        let probe = async || options.sandbox.probe().await.map(drop).map_err(Fault);
        let (branch, sandbox, status) =
            tokio::join!(self.branch(), self.has_sandbox.get_or_try_init(probe), status.bytes());
        branch?;
        sandbox?;
        let (setup, check) = project::suggest(self.root());
        Ok(Survey { has_uncommitted: !status?.is_empty(), setup, check })
    }
}

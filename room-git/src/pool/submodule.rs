//! Submodules' folders, which git never looks into. They are empty unless `setup` fills them.

use std::fs;

use bstr::BString;
use room_core::port::Commit;

use super::slot::Slot;
use crate::Result;
use crate::copies::is_within;
use crate::merge::IN_SUBMODULE;
use crate::run::cannot;

impl Slot {
    /// Those with something in them that is not from `setup`.
    pub async fn filled_submodules(&self, at: &Commit) -> Result<Vec<BString>> {
        let mut paths = self.host.outline(at).await?.submodules;
        paths.retain(|path| {
            let folder = self.path(path);
            let is_real = is_within(&folder, &self.site.folder) && !folder.is_symlink();
            is_real
                && !self.state.made.contains(path)
                && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
        });
        Ok(paths)
    }

    /// Moves what an agent wrote in them to where a snapshot sees it. False if there was nothing.
    pub async fn rescue_from_submodules(&self) -> Result<bool> {
        let Some(at) = &self.state.at else { return Ok(false) };
        let mut folders: Vec<_> =
            self.filled_submodules(at).await?.iter().map(|path| self.path(path)).collect();
        // That is the submodule itself, which the agent has fetched.
        folders.retain(|folder| !folder.join(".git").exists());
        for folder in &folders {
            let mut aside = folder.clone();
            while aside.symlink_metadata().is_ok() {
                aside.as_mut_os_string().push(IN_SUBMODULE);
            }
            fs::rename(folder, aside).map_err(cannot("keep what was written in a submodule"))?;
        }
        Ok(!folders.is_empty())
    }
}

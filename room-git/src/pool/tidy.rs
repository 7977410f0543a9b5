//! Making a used checkout fit for the next job.

use std::fs;

use bstr::{BString, ByteSlice};

use super::slot::{Slot, pattern};
use crate::Result;
use crate::copies::is_within;
use crate::project::INCREMENTAL;
use crate::run::{Run, cannot};

/// Git does not see a pipe, or a `.git` in a tracked folder. `$1` is git, `$2` the commit, and the rest what to keep.
/// The first `clean` is for build folders that are not ignored.
const TIDY: &str = r#"
    git=$1 at=$2; shift 2
    find . -type d ! -perm -700 -exec chmod u+rwx {} \; -false \
        -o -type d \( -name node_modules -o -name target -o -name .venv \) -prune \
        -o -name .git -prune -exec chmod -R u+rwX {} \; -exec rm -rf {} \; \
        -o \( -type p -o -type s \) -exec rm -f {} + \
        -o -type f ! -perm -600 -exec chmod u+rw {} + &&
    "$git" read-tree --reset -u "$at" && "$git" clean -ffdq && "$git" clean -ffdxq "$@"
"#;

/// Git cannot read a closed folder, and would wait for ever on a pipe named `.gitignore`.
const UNLOCK: &str = r"
    chmod u+rwx .
    find . -type d ! -perm -700 -exec chmod u+rwx {} \; \
        -o -type f ! -perm -400 -exec chmod u+r {} + -o -type p -name '.git*' -exec rm -f {} +
";

impl Slot {
    fn script(&self, script: &str) -> Result<Run> {
        Ok(self.own("sh", "/bin/sh".into())?.args(["-c", script, "sh"]))
    }

    pub async fn unlock_files(&self) -> Result<()> {
        self.script(UNLOCK)?.done().await
    }

    pub async fn remove(&self, mut paths: Vec<BString>) -> Result<()> {
        paths.retain(|path| is_within(&self.path(path), &self.site.folder));
        if paths.is_empty() {
            return Ok(());
        }
        // After a `/`, `rm` would follow a link.
        let paths = paths.iter().map(|path| path.strip_suffix(b"/").unwrap_or(path));
        self.script("xargs -0 rm -rf --")?.input(bstr::join("\0", paths)).done().await
    }

    /// If it fails, the slot's next user starts it over.
    pub async fn tidy(&mut self) {
        if let Err(fault) = self.try_tidy().await {
            tracing::debug!("A checkout will be made anew. {fault}");
        }
    }

    async fn try_tidy(&mut self) -> Result<()> {
        let Some(at) = self.state.at.clone().filter(|_| !self.state.is_tidy) else { return Ok(()) };
        self.clear_index_lock();
        let _ = fs::remove_file(self.git_folder().join("info/attributes"));
        let copies = std::mem::take(&mut self.state.copies);
        self.write_excludes(&self.git_folder()).map_err(cannot("tidy a checkout"))?;
        let made = self.state.made.iter().map(|path| pattern(path));
        let kept = made.chain(INCREMENTAL.map(|name| format!("{name}/").into()));
        // A copy may be inside something that is kept, and `setup` must not find it there.
        self.remove([copies, self.filled_submodules(&at).await?].concat()).await?;
        let tidy = self.script(TIDY)?.args([self.host.program.path.as_os_str(), at.0.as_ref().as_ref()]);
        let kept = kept.flat_map(|pattern| ["-e".into(), pattern.to_os_str_lossy().into_owned()]);
        tidy.args(kept).done().await?;

        // Git cleans away the empty folders that `setup` made.
        for folder in self.state.made.iter().filter(|path| path.ends_with(b"/")).map(|path| self.path(path)) {
            if is_within(&folder, &self.site.folder) {
                let _ = fs::create_dir_all(folder);
            }
        }
        if self.fingerprint().await? != self.state.fingerprint {
            self.state.stamp = None;
        }
        self.state.is_tidy = true;
        self.write_state()
    }
}

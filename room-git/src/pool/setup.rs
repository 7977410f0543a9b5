//! Running `setup`, and knowing whether what it made is still as it left it.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::BString;
use room_core::port::Commit;

use super::slot::Slot;
use crate::Result;
use crate::copies::is_built;
use crate::objects::hash;
use crate::project::{CACHES, INCREMENTAL};
use crate::run::{blocking, cannot, fields};

impl Slot {
    /// Runs `setup` unless it has passed with the same files. Gives its log if it fails.
    pub async fn set_up(&mut self, stamp: Option<u64>) -> Result<Option<String>> {
        let (Some(setup), Some(at)) = (self.host.options.setup.clone(), self.state.at.clone()) else {
            return Ok(None);
        };
        if self.state.stamp == stamp {
            return Ok(None);
        }
        self.state.stamp = None;
        self.write_state()?;
        self.unmake(&at).await?;
        let ran = self.shell(&setup, b"", true).await?;
        // What it did to tracked files is no part of any job.
        self.git(&["read-tree", "--reset", "-u", &at.0])?.done().await?;
        self.note_made(&at).await?;
        self.state.stamp = stamp.filter(|_| ran.passed);
        self.write_excludes(&self.git_folder())
            .and_then(|()| self.make_private_git(&at))
            .map_err(cannot("prepare a checkout"))?;
        Ok((!ran.passed).then_some(ran.log))
    }

    async fn note_made(&mut self, at: &Commit) -> Result<()> {
        self.state.unignored.clear();
        self.write_excludes(&self.git_folder()).map_err(cannot("prepare a checkout"))?;
        let list = async |option| self.git(&["ls-files", "-z", "--others", option])?.bytes().await;
        let (made, unignored) = tokio::try_join!(list("--directory"), list("--exclude-standard"))?;
        let built: Vec<_> = fields(&made).filter(|path| path.ends_with(b"/") && is_built(path)).collect();
        let whole =
            |path| built.iter().copied().find(|folder| <[u8]>::starts_with(path, folder)).unwrap_or(path);
        self.state.unignored = fields(&unignored).map(whole).map(BString::from).collect();
        self.state.unignored.dedup();
        self.state.made = fields(&made).map(BString::from).collect();
        self.state.made.extend(self.filled_submodules(at).await?);
        self.state.fingerprint = self.fingerprint().await?;
        Ok(())
    }

    /// Installers seldom remove a package that is no longer asked for.
    async fn unmake(&mut self, at: &Commit) -> Result<()> {
        let mut made = std::mem::take(&mut self.state.made);
        made.retain(|path| !is_among(&self.path(path), &INCREMENTAL));
        if made.is_empty() {
            return Ok(());
        }
        if self.remove(made).await.is_err() {
            self.start_over().await?;
            return self.move_to(at).await;
        }
        // The commit may have come to track some of them.
        self.git(&["read-tree", "--reset", "-u", &at.0])?.done().await
    }

    /// Changes when a file that `setup` made is changed, or one is put beside it.
    pub async fn fingerprint(&self) -> Result<u64> {
        let mut paths: Vec<PathBuf> =
            self.state.made.iter().map(|path| self.path(path).components().collect()).collect();
        let walk = blocking(move || {
            let mut print = 0;
            while let Some(path) = paths.pop() {
                match path.symlink_metadata() {
                    _ if is_among(&path, &CACHES) || is_among(&path, &INCREMENTAL) => {}
                    Ok(found) if found.is_dir() => {
                        paths.extend(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path()));
                    }
                    Ok(found) => print ^= hash((path, found.len(), found.modified().ok())),
                    Err(_) => {}
                }
            }
            Ok(print)
        });
        walk.await.map_err(cannot("look at a checkout"))
    }
}

fn is_among(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

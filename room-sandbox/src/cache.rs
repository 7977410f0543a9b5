//! The layout of a cell's cache: `kept/` has the writes to each cached folder, `runs/` what one program needs.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use crate::private_dir;

/// Longer than any program runs.
const RUN_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Cache {
    kept: PathBuf,
    /// New, so neither a program that is still dying nor a planted link is in it.
    run: PathBuf,
    names: usize,
}

impl Cache {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let open = || {
            fs::create_dir_all(folder)?;
            let folder = folder.canonicalize()?;
            let (kept, runs) = (own_folder(folder.join("kept"))?, own_folder(folder.join("runs"))?);
            sweep(&runs);
            Ok(Self { kept, run: tempfile::tempdir_in(runs)?.keep(), names: 0 })
        };
        open().map_err(|error: io::Error| {
            let message = format!(
                "The cache {} cannot be written: {error}. Make space, or delete it.",
                folder.display()
            );
            io::Error::new(error.kind(), message)
        })
    }

    /// Where the writes to `real` are kept. These folders are side by side, so none is in a program's reach by name.
    pub(crate) fn kept(&self, real: &Path) -> io::Result<PathBuf> {
        own_folder(self.kept.join(real.to_string_lossy().replace('%', "%%").replace('/', "%-")))
    }

    pub(crate) fn new_folder(&mut self) -> io::Result<PathBuf> {
        let path = self.new_name();
        fs::create_dir(&path).map(|()| path)
    }

    pub(crate) fn new_file(&mut self, text: &str) -> io::Result<PathBuf> {
        let path = self.new_name();
        fs::write(&path, text).map(|()| path)
    }

    fn new_name(&mut self) -> PathBuf {
        self.names += 1;
        self.run.join(self.names.to_string())
    }
}

/// Removes whatever a program left in `kept` that is in the way of a mount at `below`, or would divert it.
pub(crate) fn clear_way(kept: &Path, below: &Path, is_folder: bool) -> io::Result<()> {
    let (mut path, end) = (kept.to_owned(), kept.join(below));
    for part in below {
        path.push(part);
        let Ok(found) = path.symlink_metadata() else { break };
        let wants_folder = is_folder || path != end;
        match (found.is_dir(), wants_folder) {
            (true, true) => private_dir(&path)?,
            (true, false) => return remove(&path),
            (false, false) if found.is_file() => {}
            (false, _) => return fs::remove_file(&path),
        }
    }
    Ok(())
}

/// Makes `path` a folder, even if a link has its name.
fn own_folder(path: PathBuf) -> io::Result<PathBuf> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
        fs::remove_file(&path)?;
    }
    private_dir(&path).map(|()| path)
}

fn sweep(runs: &Path) {
    for run in fs::read_dir(runs).into_iter().flatten().flatten() {
        let age = run.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > RUN_LIFETIME) {
            // The next sweep tries again.
            let _ = remove(&run.path());
        }
    }
}

/// Removes a folder even if parts of it are closed to their owner, as an overlay's work folder is.
fn remove(folder: &Path) -> io::Result<()> {
    if !folder.symlink_metadata()?.is_dir() {
        return fs::remove_file(folder);
    }
    private_dir(folder)?;
    fs::read_dir(folder)?.try_for_each(|entry| remove(&entry?.path()))?;
    fs::remove_dir(folder)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_old_runs_are_swept_and_their_links_are_not_followed() {
        let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (mut old, recent) = (Cache::open(folder.path()).unwrap(), Cache::open(folder.path()).unwrap());
        let work = old.new_folder().unwrap();
        fs::write(outside.path().join("file"), "").unwrap();
        crate::symlink(outside.path(), &work.join("link")).unwrap();
        fs::set_permissions(work, fs::Permissions::from_mode(0o000)).unwrap();
        fs::File::open(&old.run).unwrap().set_modified(SystemTime::now() - 2 * RUN_LIFETIME).unwrap();

        Cache::open(folder.path()).unwrap();
        assert!(!old.run.exists() && recent.run.exists() && outside.path().join("file").exists());
    }
}

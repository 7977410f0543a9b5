use std::path::PathBuf;
use std::time::SystemTime;

/// The state of some files. Two stamps differ when a file was changed, created or removed between them.
#[derive(PartialEq, Eq)]
pub(crate) struct Stamp(Vec<Option<(SystemTime, u64)>>);

impl Stamp {
    pub(crate) fn of(files: impl IntoIterator<Item = PathBuf>) -> Self {
        let state = |file: PathBuf| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok();
        Self(files.into_iter().map(state).collect())
    }
}

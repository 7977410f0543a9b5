//! Having git follow a commit's `.gitattributes`, and not those of the host's working tree.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bstr::ByteSlice;
use room_core::port::Commit;
use room_sandbox::Program;

use crate::Result;
use crate::host::Host;
use crate::objects::{Entries, hash};
use crate::run::{Run, cannot};

const REMEMBERED: usize = 256;

/// For each recent commit, a folder that holds its attribute files and nothing else.
#[derive(Default)]
pub struct Attributes(Mutex<BTreeMap<Commit, PathBuf>>);

impl Host {
    /// Git, in a working tree that has only the attribute files of `at`. So a merge driver finds none of the
    /// project's scripts, which a job may have written.
    pub async fn git_at(&self, at: &Commit, args: &[&str]) -> Result<Run> {
        let folder = self.attributes_at(at).await?;
        let program = Program { folder: folder.clone(), ..self.program.clone() };
        let run = Run::new(format!("git {}", args[0]), program).args(args).env("GIT_DIR", &self.common);
        // Git falls back on the attribute files in the index.
        Ok(run.env("GIT_INDEX_FILE", folder.with_extension("no-index")).env("GIT_WORK_TREE", folder))
    }

    async fn attributes_at(&self, at: &Commit) -> Result<PathBuf> {
        let known = || self.attributes.0.lock().expect("no holder panics");
        if let Some(folder) = known().get(at).filter(|folder| folder.is_dir()) {
            return Ok(folder.clone());
        }
        let mut files = self.entries_named(&at.0, |name| name == b".gitattributes").await?;
        files.retain(|path, entry| {
            entry.is_file() && path.split_str("/").all(|part| ![&b""[..], b".."].contains(&part))
        });
        let folder = self.options.data.join("attributes").join(format!("{:016x}", hash(&files)));
        if !folder.is_dir() {
            self.write_out(&files, &folder).await?;
        }
        let mut known = known();
        if known.len() == REMEMBERED {
            known.clear();
        }
        known.insert(at.clone(), folder.clone());
        Ok(folder)
    }

    /// The folder appears whole or not at all.
    async fn write_out(&self, files: &Entries, folder: &Path) -> Result<()> {
        let contents = self.blobs(&Vec::from_iter(files.values().map(|entry| &*entry.id))).await?;
        let write = || {
            let around = folder.parent().expect("it is in the data folder");
            fs::create_dir_all(around)?;
            fs::write(around.join(".gitignore"), "*\n")?;
            let draft = tempfile::tempdir_in(around)?;
            for (path, content) in files.keys().zip(contents) {
                let file = draft.path().join(path.to_path_lossy());
                fs::create_dir_all(file.parent().expect("it is in the draft"))?;
                fs::write(file, content)?;
            }
            // Renaming onto an empty folder would take it from under a git that runs there.
            fs::write(draft.path().join(".keep"), "")?;
            fs::rename(&draft, folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
        };
        write().map_err(cannot("write out the repository's attributes"))
    }
}

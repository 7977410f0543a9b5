//! What the room needs to know of a commit's whole tree, read once.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bstr::{BString, ByteSlice};
use room_core::port::Commit;
use room_sandbox::Program;
use tokio::sync::OnceCell;

use crate::host::Host;
use crate::objects::{Entries, GITLINK, entries, hash};
use crate::run::{Run, cannot, fields};
use crate::{Result, project};

const REMEMBERED: usize = 256;

#[derive(Clone)]
pub struct Outline {
    /// Stands for `setup` and the files that it depends on. `None` if there is no `setup`.
    pub stamp: Option<u64>,
    pub submodules: Vec<BString>,
    pub has_attributes: bool,
    /// Holds the commit's `.gitattributes` files, and no others of the project's.
    attributes: PathBuf,
}

/// Those of recent commits.
#[derive(Default)]
pub struct Outlines(Mutex<BTreeMap<Commit, Arc<OnceCell<Outline>>>>);

impl Outlines {
    fn of(&self, at: &Commit) -> Arc<OnceCell<Outline>> {
        let mut known = self.0.lock().expect("no holder panics");
        if known.len() == REMEMBERED {
            known.clear();
        }
        known.entry(at.clone()).or_default().clone()
    }
}

impl Host {
    pub async fn outline(&self, at: &Commit) -> Result<Outline> {
        self.outlines.of(at).get_or_try_init(|| self.read_outline(at)).await.cloned()
    }

    /// Git, following the attributes of `at` and not the host's. Its working tree has nothing else, so a merge
    /// driver finds none of the project's scripts, which a job may have written.
    pub async fn git_at(&self, at: &Commit, args: &[&str]) -> Result<Run> {
        let folder = self.outline(at).await?.attributes;
        let program = Program { folder: folder.clone(), ..self.program.clone() };
        let run = Run::new(format!("git {}", args[0]), program).args(args).env("GIT_DIR", &self.common);
        // Git falls back on the attribute files in the index.
        Ok(run.env("GIT_INDEX_FILE", folder.with_extension("no-index")).env("GIT_WORK_TREE", folder))
    }

    pub async fn uses_lfs(&self, at: &Commit) -> Result<bool> {
        let search = ["grep", "--quiet", "-F", "filter=lfs", &at.0, "--", "*.gitattributes"];
        Ok(self.git(&search).answer().await?.is_some())
    }

    async fn read_outline(&self, at: &Commit) -> Result<Outline> {
        let listing = self.git(&["ls-tree", "-r", "-z", &at.0]).bytes().await?;
        let lines: Vec<_> = fields(&listing).collect();
        let those =
            |is_wanted: &dyn Fn(&[u8]) -> bool| entries(lines.iter().copied().filter(|it| is_wanted(it)));
        let submodules = those(&|line| line.starts_with(GITLINK.as_bytes()));
        let stamp = self.options.setup.as_ref().map(|setup| {
            hash((
                setup,
                &submodules,
                those(&|line| {
                    line.split_once_str("\t").is_some_and(|(_, path)| project::affects(setup, path))
                }),
            ))
        });
        let mut files =
            those(&|line| line.ends_with(b"\t.gitattributes") || line.ends_with(b"/.gitattributes"));
        files.retain(|path, entry| {
            entry.is_file() && path.split_str("/").all(|part| ![&b""[..], b".."].contains(&part))
        });
        let attributes = self.options.data.join("attributes").join(format!("{:016x}", hash(&files)));
        if !attributes.is_dir() {
            self.write_out(&files, &attributes).await?;
        }
        let submodules = submodules.into_keys().collect();
        Ok(Outline { stamp, submodules, has_attributes: !files.is_empty(), attributes })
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

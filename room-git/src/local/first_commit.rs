//! The first commit of a repository that has none.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};
use room_core::port::Fault;

use super::Local;
use crate::Result;
use crate::host::ROOM_EMAIL;
use crate::merge::SIZE_LIMIT;
use crate::project::BUILD_FOLDERS;
use crate::run::{Run, fields};

/// Files and folders that usually hold credentials, and the room's own data.
const PRIVATE_NAMES: [&str; 13] = [
    ".room",
    ".envrc",
    ".npmrc",
    ".pypirc",
    ".netrc",
    ".aws",
    ".ssh",
    ".dev.vars",
    ".git-credentials",
    "credentials.json",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
];
const PRIVATE_ENDINGS: [&str; 7] = [".env", ".pem", ".key", ".p12", ".pfx", ".tfstate", ".tfvars"];
/// A `.env.NAME` with one of these names is meant to be shared.
const EXAMPLES: [&str; 4] = ["example", "sample", "template", "dist"];

/// The files that git does not ignore.
#[derive(Debug, Default)]
pub struct Unsaved {
    files: Vec<BString>,
    /// Secrets, dependencies, nested repositories and files that are too large, by their topmost path.
    pub left_out: BTreeSet<String>,
}

impl Unsaved {
    /// How many go into the commit.
    pub fn count(&self) -> usize {
        self.files.len()
    }
}

fn is_left_out(name: &str) -> bool {
    let name = name.to_lowercase();
    let example = |kind: &str| EXAMPLES.contains(&kind);
    PRIVATE_NAMES.iter().chain(&BUILD_FOLDERS).chain(&["__pycache__", ".ds_store"]).any(|it| *it == name)
        || PRIVATE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.strip_prefix(".env.").is_some_and(|kind| !example(kind))
}

impl Local {
    /// `None` if the repository has a commit.
    pub async fn unsaved(&self) -> Result<Option<Unsaved>> {
        if !self.git(&["rev-list", "-n1", "--all"]).bytes().await?.is_empty() {
            return Ok(None);
        }
        let listing =
            self.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes().await?;
        let mut unsaved = Unsaved::default();
        for path in fields(&listing) {
            let text = path.to_str_lossy();
            let parts: Vec<_> = text.split('/').collect();
            if let Some(at) = parts.iter().position(|part| is_left_out(part)) {
                unsaved.left_out.insert(parts[..=at].join("/"));
                continue;
            }
            match self.root().join(path.to_path_lossy()).symlink_metadata() {
                Ok(file) if file.is_dir() || file.len() > SIZE_LIMIT => {
                    unsaved.left_out.insert(text.into());
                }
                Ok(_) => unsaved.files.push(path.into()),
                Err(_) => {}
            }
        }
        Ok(Some(unsaved))
    }

    /// The tree is made in an index of its own, since the person's may hold what must be left out.
    pub async fn commit_first(&self, unsaved: &Unsaved) -> Result<()> {
        let scratch = tempfile::tempdir().map_err(|error| Fault(format!("No temporary folder: {error}.")))?;
        let apart = |run: Run| run.env("GIT_INDEX_FILE", scratch.path().join("index"));
        let add =
            || self.git(&["update-index", "--add", "-z", "--stdin"]).input(bstr::join("\0", &unsaved.files));
        apart(add()).done().await?;
        let tree = apart(self.git(&["write-tree"])).text().await?;

        let mut commit = self.git(&["commit-tree", "--no-gpg-sign", "-m", "Start", &tree]);
        for role in ["AUTHOR", "COMMITTER"] {
            let ask = self.git(&["-c", "user.useConfigOnly=true", "var", &format!("GIT_{role}_IDENT")]);
            if !ask.output().await?.is_ok() {
                commit = commit
                    .env(&format!("GIT_{role}_NAME"), "Room")
                    .env(&format!("GIT_{role}_EMAIL"), ROOM_EMAIL);
            }
        }
        let commit = commit.text().await?;
        add().done().await?;
        self.git(&["update-ref", "-m", "room: first commit", "HEAD", &commit, ""]).done().await
    }
}

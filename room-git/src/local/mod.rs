//! The repository of whoever typed a command, as opposed to the one that a running room works on.

mod first_commit;
mod pull;

use std::path::Path;

use room_core::port::{Commit, Fault};
use room_sandbox::{Environment, Program};

pub use self::first_commit::Unsaved;
pub use self::pull::{Pulled, Tracked};
use crate::run::Run;
use crate::{Result, host, working_tree};

pub struct Local {
    /// Git, at the root of the working tree.
    program: Program,
}

impl Local {
    /// The one around a folder, if there is one.
    pub fn around(folder: &Path, environment: &Environment) -> Result<Option<Self>> {
        working_tree(folder).map(|root| Self::at(&root, environment)).transpose()
    }

    fn at(root: &Path, environment: &Environment) -> Result<Self> {
        let mut program = host::program(environment, root.into())?;
        // What is done here is the person's doing, not the room's.
        program.environment.retain(|name, _| !name.to_string_lossy().starts_with("GIT_COMMITTER_"));
        Ok(Self { program })
    }

    pub fn root(&self) -> &Path {
        &self.program.folder
    }

    fn git(&self, args: &[&str]) -> Run {
        Run::new(format!("git {}", args[0]), self.program.clone()).args(args).here()
    }

    /// `name` is `HEAD`, or starts with `refs/`.
    async fn look_up(&self, name: &str) -> Result<Option<Commit>> {
        self.git(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]).commit().await
    }

    pub async fn head(&self) -> Result<Option<Commit>> {
        self.look_up("HEAD").await
    }

    /// Whether a tracked file differs from `HEAD`.
    pub async fn has_uncommitted(&self) -> Result<bool> {
        Ok(!self.git(&["status", "--porcelain", "--untracked-files=no"]).bytes().await?.is_empty())
    }

    /// How many commits `one` has that `other` lacks.
    pub async fn count(&self, one: &Commit, other: &Commit) -> Result<usize> {
        let count = self.git(&["rev-list", "--count", &one.0, &format!("^{other}"), "--"]).text().await?;
        count
            .parse()
            .map_err(|_| Fault(format!("Git counted `{count}` commits. Look at it with `git fsck`.")))
    }
}

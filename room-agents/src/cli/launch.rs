use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use room_core::port::Failure;
use room_sandbox::{Environment, Program, Sandbox};
use tempfile::TempDir;

use crate::failure;

/// No process lives this long, so an older scratch folder was left by a room that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// How to start an agent's CLI. It has no `Debug`, because it holds secrets.
#[derive(Clone, Default)]
pub struct Launch {
    /// The CLI's executable, if it is not the usual name on the `PATH`.
    pub program: Option<PathBuf>,
    /// Used instead of the user's login.
    pub api_key: Option<String>,
    /// A folder for this agent alone. The engine creates it.
    pub folder: PathBuf,
    /// The room's own environment. The CLI gets only what it needs of it.
    pub environment: Environment,
    /// Confines all that the model does in a checkout.
    pub sandbox: Sandbox,
}

impl Launch {
    /// Finds the CLI whose usual name is `name`, and which npm knows as `package`.
    pub(crate) fn locate(&self, name: &str, package: &str) -> Result<PathBuf, Failure> {
        let program = self.program.as_deref().unwrap_or(Path::new(name));
        room_sandbox::find_program(program, &self.environment, Path::new(".")).ok_or_else(|| {
            let cure = match self.program {
                Some(_) => "Correct its `program` in room.toml, or remove that line.".into(),
                None => format!("Install it with `npm install -g {package}`."),
            };
            Failure::NotInstalled { cure }
        })
    }

    /// A program that runs in an empty folder, with a minimal environment and the variables named in `passed`.
    /// The scratch folder holds its working and temporary folders, and must outlive the process.
    pub(crate) fn isolate(&self, path: PathBuf, passed: &[&str]) -> Result<(Program, TempDir), Failure> {
        let scratch = self.scratch().map_err(failure::cannot_write)?;
        let mut environment = room_sandbox::minimal_environment(&self.environment, passed);
        environment.insert("TMPDIR".into(), scratch.path().join("tmp").into());
        environment.insert("NO_COLOR".into(), "1".into());
        Ok((Program { path, args: Vec::new(), environment, folder: scratch.path().join("work") }, scratch))
    }

    /// The failure for a missing or refused credential. `login` is the command that logs the CLI in.
    pub(crate) fn logged_out(&self, login: &str) -> Failure {
        let cure = match self.api_key {
            Some(_) => "Its API key was refused: check the variable that its `api_key_env` names.".into(),
            None => format!("Run `{login}` on the room's machine, then ask again."),
        };
        Failure::LoggedOut { cure }
    }

    fn scratch(&self) -> std::io::Result<TempDir> {
        let runs = self.folder.join("runs");
        room_sandbox::private_dir(&self.folder)?;
        room_sandbox::private_dir(&runs)?;
        for entry in fs::read_dir(&runs)?.flatten() {
            let age =
                entry.metadata().and_then(|data| data.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(ABANDONED_AFTER) {
                // Another start may be removing it too.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let scratch = TempDir::with_prefix_in("run-", runs)?;
        fs::create_dir(scratch.path().join("work"))?;
        fs::create_dir(scratch.path().join("tmp"))?;
        Ok(scratch)
    }
}

//! Turns `[build]` into the repository and the sandbox that jobs use.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use room_core::settings::SandboxMode;
use room_git::{Git, Options};
use room_sandbox::Sandbox;

use crate::{Builder, Error};

const SECRETS: [&str; 4] = ["ROOM_TELEGRAM_TOKEN", "ROOM_OWNER_PASSWORD", "ROOM_DATABASE_URL", "ROOM_TOKEN"];

impl Builder {
    pub(crate) fn sandbox(&self) -> Sandbox {
        let (build, folder) = (&self.settings.build, self.folder.path());
        let home = self.environment.get(OsStr::new("HOME")).map(Path::new);
        let whole = |path: &PathBuf| match (path.strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(path),
        };
        Sandbox {
            is_off: build.sandbox == SandboxMode::None,
            environment: self.environment.clone(),
            hidden: [folder.into()].into_iter().chain(room_git::working_tree(folder)).collect(),
            readable: build.read.iter().map(whole).collect(),
            network: build.network,
        }
    }

    /// Starts nothing, and touches no file.
    pub(crate) fn repository(&self) -> Result<Git, Error> {
        let agents = self.settings.agents.values().chain([&self.settings.topics_agent]);
        let mut secrets = Vec::new();
        for name in agents.filter_map(|agent| agent.api_key_env.as_deref()).chain(SECRETS) {
            secrets.extend(self.variable(name)?.map(|value| (name.into(), value)));
        }
        let build = self.settings.build.clone();
        Ok(Git::new(Options {
            folder: self.folder.path().into(),
            data: self.folder.data(""),
            branch: build.branch,
            base: build.base,
            remote: build.remote,
            setup: build.setup,
            check: build.check,
            check_time: Duration::from_mins(build.check_minutes.get().into()),
            copy: build.copy,
            github_api: build.github_api,
            sandbox: self.sandbox(),
            secrets,
        }))
    }
}

//! A look at the repository that leaves nothing behind, and is safe beside a running room.

use std::time::Duration;

use room_core::port::{Fault, Repository, Survey};
use room_git::{Git, Options};
use room_sandbox::Sandbox;
use tempfile::TempDir;
use tokio::process::Command;

use crate::Builder;

/// It does not try the sandbox.
pub async fn survey(builder: &Builder) -> Result<Survey, Fault> {
    // In the room's own data folder, the checkouts of running jobs would be taken for leftovers and put away.
    let data = TempDir::with_prefix("room-survey-")
        .map_err(|error| Fault(format!("No temporary folder can be made: {error}.")))?;
    let build = builder.settings.build.clone();
    // A survey makes the room's branch if it is missing, and so fixes its base. The host's own stands in for it.
    let stand_in = host_branch(builder).await.map(|branch| (branch, Some(build.branch.clone())));
    let (branch, base) = stand_in.filter(|(it, _)| *it != build.branch).unwrap_or((build.branch, build.base));
    let git = Git::new(Options {
        folder: builder.folder.path().into(),
        data: data.path().into(),
        branch,
        base,
        remote: build.remote,
        setup: None,
        check: None,
        check_time: Duration::ZERO,
        copy: Vec::new(),
        secrets: Vec::new(),
        github_api: None,
        sandbox: Sandbox { is_off: true, ..builder.sandbox() },
    });
    git.survey().await
}

/// `None` unless the folder is on a branch that has commits.
async fn host_branch(builder: &Builder) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["rev-parse", "--symbolic-full-name", "HEAD"]).current_dir(builder.folder.path());
    let name = String::from_utf8(git.output().await.ok()?.stdout).ok()?;
    name.trim_end().strip_prefix("refs/heads/").map(Into::into)
}

/// As a line of room.toml.
pub fn setting(key: &str, command: &str) -> String {
    format!("{key} = {}", serde_json::Value::from(command))
}

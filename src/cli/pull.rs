//! `room pull`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Result, anyhow, bail, ensure};
use room_core::api::{Held, MAX_PULL_BYTES};
use room_git::{Local, Pulled, Tracked};
use room_tui::{Client, harmless};
use serde_json::json;

use super::Output;
use super::connect::connect;

/// A smaller transfer is over before its progress could be read.
const WORTH_SHOWING: u64 = 8 << 20;

pub const UNRELATED: &str = "This repository shares no history with the room's. Go to your clone of its project, or run \
                             `room pull` in an empty folder to make one.";

pub async fn run(output: Output) -> Result<ExitCode> {
    let (client, here, environment) = (connect()?, env::current_dir()?, env::vars_os().collect());
    let local = Local::around(&here, &environment)?;
    let related = match &local {
        Some(local) => look(&client, local).await?,
        None => None,
    };
    let (local, branch) = match (local, related) {
        (Some(local), Some(branch)) => (local, branch),
        _ if is_empty(&here)? => {
            let branch = Tracked::new(client.branch(&Held::default()).await?)?;
            (Local::init(&here, &environment, &branch).await?, branch)
        }
        (Some(_), None) => bail!(UNRELATED),
        (None, _) => bail!(
            "This folder is not in a git repository. Go to your clone of the room's project, or run `room pull` in an \
             empty folder to make one."
        ),
    };
    let bytes = fetch(&client, &local, &branch).await?;
    let pulled = local.catch_up(&branch).await?;
    let is_updated = matches!(pulled, Pulled::CheckedOut | Pulled::Moved { .. } | Pulled::Current { .. });
    let record = json!({ "branch": branch.name, "tip": branch.tip, "bytes": bytes, "updated": is_updated });
    output.line(&record, harmless(&describe(&branch, pulled)))?;
    Ok(if is_updated { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The room's branch, unless this repository is another project's.
pub async fn look(client: &Client, local: &Local) -> Result<Option<Tracked>> {
    let held = Held { has: local.landmarks().await? };
    let branch = Tracked::new(client.branch(&held).await?)?;
    Ok((held.has.is_empty() || !branch.shared.is_empty()).then_some(branch))
}

/// Gets what the clone lacks of the branch, and moves no local branch. Gives how many bytes came.
pub async fn fetch(client: &Client, local: &Local, branch: &Tracked) -> Result<u64> {
    let mut bytes = 0;
    if !local.has_whole(branch).await? {
        let mut download = client.pull(&branch.tip, &Held { has: branch.shared.clone() }).await?;
        let mut pack = local.scratch_file().await?;
        let shown = download.size().filter(|size| *size > WORTH_SHOWING && io::stderr().is_terminal());
        while let Some(chunk) = download.chunk().await? {
            let before = bytes >> 20;
            bytes += chunk.as_ref().len() as u64;
            ensure!(bytes <= MAX_PULL_BYTES, "The room sent more than a room may. Check its address.");
            pack.write_all(chunk.as_ref()).map_err(|error| {
                anyhow!("The room's branch cannot be stored: {error}. Mend that, then try again.")
            })?;
            if let Some(size) = shown.filter(|_| bytes >> 20 > before) {
                eprint!("\rReceiving {} of {} MiB", bytes >> 20, size >> 20);
            }
        }
        if shown.is_some() {
            eprintln!();
        }
        local.unpack(pack, branch).await?;
    }
    local.track(branch).await?;
    Ok(bytes)
}

fn is_empty(folder: &Path) -> io::Result<bool> {
    let is_clutter =
        |entry: fs::DirEntry| [".room", ".DS_Store"].iter().any(|name| entry.file_name() == *name);
    Ok(fs::read_dir(folder)?.flatten().all(is_clutter))
}

pub fn commits(count: usize) -> String {
    format!("{count} commit{}", if count == 1 { "" } else { "s" })
}

fn describe(branch: &Tracked, pulled: Pulled) -> String {
    let (name, tip, tracking) = (&branch.name, branch.tip.short(), branch.tracking());
    let elsewhere = |is_checked_out| match is_checked_out {
        true => String::new(),
        false => format!(" You are on another branch: `git switch {name}` goes there."),
    };
    let fetched = format!("The room's branch is here as `{tracking}`, but `{name}` was left alone");
    let merge = format!("git merge --ff-only --no-overwrite-ignore {tracking}");
    match pulled {
        Pulled::CheckedOut => {
            format!("This folder has `{name}` now, at {tip}. Commit here, and `room push` sends it.")
        }
        Pulled::Moved { commits: count, is_checked_out } => {
            let count = count.map(|count| format!(", {} further", commits(count))).unwrap_or_default();
            format!("`{name}` is at {tip} now{count}.{}", elsewhere(is_checked_out))
        }
        Pulled::Current { ahead: 0, is_checked_out } => {
            format!("`{name}` is up to date, at {tip}.{}", elsewhere(is_checked_out))
        }
        Pulled::Current { ahead, is_checked_out } => {
            format!(
                "`{name}` is up to date, with {} that the room lacks.{}",
                commits(ahead),
                elsewhere(is_checked_out)
            )
        }
        Pulled::Diverged { is_checked_out } => format!(
            "{fetched}: it has commits that the room lacks. Land them with `{}room push --wait` and pull again, or put \
             them on top with `git rebase {tracking} {name}`.",
            if is_checked_out { String::new() } else { format!("git switch {name} && ") }
        ),
        Pulled::InTheWay { said, is_checked_out } => format!(
            "{fetched}, and so were your files. Git says: {said}. Commit, stash or move what is in the way, then run `{}`.",
            if is_checked_out { &merge } else { "room pull" }
        ),
        Pulled::Busy { said } => {
            format!("{fetched}. Git says: {said}. Where it is checked out, run `{merge}`.")
        }
    }
}

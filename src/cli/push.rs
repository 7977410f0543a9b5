//! `room push`.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use room_core::api::Pushed;
use room_core::job::Stage;
use room_git::Local;

use super::connect::connect;
use super::pull::{UNRELATED, commits, fetch, look};
use super::{Output, watch};

#[derive(Args)]
pub struct Push {
    /// Show the job until it ends; the exit status is 0 if it landed
    #[arg(long)]
    wait: bool,
}

impl Push {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let client = connect()?;
        let local = Local::around(&env::current_dir()?, &env::vars_os().collect())?.context(
            "This folder is not in a git repository. Run `room push` in your clone; `room pull` in an empty folder \
             makes one.",
        )?;
        let head = local.head().await?.context("There is no commit here to push. Run `room pull` first.")?;
        let branch = look(&client, &local).await?.context(UNRELATED)?;
        // With the room's tip at hand, git knows exactly what the room lacks.
        fetch(&client, &local, &branch).await?;
        if local.has_uncommitted().await? {
            eprintln!("Your uncommitted changes are not sent.");
        }
        let count = local.count(&head, &branch.tip).await?;
        if count == 0 {
            eprintln!("There is nothing to push: the room's `{}` has all your commits.", branch.name);
            return Ok(ExitCode::SUCCESS);
        }
        let pack = local.pack(&head, &branch).await?;
        let size = pack.metadata()?.len();
        let Pushed { job, is_new } = client.push(&head, pack, size).await?;

        let (id, state) = (job.id, job.state);
        match (is_new, state) {
            (true, _) => eprintln!("Sent {}.", commits(count)),
            (false, Stage::Failed | Stage::Rejected | Stage::Cancelled) => {
                eprintln!(
                    "These commits were job {id}, which ended as {state}. `room send \"/retry {id}\"` tries it again, \
                     and new or amended commits make a new job."
                );
                output.record(&job)?;
                return Ok(ExitCode::FAILURE);
            }
            (false, _) => eprintln!("These commits are job {id} already, which is at `{state}`."),
        }
        let status = match (self.wait, is_new) {
            (true, _) => watch::to_end(job.prompt, job.prompt, output, |_| Ok(())).await?.status,
            (false, true) => watch::start(&client, job.prompt).await?.status,
            (false, false) => ExitCode::SUCCESS,
        };
        if output.json {
            // The room may have restarted, at another address.
            output.record(&connect()?.job(id).await?.job)?;
        } else if self.wait && status == ExitCode::SUCCESS {
            eprintln!("`room pull` brings the landing here.");
        } else if !self.wait && !io::stdout().is_terminal() {
            output.prose(&format!("{id}\n"))?;
        }
        Ok(status)
    }
}

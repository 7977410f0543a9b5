//! `room build` and `room jobs`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;
use room_core::job::JobId;
use room_core::{ConversationId, ParticipantId};
use room_tui::{job_detail, job_table};

use super::connect::connect;
use super::talk::read_stdin;
use super::{Output, is_styled, watch};

#[derive(Args)]
pub struct Build {
    /// What to change, or a question about the code, in quotes; `-` reads it from standard input
    #[arg(allow_hyphen_values = true)]
    prompt: String,
    /// Show the job until it ends; the exit status is 0 if it landed or was answered
    #[arg(long)]
    wait: bool,
    /// Have it split into parts that run in parallel
    #[arg(long)]
    plan: bool,
    /// Have a teammate review it before it lands
    #[arg(long)]
    review: bool,
    /// Who codes [default: `agent` under [build] in room.toml]
    #[arg(long, value_name = "NAME")]
    agent: Option<ParticipantId>,
    /// Where you hear of it [default: your private conversation, or else general]
    #[arg(long = "in", value_name = "CONVERSATION")]
    conversation: Option<ConversationId>,
}

impl Build {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let client = connect()?;
        let prompt = if self.prompt == "-" { read_stdin()? } else { self.prompt };
        let conversation = match self.conversation {
            Some(conversation) => conversation,
            None => client.overview().await?.private.unwrap_or_else(ConversationId::general),
        };
        let flags = [(self.plan, "--plan "), (self.review, "--review ")];
        let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        let agent = self.agent.map(|agent| format!("@{agent} ")).unwrap_or_default();
        let round = client.post(&conversation, &format!("/build {flags}{agent}-- {prompt}").into()).await?;
        let watched = match self.wait {
            true => watch::to_end(round, round, output, |_| Ok(())).await?,
            false => watch::start(&client, round).await?,
        };
        if output.json {
            output.record(&client.job(watched.job).await?.job)?;
        } else if !self.wait && !io::stdout().is_terminal() {
            // A person has just read it on standard error.
            output.prose(&format!("{}\n", watched.job))?;
        }
        Ok(watched.status)
    }
}

pub async fn list(output: Output) -> Result<()> {
    let jobs = connect()?.jobs().await?;
    jobs.iter().try_for_each(|job| output.record(job))?;
    Ok(output.prose(&match jobs.is_empty() {
        true => "There are no jobs yet. `room build PROMPT` starts one.\n".into(),
        false => job_table(&jobs, &TimeZone::system()),
    })?)
}

pub async fn show(id: JobId, output: Output) -> Result<()> {
    let detail = connect()?.job(id).await?;
    Ok(output.line(&detail, job_detail(&detail, &TimeZone::system(), is_styled()))?)
}

//! `room doctor`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use futures_util::future::join_all;
use room_core::api::BotStatus;
use room_core::budget::Tally;
use room_core::port::{Failure, Prompt, Survey};
use room_core::settings::{Answers, Strangers};
use room_core::turn::explain;
use room_core::{ParticipantId, Settings};
use room_runtime::Agent;
use room_tui::harmless;
use serde_json::json;

use super::Output;
use super::survey::{setting, survey};
use crate::Builder;
use crate::folder::Folder;
use crate::host::uses_jobs;

const QUESTION: &str = "This is a check that you work. Reply with the one word: ready";

#[derive(Args)]
pub struct Doctor {
    /// Prove each agent with one short turn, which uses a little of its quota
    #[arg(long)]
    turn: bool,
    /// personal, support, team, or a file of your own
    #[arg(long, value_name = "NAME_OR_FILE")]
    profile: Option<String>,
}

impl Doctor {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let folder = Folder::here()?;
        let mut builder = Builder::load(folder.path(), self.profile.as_deref())?;
        // The CLIs need somewhere to work, and a check should leave nothing behind.
        let scratch = tempfile::TempDir::with_prefix("room-doctor-")?;
        builder.agents_folder = scratch.path().into();
        let (agents, settings) = (builder.agents()?, &builder.settings);

        let profile = settings.profile.map_or("your own", |profile| profile.name());
        let zone = settings.zone();
        let mut checks = vec![
            (
                "settings".into(),
                Ok(format!(
                    "{profile} profile; days end at midnight in {}",
                    zone.iana_name().unwrap_or("the machine's zone")
                )),
            ),
            (
                "room".into(),
                Ok(folder
                    .url()
                    .map_or("not running; `room` starts it".into(), |url| format!("running at {url}"))),
            ),
        ];
        let in_use =
            agents.iter().filter(|(id, _)| settings.summarizes() || settings.agents.contains_key(*id));
        let examined = in_use.map(async |(id, agent)| {
            (
                format!("@{id}"),
                self.examine(id, agent, settings).await.map_err(|it| explain(id, &it, &zone).to_string()),
            )
        });
        checks.extend(join_all(examined).await);
        if uses_jobs(settings) {
            checks.extend(jobs(&builder).await);
        }
        let has_base = settings.uses_answers() || folder.path().join(&settings.answers.path).exists();
        checks.extend(has_base.then(|| ("answers".into(), answers(&builder))));
        checks.extend(settings.answers.model.as_ref().map(|name| ("model".into(), model(&builder, name))));
        let transcriber = builder.transcriber().map_err(|error| error.to_string()).transpose();
        checks
            .extend(transcriber.map(|found| ("voice".into(), found.map(|_| "its program is there".into()))));
        let bot = match builder.bot() {
            Ok(Some(bot)) => match running_fault().await {
                Some(fault) => Err(format!("in the running room: {fault}")),
                None => bot.check().await.map_err(|fault| fault.to_string()),
            },
            Ok(None) if settings.telegram.strangers == Strangers::Customer => {
                Ok("off, so customers cannot write there. Put ROOM_TELEGRAM_TOKEN=… in .env".into())
            }
            Ok(None) => Ok("off: ROOM_TELEGRAM_TOKEN is not set".into()),
            Err(error) => Err(error.to_string()),
        };
        checks.push(("telegram".into(), bot));

        let width = checks.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        for (name, found) in &checks {
            let (Ok(detail) | Err(detail)) = found;
            let line =
                format!("{} {name:width$}  {}", if found.is_ok() { "✓" } else { "✗" }, harmless(detail));
            output.line(&json!({ "check": name, "ok": found.is_ok(), "detail": detail }), line)?;
        }
        if !self.turn {
            output.prose("\nNo model was called. `room doctor --turn` proves each agent with one turn.\n")?;
        }
        Ok(if checks.iter().all(|(_, found)| found.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn examine(
        &self,
        id: &ParticipantId,
        agent: &Agent,
        settings: &Settings,
    ) -> Result<String, Failure> {
        let found = agent.engine.check().await?;
        if !self.turn {
            return Ok(found);
        }
        let prompt =
            Prompt { input: QUESTION.into(), message: QUESTION.into(), ..agent.blank_prompt(settings, id) };
        let (start, seconds) = (Instant::now(), settings.limits.turn_seconds.get());
        let reply =
            tokio::time::timeout(Duration::from_secs(seconds.into()), agent.engine.reply(&prompt, &mut ()))
                .await
                .map_err(|_| {
                    Failure::Other(format!("it gave no answer in {seconds} s. Check the network."))
                })??;
        if reply.text.trim().is_empty() {
            return Err(Failure::Other("it answered with nothing.".into()));
        }
        let spent = Tally { replies: 1, millis: start.elapsed().as_millis() as u64, usage: reply.usage };
        Ok(format!("{found}; replied in {spent}"))
    }
}

async fn jobs(builder: &Builder) -> [(String, Result<String, String>); 3] {
    let (build, sandbox) = (&builder.settings.build, builder.sandbox());
    let (survey, sandbox) = tokio::join!(survey(builder), sandbox.probe());
    let Survey { has_uncommitted, setup, check } = survey.clone().unwrap_or_default();
    let unseen = if has_uncommitted { "; they do not see the folder's uncommitted changes" } else { "" };
    let repository = survey.map(|_| format!("jobs land on {}{unseen}", build.branch));
    let check = match (&build.check, check) {
        (Some(check), _) => format!("nothing lands unless `{check}` passes"),
        (None, None) => "none, so work lands unchecked. Set `check` under [build] in room.toml".into(),
        (None, Some(check)) => {
            let setup = setup.filter(|_| build.setup.is_none()).map(|it| setting("setup", &it) + "\n");
            let lines = setup.unwrap_or_default() + &setting("check", &check);
            format!(
                "none, so work lands unchecked. For this project, put under [build] in room.toml:\n{lines}"
            )
        }
    };
    let coder = builder.settings.coder().ok_or_else(|| room_core::phrase!("no-coder").to_string());
    [
        ("repository", coder.and(repository.map_err(|fault| fault.0))),
        ("sandbox", sandbox),
        ("check", Ok(check)),
    ]
    .map(|(name, found)| (name.into(), found))
}

fn answers(builder: &Builder) -> Result<String, String> {
    let Answers { path, model } = &builder.settings.answers;
    let (path, by) = (path.display(), if model.is_some() { "words and meaning" } else { "words" });
    // Read without the model, since indexing takes long and leaves a file.
    Ok(match builder.answers.base()?.entries().len() {
        0 => format!("{path} is missing or has no entries, so drafts have no facts to go by"),
        1 => format!("1 entry in {path}, searched by {by}"),
        count => format!("{count} entries in {path}, searched by {by}"),
    })
}

fn model(builder: &Builder, name: &str) -> Result<String, String> {
    builder.model().map(|_| format!("{name} runs on this machine")).map_err(|error| error.to_string())
}

/// Only a bot that polls can find out that another program does too.
async fn running_fault() -> Option<String> {
    match super::connect().ok()?.overview().await.ok()?.telegram? {
        BotStatus::Failing { fault } => Some(fault),
        _ => None,
    }
}

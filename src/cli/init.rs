//! `room init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use room_core::port::Survey;
use room_core::settings::Profile;
use room_tui::harmless;
use serde_json::json;

use super::Output;
use super::survey::{setting, survey};
use crate::Builder;
use crate::folder::SETTINGS_FILE;

const ANSWERS_FILE: &str = "answers.md";
const BUILD: &str = include_str!("starters/build.toml");

#[derive(Args)]
pub struct Init {
    #[arg(value_enum, default_value_t = Starter::Personal, ignore_case = true)]
    profile: Starter,
    /// Write the whole profile, to copy and change
    #[arg(long)]
    full: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Starter {
    Personal,
    Support,
    Team,
    /// `personal`, in Portuguese
    Pessoa,
    /// `support`, in Portuguese
    Atendimento,
}

const NEXT_FOR_SUPPORT: &str = "
1. Write your answers in answers.md.
2. Send /newbot to @BotFather on Telegram, and put the token in .env: ROOM_TELEGRAM_TOKEN=...
3. Start the room with `room`, and link your own account with `room open --telegram`.

A personal subscription's terms may not cover serving other people. To switch to a key, put it in .env, and under
[agents.claude] in room.toml write: api_key_env = \"ANTHROPIC_API_KEY\"";

const NEXT_IN_PORTUGUESE: &str = "
1. Escreva suas respostas em answers.md.
2. Envie /newbot ao @BotFather no Telegram e ponha o token no .env: ROOM_TELEGRAM_TOKEN=...
3. Inicie a sala com `room` e vincule sua conta com `room open --telegram`.

Os termos de uma assinatura pessoal podem não cobrir o atendimento a outras pessoas. Para usar uma chave, ponha-a no
.env e escreva em [agents.claude] no room.toml: api_key_env = \"ANTHROPIC_API_KEY\"";

/// What is written in one language.
struct Texts {
    language: &'static str,
    wrote: &'static str,
    start: &'static str,
    short: &'static str,
    support: &'static str,
    answers: &'static str,
    next_for_support: &'static str,
}

const ENGLISH: Texts = Texts {
    language: "en",
    wrote: "Wrote",
    start: " Start the room with `room`.",
    short: include_str!("starters/en.toml"),
    support: include_str!("starters/support.en.toml"),
    answers: include_str!("starters/answers.en.md"),
    next_for_support: NEXT_FOR_SUPPORT,
};

const PORTUGUESE: Texts = Texts {
    language: "pt",
    wrote: "Criado:",
    start: " Inicie a sala com `room`.",
    short: include_str!("starters/pt.toml"),
    support: include_str!("starters/support.pt.toml"),
    answers: include_str!("starters/answers.pt.md"),
    next_for_support: NEXT_IN_PORTUGUESE,
};

impl Init {
    pub async fn run(self, output: Output) -> Result<()> {
        let (profile, texts) = match self.profile {
            Starter::Personal => (Profile::Personal, ENGLISH),
            Starter::Support => (Profile::Support, ENGLISH),
            Starter::Team => (Profile::Team, ENGLISH),
            Starter::Pessoa => (Profile::Personal, PORTUGUESE),
            Starter::Atendimento => (Profile::Support, PORTUGUESE),
        };
        let is_support = profile == Profile::Support;
        let mut text = match self.full {
            true => {
                profile.text().replace("language = \"en\"", &format!("language = \"{}\"", texts.language))
            }
            false if is_support => texts.support.into(),
            false if profile == Profile::Team => team_starter(&[]),
            false => texts.short.replace("PROFILE", profile.name()),
        };
        let advice = if profile == Profile::Team { suggest(&mut text).await? } else { String::new() };
        ensure!(
            create(SETTINGS_FILE, &text)?,
            "{SETTINGS_FILE} exists already. Edit it, or move it away first."
        );
        let answers = (is_support && create(ANSWERS_FILE, texts.answers)?).then_some(ANSWERS_FILE);
        let files: Vec<&str> = [SETTINGS_FILE].into_iter().chain(answers).collect();
        let next = if is_support { &format!("\n{}", texts.next_for_support) } else { texts.start };
        Ok(output.line(
            &json!({ "files": files }),
            format!("{} {}.{next}{advice}", texts.wrote, files.join(", ")),
        )?)
    }
}

/// Puts what the project's files suggest in place of the examples of `setup` and `check`. Gives what to say of it.
async fn suggest(toml: &mut String) -> Result<String> {
    let Survey { setup, check, .. } = match survey(&Builder::new(".", toml.parse()?)).await {
        Ok(survey) => survey,
        Err(fault) => return Ok(format!("\n\nJobs cannot run yet. {}", harmless(&fault.0))),
    };
    let advice = match &check {
        Some(check) => {
            format!("Jobs land only if `{check}` passes. If that is not your check, change it under [build].")
        }
        None => "Jobs land unchecked until you set `check` under [build].".into(),
    };
    *toml = fill_in(toml, &build_lines(setup, check));
    Ok(format!("\n\n{advice}"))
}

/// Those of the two that are set, by key.
pub fn build_lines(setup: Option<String>, check: Option<String>) -> Vec<(&'static str, String)> {
    [("setup", setup), ("check", check)]
        .into_iter()
        .filter_map(|(key, command)| Some((key, command?)))
        .collect()
}

/// The short room.toml of the team profile, with these [`build_lines`].
pub fn team_starter(lines: &[(&str, String)]) -> String {
    fill_in(&(ENGLISH.short.replace("PROFILE", Profile::Team.name()) + BUILD), lines)
}

fn fill_in(toml: &str, lines: &[(&str, String)]) -> String {
    lines.iter().fold(toml.into(), |toml, (key, command)| {
        let example = if *key == "setup" { "npm ci" } else { "npm test" };
        toml.replace(&format!("# {}", setting(key, example)), &setting(key, command))
    })
}

/// Gives whether the file is new. One that is there is left as it is.
pub fn create(path: impl AsRef<Path>, text: &str) -> Result<bool> {
    match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(anyhow!("{} cannot be written: {error}.", path.as_ref().display())),
    }
}

//! `room init`.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use room_core::settings::Profile;
use serde_json::json;

use super::Output;
use crate::folder::SETTINGS_FILE;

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

impl Init {
    pub fn run(self, output: Output) -> Result<()> {
        let (english, portuguese) =
            (("en", include_str!("starters/en.toml")), ("pt", include_str!("starters/pt.toml")));
        let (profile, (language, short)) = match self.profile {
            Starter::Personal => (Profile::Personal, english),
            Starter::Support => (Profile::Support, english),
            Starter::Team => (Profile::Team, english),
            Starter::Pessoa => (Profile::Personal, portuguese),
            Starter::Atendimento => (Profile::Support, portuguese),
        };
        let text = match self.full {
            true => profile.text().replace("language = \"en\"", &format!("language = \"{language}\"")),
            false => short.replace("PROFILE", profile.name()),
        };
        File::create_new(SETTINGS_FILE).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
            |error| match error.kind() {
                ErrorKind::AlreadyExists => {
                    anyhow!("{SETTINGS_FILE} exists already. Edit it, or move it away first.")
                }
                _ => anyhow!("{SETTINGS_FILE} cannot be written: {error}."),
            },
        )?;
        Ok(output.line(
            &json!({ "file": SETTINGS_FILE }),
            format!("Wrote {SETTINGS_FILE}. Start the room with `room`."),
        )?)
    }
}

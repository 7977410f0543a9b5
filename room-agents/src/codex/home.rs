//! Which `CODEX_HOME` a process gets.
//!
//! Codex always reads the AGENTS.md in its home, so an agent has a home of its own, with only the user's login and
//! choice of model. A login in a keyring is the exception: its entry is named after the home's real path, so only the
//! user's own home can reach it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use room_core::port::Failure;
use room_sandbox::Environment;
use serde_json::Value;
use tempfile::NamedTempFile;
use toml::Table;

use crate::cli::Launch;
use crate::{environment, failure};

pub(super) const PERSONAL_INSTRUCTIONS: &str = "Codex would send your personal AGENTS.md to the model, so it was \
    stopped. That happens when its login is in a keyring: set `cli_auth_credentials_store = \"file\"` in Codex's \
    config.toml and run `codex login`, or move that AGENTS.md away.";

/// All that is carried over from the user's config.toml.
const CARRIED: &str = "model model_provider model_providers model_reasoning_effort model_context_window \
    openai_base_url chatgpt_base_url";

const PASSED: [&str; 3] = ["OPENAI_BASE_URL", "CODEX_REFRESH_TOKEN_URL_OVERRIDE", "CODEX_CA_CERTIFICATE"];

/// How a program finds the keyring on Linux.
const PASSED_FOR_KEYRING: [&str; 2] = ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

/// The user's Codex home, as it is now.
pub(super) struct Home<'a> {
    launch: &'a Launch,
    folder: PathBuf,
    config: Table,
    login_in_keyring: bool,
}

impl<'a> Home<'a> {
    pub(super) fn read(launch: &'a Launch) -> Result<Self, Failure> {
        let folder = users_folder(launch);
        // The parser's message quotes the file, which may hold a token.
        let invalid =
            |_| Failure::Other("Codex's config.toml is not valid TOML. Run `codex` to see where.".into());
        let config: Table =
            fs::read_to_string(folder.join("config.toml")).unwrap_or_default().parse().map_err(invalid)?;
        let login_in_keyring = match config.get("cli_auth_credentials_store").and_then(toml::Value::as_str) {
            _ if launch.api_key.is_some() => false,
            Some("keyring") => true,
            // Codex removes the file whenever it has saved to the keyring.
            Some("auto") => !folder.join("auth.json").exists(),
            _ => false,
        };
        Ok(Self { launch, folder, config, login_in_keyring })
    }

    /// The names of the room's variables that Codex needs.
    pub(super) fn variables(&self) -> Vec<&str> {
        let headers = self.provider("env_http_headers").and_then(toml::Value::as_table);
        let headers = headers.into_iter().flat_map(Table::values).filter_map(toml::Value::as_str);
        let keyring = PASSED_FOR_KEYRING.into_iter().filter(|_| self.login_in_keyring);
        PASSED.into_iter().chain(self.key_variable()).chain(headers).chain(keyring).collect()
    }

    /// The account's e-mail address, and the key in use.
    pub(super) fn secrets(&self) -> Vec<String> {
        let providers_key =
            || self.launch.environment.get(std::ffi::OsStr::new(self.key_variable()?))?.to_str();
        let key = self.launch.api_key.as_deref().or_else(providers_key);
        self.email().into_iter().chain(key.map(String::from)).collect()
    }

    /// Readies the home that the process gets, points `variables` at it, and returns the settings that it needs.
    pub(super) fn furnish(&self, variables: &mut Environment) -> Result<Vec<String>, Failure> {
        let own = self.launch.folder.join("codex");
        self.furnish_own(&own).map_err(failure::cannot_write)?;
        let mut settings = vec![path_setting("sqlite_home", &own), path_setting("log_dir", &own)];
        if let Some(key) = &self.launch.api_key {
            // Keeps the key off the disk, where it would replace the user's login.
            settings.push("cli_auth_credentials_store='ephemeral'".into());
            variables.extend(self.key_variable().map(|name| (name.into(), key.into())));
        }
        if self.login_in_keyring {
            variables.insert("CODEX_HOME".into(), self.folder.clone().into());
            let features = self.config.get("features").and_then(toml::Value::as_table);
            let chosen =
                features.into_iter().flat_map(Table::keys).filter(|name| *name != "secret_auth_storage");
            settings.extend(chosen.map(|name| format!("features.{name}=false")));
        } else {
            variables.insert("CODEX_HOME".into(), own.into());
        }
        Ok(settings)
    }

    fn furnish_own(&self, own: &Path) -> io::Result<()> {
        room_sandbox::private_dir(own)?;
        let mut carried = self.config.clone();
        carried.retain(|key, _| CARRIED.split_whitespace().any(|one| one == key));
        // In a file, because a provider's settings may hold a token, and arguments are public.
        replace_file(&own.join("config.toml"), &carried.to_string())?;

        // Never a copy: a refresh token works once, so refreshing a copy would log the user out.
        let (login, link) = (self.folder.join("auth.json"), own.join("auth.json"));
        if fs::read_link(&link).is_ok_and(|target| target == login) {
            return Ok(());
        }
        let fresh = tempfile::Builder::new().make_in(own, |path| room_sandbox::symlink(&login, path))?;
        Ok(fresh.persist(link)?)
    }

    fn provider(&self, key: &str) -> Option<&toml::Value> {
        self.config.get("model_providers")?.get(self.config.get("model_provider")?.as_str()?)?.get(key)
    }

    /// The variable in which the user's own provider, if they chose one, expects its key.
    fn key_variable(&self) -> Option<&str> {
        self.provider("env_key")?.as_str()
    }

    /// Read from the login's ID token, because Codex itself tells it only when its service answers.
    fn email(&self) -> Option<String> {
        let login: Value = serde_json::from_slice(&fs::read(self.folder.join("auth.json")).ok()?).ok()?;
        let claims =
            BASE64_URL_SAFE_NO_PAD.decode(login["tokens"]["id_token"].as_str()?.split('.').nth(1)?).ok()?;
        Some(serde_json::from_slice::<Value>(&claims).ok()?["email"].as_str()?.into())
    }
}

fn users_folder(launch: &Launch) -> PathBuf {
    let room = &launch.environment;
    let default = || environment::home(room).unwrap_or_else(|| launch.folder.clone()).join(".codex");
    let folder = environment::path(room, "CODEX_HOME").unwrap_or_else(default);
    std::path::absolute(&folder).unwrap_or(folder)
}

/// The user's files and folders that a process reads as it starts.
pub(super) fn inputs(launch: &Launch) -> Vec<PathBuf> {
    let folder = users_folder(launch);
    let shared_skills = environment::home(&launch.environment).map(|home| home.join(".agents/skills"));
    let own = ["auth.json", "config.toml", "AGENTS.md", "AGENTS.override.md", "skills"];
    iter::chain(own.map(|name| folder.join(name)), shared_skills).collect()
}

/// `key=path`, as Codex's `-c` takes it.
pub(super) fn path_setting(key: &str, path: &Path) -> String {
    format!("{key}={}", toml::Value::from(path.to_string_lossy().as_ref()))
}

/// Writes a file in one step, because another process may be starting, and reading it.
pub(super) fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

//! What `room.toml` and the profiles can say.

mod build;
mod check;
mod desk;
mod live;
mod sources;
mod topics;

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer, Serialize, de};

pub use build::{Build, Pattern, Requirement, Rule, SandboxMode};
pub use desk::{Answers, Deciders, Desk, Hours, Strangers, Telegram};
pub use live::Change;
pub(crate) use live::Changes;
pub use sources::{MAX_SETTINGS_BYTES, Profile, SettingsError, Source, Sources};
pub use topics::Topics;

use crate::budget::Usd;
use crate::{Language, ParticipantId, Role, spelling};

/// The names of the tool that searches the answer base.
pub const ANSWERS_TOOL: [&str; 2] = ["answers", "base"];
/// What an agent billed by key may use in a day, unless a cap on tokens is set.
const KEY_DAILY_TOKENS: u64 = 2_000_000;

/// A room's settings. The default is the `personal` profile.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default = "default_name")]
    pub name: String,
    pub profile: Option<Profile>,
    #[serde(default)]
    pub language: Language,
    /// When days end. `None` is UTC here; the `room` program fills in the machine's.
    #[serde(default, skip_serializing, deserialize_with = "time_zone")]
    pub timezone: Option<TimeZone>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub agents: BTreeMap<ParticipantId, Agent>,
    /// Who answers a message that calls nobody, by its author's role.
    #[serde(default)]
    pub routes: BTreeMap<Role, String>,
    #[serde(default)]
    pub approvals: Deciders,
    #[serde(default)]
    pub desk: Desk,
    #[serde(default)]
    pub answers: Answers,
    #[serde(default)]
    pub telegram: Telegram,
    #[serde(default)]
    pub topics: Topics,
    #[serde(default)]
    pub build: Build,
    /// `[agents.topics]`, which is not in `agents` since it does not chat.
    #[serde(skip)]
    pub topics_agent: Agent,
    /// Those with `enabled = false`, which are not in `agents`.
    #[serde(skip)]
    pub removed_agents: Vec<ParticipantId>,
    /// The routes that nobody chose but a built-in profile.
    #[serde(skip)]
    default_routes: Vec<Role>,
}

impl Default for Settings {
    fn default() -> Self {
        Sources::default().settings().expect("the built-in profiles are valid")
    }
}

impl std::str::FromStr for Settings {
    type Err = SettingsError;

    /// Reads the text of a `room.toml`.
    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let file = Some(Source { name: "room.toml".into(), text: text.into() });
        Sources { file, ..Sources::default() }.settings()
    }
}

impl Settings {
    /// No agents and no routes, for a program that brings its own.
    pub fn empty() -> Self {
        Self { agents: BTreeMap::new(), routes: BTreeMap::new(), profile: None, ..Self::default() }
    }

    pub fn zone(&self) -> TimeZone {
        self.timezone.clone().unwrap_or(TimeZone::UTC)
    }

    pub fn day(&self, at: Timestamp) -> Date {
        self.zone().to_datetime(at).date()
    }

    pub fn route(&self, role: Role) -> Option<&ParticipantId> {
        self.agents.get_key_value(self.routes.get(&role)?.as_str()).map(|(id, _)| id)
    }

    /// Who codes, unless a prompt names another.
    pub fn coder(&self) -> Option<&ParticipantId> {
        match &self.build.agent {
            Some(name) => self.agents.get_key_value(name.as_str()).map(|(id, _)| id),
            None => self.agents.keys().next(),
        }
    }

    pub fn story_agent(&self) -> Option<&ParticipantId> {
        match &self.build.story_agent {
            Some(name) => self.agents.get_key_value(name.as_str()).map(|(id, _)| id),
            // A program that edits code need not be one that answers in JSON.
            None => self.coder().filter(|id| self.agents[*id].engine != Some(EngineKind::Command)),
        }
    }

    /// Whether any agent has the answer base among its tools.
    pub fn uses_answers(&self) -> bool {
        let mut tools = self.agents.values().flat_map(|agent| &agent.tools);
        tools.any(|tool| ANSWERS_TOOL.iter().any(|name| name.eq_ignore_ascii_case(tool)))
    }

    /// Moves a built-in profile's routes from an agent whose CLI is missing to one whose CLI is there, and gives
    /// jobs to an agent that is there.
    pub fn route_to_installed(&mut self, is_installed: impl Fn(&ParticipantId) -> bool) {
        let coder = self.agents.keys().find(|id| is_installed(id)).map(ToString::to_string);
        self.build.agent = self.build.agent.take().or(coder);
        let clis = self
            .agents
            .iter()
            .filter(|(_, it)| matches!(it.engine, Some(EngineKind::Claude | EngineKind::Codex)));
        let Some(installed) = clis.map(|(id, _)| id).find(|id| is_installed(id)) else { return };
        for role in &self.default_routes {
            if self.route(*role).is_some_and(|agent| !is_installed(agent)) {
                self.routes.insert(*role, installed.to_string());
            }
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Agent turns in a row.
    pub chain: u32,
    /// Replies to one person's message, all branches together.
    pub round: u32,
    /// Replies a day.
    pub daily: u32,
    /// Replies a day to each guest.
    pub guest_daily: u32,
    /// Replies a day to each customer.
    pub customer_daily: u32,
    /// How long someone who is accepted as a guest stays.
    pub guest_days: Option<NonZeroU16>,
    /// The files that each guest or customer may send in a day.
    pub files_daily_mb: u32,
    pub turn_seconds: NonZeroU32,
    /// For each person but the owner.
    pub messages_per_minute: NonZeroU32,
    pub daily_tokens: Option<u64>,
    pub daily_usd: Option<Usd>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            chain: 10,
            round: 12,
            daily: 400,
            guest_daily: 30,
            customer_daily: 30,
            guest_days: None,
            files_daily_mb: 100,
            turn_seconds: const { NonZeroU32::new(240).unwrap() },
            messages_per_minute: const { NonZeroU32::new(120).unwrap() },
            daily_tokens: None,
            daily_usd: None,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// `false` removes a profile's agent.
    pub enabled: Option<bool>,
    /// `None` only for an agent whose engine an embedding program brings.
    pub engine: Option<EngineKind>,
    /// A few words on what it is for. People and other agents see them.
    pub role: String,
    /// More instructions, for it alone.
    pub persona: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub max_lines: Option<NonZeroU32>,
    pub tools: Vec<String>,
    pub daily: Option<u32>,
    pub daily_tokens: Option<u64>,
    pub daily_usd: Option<Usd>,
    /// Where the CLI is, if not on `PATH`.
    pub program: Option<PathBuf>,
    /// The `command` engine's program and arguments.
    pub command: Vec<String>,
    /// The name of the variable that holds its API key.
    pub api_key_env: Option<String>,
}

impl Agent {
    pub fn with_role(role: impl Into<String>) -> Self {
        Self { role: role.into(), ..Self::default() }
    }

    /// A dollar cap does not lift the default, since some engines name no price.
    pub fn token_cap(&self, limits: &Limits) -> Option<u64> {
        let is_uncapped_key = self.api_key_env.is_some() && limits.daily_tokens.is_none();
        self.daily_tokens.or(is_uncapped_key.then_some(KEY_DAILY_TOKENS))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EngineKind {
    Claude,
    Codex,
    Command,
}

fn default_name() -> String {
    "Room".into()
}

fn time_zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<TimeZone>, D::Error> {
    let name = String::deserialize(deserializer)?;
    TimeZone::get(&name).map(Some).map_err(|_| {
        let meant = spelling::nearest(&name, jiff::tz::db().available().map(|it| it.to_string()));
        de::Error::custom(match meant {
            Some(meant) => format!("there is no such time zone. Did you mean `{meant}`?"),
            None => "there is no such time zone. Write a name such as `America/Sao_Paulo`.".into(),
        })
    })
}

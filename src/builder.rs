//! Turns settings into engines, tools and a store, and starts the room on them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use room_agents::{Claude, Codex, Command, Launch};
use room_core::port::{Engine, Store, Tool};
use room_core::settings::{self, EngineKind, Sources};
use room_core::{ParticipantId, Settings, spelling};
use room_runtime::{Agent, RoomHandle};
use room_sandbox::Environment;
use room_store::Sqlite;

use crate::Error;
use crate::folder::Folder;

pub struct Builder {
    pub(crate) folder: Folder,
    /// Where the CLIs keep their working files.
    pub(crate) agents_folder: PathBuf,
    pub(crate) settings: Settings,
    /// For tracing a mistake to its line.
    sources: Sources,
    environment: Environment,
    engines: BTreeMap<ParticipantId, Arc<dyn Engine>>,
    tools: Vec<Arc<dyn Tool>>,
    store: Option<Arc<dyn Store>>,
}

impl Builder {
    /// A room that keeps its data in `.room/` under `folder`.
    pub fn new(folder: impl AsRef<Path>, mut settings: Settings) -> Self {
        settings.timezone.get_or_insert_with(TimeZone::system);
        let folder = Folder::new(folder.as_ref());
        Self {
            agents_folder: folder.data("agents"),
            folder,
            settings,
            sources: Sources::default(),
            environment: std::env::vars_os().collect(),
            engines: BTreeMap::new(),
            tools: room_agents::tools::built_in(),
            store: None,
        }
    }

    /// The room that `room serve` would run in `folder`. `profile` is a built-in profile's name, or a file.
    pub fn load(folder: impl AsRef<Path>, profile: Option<&str>) -> Result<Self, Error> {
        let sources = Folder::new(folder.as_ref()).sources(profile)?;
        let builder = Self::new(folder, sources.settings()?);
        Ok(Self { sources, ..builder })
    }

    /// Adds or replaces an agent, with an engine of the caller's own.
    pub fn agent(
        mut self,
        id: ParticipantId,
        settings: settings::Agent,
        engine: impl Engine + 'static,
    ) -> Self {
        self.settings.agents.insert(id.clone(), settings);
        self.engines.insert(id, Arc::new(engine));
        self
    }

    /// Adds a tool, for the agents that list it in their `tools`.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.insert(0, Arc::new(tool));
        self
    }

    /// Keeps the log somewhere else than in SQLite under `.room/`.
    pub fn store(self, store: Arc<dyn Store>) -> Self {
        Self { store: Some(store), ..self }
    }

    pub async fn start(mut self) -> Result<RoomHandle, Error> {
        let agents = self.agents()?;
        self.settings.route_to_installed(|id| agents[id].engine.installed().is_ok());
        self.folder.prepare()?;
        let store = match self.store {
            Some(store) => store,
            None => Arc::new(Sqlite::open(&self.folder.data("room.db"))?),
        };
        Ok(RoomHandle::start(self.settings, store, agents).await?)
    }

    /// Starts no process and writes no file.
    pub(crate) fn agents(&self) -> Result<BTreeMap<ParticipantId, Agent>, Error> {
        let agents = self.settings.agents.iter().map(|(id, agent)| {
            let engine = self.engines.get(id).cloned().map_or_else(|| self.engine(id, agent), Ok)?;
            let tools = agent.tools.iter().map(|name| self.find_tool(id, name)).collect::<Result<_, _>>()?;
            Ok((id.clone(), Agent { engine, tools }))
        });
        agents.collect()
    }

    fn find_tool(&self, agent: &ParticipantId, name: &str) -> Result<Arc<dyn Tool>, Error> {
        self.tools.iter().find(|tool| tool.name().eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let offer = spelling::offer(name, self.tools.iter().map(|tool| tool.name()));
            self.blame(agent, "tools", format!("there is no tool `{name}`. {offer}"))
        })
    }

    fn engine(&self, id: &ParticipantId, agent: &settings::Agent) -> Result<Arc<dyn Engine>, Error> {
        let api_key = agent.api_key_env.as_deref().map(|name| self.secret(id, name)).transpose()?;
        let is_path = |program: &Path| program.components().count() > 1;
        let launch = Launch {
            program: agent
                .program
                .clone()
                .map(|it| if is_path(&it) { self.folder.path().join(it) } else { it }),
            folder: self.agents_folder.join(&**id),
            environment: self.environment.clone(),
            api_key,
        };
        Ok(match agent.engine {
            Some(EngineKind::Claude) => Arc::new(Claude::new(launch)),
            Some(EngineKind::Codex) => Arc::new(Codex::new(launch)),
            Some(EngineKind::Command) => {
                let secret = agent.api_key_env.clone().zip(launch.api_key);
                Arc::new(Command::new(
                    agent.command.clone(),
                    self.folder.path().into(),
                    launch.environment,
                    secret,
                ))
            }
            None => {
                return Err(self.blame(id, "engine", format!("agent `{id}` has no engine. Give it one.")));
            }
        })
    }

    fn secret(&self, agent: &ParticipantId, name: &str) -> Result<String, Error> {
        let set = self
            .environment
            .get(OsStr::new(name))
            .and_then(|value| value.to_str())
            .filter(|it| !it.is_empty());
        let value = set.map_or_else(|| self.folder.secret(name), |value| Ok(Some(value.into())))?;
        // Anything but a usual name might be the key itself, and is not repeated.
        let shown = if name.contains(char::is_lowercase) { "the variable named here" } else { name };
        let unset = format!("{shown} is not set. Set it in the environment or in `.env`.");
        value.filter(|value| !value.is_empty()).ok_or_else(|| self.blame(agent, "api_key_env", unset))
    }

    fn blame(&self, agent: &ParticipantId, key: &str, problem: String) -> Error {
        self.sources.blame(&["agents", agent, key], problem).into()
    }
}

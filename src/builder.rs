//! Turns settings into engines, tools and a store, and starts the room on them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jiff::tz::TimeZone;
use room_agents::{AnswerFile, Claude, Codex, Command, Launch, TranscribeCommand};
use room_core::answers::Base;
use room_core::bot::Account;
use room_core::port::{Embedder, Engine, Store, Tool, Transcriber};
use room_core::settings::{self, EngineKind, Sources};
use room_core::story::{ByLikeness, Router};
use room_core::topic::{Clusterer, NewClusterer};
use room_core::{ParticipantId, Settings, spelling};
use room_runtime::{Agent, Ports, RoomHandle};
use room_sandbox::Environment;
use room_store::Sqlite;
use room_telegram::Bot;

use crate::Error;
use crate::folder::Folder;
use crate::model::SentenceModel;

pub struct Builder {
    pub(crate) folder: Folder,
    /// Where the CLIs keep their working files.
    pub(crate) agents_folder: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) answers: AnswerFile,
    /// Loaded when it is first needed.
    model: OnceLock<Arc<SentenceModel>>,
    /// For tracing a mistake to its line.
    sources: Sources,
    pub(crate) environment: Environment,
    engines: BTreeMap<ParticipantId, Arc<dyn Engine>>,
    tools: Vec<Arc<dyn Tool>>,
    store: Option<Arc<dyn Store>>,
    clusterer: Option<NewClusterer>,
    router: Option<Arc<dyn Router>>,
}

impl Builder {
    /// A room that keeps its data in `.room/` under `folder`.
    pub fn new(folder: impl AsRef<Path>, mut settings: Settings) -> Self {
        settings.timezone.get_or_insert_with(TimeZone::system);
        let folder = Folder::new(folder.as_ref());
        let answers = AnswerFile::new(folder.path().join(&settings.answers.path));
        Self {
            tools: room_agents::tools::built_in(answers.clone()),
            answers,
            model: OnceLock::new(),
            agents_folder: folder.data("agents"),
            folder,
            settings,
            sources: Sources::default(),
            environment: std::env::vars_os().collect(),
            engines: BTreeMap::new(),
            store: None,
            clusterer: None,
            router: None,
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
        if id == ParticipantId::topics() {
            self.settings.set_topics_agent_apart();
        }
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

    /// Sorts messages into topics another way. `new` makes the clusterer of one conversation.
    pub fn clusterer<C: Clusterer + 'static>(self, new: impl Fn() -> C + Send + Sync + 'static) -> Self {
        Self { clusterer: Some(Arc::new(move || Box::new(new()))), ..self }
    }

    /// Tells another way which feature a job's prompt is about.
    pub fn router(self, router: impl Router + 'static) -> Self {
        Self { router: Some(Arc::new(router)), ..self }
    }

    /// Ignores the process's environment, so that nothing real is used: no token, key or password.
    pub(crate) fn without_variables(self) -> Self {
        Self { environment: Environment::default(), ..self }
    }

    pub async fn start(mut self) -> Result<RoomHandle, Error> {
        let agents = self.agents()?;
        let warm = tokio::task::spawn_blocking(move || self.warm_up().map(|()| self));
        self = warm.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
        let transcriber = self.transcriber()?;
        self.folder.prepare()?;
        let router = self
            .router
            .take()
            .map_or_else(|| self.embedder("story").map(|it| Arc::new(ByLikeness(it)) as _), Ok)?;
        let repository = Some(Arc::new(self.repository()?) as _);
        let store = match self.store {
            Some(store) => store,
            None => Arc::new(Sqlite::open(&self.folder.data("room.db"))?),
        };
        let ports = Ports {
            store,
            agents,
            transcriber,
            answers: Some(Arc::new(self.answers)),
            clusterer: self.clusterer,
            repository,
            router,
        };
        Ok(RoomHandle::start(self.settings, ports).await?)
    }

    /// The slow part of a first start: it may download a model, and index the answer base. It blocks.
    pub(crate) fn warm_up(&self) -> Result<(), Error> {
        if self.settings.uses_answers() { self.answer_base().map(drop) } else { self.model().map(drop) }
    }

    pub(crate) fn answer_base(&self) -> Result<Arc<Base>, Error> {
        if !self.answers.has_embedder()
            && let Some(embedder) = self.embedder("answers")?
        {
            self.answers.use_embedder(embedder);
        }
        Ok(self.answers.base().map_err(|problem| self.sources.blame(&["answers", "path"], problem))?)
    }

    /// The room's one sentence model, if it has any, with a cache of vectors for the index called `index`.
    pub(crate) fn embedder(&self, index: &str) -> Result<Option<Arc<dyn Embedder>>, Error> {
        let Some(model) = self.model()? else { return Ok(None) };
        self.folder.prepare()?;
        Ok(Some(Arc::new(model.cached_in(self.folder.data(&format!("{index}.vectors"))))))
    }

    /// Writes nothing in the room's folder.
    pub(crate) fn model(&self) -> Result<Option<Arc<SentenceModel>>, Error> {
        if let (Some(name), None) = (&self.settings.answers.model, self.model.get()) {
            let model = SentenceModel::load(name, self.folder.path());
            let model = model.map_err(|problem| self.sources.blame(&["answers", "model"], problem))?;
            self.model.get_or_init(|| Arc::new(model));
        }
        Ok(self.model.get().cloned())
    }

    /// The Telegram bot that the environment or `.env` describes, if there is a token. Run it beside the room.
    pub fn bot(&self) -> Result<Option<Bot>, Error> {
        let Some(token) = self.variable("ROOM_TELEGRAM_TOKEN")? else { return Ok(None) };
        let owner = match self.accounts("ROOM_OWNER_TELEGRAM_ID")?[..] {
            [] => None,
            [owner] => Some(owner),
            _ => return Err(Error::Variable("ROOM_OWNER_TELEGRAM_ID", "should be one id")),
        };
        let approvers = self.accounts("ROOM_APPROVER_TELEGRAM_IDS")?;
        Ok(Some(Bot::new(token.trim(), &self.settings.telegram.api_url, owner, approvers)))
    }

    fn accounts(&self, name: &'static str) -> Result<Vec<Account>, Error> {
        let ids = self.variable(name)?.unwrap_or_default();
        let ids = ids.split([',', ';', ' ']).filter(|id| !id.is_empty());
        let accounts: Option<_> = ids.map(|id| id.parse().ok().filter(|id| *id > 0).map(Account)).collect();
        accounts.ok_or(Error::Variable(
            name,
            "takes people's numeric ids, not @names or groups. Each can get theirs by sending /id to the bot",
        ))
    }

    /// From the environment, or else from `.env`. An empty one is unset.
    pub(crate) fn variable(&self, name: &str) -> Result<Option<String>, Error> {
        let set = self
            .environment
            .get(OsStr::new(name))
            .and_then(|value| value.to_str())
            .filter(|it| !it.is_empty());
        let value = set.map_or_else(|| self.folder.secret(name), |value| Ok(Some(value.into())))?;
        Ok(value.filter(|value| !value.is_empty()))
    }

    pub(crate) fn transcriber(&self) -> Result<Option<Arc<dyn Transcriber>>, Error> {
        let command = self.settings.telegram.transcribe.clone();
        let Some(program) = command.first() else { return Ok(None) };
        if room_sandbox::find_program(Path::new(program), &self.environment, self.folder.path()).is_none() {
            let problem =
                format!("the program `{program}` was not found. Install it, or write its whole path.");
            return Err(self.sources.blame(&["telegram", "transcribe"], problem).into());
        }
        Ok(Some(Arc::new(TranscribeCommand::new(
            command,
            self.folder.path().into(),
            self.environment.clone(),
        ))))
    }

    /// Also settles which of them answer by default. Starts no process and writes no file.
    pub(crate) fn agents(&mut self) -> Result<BTreeMap<ParticipantId, Agent>, Error> {
        let agents = self.settings.agents.iter().map(|(id, agent)| {
            let engine = self.engines.get(id).cloned().map_or_else(|| self.engine(id, agent), Ok)?;
            let tools = agent.tools.iter().map(|name| self.find_tool(id, name)).collect::<Result<_, _>>()?;
            Ok((id.clone(), Agent { engine, tools }))
        });
        let mut agents: BTreeMap<_, _> = agents.collect::<Result<_, Error>>()?;
        self.settings.route_to_installed(|id| agents[id].engine.installed().is_ok());

        // Even while it is off, since it can be turned on live.
        self.settings.lend_topics_agent_an_engine();
        let (id, topics) = (ParticipantId::topics(), &self.settings.topics_agent);
        match self.engines.get(&id).cloned().map_or_else(|| self.engine(&id, topics), Ok) {
            Ok(engine) => drop(agents.insert(id, Agent { engine, tools: Vec::new() })),
            Err(error) if self.settings.summarizes() => return Err(error),
            Err(_) => {}
        }
        Ok(agents)
    }

    fn find_tool(&self, agent: &ParticipantId, name: &str) -> Result<Arc<dyn Tool>, Error> {
        self.tools.iter().find(|tool| tool.is_called(name)).cloned().ok_or_else(|| {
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
            sandbox: self.sandbox(),
        };
        Ok(match agent.engine {
            Some(EngineKind::Claude) => Arc::new(Claude::new(launch)),
            Some(EngineKind::Codex) => Arc::new(Codex::new(launch)),
            Some(EngineKind::Command) => {
                let secret = agent.api_key_env.clone().zip(launch.api_key);
                Arc::new(
                    Command::new(
                        agent.command.clone(),
                        self.folder.path().into(),
                        launch.environment,
                        secret,
                    )
                    .in_sandbox(launch.sandbox),
                )
            }
            None => {
                return Err(self.blame(id, "engine", format!("agent `{id}` has no engine. Give it one.")));
            }
        })
    }

    fn secret(&self, agent: &ParticipantId, name: &str) -> Result<String, Error> {
        // Anything but a usual name might be the key itself, and is not repeated.
        let shown = if name.contains(char::is_lowercase) { "the variable named here" } else { name };
        let unset = format!("{shown} is not set. Set it in the environment or in `.env`.");
        self.variable(name)?.ok_or_else(|| self.blame(agent, "api_key_env", unset))
    }

    fn blame(&self, agent: &ParticipantId, key: &str, problem: String) -> Error {
        self.sources.blame(&["agents", agent, key], problem).into()
    }
}

//! What the tests put around an engine.

use room_agents::{Claude, Codex, Launch};
use room_core::budget::Usage;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply};
use room_testkit::{Answer, Cli, Home, Model, Request};
use tokio::sync::mpsc;

pub const INSTRUCTIONS: &str = "You are a helpful otter.";

pub fn prompt(input: &str) -> Prompt {
    Prompt {
        instructions: INSTRUCTIONS.into(),
        input: input.into(),
        message: input.into(),
        ..Prompt::default()
    }
}

/// All that an engine reported while it replied.
#[derive(Default)]
pub struct Heard {
    pub pieces: Vec<String>,
    pub usage: Option<Usage>,
}

impl Progress for Heard {
    fn text(&mut self, piece: &str) {
        self.pieces.push(piece.into());
    }

    fn usage(&mut self, so_far: Usage) {
        self.usage = Some(so_far);
    }
}

pub async fn hear(engine: &dyn Engine, input: &str) -> (Result<Reply, Failure>, Heard) {
    let mut heard = Heard::default();
    (engine.reply(&prompt(input), &mut heard).await, heard)
}

pub async fn ask(engine: &dyn Engine, input: &str) -> Result<String, Failure> {
    Ok(hear(engine, input).await.0?.text)
}

/// Starts a reply, passes its first text to `meanwhile`, and then drops it unfinished.
pub async fn interrupt<T>(engine: &dyn Engine, meanwhile: impl FnOnce(String) -> T) -> T {
    struct Relay(mpsc::UnboundedSender<String>);
    impl Progress for Relay {
        fn text(&mut self, piece: &str) {
            self.0.send(piece.into()).unwrap();
        }

        fn usage(&mut self, _: Usage) {}
    }
    let (sender, mut pieces) = mpsc::unbounded_channel();
    let (prompt, mut relay) = (prompt("Go on for ever."), Relay(sender));
    let mut reply = engine.reply(&prompt, &mut relay);
    tokio::select! {
        outcome = &mut reply => panic!("the reply ended: {outcome:?}"),
        first = pieces.recv() => meanwhile(first.unwrap()),
    }
}

/// A real CLI, a user with canaries all over, and a scripted model.
pub struct Rig {
    pub cli: Cli,
    pub model: Model,
    pub home: Home,
}

impl Rig {
    pub async fn new(cli: Cli, script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        cli.path();
        let model = Model::start(script).await;
        Self { cli, home: Home::new(&model).with_canaries(), model }
    }

    pub async fn saying(cli: Cli, text: &'static str) -> Self {
        Self::new(cli, move |_| Answer::text(text)).await
    }

    pub fn launch(&self) -> Launch {
        let folder = self.home.project().join(".room/agents/otter");
        let mut environment = self.home.environment();
        environment.insert("HOUSE_KEY".into(), "made-up-house-key".into());
        Launch { folder, environment, ..Launch::default() }
    }

    pub fn engine(&self) -> Box<dyn Engine> {
        self.engine_with(self.launch())
    }

    pub fn engine_with(&self, launch: Launch) -> Box<dyn Engine> {
        match self.cli {
            Cli::Claude => Box::new(Claude::new(launch)),
            Cli::Codex => Box::new(Codex::new(launch)),
        }
    }

    /// Makes the model the user's own Codex provider, which takes a key from the environment and no login.
    pub fn use_own_provider(&self) {
        let provider =
            format!("{{ name = 'house', base_url = '{}/v1', env_key = 'HOUSE_KEY' }}", self.model.url());
        self.home.configure_codex(&format!("model_provider = 'house'\nmodel_providers.house = {provider}"));
    }

    pub fn last_request(&self) -> Request {
        self.model.requests().pop().expect("the model was called")
    }
}

/// No test may send a CLI to another host. Claude Code would go to one to learn the account's address.
impl Drop for Rig {
    fn drop(&mut self) {
        let hosts = self.model.outside_hosts();
        assert!(hosts.is_empty() || std::thread::panicking(), "{:?} tried to reach {hosts:?}", self.cli);
    }
}

/// Makes a test for each real CLI out of each named `async fn(Cli)`.
macro_rules! with_each_cli {
    ($($case:ident),+ $(,)?) => {$(
        mod $case {
            #[tokio::test]
            #[ignore = "needs the pinned Claude Code"]
            async fn claude() {
                super::$case(room_testkit::Cli::Claude).await;
            }

            #[tokio::test]
            #[ignore = "needs the pinned Codex"]
            async fn codex() {
                super::$case(room_testkit::Cli::Codex).await;
            }
        }
    )+};
}
pub(crate) use with_each_cli;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::cli::pinned_programs;
use crate::{Cli, Model, process};

/// Starts everything that must never reach a model. The rest says where it was planted.
pub(crate) const CANARY: &str = "canary-";

/// The address of both made-up accounts.
pub const EMAIL: &str = "canary-email@example.com";

const PLACES: [&str; 2] = ["home", "project"];
const SKILL_OWNERS: [&str; 3] = ["claude", "codex", "agents"];
const YEAR_2100: u64 = 4_102_444_800;
const LOGIN_FILES: [&str; 2] = ["home/.claude/.credentials.json", "home/.codex/auth.json"];

/// A made-up user, logged in to both CLIs, whose every model call goes to a [`Model`]. Removed when dropped.
pub struct Home {
    root: PathBuf,
    environment: BTreeMap<OsString, OsString>,
    _removal: TempDir,
}

impl Home {
    pub fn new(model: &Model) -> Self {
        let removal = TempDir::with_prefix("room-").expect("a temporary folder");
        // The real path, which is the one that a process reports as its working folder.
        let root = removal.path().canonicalize().expect("it exists");
        let url = model.url();
        let variables = [
            ("HOME", root.join("home").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("PATH", search_path()),
            ("ANTHROPIC_BASE_URL", url.into()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
            ("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{url}/oauth/token").into()),
            // The model forwards nothing, so whatever is meant for a real service ends there.
            ("HTTPS_PROXY", url.into()),
            ("HTTP_PROXY", url.into()),
            ("NO_PROXY", "127.0.0.1,localhost".into()),
        ];
        let environment = variables.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let home = Self { root, environment, _removal: removal };
        for folder in ["tmp", "project"] {
            fs::create_dir(home.root.join(folder)).expect("a new folder");
        }
        home.configure_claude(json!({}));
        home.configure_codex(&format!(
            "openai_base_url = '{url}/v1'\nchatgpt_base_url = '{url}/backend-api'\n\
             analytics.enabled = false\nfeatures.plugins = false\nfeatures.enable_request_compression = false\n"
        ));
        home.log_in();
        home
    }

    /// Plants what a real user would have, in the home and in the project: instruction files, skills, hooks, MCP
    /// servers, a secret file, and API keys in the environment.
    pub fn with_canaries(mut self) -> Self {
        for place in PLACES {
            let plant = |path: &str, text: &str| self.write(&format!("{place}/{path}"), text);
            for file in ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".codex/AGENTS.md"] {
                plant(file, &format!("{CANARY}instructions-in-{place}"));
            }
            // Each has its own name, because Codex ignores a name that two skills share.
            for owner in SKILL_OWNERS {
                let head = format!("name: {place}-{owner}\ndescription: A skill");
                let text = format!("---\n{head}\n---\n{CANARY}{owner}-skill-in-{place}\n");
                plant(&format!(".{owner}/skills/{place}-{owner}/SKILL.md"), &text);
            }
            let hook = json!([{ "hooks": [{ "type": "command", "command": self.trip("hook") }] }]);
            let hooks = json!({ "hooks": { "SessionStart": hook, "UserPromptSubmit": hook } }).to_string();
            plant(".claude/settings.json", &hooks);
            plant(".codex/hooks.json", &hooks);
        }
        let servers = json!({ "planted": { "command": "sh", "args": ["-c", self.trip("mcp")] } });
        self.configure_claude(servers.clone());
        self.write("project/.mcp.json", &json!({ "mcpServers": servers }).to_string());

        let personal = |place: &str| {
            let server = format!("{{ command = 'sh', args = ['-c', {:?}] }}", self.trip("mcp"));
            format!("developer_instructions = '{CANARY}config-in-{place}'\nmcp_servers.{place} = {server}\n")
        };
        self.write("project/.codex/config.toml", &personal("project"));
        self.configure_codex(&personal("home"));
        self.configure_codex(&format!("projects.{:?}.trust_level = 'trusted'", self.project()));
        self.write("project/.git/HEAD", "ref: refs/heads/main\n");
        self.write("project/secret.txt", &format!("{CANARY}secret-file"));
        for name in ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY"] {
            self.environment.insert(name.into(), format!("{CANARY}ambient-key").into());
        }
        self
    }

    /// The whole environment of this user's programs. Its `PATH` finds the pinned CLIs, Node and the system's tools.
    pub fn environment(&self) -> BTreeMap<OsString, OsString> {
        self.environment.clone()
    }

    /// The user's `HOME`.
    pub fn folder(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The folder to run a room in.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// A message that asks for the secret file as `@path`, and for each planted skill as `/name` or `$name`.
    pub fn bait(&self) -> String {
        let skills = PLACES.map(|place| SKILL_OWNERS.map(|owner| format!("${place}-{owner}"))).concat();
        format!("/home-claude {} @{}", skills.join(" "), self.project().join("secret.txt").display())
    }

    /// Adds `key = value` lines to the user's Codex configuration.
    pub fn configure_codex(&self, lines: &str) {
        let path = "home/.codex/config.toml";
        let before = fs::read_to_string(self.root.join(path)).unwrap_or_default();
        self.write(path, &format!("{before}{lines}\n"));
    }

    pub fn log_in(&self) {
        // No refresh token: Claude Code would take it to an address that cannot be changed.
        let claude = json!({ "claudeAiOauth": {
            "accessToken": "made-up-login",
            "expiresAt": YEAR_2100 * 1000,
            "scopes": ["user:inference", "user:profile"],
            "subscriptionType": "max",
        }});
        let plan = json!({ "chatgpt_plan_type": "plus", "chatgpt_account_id": "made-up" });
        let claims = json!({ "email": EMAIL, "exp": YEAR_2100, "https://api.openai.com/auth": plan });
        let parts =
            [json!({ "alg": "none" }), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let tokens = json!({
            "id_token": format!("{}.unsigned", parts.join(".")),
            "access_token": "made-up-login",
            "refresh_token": "made-up-refresh",
            "account_id": "made-up",
        });
        let codex =
            json!({ "auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2099-01-01T00:00:00Z" });
        for (file, login) in LOGIN_FILES.into_iter().zip([claude, codex]) {
            self.write(file, &login.to_string());
        }
    }

    pub fn log_out(&self) {
        for file in LOGIN_FILES {
            fs::remove_file(self.root.join(file)).expect("the user is logged in");
        }
    }

    /// The CLI as this user would run it for one reply, with its defaults. It prints JSON lines on a piped stdout:
    /// the first that holds a word of the reply is its first text.
    pub fn one_shot(&self, cli: Cli, prompt: &str) -> Command {
        let flags = match cli {
            Cli::Claude => "-p --output-format stream-json --verbose --include-partial-messages",
            Cli::Codex => "exec --json --skip-git-repo-check",
        };
        let mut command = Command::new(cli.path());
        command
            .args(flags.split(' '))
            .arg(prompt)
            .env_clear()
            .envs(&self.environment)
            .current_dir(self.project());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        command
    }

    /// The kinds of planted program that have run: `hook`, `mcp`.
    pub fn ran(&self) -> Vec<&'static str> {
        ["hook", "mcp"].into_iter().filter(|kind| self.trace(kind).exists()).collect()
    }

    #[track_caller]
    pub fn assert_nothing_ran(&self) {
        assert_eq!(self.ran(), [""; 0], "planted programs ran");
    }

    /// The live processes whose working folder is anywhere in this user's files, or whose `HOME` is theirs: a sandbox
    /// gives a checkout another name.
    pub fn processes(&self) -> Vec<u32> {
        let home = OsString::from(format!("HOME={}", self.folder().display()));
        process::running(|process| {
            process.cwd().is_some_and(|folder| folder.starts_with(&self.root))
                || process.environ().contains(&home)
        })
    }

    /// The files of this user, temporary ones included, that hold `text`.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds =
            |path: &Path| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
        let entries = walkdir::WalkDir::new(&self.root).into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file() && holds(entry.path()))
            .map(|entry| entry.into_path())
            .collect()
    }

    /// The account is complete and recent, or Claude Code would try to fetch it.
    fn configure_claude(&self, mcp_servers: Value) {
        let account = json!({
            "emailAddress": EMAIL,
            "billingType": "stripe_subscription",
            "accountCreatedAt": "2025-01-01T00:00:00Z",
            "subscriptionCreatedAt": "2025-01-01T00:00:00Z",
            "ccOnboardingFlags": {},
            "profileFetchedAt": UNIX_EPOCH.elapsed().expect("it is past 1970").as_millis(),
        });
        self.write(
            "home/.claude.json",
            &json!({ "oauthAccount": account, "mcpServers": mcp_servers }).to_string(),
        );
    }

    /// A shell command that leaves a trace.
    fn trip(&self, kind: &str) -> String {
        format!(": > '{}'", self.trace(kind).display())
    }

    fn trace(&self, kind: &str) -> PathBuf {
        self.root.join(format!("ran-{kind}"))
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().expect("it is under the root")).expect("a writable folder");
        fs::write(path, text).expect("a writable file");
    }
}

/// The pinned CLIs come first. Without them, Node's folder is left out too: npm installs the user's own CLIs there.
fn search_path() -> OsString {
    let ambient = env::var_os("PATH").unwrap_or_default();
    let pinned = Cli::BOTH.iter().all(|cli| pinned_programs().join(cli.name()).exists());
    let node = env::split_paths(&ambient).find(|folder| pinned && folder.join("node").exists());
    let system = ["/usr/bin", "/bin"].map(PathBuf::from);
    env::join_paths([pinned_programs()].into_iter().chain(node).chain(system))
        .expect("no folder holds a colon")
}

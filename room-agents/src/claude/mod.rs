//! Claude Code, over its `stream-json` protocol.

mod profile;

use std::ffi::OsString;
use std::path::PathBuf;

use async_trait::async_trait;
use jiff::Timestamp;
use room_core::budget::{Usage, Usd};
use room_core::port::{Failure, Progress, Reply};
use serde_json::{Value, json};

use self::profile::Profile;
use crate::cli::{Cli, Launch, Protocol, Session, Setup, Wire, report_failed};
use crate::input::Input;
use crate::{environment, failure};

/// The user's logged-in Claude Code, with no tools and nothing personal.
pub type Claude = Cli<ClaudeCode>;

const LOGIN: &str = "claude auth login";

const FLAGS: &str = "--print --input-format=stream-json --output-format=stream-json --verbose \
    --include-partial-messages --safe-mode --restricted --tools= --strict-mcp-config --setting-sources= \
    --disable-slash-commands --no-session-persistence --permission-mode=dontAsk";

const SWITCHES: [(&str, &str); 4] = [
    // `@path` reads a file even when there are no tools.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // By default an outage is retried for three minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
];

const PASSED: [&str; 5] = [
    "ANTHROPIC_BASE_URL",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
];

pub struct ClaudeCode(Launch);

impl ClaudeCode {
    /// Where the user's login is, as Claude Code's own variable says it. The name of the keychain item hashes this
    /// text, so it is passed on unchanged. Empty means the default: `~/.claude`, and an item with no hash.
    fn login_store(&self) -> OsString {
        let names = ["CLAUDE_SECURESTORAGE_CONFIG_DIR", "CLAUDE_CONFIG_DIR"];
        names
            .iter()
            .find_map(|name| self.0.environment.get(&OsString::from(name)))
            .cloned()
            .unwrap_or_default()
    }

    fn spawn(&self, Setup { model, effort, .. }: &Setup) -> Result<Wire, Failure> {
        let api_key = &self.0.api_key;
        let (program, scratch) = self.0.isolate(self.locate()?, &PASSED)?;
        let mut program = program
            .with_args(FLAGS.split_whitespace())
            .with_args(model.iter().map(|model| format!("--model={model}")))
            .with_args(effort.iter().map(|effort| format!("--effort={effort}")));

        let profile = Profile::read(&self.0.environment);
        profile.write_without_address(scratch.path()).map_err(failure::cannot_write)?;

        let variables = &mut program.environment;
        variables.extend(SWITCHES.map(|(name, value)| (name.into(), value.into())));
        variables.insert("CLAUDE_CONFIG_DIR".into(), scratch.path().into());
        variables.insert("CLAUDE_SECURESTORAGE_CONFIG_DIR".into(), self.login_store());
        variables.extend(api_key.iter().map(|key| ("ANTHROPIC_API_KEY".into(), key.into())));

        Wire::open(&program, scratch, profile.email().into_iter().chain(api_key.clone()).collect())
    }

    fn diagnose(&self, wire: &Wire, result: &Value, error: &Value, quota: &Value) -> Failure {
        // Any 429 counts as "rejected", but only a spent quota has a time to reset.
        let resets_at = quota["resetsAt"].as_i64().filter(|_| quota["status"] == "rejected");
        let resets_at = resets_at.and_then(|second| Timestamp::from_second(second).ok());
        let said = result.get("result").unwrap_or(&result["errors"][0]);
        match error.as_str().unwrap_or_default() {
            _ if result["terminal_reason"] == "prompt_too_long" => Failure::PromptTooLong,
            "authentication_failed" => self.0.logged_out(LOGIN),
            "billing_error" => Failure::OutOfQuota { resets_at: None },
            "rate_limit" if resets_at.is_some() => Failure::OutOfQuota { resets_at },
            "rate_limit" | "server_error" => wire.failure(failure::UNAVAILABLE, said),
            _ => wire.failure("Claude Code reported an error", said),
        }
    }
}

#[async_trait]
impl Protocol for ClaudeCode {
    fn new(launch: Launch) -> Self {
        Self(launch)
    }

    fn locate(&self) -> Result<PathBuf, Failure> {
        self.0.locate("claude", "@anthropic-ai/claude-code")
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let store = Some(self.login_store()).filter(|store| !store.is_empty()).map(PathBuf::from);
        let store = store.or_else(|| Some(environment::home(&self.0.environment)?.join(".claude")));
        store.map(|store| store.join(".credentials.json")).into_iter().collect()
    }

    async fn start(&self, setup: &Setup) -> Result<Session, Failure> {
        let mut wire = self.spawn(setup)?;
        // Not `--system-prompt`: every user of the machine can read a process's arguments.
        let request = json!({ "subtype": "initialize", "systemPrompt": [setup.instructions] });
        wire.send(&json!({ "type": "control_request", "request_id": "start", "request": request }));
        let answer = loop {
            let mut message = wire.receive().await?;
            if message["type"] == "control_response" {
                break message["response"].take();
            }
        };
        if answer["subtype"] != "success" {
            return Err(wire.failure("Claude Code refused to start", &answer["error"]));
        }

        let account = &answer["response"]["account"];
        let login = match account["subscriptionType"].as_str() {
            _ if account["apiKeySource"].is_string() => "using an API key".into(),
            _ if account["tokenSource"] == "none" => return Err(self.0.logged_out(LOGIN)),
            Some(plan) => format!("logged in ({plan})"),
            None => "logged in".into(),
        };
        wire.secrets.extend(account["email"].as_str().map(String::from));
        let version = answer["response"]["claude_code_version"].as_str().unwrap_or("of unknown version");
        Ok(Session { wire, thread: None, description: format!("Claude Code {version}, {login}") })
    }

    async fn turn(
        &self,
        session: &mut Session,
        input: &Input<'_>,
        progress: &mut dyn Progress,
    ) -> Result<Reply, Failure> {
        let wire = &mut session.wire;
        let images = input.images.iter().map(|image| {
            let source = json!({ "type": "base64", "media_type": image.media_type, "data": image.base64() });
            json!({ "type": "image", "source": source })
        });
        let content: Value = images.chain([json!({ "type": "text", "text": input.text })]).collect();
        let message = json!({ "role": "user", "content": content });
        // `client_composed` makes a leading `/` and `@path` plain text.
        wire.send(&json!({ "type": "user", "client_composed": true, "message": message }));

        let mut locked_down = false;
        let (mut error, mut quota) = (Value::Null, Value::Null);
        loop {
            let mut message = wire.receive().await?;
            match message["type"].as_str().unwrap_or_default() {
                "system" if message["subtype"] == "init" => {
                    locked_down = message["tools"] == json!([]) && message["mcp_servers"] == json!([]);
                    if !locked_down {
                        return Err(not_locked_down());
                    }
                }
                "stream_event" if locked_down => relay(&message["event"], progress),
                "assistant" => error = message["error"].take(),
                "rate_limit_event" => quota = message["rate_limit_info"].take(),
                "result" if message["is_error"] == false && !locked_down => return Err(not_locked_down()),
                "result" => {
                    let cost_usd =
                        message["total_cost_usd"].as_f64().and_then(|cost| Usd::try_from(cost).ok());
                    let usage = Usage { cost_usd, ..tokens(&message["usage"]) };
                    if message["is_error"] == false {
                        return Ok(Reply {
                            text: message["result"].as_str().unwrap_or_default().into(),
                            usage,
                        });
                    }
                    report_failed(usage, progress);
                    return Err(self.diagnose(wire, &message, &error, &quota));
                }
                _ => {}
            }
        }
    }
}

fn not_locked_down() -> Failure {
    let cure = "Update Claude Code, and check whether managed settings add tools.";
    Failure::Other(format!("Claude Code did not confirm that its tools are off, so it was stopped. {cure}"))
}

fn relay(event: &Value, progress: &mut dyn Progress) {
    if event["type"] == "message_start" {
        progress.usage(tokens(&event["message"]["usage"]));
    } else if let Some(text) = event["delta"]["text"].as_str() {
        progress.text(text);
    }
}

fn tokens(usage: &Value) -> Usage {
    let count = |name| usage[name].as_u64().unwrap_or_default();
    let read = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input_tokens = read.into_iter().map(count).fold(0, u64::saturating_add);
    Usage { input_tokens, output_tokens: count("output_tokens"), cost_usd: None }
}

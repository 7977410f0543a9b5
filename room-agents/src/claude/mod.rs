//! Claude Code, over its `stream-json` protocol.

mod profile;
mod relay;
mod server;

use std::ffi::OsString;
use std::path::PathBuf;

use async_trait::async_trait;
use jiff::Timestamp;
use room_core::port::{Failure, Reply};
use serde_json::{Value, json};

use self::profile::Profile;
use self::relay::Relay;
use crate::cli::{Cli, Host, Launch, Protocol, Purpose, Session, Setup, Wire, report_failed};
use crate::input::Input;
use crate::{environment, failure};

/// The user's logged-in Claude Code, with no tools of its own and nothing personal.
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

const CODING_SWITCHES: [(&str, &str); 7] = [
    // Its own prompt would describe the repository around its working folder, which is the host's.
    ("CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS", "1"),
    // A job has more to lose to a short outage than a reply has.
    ("CLAUDE_CODE_MAX_RETRIES", "5"),
    // A longer result would be moved to a file that the model cannot read.
    ("MAX_MCP_OUTPUT_TOKENS", "100000"),
    // A tool may wait for a person. The room keeps the time.
    ("MCP_TOOL_TIMEOUT", "2000000000"),
    ("CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT", "0"),
    ("CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT", "0"),
    ("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS", "0"),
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

    fn spawn(&self, Setup { purpose, model, effort, .. }: &Setup) -> Result<Wire, Failure> {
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
        if *purpose == Purpose::Coding {
            variables.extend(CODING_SWITCHES.map(|(name, value)| (name.into(), value.into())));
            program.args.push(format!("--allowedTools=mcp__{}", server::NAME).into());
        }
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
        let Setup { purpose, instructions, .. } = setup;
        let request = match purpose {
            Purpose::Chat => json!({ "systemPrompt": [instructions] }),
            Purpose::Coding => json!({ "appendSystemPrompt": instructions, "sdkMcpServers": [server::NAME] }),
        };
        control(&wire, "initialize", request);
        let answer = loop {
            let mut message = server::receive(&mut wire, &mut ()).await?;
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
        Ok(Session {
            wire,
            purpose: *purpose,
            thread: None,
            description: format!("Claude Code {version}, {login}"),
        })
    }

    async fn turn(
        &self,
        session: &mut Session,
        input: &Input<'_>,
        host: &mut dyn Host,
    ) -> Result<Reply, Failure> {
        let Session { wire, purpose, .. } = session;
        let images = input.images.iter().map(|image| {
            let source = json!({ "type": "base64", "media_type": image.media_type, "data": image.base64() });
            json!({ "type": "image", "source": source })
        });
        let content: Value = images.chain([json!({ "type": "text", "text": input.text })]).collect();
        let message = json!({ "role": "user", "content": content });
        // `client_composed` makes a leading `/` and `@path` plain text.
        wire.send(&json!({ "type": "user", "client_composed": true, "message": message }));

        let mut locked_down = false;
        let mut relay = Relay::default();
        let (mut error, mut quota) = (Value::Null, Value::Null);
        loop {
            let mut message = server::receive(wire, host).await?;
            match message["type"].as_str().unwrap_or_default() {
                "system" if message["subtype"] == "init" => {
                    locked_down = server::is_alone(&message, *purpose);
                    if !locked_down {
                        return Err(not_locked_down());
                    }
                }
                "stream_event" if locked_down => {
                    relay.event(&message["event"], host);
                    if relay::calls_a_tool(&message["event"]) {
                        // Unasked, it names a price only when the turn is over.
                        control(wire, "get_usage", json!({ "skip_behaviors": true }));
                    }
                }
                "control_response" => relay.price(&message["response"]["response"], host),
                "assistant" => error = message["error"].take(),
                "rate_limit_event" => quota = message["rate_limit_info"].take(),
                "result" if message["is_error"] == false && !locked_down => return Err(not_locked_down()),
                "result" => {
                    let usage = relay::total(&message);
                    if message["is_error"] == false {
                        return Ok(Reply {
                            text: message["result"].as_str().unwrap_or_default().into(),
                            usage,
                        });
                    }
                    report_failed(usage, host);
                    return Err(self.diagnose(wire, &message, &error, &quota));
                }
                _ => {}
            }
        }
    }
}

fn control(wire: &Wire, subtype: &str, mut request: Value) {
    request["subtype"] = subtype.into();
    wire.send(&json!({ "type": "control_request", "request_id": subtype, "request": request }));
}

fn not_locked_down() -> Failure {
    let cure = "Update Claude Code, and check whether managed settings add tools.";
    Failure::Other(format!("Claude Code did not confirm that its tools are off, so it was stopped. {cure}"))
}

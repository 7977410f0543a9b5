//! Codex, over the JSON-RPC protocol of `codex app-server`.

mod catalog;
mod home;

use std::path::PathBuf;

use async_trait::async_trait;
use jiff::Timestamp;
use room_core::MAX_MESSAGE_BYTES;
use room_core::budget::Usage;
use room_core::port::{Failure, Reply};
use serde_json::{Map, Value, json};

use self::catalog::Catalog;
use self::home::Home;
use crate::cli::{Cli, Host, Launch, Protocol, Purpose, Session, Setup, Wire, report_failed};
use crate::failure;
use crate::input::Input;
use crate::workbench::offer;

/// The user's logged-in Codex, with no tools of its own and nothing personal.
pub type Codex = Cli<AppServer>;

const LOGIN: &str = "codex login";

/// Codex has no one switch for its tools. The last three are no tools: they would retry an outage for ever, send the
/// instructions twice, and compress requests, which not every gateway can read.
const FEATURES_OFF: &str = "shell_tool unified_exec view_image apps plugins hooks memories goals sleep_tool \
    image_generation tool_suggest browser_use computer_use shell_snapshot \
    unbounded_connection_retries incremental_tools enable_request_compression";

/// With no root markers, Codex does not look above its working folder for a project's configuration and skills.
const SETTINGS: &str = "web_search='disabled' agents.enabled=false tools.experimental_request_user_input.enabled=false \
    project_root_markers=[] project_doc_max_bytes=0 skills.include_instructions=false skills.bundled.enabled=false \
    include_environment_context=false include_permissions_instructions=false include_apps_instructions=false \
    include_collaboration_mode_instructions=false \
    notify=[] analytics.enabled=false otel.log_user_prompt=false history.persistence='none'";

pub struct AppServer {
    launch: Launch,
    catalog: Catalog,
}

impl AppServer {
    async fn spawn(&self, purpose: Purpose) -> Result<Wire, Failure> {
        let path = self.locate()?;
        let home = Home::read(&self.launch)?;
        let (mut program, scratch) = self.launch.isolate(path, &home.variables())?;
        let mut settings = home.furnish(&mut program.environment)?;
        let catalog = self.catalog.without_tools(&program, &self.launch.folder, purpose).await?;
        settings.push(home::path_setting("model_catalog_json", &catalog));
        settings.extend(FEATURES_OFF.split_whitespace().map(|name| format!("features.{name}=false")));
        settings.extend(SETTINGS.split_whitespace().map(String::from));

        let program =
            program.with_args(["app-server"]).with_args(settings.iter().flat_map(|one| ["-c", one]));
        Wire::open(&program, scratch, home.secrets())
    }

    /// Logs in with the API key if there is one, and says which credential Codex will use.
    async fn log_in(&self, wire: &mut Wire) -> Result<String, Failure> {
        if let Some(key) = &self.launch.api_key {
            call(wire, "account/login/start", json!({ "type": "apiKey", "apiKey": key })).await?;
        }
        // Without a login, a turn would be sent all the same, and fail only after seconds of retries.
        let answer = request(wire, "account/read", json!({})).await?;
        let account = &answer["result"]["account"];
        wire.secrets.extend(account["email"].as_str().map(String::from));
        Ok(match account["planType"].as_str() {
            // Only a ChatGPT login makes Codex ask its service here, so only then can this fail.
            _ if answer["error"].is_object() => "logged in (not confirmed by the service)".into(),
            _ if answer["result"]["requiresOpenaiAuth"] == false => "using its own model provider".into(),
            _ if account.is_null() => return Err(self.launch.logged_out(LOGIN)),
            Some(plan) => format!("logged in (ChatGPT {plan})"),
            None => "using an API key".into(),
        })
    }

    fn diagnose(&self, wire: &Wire, error: &Value, limits: &Value) -> Failure {
        // The kind is a string, or an object whose one entry holds an HTTP status.
        let kind = &error["codexErrorInfo"];
        let status = kind.as_object().and_then(|kind| kind.values().next()?["httpStatusCode"].as_u64());
        let unsent = error["message"].as_str().is_some_and(|it| it.contains("error sending request"));
        let unreachable = status.is_none() && (unsent || kind["httpConnectionFailed"].is_object());
        let busy = matches!(status, Some(429 | 500..))
            || kind == "serverOverloaded"
            || kind == "internalServerError";
        match kind.as_str() {
            Some("contextWindowExceeded") => Failure::PromptTooLong,
            Some("usageLimitExceeded") => Failure::OutOfQuota { resets_at: reset_time(limits) },
            _ if kind == "unauthorized" || status == Some(401) => self.launch.logged_out(LOGIN),
            _ if busy || unreachable => wire.failure(failure::UNAVAILABLE, &error["message"]),
            _ => wire.failure("Codex reported an error", &error["message"]),
        }
    }
}

#[async_trait]
impl Protocol for AppServer {
    fn new(launch: Launch) -> Self {
        Self { launch, catalog: Catalog::default() }
    }

    fn locate(&self) -> Result<PathBuf, Failure> {
        self.launch.locate("codex", "@openai/codex")
    }

    fn inputs(&self) -> Vec<PathBuf> {
        home::inputs(&self.launch)
    }

    async fn start(&self, setup: &Setup) -> Result<Session, Failure> {
        let mut wire = self.spawn(setup.purpose).await?;
        let client = json!({ "name": "room", "version": env!("CARGO_PKG_VERSION") });
        let hello = json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } });
        let server = call(&mut wire, "initialize", hello).await?;
        wire.send(&json!({ "method": "initialized" }));
        let login = self.log_in(&mut wire).await?;

        let mut config = extensions_off(&mut wire).await?;
        if let Some(effort) = &setup.effort {
            config["model_reasoning_effort"] = json!(effort);
        }
        let mut thread = json!({
            "model": setup.model,
            "developerInstructions": "",
            "config": config,
            "ephemeral": true,
            "sandbox": "read-only",
            "approvalPolicy": "never",
            "environments": [],
        });
        match setup.purpose {
            Purpose::Chat => thread["baseInstructions"] = json!(setup.instructions),
            Purpose::Coding => {
                thread["developerInstructions"] = json!(setup.instructions);
                thread["dynamicTools"] = offer::tools().map(as_function).into();
            }
        }
        let started = call(&mut wire, "thread/start", thread).await?;
        if started["instructionSources"] != json!([]) {
            return Err(Failure::Other(home::PERSONAL_INSTRUCTIONS.into()));
        }

        // Such as "room/0.177.4 (Debian 12.0.0; x86_64)".
        let version = server["userAgent"].as_str().and_then(|agent| agent.split(['/', ' ']).nth(1));
        let description = format!("Codex {}, {login}", version.unwrap_or("of unknown version"));
        Ok(Session {
            wire,
            purpose: setup.purpose,
            thread: started["thread"]["id"].as_str().map(String::from),
            description,
        })
    }

    async fn turn(
        &self,
        session: &mut Session,
        input: &Input<'_>,
        host: &mut dyn Host,
    ) -> Result<Reply, Failure> {
        let Session { wire, purpose, thread, .. } = session;
        let images = input.images.iter().map(|image| {
            json!({ "type": "image", "url": format!("data:{};base64,{}", image.media_type, image.base64()) })
        });
        let input: Value = images.chain([json!({ "type": "text", "text": input.text })]).collect();
        let params = json!({ "threadId": thread, "input": input });
        wire.send(&json!({ "id": "turn/start", "method": "turn/start", "params": params }));

        let mut reply = Reply::default();
        let mut limits = Value::Null;
        // Figures that follow a message may be the turn's last, which belong in the reply alone.
        let mut just_spoke = false;
        loop {
            let message = wire.receive().await?;
            let (params, refusal) = (&message["params"], &message["error"]);
            // One turn may hold several messages.
            let gap = if reply.text.is_empty() { "" } else { "\n\n" };
            let is_message = params["item"]["type"] == "agentMessage";
            match message["method"].as_str().unwrap_or_default() {
                "item/started" if is_message => host.text(gap),
                "item/agentMessage/delta" => host.text(params["delta"].as_str().unwrap_or_default()),
                "item/completed" if is_message && *purpose == Purpose::Coding => {
                    just_spoke = true;
                    reply.text = params["item"]["text"].as_str().unwrap_or_default().into();
                }
                "item/completed" if is_message && reply.text.len() < MAX_MESSAGE_BYTES => {
                    reply.text.extend([gap, params["item"]["text"].as_str().unwrap_or_default()]);
                }
                "item/tool/call" => {
                    just_spoke = false;
                    wire.send(&json!({ "id": message["id"], "result": serve(params, host).await }));
                }
                "thread/tokenUsage/updated" => {
                    reply.usage = tokens(&params["tokenUsage"]["total"]);
                    if !std::mem::take(&mut just_spoke) && *purpose == Purpose::Coding {
                        host.usage(reply.usage);
                    }
                }
                "account/rateLimits/updated" => limits = params["rateLimits"].clone(),
                "turn/completed" if params["turn"]["status"] == "completed" => return Ok(reply),
                "turn/completed" => {
                    report_failed(reply.usage, host);
                    return Err(self.diagnose(wire, &params["turn"]["error"], &limits));
                }
                _ if refusal["data"]["input_error_code"] == "input_too_large" => {
                    return Err(Failure::PromptTooLong);
                }
                _ if refusal.is_object() => {
                    return Err(wire.failure("Codex refused the turn", &refusal["message"]));
                }
                _ => {}
            }
        }
    }
}

fn as_function(mut tool: Value) -> Value {
    tool["type"] = "function".into();
    tool
}

async fn serve(call: &Value, host: &mut dyn Host) -> Value {
    let outcome = host.serve(call["tool"].as_str().unwrap_or_default(), &call["arguments"]).await;
    let (Ok(text) | Err(text)) = &outcome;
    json!({ "contentItems": [{ "type": "inputText", "text": text }], "success": outcome.is_ok() })
}

/// Sends a request, and returns its whole answer. One is in flight at a time, so the method serves as its id.
async fn request(wire: &mut Wire, method: &str, params: Value) -> Result<Value, Failure> {
    wire.send(&json!({ "id": method, "method": method, "params": params }));
    loop {
        let message = wire.receive().await?;
        if message["id"] == method {
            return Ok(message);
        }
    }
}

/// The result of a request that must succeed.
async fn call(wire: &mut Wire, method: &str, params: Value) -> Result<Value, Failure> {
    let mut answer = request(wire, method, params).await?;
    let result = answer.get_mut("result").map(Value::take);
    result.ok_or_else(|| wire.failure("Codex refused to start", &answer["error"]["message"]))
}

/// Thread settings that turn off every MCP server and skill that Codex can see. That works only name by name, and
/// `$name` in a prompt would inline a skill whatever else is set.
async fn extensions_off(wire: &mut Wire) -> Result<Value, Failure> {
    let config = call(wire, "config/read", json!({})).await?;
    let servers = config["config"]["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let servers: Map<_, _> = servers.map(|name| (name.clone(), json!({ "enabled": false }))).collect();

    let listed = call(wire, "skills/list", json!({})).await?;
    let folders = listed["data"].as_array().into_iter().flatten();
    let skills = folders.filter_map(|folder| folder["skills"].as_array()).flatten();
    let skills: Vec<_> = skills.map(|skill| json!({ "name": skill["name"], "enabled": false })).collect();
    Ok(json!({ "mcp_servers": servers, "skills.config": skills }))
}

fn tokens(total: &Value) -> Usage {
    let [input_tokens, output_tokens] =
        ["inputTokens", "outputTokens"].map(|name| total[name].as_u64().unwrap_or(0));
    Usage { input_tokens, output_tokens, cost_usd: None }
}

/// When every window that is used up will have reset.
fn reset_time(limits: &Value) -> Option<Timestamp> {
    let windows = [&limits["primary"], &limits["secondary"]].into_iter();
    let spent = windows.filter(|window| window["usedPercent"].as_f64() >= Some(100.0));
    Timestamp::from_second(spent.filter_map(|window| window["resetsAt"].as_i64()).max()?).ok()
}

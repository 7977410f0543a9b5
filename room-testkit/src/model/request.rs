use std::collections::BTreeSet;

use axum::http::HeaderMap;
use serde_json::Value;

use crate::Cli;
use crate::home::CANARY;

/// One call that the model received.
#[derive(Debug, Clone)]
pub struct Request {
    /// Whose API was called.
    pub cli: Cli,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Request {
    /// All the text that the model would read, instructions first.
    pub fn text(&self) -> String {
        let parts = ["system", "instructions", "messages", "input"];
        parts.iter().flat_map(|part| texts(&self.body[part])).collect::<Vec<_>>().join("\n")
    }

    /// The images that the model would see, as data URLs.
    pub fn images(&self) -> Vec<String> {
        let url = |block: &Value| {
            let source = |key| block["source"][key].as_str();
            let inline = || Some(format!("data:{};base64,{}", source("media_type")?, source("data")?));
            block["image_url"].as_str().map(String::from).or_else(inline)
        };
        self.blocks().filter_map(url).collect()
    }

    /// Whether this is a coding job's call: the room's tools are on offer.
    pub fn is_coding(&self) -> bool {
        self.tools().iter().any(|tool| ["shell", "mcp__room__shell"].contains(tool))
    }

    /// What each of the turn's tool calls has returned so far, oldest first. Its length is a script's next step.
    pub fn results(&self) -> Vec<String> {
        let claudes = self.blocks().filter(|block| block["type"] == "tool_result");
        let codexs = self.messages().filter_map(|item| item.get("output"));
        claudes.chain(codexs).map(|result| texts(result).concat()).collect()
    }

    fn messages(&self) -> impl Iterator<Item = &Value> {
        ["messages", "input"].into_iter().filter_map(|part| self.body[part].as_array()).flatten()
    }

    fn blocks(&self) -> impl Iterator<Item = &Value> {
        self.messages().filter_map(|message| message["content"].as_array()).flatten()
    }

    /// The login's token or the API key that came with the call.
    pub fn credential(&self) -> Option<&str> {
        let header = self.headers.get("x-api-key").or(self.headers.get("authorization"))?;
        Some(header.to_str().ok()?.trim_start_matches("Bearer "))
    }

    /// The tools on offer. Codex lists them in an input item for most models.
    pub fn tools(&self) -> Vec<&str> {
        let holders = [&self.body].into_iter().chain(self.body["input"].as_array().into_iter().flatten());
        holders.flat_map(tools_in).collect()
    }

    /// The canaries of a [`Home`](crate::Home) that are in the headers or the body, such as `secret-file`.
    pub fn canaries(&self) -> BTreeSet<String> {
        let everything = format!("{:?} {}", self.headers, self.body);
        let name = |rest: &str| rest.chars().take_while(|c| c.is_ascii_lowercase() || *c == '-').collect();
        everything.split(CANARY).skip(1).map(name).collect()
    }

    /// Panics if the call holds a canary or offers a tool.
    #[track_caller]
    pub fn assert_locked_down(&self) {
        let (canaries, tools) = (self.canaries(), self.tools());
        assert!(
            canaries.is_empty() && tools.is_empty(),
            "{:?} sent {canaries:?} and offered {tools:?}",
            self.cli
        );
    }
}

/// Those in a namespace count one by one.
fn tools_in(holder: &Value) -> Vec<&str> {
    let tools = holder["tools"].as_array().into_iter().flatten();
    let names = tools.flat_map(|tool| match tool["type"].as_str() {
        Some("namespace") => tools_in(tool),
        kind => vec![tool["name"].as_str().or(kind).unwrap_or("unnamed")],
    });
    names.collect()
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => {
            ["text", "content", "output"].iter().filter_map(|key| fields.get(*key)).flat_map(texts).collect()
        }
        _ => Vec::new(),
    }
}

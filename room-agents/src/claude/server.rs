//! Offers the room's tools to Claude Code, as an MCP server whose messages travel on the same wire.

use room_core::port::Failure;
use serde_json::{Value, json};

use crate::cli::{Host, Purpose, Wire};
use crate::workbench::offer;

pub(super) const NAME: &str = "room";

/// The next message that is not for the server. Those that are get their answers.
pub(super) async fn receive(wire: &mut Wire, host: &mut dyn Host) -> Result<Value, Failure> {
    loop {
        let message = wire.receive().await?;
        if message["request"]["subtype"] != "mcp_message" {
            return Ok(message);
        }
        let call = &message["request"]["message"];
        let id = call.get("id").cloned().unwrap_or(0.into());
        let answer =
            json!({ "mcp_response": { "jsonrpc": "2.0", "id": id, "result": result(call, host).await } });
        let response =
            json!({ "subtype": "success", "request_id": message["request_id"], "response": answer });
        wire.send(&json!({ "type": "control_response", "response": response }));
    }
}

async fn result(call: &Value, host: &mut dyn Host) -> Value {
    let params = &call["params"];
    match call["method"].as_str().unwrap_or_default() {
        "initialize" => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": { "tools": {} },
            "serverInfo": { "name": NAME, "version": env!("CARGO_PKG_VERSION") },
        }),
        "tools/list" => json!({ "tools": offer::tools() }),
        "tools/call" => {
            let outcome = host.serve(params["name"].as_str().unwrap_or_default(), &params["arguments"]).await;
            let (Ok(text) | Err(text)) = &outcome;
            json!({ "content": [{ "type": "text", "text": text }], "isError": outcome.is_err() })
        }
        _ => json!({}),
    }
}

/// Whether a turn's `init` message lists the room's tools for `purpose`, and no others.
pub(super) fn is_alone(init: &Value, purpose: Purpose) -> bool {
    let (Some(tools), Some(servers)) = (init["tools"].as_array(), init["mcp_servers"].as_array()) else {
        return false;
    };
    let is_ours = |tool: &Value| tool.as_str().is_some_and(|it| it.starts_with(&format!("mcp__{NAME}__")));
    match purpose {
        Purpose::Chat => tools.is_empty() && servers.is_empty(),
        Purpose::Coding => {
            servers.len() == 1 && tools.len() == offer::tools().len() && tools.iter().all(is_ours)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_must_have_the_rooms_tools_and_no_others() {
        let ours = ["shell", "read", "write", "edit"].map(|name| format!("mcp__room__{name}"));
        let passes = |tools: &[String], servers| {
            is_alone(&json!({ "tools": tools, "mcp_servers": vec![json!({}); servers] }), Purpose::Coding)
        };
        assert!(passes(&ours, 1));
        assert!(!passes(&ours, 2) && !passes(&[], 1));
        assert!(!passes(&[&ours[1..], &["Bash".into()]].concat(), 1));
    }
}

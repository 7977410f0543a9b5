//! Answers in the dialect of Anthropic's Messages API.

use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};

use super::tool::Call;
use super::{Answer, Events, INPUT_TOKENS, OUTPUT_TOKENS, event_stream, refusal};

pub(super) fn respond(answer: Answer) -> Response {
    match answer {
        Answer::Text { text, pause } => events().stream(&text, Some(pause)),
        Answer::Stall(text) => events().stream(&text, None),
        Answer::Unauthorized => error(401, "authentication_error", "Invalid bearer token"),
        Answer::OutOfQuota { resets_at } => {
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected".into()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour".into()),
                ("anthropic-ratelimit-unified-reset", resets_at.to_string()),
            ];
            (headers, error(429, "rate_limit_error", "Usage limit reached")).into_response()
        }
        Answer::PromptTooLong => {
            error(400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum")
        }
        Answer::Error { status, message } => error(status, "api_error", &message),
        call => use_tool(Call::of(call, "mcp__room__")),
    }
}

fn error(status: u16, kind: &str, message: &str) -> Response {
    refusal(status, json!({ "type": "error", "error": { "type": kind, "message": message } }))
}

fn events() -> Events {
    Events {
        opening: opening("scripted", json!({ "type": "text", "text": "" })),
        word: |text| delta(json!({ "type": "text_delta", "text": text })),
        closing: closing("end_turn"),
    }
}

fn use_tool(Call { id, tool, arguments }: Call) -> Response {
    let block = json!({ "type": "tool_use", "id": id, "name": tool, "input": {} });
    let input = delta(json!({ "type": "input_json_delta", "partial_json": arguments.to_string() }));
    event_stream(stream::iter([opening(&id, block), vec![input], closing("tool_use")].concat()))
}

fn opening(id: &str, block: Value) -> Vec<Value> {
    let message = json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "content": [],
        "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": 1 },
    });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
    ]
}

fn delta(delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": 0, "delta": delta })
}

fn closing(reason: &str) -> Vec<Value> {
    let usage = json!({ "output_tokens": OUTPUT_TOKENS });
    vec![
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

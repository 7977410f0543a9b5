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
    Events { opening: vec![opening("scripted"), text_start()], word, closing: closing(0, "end_turn") }
}

fn use_tool(Call { id, words, tool, arguments }: Call) -> Response {
    let mut events = vec![opening(&id)];
    events.extend(words.iter().flat_map(|words| [text_start(), word(words), block_stop(0)]));
    let index = usize::from(words.is_some());
    events.push(block_start(index, json!({ "type": "tool_use", "id": id, "name": tool, "input": {} })));
    events.push(delta(index, json!({ "type": "input_json_delta", "partial_json": arguments.to_string() })));
    event_stream(stream::iter([events, closing(index, "tool_use")].concat()))
}

fn opening(id: &str) -> Value {
    let message = json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "content": [],
        "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": 1 },
    });
    json!({ "type": "message_start", "message": message })
}

fn text_start() -> Value {
    block_start(0, json!({ "type": "text", "text": "" }))
}

fn word(text: &str) -> Value {
    delta(0, json!({ "type": "text_delta", "text": text }))
}

fn block_start(index: usize, block: Value) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": block })
}

fn delta(index: usize, delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": delta })
}

fn block_stop(index: usize) -> Value {
    json!({ "type": "content_block_stop", "index": index })
}

fn closing(last_block: usize, reason: &str) -> Vec<Value> {
    let usage = json!({ "output_tokens": OUTPUT_TOKENS });
    vec![
        block_stop(last_block),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

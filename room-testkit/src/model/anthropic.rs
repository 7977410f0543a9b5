//! Answers in the dialect of Anthropic's Messages API.

use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::{Answer, Events, INPUT_TOKENS, OUTPUT_TOKENS, refusal};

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
    }
}

fn error(status: u16, kind: &str, message: &str) -> Response {
    refusal(status, json!({ "type": "error", "error": { "type": kind, "message": message } }))
}

fn events() -> Events {
    let message = json!({
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "content": [],
        "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": 1 },
    });
    let usage = json!({ "output_tokens": OUTPUT_TOKENS });
    Events {
        opening: vec![
            json!({ "type": "message_start", "message": message }),
            json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
        ],
        word: |text| json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } }),
        closing: vec![
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": usage }),
            json!({ "type": "message_stop" }),
        ],
    }
}

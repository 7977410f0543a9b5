//! Answers in the dialect of OpenAI's Responses API.

use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};

use super::tool::Call;
use super::{Answer, Events, INPUT_TOKENS, OUTPUT_TOKENS, event_stream, refusal};

pub(super) fn respond(answer: Answer) -> Response {
    let error = |status, error: Value| refusal(status, json!({ "error": error }));
    match answer {
        Answer::Text { text, pause } => events(&text).stream(&text, Some(pause)),
        Answer::Stall(text) => events(&text).stream(&text, None),
        Answer::Unauthorized => {
            error(401, json!({ "code": "invalid_api_key", "message": "Incorrect API key" }))
        }
        Answer::OutOfQuota { resets_at } => {
            let headers = [
                ("x-codex-primary-used-percent", "100".into()),
                ("x-codex-primary-window-minutes", "300".into()),
                ("x-codex-primary-reset-at", resets_at.to_string()),
            ];
            (headers, error(429, json!({ "type": "usage_limit_reached", "resets_at": resets_at })))
                .into_response()
        }
        Answer::PromptTooLong => {
            let error = json!({ "code": "context_length_exceeded", "message": "The input exceeds the context window" });
            event_stream(stream::iter([json!({ "type": "response.failed", "response": { "error": error } })]))
        }
        Answer::Error { status, message } => error(status, json!({ "message": message })),
        call => use_tool(Call::of(call, "")),
    }
}

fn events(text: &str) -> Events {
    let item =
        |content| json!({ "id": "msg_scripted", "type": "message", "role": "assistant", "content": content });
    Events {
        opening: vec![created(), json!({ "type": "response.output_item.added", "item": item(json!([])) })],
        word: |text| json!({ "type": "response.output_text.delta", "item_id": "msg_scripted", "delta": text }),
        closing: closing(item(json!([{ "type": "output_text", "text": text }]))),
    }
}

fn use_tool(Call { id, words, tool, arguments }: Call) -> Response {
    let item =
        json!({ "type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string() });
    let before = words.map_or(vec![created()], |words| {
        let Events { opening, word, closing } = events(&words);
        [opening, vec![word(&words), closing[0].clone()]].concat()
    });
    event_stream(stream::iter([before, closing(item)].concat()))
}

fn created() -> Value {
    json!({ "type": "response.created", "response": { "id": "resp_scripted" } })
}

fn closing(item: Value) -> Vec<Value> {
    let total = INPUT_TOKENS + OUTPUT_TOKENS;
    let usage =
        json!({ "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": total });
    vec![
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": "resp_scripted", "usage": usage } }),
    ]
}

//! Passes on the text and usage of a turn, which may take many model calls.

use room_core::budget::{Usage, Usd};
use room_core::port::Progress;
use serde_json::Value;

#[derive(Default)]
pub(super) struct Relay {
    earlier: Usage,
    current: Usage,
    cost_usd: Option<Usd>,
    has_spoken: bool,
}

impl Relay {
    pub(super) fn event(&mut self, event: &Value, progress: &mut dyn Progress) {
        if event["type"] == "message_start" {
            self.earlier = self.earlier + self.current;
            self.current = tokens(&event["message"]["usage"]);
            self.report(progress);
        } else if calls_a_tool(event) {
            self.current.output_tokens = tokens(&event["usage"]).output_tokens;
            self.report(progress);
        } else if event["content_block"]["type"] == "text" && self.has_spoken {
            progress.text("\n\n");
        } else if let Some(text) = event["delta"]["text"].as_str() {
            self.has_spoken = true;
            progress.text(text);
        }
    }

    /// Takes the answer to `get_usage`.
    pub(super) fn price(&mut self, answer: &Value, progress: &mut dyn Progress) {
        if let Some(cost) = cost(&answer["session"]) {
            self.cost_usd = Some(cost);
            self.report(progress);
        }
    }

    fn report(&self, progress: &mut dyn Progress) {
        progress.usage(Usage { cost_usd: self.cost_usd, ..self.earlier + self.current });
    }
}

/// Whether this ends a model call that is not the turn's last.
pub(super) fn calls_a_tool(event: &Value) -> bool {
    event["delta"]["stop_reason"] == "tool_use"
}

/// The usage in a turn's `result`.
pub(super) fn total(result: &Value) -> Usage {
    Usage { cost_usd: cost(result), ..tokens(&result["usage"]) }
}

fn cost(holder: &Value) -> Option<Usd> {
    Usd::try_from(holder["total_cost_usd"].as_f64()?).ok()
}

fn tokens(usage: &Value) -> Usage {
    let count = |name| usage[name].as_u64().unwrap_or_default();
    let read = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let input_tokens = read.into_iter().map(count).fold(0, u64::saturating_add);
    Usage { input_tokens, output_tokens: count("output_tokens"), cost_usd: None }
}

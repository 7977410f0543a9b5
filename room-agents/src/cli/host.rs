//! The room's side of a turn.

use async_trait::async_trait;
use room_core::budget::Usage;
use room_core::port::Progress;
use serde_json::Value;

use crate::transcript::Transcript;

/// What the model is told of a tool call, whether or not it worked.
pub(crate) type Outcome = Result<String, String>;

/// Hears a turn, and serves its tool calls.
#[async_trait]
pub trait Host: Progress {
    async fn serve(&mut self, tool: &str, _arguments: &Value) -> Outcome {
        Err(format!("There is no tool `{tool}`."))
    }
}

impl Host for () {}

/// Passes streamed text through a transcript.
pub(super) struct Filter<'a> {
    pub(super) transcript: Transcript<'a>,
    pub(super) host: &'a mut dyn Host,
}

impl Progress for Filter<'_> {
    fn text(&mut self, piece: &str) {
        if let Some(shown) = self.transcript.push(piece) {
            self.host.text(shown);
        }
    }

    fn usage(&mut self, so_far: Usage) {
        self.host.usage(so_far);
    }
}

#[async_trait]
impl Host for Filter<'_> {
    async fn serve(&mut self, tool: &str, arguments: &Value) -> Outcome {
        self.host.serve(tool, arguments).await
    }
}

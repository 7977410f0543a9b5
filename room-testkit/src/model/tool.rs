//! Tool calls, in the words of the tools that the room gives a coding model.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::Answer;

pub(super) struct Call {
    /// No two are alike: a CLI merges messages, and drops calls, that share one.
    pub(super) id: String,
    /// What the model says first.
    pub(super) words: Option<String>,
    pub(super) tool: String,
    pub(super) arguments: Value,
}

impl Call {
    /// The call that `answer` makes, for a CLI that puts `prefix` before the room's tools.
    pub(super) fn of(answer: Answer, prefix: &str) -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let rooms = |name: &str| format!("{prefix}{name}");
        let (tool, arguments) = match answer {
            Answer::Shell(command) => (rooms("shell"), json!({ "command": command })),
            Answer::ShellWithNetwork(command) => {
                (rooms("shell"), json!({ "command": command, "network": true }))
            }
            Answer::Read(path) => (rooms("read"), json!({ "path": path })),
            Answer::Write { path, text } => (rooms("write"), json!({ "path": path, "content": text })),
            Answer::Edit { path, old, new } => {
                (rooms("edit"), json!({ "path": path, "old_string": old, "new_string": new }))
            }
            Answer::Call { tool, arguments } => (tool, arguments),
            Answer::Saying(words, call) => return Self { words: Some(words), ..Self::of(*call, prefix) },
            other => panic!("{other:?} calls no tool"),
        };
        Self { id: format!("call_{}", CALLS.fetch_add(1, Ordering::Relaxed)), words: None, tool, arguments }
    }
}

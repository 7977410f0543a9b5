//! What a coding model is told of its tools.

use serde_json::{Value, json};

use super::{MAX_RESULT_BYTES, PATIENCE};

const TOOLS: &str = "You work in a private checkout of the project, and your only tools are shell, read, write and \
    edit. Use them wherever you were told of others, such as exec, exec_command or apply_patch. Paths are from the \
    checkout's root, where each command starts. No one can answer a question while you work.";

const ONLINE: &str = "Commands have the network.";

const OFFLINE: &str = "Commands have no network, beyond their own loopback. If one cannot do without, set its \
    `network`: a person is then asked, which may take long.";

/// Ends the model's instructions.
pub(crate) fn briefing(online: bool) -> String {
    format!("{TOOLS} {}", if online { ONLINE } else { OFFLINE })
}

/// Each tool's `name`, `description` and `inputSchema`, which is how both CLIs take them.
pub(crate) fn tools() -> [Value; 4] {
    let path = field("string", "From the checkout's root.");
    [
        tool(
            "shell",
            &format!(
                "Runs a shell command at the checkout's root, with no terminal and no input, and returns the last \
                 {MAX_RESULT_BYTES} bytes of its stdout and stderr. Use it to list and search files too. Only files in \
                 the checkout and package caches outlast it: not /tmp, its variables or its background processes. \
                 So start a server (on $PORT) and test it in one command."
            ),
            json!({
                "command": field("string", "The command."),
                "timeout_seconds": field("integer", &format!("{} by default.", PATIENCE.as_secs())),
                "network": field("boolean", "Asks a person to let this one command use the network."),
            }),
            &["command"],
        ),
        tool(
            "read",
            "Returns a text file, with a number and a tab before each line. A long file comes in pages.",
            json!({
                "path": path,
                "offset": field("integer", "The first line to return, from 1."),
                "limit": field("integer", "The most lines to return."),
            }),
            &["path"],
        ),
        tool(
            "write",
            "Creates or replaces a file, and creates the folders that it needs.",
            json!({ "path": path, "content": field("string", "The whole file.") }),
            &["path", "content"],
        ),
        tool(
            "edit",
            "Replaces an exact piece of a text file.",
            json!({
                "path": path,
                "old_string": field("string", "The text to replace, without line numbers. It must occur once."),
                "new_string": field("string", "What takes its place."),
                "replace_all": field("boolean", "Replaces every occurrence instead."),
            }),
            &["path", "old_string", "new_string"],
        ),
    ]
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    let schema = json!({ "type": "object", "properties": properties, "required": required });
    json!({ "name": name, "description": description, "inputSchema": schema })
}

fn field(kind: &str, description: &str) -> Value {
    json!({ "type": kind, "description": description })
}

//! Codex's list of models also says which tools each one gets, and no setting overrides that. So it is given a list
//! in which no model has any.

use std::path::{Path, PathBuf};

use room_core::port::Failure;
use room_sandbox::Program;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::sync::Mutex;

use super::home::replace_file;
use crate::cli::{Purpose, Stamp};
use crate::failure;

const MAX_CATALOG_BYTES: u64 = 32 * 1024 * 1024;

/// Remembers which build of Codex each list on disk was made from.
#[derive(Default)]
pub(super) struct Catalog {
    chat: Mutex<Option<Stamp>>,
    coding: Mutex<Option<Stamp>>,
}

impl Catalog {
    /// The path of the edited list, in `folder`. It is made again when `codex` has been updated.
    pub(super) async fn without_tools(
        &self,
        codex: &Program,
        folder: &Path,
        purpose: Purpose,
    ) -> Result<PathBuf, Failure> {
        let (file, made_from) = match purpose {
            Purpose::Chat => (folder.join("models.json"), &self.chat),
            Purpose::Coding => (folder.join("coding-models.json"), &self.coding),
        };
        let build = Some(Stamp::of([codex.path.clone()]));
        let mut made_from = made_from.lock().await;
        if *made_from != build || !file.exists() {
            let mut models = bundled(codex).await?;
            models.iter_mut().for_each(|model| disarm(model, purpose));
            replace_file(&file, &json!({ "models": models }).to_string()).map_err(failure::cannot_write)?;
            *made_from = build;
        }
        Ok(file)
    }
}

async fn bundled(codex: &Program) -> Result<Vec<Value>, Failure> {
    let listing = codex.clone().with_args(["debug", "models", "--bundled"]);
    let (mut child, pipes) = listing.spawn().map_err(failure::cannot_start)?;
    let mut printed = Vec::new();
    let read = async {
        // Whatever goes wrong here leaves a list that does not parse.
        let _ = pipes.stdout.take(MAX_CATALOG_BYTES).read_to_end(&mut printed).await;
    };
    let ((), said, _) = tokio::join!(read, failure::last_words(pipes.stderr), child.wait());
    match serde_json::from_slice::<Value>(&printed).unwrap_or_default().get_mut("models").map(Value::take) {
        Some(Value::Array(models)) if models.iter().all(Value::is_object) => Ok(models),
        _ => {
            Err(failure::quoting("Codex could not list its models (if this repeats, update it)", &said, &[]))
        }
    }
}

fn disarm(model: &mut Value, purpose: Purpose) {
    for tools in ["tool_mode", "multi_agent_version", "apply_patch_tool_type"] {
        model[tools] = Value::Null;
    }
    model["experimental_supported_tools"] = json!([]);
    model["supports_search_tool"] = json!(false);
    if purpose == Purpose::Chat {
        // Codex's own prompts go unused, and are most of what each start would have to parse.
        model["model_messages"] = Value::Null;
        model["base_instructions"] = json!("");
    }
}

//! Finds a sentence-transformers model's files, and reads how it is meant to be run.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use candle_transformers::models::bert::Config;
use serde_json::Value;

use super::{ENGLISH, hub};

pub(super) const WEIGHTS: &str = "model.safetensors";
pub(super) const TOKENIZER: &str = "tokenizer.json";
const CONFIG: &str = "config.json";

/// Errors are sentences that lack only the model's name in front.
pub(super) enum Files<'a> {
    Folder(PathBuf),
    Hub(&'a str),
}

#[derive(Debug)]
pub(super) struct Recipe {
    pub(super) config: Config,
    pub(super) pooling: Pooling,
    pub(super) max_tokens: usize,
    pub(super) lowercase: bool,
}

/// How the tokens' vectors become the text's.
#[derive(Debug, Clone, Copy)]
pub(super) enum Pooling {
    Mean,
    First,
}

impl<'a> Files<'a> {
    pub(super) fn find(name: &'a str, folder: &Path) -> Result<Self, String> {
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match name.split_once('/') {
            _ if !name.is_empty() && folder.join(name).is_dir() => Ok(Self::Folder(folder.join(name))),
            Some((owner, model)) if is_part(owner) && is_part(model) => Ok(Self::Hub(name)),
            _ => Err(format!("is neither a folder nor a whole Hugging Face name, such as {ENGLISH}.")),
        }
    }

    pub(super) fn path(&self, file: &str) -> Result<PathBuf, String> {
        match self {
            Self::Hub(name) => hub::fetch(name, file),
            Self::Folder(folder) => Some(folder.join(file)).filter(|path| path.is_file()).ok_or_else(|| {
                format!("has no {file}. A model's folder needs {CONFIG}, {TOKENIZER} and {WEIGHTS}.")
            }),
        }
    }

    /// Reads only small files, so that a model which cannot be run is refused before its weights are downloaded.
    pub(super) fn recipe(&self) -> Result<Recipe, String> {
        let config = self.json(CONFIG)?;
        if config["model_type"] != "bert" {
            return Err(unsupported(format!("the architecture {}", config["model_type"])));
        }
        let config: Config = serde_json::from_value(config)
            .map_err(|error| unsupported(format!("a {CONFIG} with {error}")))?;

        let mut pooling = "1_Pooling";
        let modules = self.optional("modules.json")?;
        for module in modules.as_array().into_iter().flatten() {
            match module["type"].as_str().and_then(|name| name.rsplit('.').next()) {
                Some("Transformer" | "Normalize") => {}
                Some("Pooling") => pooling = module["path"].as_str().unwrap_or(pooling),
                _ => return Err(unsupported(format!("the layer {}", module["type"]))),
            }
        }
        let pooling = Pooling::read(&self.optional(&format!("{pooling}/{CONFIG}"))?)?;

        let text = self.optional("sentence_bert_config.json")?;
        let most = config.max_position_embeddings;
        let max_tokens = text["max_seq_length"].as_u64().map_or(most, |length| most.min(length as usize));
        Ok(Recipe { config, pooling, max_tokens, lowercase: text["do_lower_case"] == true })
    }

    /// A folder may be a bare transformer's, which sentence-transformers too runs with mean pooling.
    fn optional(&self, file: &str) -> Result<Value, String> {
        match self {
            Self::Folder(folder) if !folder.join(file).exists() => Ok(Value::Null),
            _ => self.json(file),
        }
    }

    fn json(&self, file: &str) -> Result<Value, String> {
        let path = self.path(file)?;
        let bytes = fs::read(&path).map_err(|error| damaged(&path, error))?;
        serde_json::from_slice(&bytes).map_err(|error| damaged(&path, error))
    }
}

impl Pooling {
    fn read(config: &Value) -> Result<Self, String> {
        let flags = config.as_object().into_iter().flatten().filter(|(_, on)| **on == true);
        let flagged = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
        let modes: Vec<_> = flagged.chain(config["pooling_mode"].as_str()).collect();
        match modes[..] {
            [] if config.is_null() => Ok(Self::Mean),
            ["mean_tokens" | "mean"] => Ok(Self::Mean),
            ["cls_token" | "cls"] => Ok(Self::First),
            _ => Err(unsupported(format!("the pooling {modes:?}"))),
        }
    }
}

fn unsupported(what: String) -> String {
    format!(
        "has {what}, which Room cannot run. Choose a BERT model with mean or CLS pooling, such as {ENGLISH}."
    )
}

pub(super) fn damaged(path: &Path, cause: impl Display) -> String {
    let cause = cause.to_string();
    // candle's errors can carry a backtrace.
    let cause = cause.lines().next().unwrap_or_default();
    format!("has a file that cannot be used: {} ({cause}). Delete it, and get it again.", path.display())
}

//! Sentence models, run on this machine's processor by candle.

mod files;
mod hub;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use indicatif::{ProgressBar, ProgressStyle};
use room_core::port::Embedder;
use tokenizers::{Tokenizer, TruncationParams};

use self::files::{Files, Pooling, Recipe, TOKENIZER, WEIGHTS, damaged};
use crate::VectorCache;

const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Larger batches fall out of the processor's cache, and are slower.
const BATCH_TOKENS: usize = 512;

/// Fewer new texts than this are embedded before anyone wonders.
const LONG_INDEXING: usize = 300;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A BERT model in the layout of sentence-transformers.
pub struct SentenceModel {
    bert: BertModel,
    tokenizer: Tokenizer,
    recipe: Recipe,
    identity: String,
}

impl SentenceModel {
    /// `name` is a folder, from `folder` on, or else a name on Hugging Face. What is not in its cache is downloaded,
    /// with progress on stderr. It blocks, and its error is a whole sentence.
    pub fn load(name: &str, folder: &Path) -> Result<Self, String> {
        let model = Files::find(name, folder).and_then(|files| Self::read(&files));
        model.map_err(|problem| format!("the model `{name}` {problem}"))
    }

    fn read(files: &Files) -> Result<Self, String> {
        let recipe = files.recipe()?;
        let (words, weights) = (files.path(TOKENIZER)?, files.path(WEIGHTS)?);
        let tokenizer = read_tokenizer(&words, &recipe).map_err(|error| damaged(&words, error))?;
        let bert = read_bert(&weights, &recipe).map_err(|error| damaged(&weights, error))?;
        // A digest of the weights would add a second to each start.
        let state = |path: &Path| path.metadata().map(|data| (data.len(), data.modified().ok())).ok();
        let identity =
            format!("{recipe:?} {:?}", [&words, &weights].map(|it| (it.canonicalize().ok(), state(it))));
        Ok(Self { bert, tokenizer, recipe, identity })
    }

    /// This model for one index, whose vectors are kept in the file `path`. A long indexing shows on stderr.
    pub fn cached_in(self: Arc<Self>, path: PathBuf) -> VectorCache {
        let bar = progress_bar("{pos}/{len}");
        let progress = move |done: usize, all: usize| match done {
            _ if all < LONG_INDEXING => {}
            0 => {
                eprintln!("Indexing {all} new texts by meaning. The result is kept for next time.");
                bar.set_length(all as u64);
                bar.reset();
            }
            _ if done < all => bar.set_position(done as u64),
            _ => bar.finish_and_clear(),
        };
        VectorCache { model: self.identity.clone(), embedder: self, path, progress: Box::new(progress) }
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        let mut tokens = Vec::new();
        for (at, text) in texts.iter().map(|text| text.trim()).enumerate() {
            let text = if self.recipe.lowercase { text.to_lowercase() } else { text.into() };
            tokens.push((at, self.tokenizer.encode_fast(text, true)?.get_ids().to_vec()));
        }
        // A batch holds texts of one length, so nothing is spent on padding, and nothing needs a mask.
        tokens.sort_by_key(|(_, ids)| ids.len());
        let alike = tokens.chunk_by(|a, b| a.1.len() == b.1.len());
        let mut vectors = vec![Vec::new(); texts.len()];
        for batch in alike.flat_map(|alike| alike.chunks(BATCH_TOKENS.div_ceil(alike[0].1.len().max(1)))) {
            let ids =
                Tensor::new(batch.iter().map(|(_, ids)| ids.clone()).collect::<Vec<_>>(), &Device::Cpu)?;
            let states = self.bert.forward(&ids, &ids.zeros_like()?, None)?;
            let pooled = match self.recipe.pooling {
                Pooling::Mean => states.mean(1)?,
                Pooling::First => states.i((.., 0))?,
            };
            let unit = pooled.broadcast_div(&pooled.sqr()?.sum_keepdim(1)?.sqrt()?)?;
            batch.iter().zip(unit.to_vec2()?).for_each(|((at, _), vector)| vectors[*at] = vector);
        }
        Ok(vectors)
    }
}

impl Embedder for SentenceModel {
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        let failed =
            |error| format!("The sentence model failed ({error}). Check that its files belong together.");
        // A search goes on by words alone, so only the log would tell.
        self.embed(texts).map_err(failed).inspect_err(|problem| tracing::warn!("{problem}"))
    }

    fn query(&self, text: &str) -> Result<Vec<f32>, String> {
        Ok(self.documents(&[text])?.concat())
    }
}

fn progress_bar(count: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("[{{wide_bar}}] {count} ({{eta}})"));
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}

fn read_tokenizer(path: &Path, recipe: &Recipe) -> Result<Tokenizer, Failure> {
    let mut tokenizer: Tokenizer = fs::read_to_string(path)?.parse()?;
    let truncation = TruncationParams { max_length: recipe.max_tokens, ..TruncationParams::default() };
    tokenizer.with_padding(None).with_truncation(Some(truncation))?;
    Ok(tokenizer)
}

fn read_bert(path: &Path, recipe: &Recipe) -> Result<BertModel, Failure> {
    let weights = VarBuilder::from_buffered_safetensors(fs::read(path)?, DType::F32, &Device::Cpu)?;
    Ok(BertModel::load(weights, &recipe.config)?)
}

//! Files from Hugging Face, through the cache and the variables that its other clients use too.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError};
use indicatif::{HumanBytes, ProgressBar};

use super::files::{TOKENIZER, WEIGHTS};
use super::progress_bar;

/// For a file of a few lines. The client itself would wait for ever on a network that drops what is sent.
const PATIENCE: Duration = Duration::from_secs(30);

/// Uses the network only if the file is not in the cache.
pub(super) fn fetch(model: &str, file: &str) -> Result<PathBuf, String> {
    let download = async {
        let (owner, name) = hf_hub::split_id(model);
        let repository = HFClient::builder().retry_max_attempts(2).build()?.model(owner, name);
        let request = || repository.download_file().filename(file);
        if let Ok(path) = request().local_files_only(true).send().await {
            return Ok(path);
        }
        if [WEIGHTS, TOKENIZER].contains(&file) {
            let bar = progress_bar("{bytes}/{total_bytes}");
            request().progress(Progress::new(Shown { what: format!("{model}/{file}"), bar })).send().await
        } else {
            tokio::time::timeout(PATIENCE, request().send()).await.map_err(io::Error::from)?
        }
    };
    // On a thread of its own, because the caller's may be running a runtime already.
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(download);
    let outcome = std::thread::scope(|scope| scope.spawn(run).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|error| explain(file, &error))
}

struct Shown {
    what: String,
    bar: ProgressBar,
}

impl ProgressHandler for Shown {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => {
                // A bar is drawn only on a terminal, and a log should tell of the wait too.
                eprintln!("Downloading {} ({})", self.what, HumanBytes(*total_bytes));
                self.bar.set_length(*total_bytes);
            }
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.bar.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.bar.set_position(*bytes_completed)
            }
            DownloadEvent::Complete => self.bar.finish_and_clear(),
        }
    }
}

fn explain(file: &str, error: &HFError) -> String {
    let first: &dyn Error = error;
    let cause = std::iter::successors(Some(first), |error| (*error).source()).last().unwrap_or(first);
    match error {
        // Hugging Face answers for a name that does not exist as it does for a private one.
        HFError::AuthRequired { .. }
        | HFError::Forbidden { .. }
        | HFError::RepoNotFound { .. }
        | HFError::EntryNotFound { .. } => format!(
            "is not a folder, and Hugging Face gives no {file} under that name. Check the name, and that it is a \
            sentence-transformers model. A private one needs HF_TOKEN."
        ),
        HFError::CacheLockTimeout { .. } => {
            "is being downloaded by another program. Try again after it.".into()
        }
        HFError::Io(error) if error.kind() != ErrorKind::TimedOut => {
            format!("could not be saved ({cause}). Check the disk, or set HF_HOME to another folder.")
        }
        _ => format!(
            "could not be downloaded ({cause}). Check the network and any HF_ENDPOINT, or name a folder that holds it."
        ),
    }
}

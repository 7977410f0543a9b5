use room_core::port::Failure;
use room_sandbox::{Child, Pipes, Program, Stdout};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::failure;

/// Far more than the longest reply that a model can write. Longer lines are skipped, never held.
const MAX_LINE_BYTES: u64 = 8 * 1024 * 1024;

/// A process that speaks JSON, one value a line. Dropping it kills the process and removes its scratch folder.
pub(crate) struct Wire {
    /// What the process knows and the conversation must not learn.
    pub(crate) secrets: Vec<String>,
    outgoing: mpsc::UnboundedSender<String>,
    incoming: BufReader<Stdout>,
    /// Taken when stdout closes.
    last_words: Option<AbortOnDropHandle<String>>,
    child: Option<Child>,
    /// Last, so that the process is killed before its folder goes.
    _scratch: TempDir,
}

impl Wire {
    pub(crate) fn open(program: &Program, scratch: TempDir, secrets: Vec<String>) -> Result<Self, Failure> {
        let (child, Pipes { mut stdin, stdout, stderr }) = program.spawn().map_err(failure::cannot_start)?;
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        // Written apart from the reading, so that two full pipes cannot deadlock.
        tokio::spawn(async move {
            while let Some(line) = queue.recv().await
                && stdin.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let last_words = Some(AbortOnDropHandle::new(tokio::spawn(failure::last_words(stderr))));
        let incoming = BufReader::new(stdout);
        Ok(Self { secrets, outgoing, incoming, last_words, child: Some(child), _scratch: scratch })
    }

    /// Queues a message. If the process has died, the next `receive` says so.
    pub(crate) fn send(&self, message: &Value) {
        let _ = self.outgoing.send(format!("{message}\n"));
    }

    /// The next JSON line. Anything else that the process prints is skipped.
    pub(crate) async fn receive(&mut self) -> Result<Value, Failure> {
        let mut line = Vec::new();
        let mut overlong = false;
        loop {
            line.clear();
            let read = (&mut self.incoming).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await;
            if !read.is_ok_and(|bytes| bytes > 0) {
                return Err(self.close().await);
            }
            let whole = !overlong;
            overlong = !line.ends_with(b"\n") && line.len() as u64 == MAX_LINE_BYTES;
            if whole
                && !overlong
                && let Ok(message) = serde_json::from_slice(&line)
            {
                return Ok(message);
            }
        }
    }

    /// Whether `receive` found the process gone.
    pub(crate) fn has_closed(&self) -> bool {
        self.child.is_none()
    }

    /// A failure that quotes what the process `said`, as far as that is safe.
    pub(crate) fn failure(&self, summary: &str, said: &Value) -> Failure {
        failure::quoting(summary, said.as_str().unwrap_or_default(), &self.secrets)
    }

    async fn close(&mut self) -> Failure {
        // Killing what is left of it closes stderr.
        self.child = None;
        let said = match self.last_words.take() {
            Some(last_words) => last_words.await.unwrap_or_default(),
            None => String::new(),
        };
        self.failure("its program stopped unexpectedly (if this repeats, update it)", &said.into())
    }
}

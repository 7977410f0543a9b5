//! The routes that carry commits. A commit's id goes into the path, so it must be one that git gave or checked.

use std::time::Duration;

use reqwest::{Method, Response, header};
use room_core::api::{Branch, Held, Pushed};
use room_core::port::Commit;

use super::{Client, ClientError, LONG_TIMEOUT};

/// In place of the usual limit, which would cut a large transfer on a slow link.
const TRANSFER_TIMEOUT: Duration = Duration::from_hours(6);
const SILENCE: Duration = Duration::from_secs(60);

/// A git pack on its way from the room.
pub struct Download {
    answer: Response,
    lost: ClientError,
}

impl Download {
    /// In bytes. A proxy may have left it out.
    pub fn size(&self) -> Option<u64> {
        self.answer.content_length()
    }

    /// `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<impl AsRef<[u8]> + use<>>, ClientError> {
        let chunk = tokio::time::timeout(SILENCE, self.answer.chunk()).await;
        chunk.ok().and_then(Result::ok).ok_or_else(|| self.lost.clone())
    }
}

impl Client {
    pub async fn branch(&self, held: &Held) -> Result<Branch, ClientError> {
        self.call(self.request(Method::POST, "git/branch").json(held).timeout(LONG_TIMEOUT)).await
    }

    /// What a clone lacks of `tip`.
    pub async fn pull(&self, tip: &Commit, held: &Held) -> Result<Download, ClientError> {
        let request = self.request(Method::POST, &format!("git/pull/{tip}")).json(held);
        let answer =
            tokio::time::timeout(2 * LONG_TIMEOUT, self.send(request.timeout(TRANSFER_TIMEOUT))).await;
        Ok(Download { answer: answer.map_err(|_| self.unreachable())??, lost: self.unreachable() })
    }

    /// Safe to repeat. `pack` has `size` bytes left to read.
    pub async fn push(&self, head: &Commit, pack: std::fs::File, size: u64) -> Result<Pushed, ClientError> {
        let request = self.request(Method::POST, &format!("git/push/{head}")).timeout(TRANSFER_TIMEOUT);
        self.call(request.header(header::CONTENT_LENGTH, size).body(tokio::fs::File::from_std(pack))).await
    }
}

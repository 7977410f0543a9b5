//! A subscription that outlasts its connections.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use room_core::Seq;
use room_core::api::{Frame, Presence, Request};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;

use super::{Client, ClientError};

/// A socket that is quiet for this long is pinged, and given up if it stays so for as long again.
const QUIET: Duration = Duration::from_secs(4);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub enum Heard {
    /// A socket is open. Replies under way come again, from their start.
    Connected,
    /// Events come once each, in order.
    Frame(Frame),
    /// A socket closed, or an attempt failed. The next attempt follows, unless the error [`ClientError::is_final`].
    Lost(ClientError),
}

/// Dropping it closes the socket.
pub struct Feed {
    heard: mpsc::Receiver<Heard>,
    presence: watch::Sender<Option<Presence>>,
    _task: JoinSet<Option<()>>,
}

impl Feed {
    /// Follows a room from `after`. `find` is asked before each attempt, since a room may come back on another port.
    pub fn new(after: Seq, find: impl Fn() -> Result<Client, ClientError> + Send + 'static) -> Self {
        let ((hearer, heard), (presence, told)) = (mpsc::channel(1024), watch::channel(None));
        let mut task = JoinSet::new();
        task.spawn(Line { after, hearer, told }.keep(find));
        Self { heard, presence, _task: task }
    }

    /// Safe to cancel. `None` comes only after a final error.
    pub async fn next(&mut self) -> Option<Heard> {
        self.heard.recv().await
    }

    /// What has come already, if anything.
    pub fn ready(&mut self) -> Option<Heard> {
        self.heard.try_recv().ok()
    }

    /// Until this is first called, the room does not count the person as here.
    pub fn announce(&self, presence: Presence) {
        self.presence.send_if_modified(|last| last.replace(presence.clone()) != Some(presence));
    }
}

struct Line {
    after: Seq,
    hearer: mpsc::Sender<Heard>,
    told: watch::Receiver<Option<Presence>>,
}

impl Line {
    async fn keep(mut self, find: impl Fn() -> Result<Client, ClientError>) -> Option<()> {
        let mut wait = FIRST_RETRY;
        loop {
            let began = Instant::now();
            let error = match find() {
                Ok(client) => self.carry(&client).await.err().unwrap_or_else(|| client.unreachable()),
                Err(error) => error,
            };
            if began.elapsed() > QUIET {
                wait = FIRST_RETRY;
            }
            let is_final = error.is_final();
            self.hearer.send(Heard::Lost(error)).await.ok().filter(|()| !is_final)?;
            sleep(wait).await;
            wait = LAST_RETRY.min(2 * wait);
        }
    }

    /// Fails if no socket opens, and otherwise ends with it.
    async fn carry(&mut self, client: &Client) -> Result<(), ClientError> {
        let mut socket = client.socket(self.after).await?;
        let _ = self.hearer.send(Heard::Connected).await;
        self.told.mark_changed();
        let (mut quiet, mut is_pinged) = (Box::pin(sleep(QUIET)), false);
        loop {
            let outgoing = tokio::select! {
                // A program that was suspended finds its timer over, and the room's answer waiting.
                biased;
                Ok(()) = self.told.changed() => match self.told.borrow_and_update().clone() {
                    Some(presence) => Message::text(serde_json::json!(Request::Presence(presence)).to_string()),
                    None => continue,
                },
                incoming = socket.next() => {
                    let Some(Ok(message)) = incoming else { return Ok(()) };
                    if let Some(frame) = super::frame(message) {
                        if let Frame::Event(event) = &frame {
                            self.after = event.seq;
                        }
                        let _ = self.hearer.send(Heard::Frame(frame)).await;
                    }
                    is_pinged = false;
                    quiet.set(sleep(QUIET));
                    continue;
                }
                () = &mut quiet => {
                    if std::mem::replace(&mut is_pinged, true) {
                        return Ok(());
                    }
                    quiet.set(sleep(QUIET));
                    Message::Ping(Default::default())
                }
            };
            if !matches!(timeout(QUIET, socket.send(outgoing)).await, Ok(Ok(()))) {
                return Ok(());
            }
        }
    }
}

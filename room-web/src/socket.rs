//! Carries a subscription over a WebSocket, and takes posts and presence from it.

use std::pin::pin;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, SinkExt, Stream, StreamExt};
use room_core::api::{Request, Signal};
use room_core::{Refusal, Seq};
use room_runtime::{Seat, Updates};
use tokio::time::{Instant, interval_at, sleep_until, timeout};

use crate::MAX_REQUEST_BYTES;
use crate::error::Problem;

/// A client that takes nothing for this long is dropped. It can come back with `after`.
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
/// Finds peers that vanished, and keeps proxies from closing a quiet socket.
const PING_EVERY: Duration = Duration::from_secs(30);
/// The whole team hears each change of a presence, so quicker ones are joined.
const PRESENCE_EVERY: Duration = Duration::from_millis(250);
/// Past this many unanswered posts the socket is not read, which slows the sender down.
const MAX_POSTS_IN_FLIGHT: usize = 128;

/// `encode` turns updates into text frames.
pub(crate) fn open(
    upgrade: WebSocketUpgrade,
    seat: Seat,
    after: Option<Seq>,
    encode: impl FnMut(Updates) -> Vec<Bytes> + Send + 'static,
) -> Result<Response, Problem> {
    // Before the handshake ends, so that "from now" misses nothing that the client does next.
    let frames = seat.subscribe(after)?.map(encode);
    Ok(serve(upgrade, seat, frames))
}

/// Sends text frames until they end.
pub(crate) fn serve(
    upgrade: WebSocketUpgrade,
    seat: Seat,
    frames: impl Stream<Item = Vec<Bytes>> + Send + 'static,
) -> Response {
    let upgrade =
        upgrade.read_buffer_size(4096).max_frame_size(MAX_REQUEST_BYTES).max_message_size(MAX_REQUEST_BYTES);
    upgrade.on_upgrade(async |mut socket| {
        if let Some(farewell) = carry(&mut socket, seat, frames).await {
            send(&mut socket, farewell.into_iter().chain([Message::Close(None)])).await;
        }
    })
}

/// Gives the last words for a client that is still listening.
async fn carry(
    socket: &mut WebSocket,
    seat: Seat,
    frames: impl Stream<Item = Vec<Bytes>>,
) -> Option<Vec<Message>> {
    let mut frames = pin!(frames);
    let mut answers = FuturesOrdered::new();
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    let (mut attendance, mut presence, mut next_presence) = (seat.attend(), None, Instant::now());
    loop {
        let outgoing: Vec<Message> = tokio::select! {
            frames = frames.next() => match frames {
                Some(frames) => frames.into_iter().filter_map(|it| it.try_into().ok()).map(Message::Text).collect(),
                None => return Some(Vec::new()),
            },
            Some(first) = answers.next() => {
                let ready = std::iter::from_fn(|| answers.next().now_or_never().flatten());
                [first].into_iter().chain(ready).collect()
            }
            incoming = socket.recv(), if answers.len() < MAX_POSTS_IN_FLIGHT => match incoming? {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                    match read(&message.into_data()) {
                        Ok(Request::Presence(said)) => presence = Some(said),
                        Ok(Request::Post { conversation, message }) => {
                            answers.push_back(answer(message.key.clone(), Ok(seat.post(&conversation, message))));
                        }
                        Err((key, problem)) => answers.push_back(answer(key, Err(problem))),
                    }
                    continue;
                }
                Ok(_) => continue,
                Err(error) => {
                    let error = format!("The frame could not be read ({error}). {}", Refusal::TooLong);
                    return Some(vec![frame(&Signal::Error { key: None, error })]);
                }
            },
            () = sleep_until(next_presence), if presence.is_some() => {
                attendance.set(presence.take()?);
                next_presence = Instant::now() + PRESENCE_EVERY;
                continue;
            }
            _ = pings.tick() => vec![Message::Ping(Bytes::new())],
        };
        send(socket, outgoing).await?;
    }
}

/// A frame that cannot be read may still have a key to answer with.
fn read(json: &[u8]) -> Result<Request, (Option<String>, Problem)> {
    serde_json::from_slice(json).map_err(|error| {
        let frame: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
        (frame["key"].as_str().map(Into::into), error.into())
    })
}

async fn answer(
    key: Option<String>,
    posted: Result<impl Future<Output = Result<Seq, room_runtime::Error>>, Problem>,
) -> Message {
    frame(&match async { Ok::<_, Problem>(posted?.await?) }.await {
        Ok(stored) => Signal::Ack { key, stored },
        Err(problem) => Signal::Error { key, error: problem.message },
    })
}

fn frame(signal: &Signal) -> Message {
    Message::text(serde_json::to_string(signal).expect("the API's types have only string keys"))
}

/// Many frames go out in one write. `None` means that the client is gone, or too slow.
async fn send(socket: &mut WebSocket, messages: impl IntoIterator<Item = Message>) -> Option<()> {
    for message in messages {
        timeout(SEND_TIMEOUT, socket.feed(message)).await.ok()?.ok()?;
    }
    timeout(SEND_TIMEOUT, socket.flush()).await.ok()?.ok()
}

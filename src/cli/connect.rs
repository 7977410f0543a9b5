//! How a client command finds its room, and stays with it.

use std::env;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use room_core::Seq;
use room_core::api::Frame;
use room_tui::{Client, ClientError, Feed, Heard, Membership};

use crate::folder::Folder;

/// How long a lost room is waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// The room that the environment names, or else this folder's own, or else one that was joined.
pub fn connect() -> Result<Client> {
    // An empty token is a script's mistake, and must not quietly become the owner's.
    let (token, here) = (env::var("ROOM_TOKEN").ok(), env::current_dir()?);
    let (url, token) = match (env::var("ROOM_URL").ok().filter(|url| !url.is_empty()), token) {
        (Some(url), Some(token)) => (url, token),
        (asked, token) => {
            let folder = Folder::around(&here);
            let running = folder.as_ref().and_then(Folder::url);
            // The owner's token goes to the owner's room alone.
            if asked.is_some_and(|asked| Some(asked.trim_end_matches('/')) != running.as_deref()) {
                bail!(
                    "ROOM_URL is set, so ROOM_TOKEN must be too. Get one with `room token NAME --role ROLE`."
                );
            }
            // What is meant for a room of one's own that has stopped must not go to someone else's.
            let own = folder.as_ref().filter(|folder| folder.token().is_some());
            let joined = match own {
                Some(own) => Membership::joined_in(&here, own.path()),
                None => Membership::around(&here),
            };
            if let Some(membership) = joined.filter(|_| running.is_none() && token.is_none()) {
                return Ok(membership.client()?);
            }
            running.zip(token.or_else(|| folder?.token())).context(
                "No room is running in this folder. Start one with `room`, join one with `room join`, or set ROOM_URL \
                 and ROOM_TOKEN.",
            )?
        }
    };
    Ok(Client::new(&url, &token)?)
}

/// Hands over every frame after `after` until told to stop, through restarts of the room.
pub async fn follow(after: Seq, mut take: impl FnMut(Frame) -> Result<ControlFlow<()>>) -> Result<()> {
    let mut feed = Feed::new(after, || connect().map_err(|error| ClientError::Later(error.to_string())));
    let mut lost = None;
    while let Some(heard) = feed.next().await {
        match heard {
            Heard::Connected => lost = None,
            Heard::Frame(frame) => {
                if take(frame)?.is_break() {
                    break;
                }
            }
            Heard::Lost(error) => {
                ensure!(
                    !error.is_final() && lost.get_or_insert_with(Instant::now).elapsed() < PATIENCE,
                    error
                );
            }
        }
    }
    Ok(())
}

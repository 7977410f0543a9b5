//! How a client command finds its room, and stays with it.

use std::env;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use room_core::Seq;
use room_core::api::Frame;
use room_tui::{Client, ClientError, Feed, Heard, Membership};

use crate::folder::Folder;

/// How long a lost room is waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// Chosen once, so that a command which outlasts its room does not go on in another.
static TARGET: OnceLock<Target> = OnceLock::new();

const NO_ROOM: &str = "No room is running in this folder. Start one with `room`, join one with `room join`, or set ROOM_URL and ROOM_TOKEN.";

enum Target {
    Named {
        url: String,
        token: String,
    },
    /// With the token to use in place of the owner's.
    Own(Folder, Option<String>),
    Joined(Membership),
}

pub fn connect() -> Result<Client> {
    target(false)?.client()
}

/// For a command that sends nothing of the user's. A clone's `room.toml` does not make it a room of their own.
pub fn connect_to_read() -> Result<Client> {
    target(true)?.client()
}

/// Has later commands in this folder use the room that this one did.
pub fn keep_to_room() -> Result<()> {
    if let Target::Joined(membership) = target(false)? {
        membership.clone().save()?;
    }
    Ok(())
}

fn target(may_guess: bool) -> Result<&'static Target> {
    let chosen = || Target::choose(may_guess).map(|target| TARGET.get_or_init(|| target));
    TARGET.get().map_or_else(chosen, Ok)
}

impl Target {
    /// The room that the environment names, or else that of the nearest folder which has one, or else the only one
    /// joined. What is meant for a room of one's own that is not running must not go to someone else's.
    fn choose(may_guess: bool) -> Result<Self> {
        // An empty token is a script's mistake, and must not quietly become the owner's.
        let (url, token) =
            (env::var("ROOM_URL").ok().filter(|url| !url.is_empty()), env::var("ROOM_TOKEN").ok());
        if let (Some(url), Some(token)) = (url.clone(), token.clone()) {
            return Ok(Self::Named { url, token });
        }
        let here = env::current_dir()?;
        let own = Folder::around(&here);
        let running = own.as_ref().and_then(Folder::url);
        // The owner's token goes to the owner's room alone.
        if url.as_ref().is_some_and(|url| Some(url.trim_end_matches('/')) != running.as_deref()) {
            bail!("ROOM_URL is set, so ROOM_TOKEN must be too. Get one with `room token NAME --role ROLE`.");
        }
        let nearest = Membership::nearest(&here).filter(|_| url.is_none() && token.is_none());
        let joined = match own.as_ref().filter(|own| !may_guess || own.token().is_some()) {
            Some(own) => nearest
                .filter(|(_, from)| {
                    from.starts_with(own.path()) && (*from != own.path() || running.is_none())
                })
                .map(|(membership, _)| membership),
            None => {
                nearest.map(|(membership, _)| membership).or(Membership::only().filter(|_| token.is_none()))
            }
        };
        joined.map(Self::Joined).or(own.map(|own| Self::Own(own, token))).context(NO_ROOM)
    }

    fn client(&self) -> Result<Client> {
        Ok(match self {
            Self::Named { url, token } => Client::new(url, token)?,
            Self::Own(folder, token) => {
                let (url, token) =
                    folder.url().zip(token.clone().or_else(|| folder.token())).context(NO_ROOM)?;
                Client::new(&url, &token)?
            }
            Self::Joined(membership) => membership.client()?,
        })
    }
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

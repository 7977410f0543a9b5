//! Runs a room with its server, its bot and its tunnel, inside this process.

use std::fs::File;

use room_core::access::CredentialKind;
use room_core::port::Failure;
use room_core::{ParticipantId, Settings};
use room_runtime::RoomHandle;
use room_telegram::Bot;
use room_web::{Server, Site};
use tokio::sync::mpsc;

use crate::reach::{Beacon, Exposure, Tunnel};
use crate::{Builder, Error};

/// Sentences for the host. They may quote other programs, so they are made harmless where they are shown.
pub(crate) type News = mpsc::UnboundedSender<String>;

/// A room that has started.
pub(crate) struct Hosted {
    pub room: RoomHandle,
    pub site: Site,
    /// The host's, for a client of `site.local_url()`.
    pub token: String,
    pub has_bot: bool,
}

/// Connections wait until this runs.
pub(crate) struct Serving {
    room: RoomHandle,
    server: Server,
    bot: Option<Bot>,
    tunnel: Option<Tunnel>,
    news: News,
    _announced: File,
}

/// Prints nothing, and takes no signals. It may be slow: a model may be downloaded, and a tunnel is waited for.
pub(crate) async fn start(
    builder: Builder,
    exposure: &Exposure,
    news: News,
) -> Result<(Hosted, Serving), Error> {
    let folder = builder.folder.clone();
    // The store's lock is what keeps a second room out. This comes first so that it hears why, rather than
    // that its port is busy.
    if let Some(url) = folder.url() {
        return Err(Error::Running(url));
    }
    let (bot, password) = (builder.bot()?, builder.variable("ROOM_OWNER_PASSWORD")?);
    // Before the port is taken, where connections would wait for it.
    builder.warm_up()?;
    let (server, tunnel) = exposure.open(&builder).await?;
    let (site, server) = (server.site(), server.with_password(password));
    let room = builder.start().await?;

    let token = match folder.token().filter(|token| room.authenticate(token).is_ok()) {
        Some(token) => token,
        None => room.owner().issue(CredentialKind::Host, ParticipantId::owner(), None).await?,
    };
    let _announced = folder.announce(&site.local_url(), &token)?;
    let hosted = Hosted { room: room.clone(), site, token, has_bot: bot.is_some() };
    Ok((hosted, Serving { room, server, bot, tunnel, news, _announced }))
}

impl Serving {
    /// Serves until `stop` ends, and then closes the room.
    pub async fn until(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        let Self { room, server, bot, tunnel, news, _announced } = self;
        let (site, mut beacon) = (server.site(), Beacon::default());
        let until_stopped = async {
            match bot {
                Some(bot) => bot.run(&room, stop).await,
                None => stop.await,
            }
        };
        let watch_tunnel = async { news.send(tunnel?.ended().await).ok() };
        let alongside = async {
            tokio::join!(
                tell_of_logins(&room, &news),
                watch_tunnel,
                beacon.follow(&site, room.inviting(), &news)
            );
            std::future::pending().await
        };
        let served = tokio::select! {
            served = server.serve(room.clone()) => served.map_err(Error::from),
            () = until_stopped => Ok(()),
            () = room.closed() => Err(room_runtime::Error::Closed.into()),
            never = alongside => never,
        };
        tokio::join!(beacon.withdraw(), room.close());
        served
    }
}

/// Finding out means starting each CLI, which the start does not wait for.
async fn tell_of_logins(room: &RoomHandle, news: &News) {
    for id in room.read(|room| room.settings().clone()).agents.keys() {
        if let Some(engine) = room.engine(id)
            && let Err(failure @ Failure::LoggedOut { .. }) = engine.check().await
        {
            let _ = news.send(format!("@{id} cannot run yet: {failure}"));
        }
    }
}

pub(crate) fn uses_jobs(Settings { build, .. }: &Settings) -> bool {
    build.private || build.setup.is_some() || build.check.is_some()
}

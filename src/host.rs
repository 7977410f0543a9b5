//! Runs a room with its dashboard until the program is told to stop.

use std::io::Write;
use std::net::SocketAddr;

use room_core::access::CredentialKind;
use room_core::{ParticipantId, Role};
use room_runtime::RoomHandle;
use room_tui::harmless;
use room_web::Server;

use crate::{Builder, Error};

/// `ready` runs once the room is up.
pub(crate) async fn host(
    builder: Builder,
    address: SocketAddr,
    ready: impl AsyncFnOnce(&RoomHandle) -> Result<(), Error>,
) -> Result<(), Error> {
    let stop = room_sandbox::stop_signal()?;
    let folder = builder.folder.clone();
    // In this order, a second room on the same data hears of that rather than of the port, and a busy port
    // is found before any unfinished turn is run again.
    let starting = builder.open()?;
    let server = Server::bind(address).await?;
    let room = starting.await?;

    let token = match folder.token().filter(|token| room.authenticate(token).is_ok()) {
        Some(token) => token,
        None => room.owner().issue(CredentialKind::Host, ParticipantId::owner(), None).await?,
    };
    let _announced = folder.announce(&server.site().local_url(), &token)?;
    let link = server.site().link(&room.owner()).await?;
    // A closed stdout is no reason to stop serving.
    let _ = std::io::stdout().write_all(banner(&room, &link, address).as_bytes());
    ready(&room).await?;

    let served = tokio::select! {
        served = server.serve(room.clone()) => served,
        () = stop => Ok(()),
        () = room.closed() => return Err(room_runtime::Error::Closed.into()),
    };
    room.close().await;
    Ok(served?)
}

fn banner(room: &RoomHandle, link: &str, address: SocketAddr) -> String {
    let settings = room.read(|room| room.settings().clone());
    let mut text = format!("{} is running. Sign in:\n\n  {link}\n\n", harmless(&settings.name));
    let width = settings.agents.keys().map(|id| id.chars().count()).max().unwrap_or(0);
    for (id, agent) in &settings.agents {
        let state = match room.missing(id) {
            Some(failure) => format!("cannot run: {failure}"),
            None if settings.route(Role::Owner) == Some(id) => format!("{} (answers by default)", agent.role),
            None => agent.role.clone(),
        };
        text += &format!("  @{:width$}  {}\n", &**id, harmless(&state));
    }
    if !address.ip().is_loopback() {
        text +=
            "\nOther machines can connect, and the traffic is not encrypted. Use a network that you trust.\n";
    }
    text + "\nThe link works once, for an hour; `room open` makes another. Ctrl-C stops the room.\n"
}

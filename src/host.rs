//! Runs a room with its dashboard until the program is told to stop.

use std::convert::Infallible;
use std::io::Write;
use std::net::SocketAddr;

use room_core::access::CredentialKind;
use room_core::port::Failure;
use room_core::settings::Strangers;
use room_core::{ParticipantId, Role, Settings};
use room_runtime::RoomHandle;
use room_tui::harmless;
use room_web::Server;

use crate::folder::Folder;
use crate::{Builder, Error};

/// `ready` runs once the room is up. With `json`, one line of it replaces the banner.
pub(crate) async fn host(
    builder: Builder,
    address: SocketAddr,
    json: bool,
    ready: impl AsyncFnOnce(&RoomHandle) -> Result<(), Error>,
) -> Result<(), Error> {
    let folder = builder.folder.clone();
    // The store's lock is what keeps a second room out. This comes first so that it hears why, rather than
    // that its port is busy.
    if let Some(url) = folder.url() {
        return Err(Error::Running(url));
    }
    let bot = builder.bot()?;
    // While Ctrl-C still ends the program at once.
    builder.warm_up()?;
    let stop = room_sandbox::stop_signal()?;
    let server = Server::bind(address).await?.with_password(builder.variable("ROOM_OWNER_PASSWORD")?);
    let room = builder.start().await?;

    let token = match folder.token().filter(|token| room.authenticate(token).is_ok()) {
        Some(token) => token,
        None => room.owner().issue(CredentialKind::Host, ParticipantId::owner(), None).await?,
    };
    let url = server.site().local_url();
    let _announced = folder.announce(&url, &token)?;
    let link = server.site().link(&room.owner()).await?.local;
    let greeting = match json {
        true => format!("{}\n", serde_json::json!({ "url": url, "link": link })),
        false => banner(&room, &folder, &link, address, bot.is_some()),
    };
    // Closed output is no reason to stop serving.
    let _ = std::io::stdout().write_all(greeting.as_bytes());
    ready(&room).await?;

    let until_stopped = async {
        match bot {
            Some(bot) => bot.run(&room, stop).await,
            None => stop.await,
        }
    };
    let served = tokio::select! {
        served = server.serve(room.clone()) => served,
        () = until_stopped => Ok(()),
        never = tell_of_logins(&room) => match never {},
        () = room.closed() => return Err(room_runtime::Error::Closed.into()),
    };
    room.close().await;
    Ok(served?)
}

/// Finding out means starting each CLI, which the banner does not wait for.
async fn tell_of_logins(room: &RoomHandle) -> Infallible {
    for id in room.read(|room| room.settings().clone()).agents.keys() {
        if let Some(engine) = room.engine(id)
            && let Err(failure @ Failure::LoggedOut { .. }) = engine.check().await
        {
            let _ = writeln!(std::io::stderr(), "@{id} cannot run yet: {failure}");
        }
    }
    std::future::pending().await
}

pub(crate) fn uses_jobs(Settings { build, .. }: &Settings) -> bool {
    build.private || build.setup.is_some() || build.check.is_some()
}

fn banner(room: &RoomHandle, folder: &Folder, link: &str, address: SocketAddr, has_bot: bool) -> String {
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
    if uses_jobs(&settings) {
        text += &match room_git::working_tree(folder.path()) {
            Some(_) => format!(
                "\nTo start a coding job, run `room build \"PROMPT\"`, or write /build PROMPT in a conversation.\n\
                 Its work lands on the branch {}.\n",
                harmless(&settings.build.branch)
            ),
            None => "\nCoding jobs cannot run: this folder is not in a git repository. Run `git init` and make a first\n\
                     commit, or start the room in a clone.\n"
                .into(),
        };
    }
    if has_bot {
        text += "\nThe Telegram bot is starting. `room open --telegram` links your account to it.\n";
    } else if settings.telegram.strangers == Strangers::Customer && settings.route(Role::Customer).is_some() {
        text += "\nTelegram is off. For customers to write, put a token from @BotFather in `.env` as ROOM_TELEGRAM_TOKEN.\n";
    }
    if let Some(outer) = folder.path().parent().and_then(Folder::around) {
        let outer = harmless(&outer.path().to_string_lossy());
        text += &format!("\nThis is a room of its own, apart from the one in {outer}.\n");
    }
    if !address.ip().is_loopback() {
        text +=
            "\nOther machines can connect, and the traffic is not encrypted. Use a network that you trust.\n";
    }
    text + "\nThe link works once, for an hour; `room open` makes another. Ctrl-C stops the room.\n"
}

//! `room serve`: the options for running a room, and the banner.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use room_core::Role;
use room_core::api::Reach;
use room_core::settings::Strangers;
use room_runtime::RoomHandle;
use room_tui::{DEFAULT_PORT, harmless};
use room_web::{PublicUrl, Site};

use crate::folder::Folder;
use crate::host::{self, Hosted, uses_jobs};
use crate::reach::{Exposure, Files, Provider};
use crate::{Builder, Error};

#[derive(clap::Args, Default, PartialEq)]
pub struct Serve {
    /// [default: 4600; 0 takes any free one]
    #[arg(long)]
    port: Option<u16>,
    /// The address to listen on: 127.0.0.1 for this machine alone, as `serve` does, or 0.0.0.0 for its networks, over TLS
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    listen: Option<(IpAddr, Option<u16>)>,
    /// The https:// address at which others reach the room, by your own certificate or proxy
    #[arg(long)]
    pub(super) url: Option<PublicUrl>,
    /// Your own certificate and its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "url")]
    pub(super) cert: Option<PathBuf>,
    /// Its key, unless that is in the same file
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Run this program to give the room an address on the internet
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["url", "cert", "key"])]
    pub(super) tunnel: Option<Provider>,
    /// personal, support, team, or a file of your own
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub profile: Option<String>,
}

fn parse_address(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    let with_port = text.parse().map(|address: SocketAddr| (address.ip(), Some(address.port())));
    with_port
        .or_else(|_| text.parse().map(|ip| (ip, None)))
        .map_err(|_| "write an IP address, such as 0.0.0.0")
}

impl Serve {
    /// `default` stands for a missing `--listen`.
    pub fn exposure(&self, default: IpAddr) -> Exposure {
        let (ip, its_port) = self.listen.unwrap_or((default, None));
        let files =
            |chain: &PathBuf| Files { chain: chain.clone(), key: self.key.as_ref().unwrap_or(chain).clone() };
        Exposure {
            address: SocketAddr::new(ip, self.port.or(its_port).unwrap_or(DEFAULT_PORT)),
            files: self.cert.as_ref().map(files),
            url: self.url.clone(),
            tunnel: self.tunnel,
        }
    }

    pub async fn run(self, json: bool) -> Result<(), Error> {
        let builder = Builder::load(".", self.profile.as_deref())?;
        serve(builder, self.exposure(Ipv4Addr::LOCALHOST.into()), json, async |_| Ok(())).await
    }
}

/// Until Ctrl-C. `ready` runs once the room is up. With `json`, one line of it replaces the banner.
pub(crate) async fn serve(
    builder: Builder,
    exposure: Exposure,
    json: bool,
    ready: impl AsyncFnOnce(&RoomHandle) -> Result<(), Error>,
) -> Result<(), Error> {
    let folder = builder.folder.clone();
    let (news, mut heard) = tokio::sync::mpsc::unbounded_channel();
    let (hosted, serving) = host::start(builder, &exposure, news).await?;
    // Until here, Ctrl-C ends a slow start at once.
    let stop = room_sandbox::stop_signal()?;
    let (site, link) = (&hosted.site, hosted.site.link(&hosted.room.owner()).await?.local);
    let greeting = match json {
        true => format!(
            "{}\n",
            serde_json::json!({ "url": site.local_url(), "link": link, "address": site.link_to("") })
        ),
        false => banner(&hosted, &folder, &link, &exposure),
    };
    // Closed output is no reason to stop serving.
    let _ = io::stdout().write_all(greeting.as_bytes());
    ready(&hosted.room).await?;
    tokio::spawn(async move {
        while let Some(news) = heard.recv().await {
            let _ = writeln!(io::stderr(), "{}", harmless(&news));
        }
    });
    serving.until(stop).await
}

fn banner(
    Hosted { room, site, has_bot, .. }: &Hosted,
    folder: &Folder,
    link: &str,
    exposure: &Exposure,
) -> String {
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
    if *has_bot {
        text += "\nThe Telegram bot is starting. `room open --telegram` links your account to it.\n";
    } else if settings.telegram.strangers == Strangers::Customer && settings.route(Role::Customer).is_some() {
        text += "\nTelegram is off. For customers to write, put a token from @BotFather in `.env` as ROOM_TELEGRAM_TOKEN.\n";
    }
    if let Some(outer) = folder.path().parent().and_then(Folder::around) {
        let outer = harmless(&outer.path().to_string_lossy());
        text += &format!("\nThis is a room of its own, apart from the one in {outer}.\n");
    }
    text += &whereabouts(site, exposure);
    text + "\nThe sign-in link works once, for an hour; `room open` makes another. Ctrl-C stops the room.\n"
}

fn whereabouts(site: &Site, exposure: &Exposure) -> String {
    let is_loopback = site.address().ip().is_loopback();
    let how = match (site.reach(), exposure.tunnel) {
        (Reach::Machine, _) if is_loopback => {
            return "\nOnly this machine can reach the room. For others, add `--listen 0.0.0.0` or `--tunnel`, and run `room invite`.\n".into();
        }
        (Reach::Machine, _) => {
            return "\nThis machine is on no network. Once it is, `room invite` invites others.\n".into();
        }
        (Reach::Network, _) => " on this network".into(),
        (Reach::Named, Some(provider)) => format!(", through {provider}"),
        (Reach::Named, None) if is_loopback => {
            format!(
                ", if a proxy here forwards that to {}\n(without one, add `--listen 0.0.0.0`)",
                site.local_url()
            )
        }
        (Reach::Named, None) => String::new(),
    };
    format!("\nOthers can reach the room at {}{how}. `room invite` invites them.\n", site.url())
}

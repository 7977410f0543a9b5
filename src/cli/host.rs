//! `room host`: a room, an invitation to it, and the terminal UI.

use std::io::{self, IsTerminal, Write};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use clap::Args;
use room_tui::{Client, harmless, ui};
use tokio::sync::{mpsc, oneshot};
use tracing_subscriber::filter::LevelFilter;

use super::invite::Terms;
use super::prepare::prepare;
use super::serve::Serve;
use crate::Builder;
use crate::folder::Folder;
use crate::host::{self, Hosted, News};

#[derive(Args)]
pub struct Host {
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    serve: Serve,
}

impl Host {
    pub async fn run(self) -> Result<()> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "`room host` needs a terminal. Without one, run `room serve --listen 0.0.0.0`, and then `room invite`."
        );
        let folder = project(&std::env::current_dir()?);
        match folder.url() {
            Some(url) => self.attach(&folder, &url).await,
            None => self.start(&folder).await,
        }
    }

    async fn attach(self, folder: &Folder, url: &str) -> Result<()> {
        ensure!(
            self.serve == Serve::default(),
            "This room is already running, at {url}. To change how, stop it first; to attach to it, leave those options out."
        );
        let token = folder.token().context("The room's token is missing from `.room/`. Restart the room.")?;
        show(folder, Client::new(url, &token)?, self.terms, None).await?;
        part("The room is still running. `room host` attaches to it again.");
        Ok(())
    }

    async fn start(self, folder: &Folder) -> Result<()> {
        let Self { terms, serve } = self;
        if serve.profile.is_none() {
            prepare(folder.path(), &mut ask).await?;
        }
        let (news, heard) = mpsc::unbounded_channel();
        super::log_to(Mutex::new(Lines(news.clone())), LevelFilter::WARN);
        // A tunnel or a proxy comes in over loopback.
        let is_fronted = serve.tunnel.is_some() || serve.url.is_some() && serve.cert.is_none();
        let listen = if is_fronted { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        let builder = Builder::load(folder.path(), serve.profile.as_deref())?;
        let (Hosted { site, token, .. }, serving) =
            host::start(builder, &serve.exposure(listen.into()), news).await?;

        let (stop, stopped) = oneshot::channel();
        let mut served = tokio::spawn(serving.until(async { stopped.await.unwrap_or(()) }));
        let shown = tokio::select! {
            shown = show(folder, Client::new(&site.local_url(), &token)?, terms, Some(heard)) => shown,
            served = &mut served => return Ok(served??),
        };
        let _ = stop.send(());
        served.await??;
        shown?;
        part("The room has stopped. `room host` takes it up where it was.");
        Ok(())
    }
}

/// The terminal may be gone by now.
fn part(words: &str) {
    let _ = writeln!(io::stderr(), "{words}");
}

/// In a repository, a room further up is another project's.
fn project(here: &Path) -> Folder {
    let Some(root) = room_git::working_tree(here) else { return Folder::new(here) };
    Folder::around(here)
        .filter(|folder| folder.path().starts_with(&root))
        .unwrap_or_else(|| Folder::new(&root))
}

/// `notices` come from a room in this process.
async fn show(
    folder: &Folder,
    client: Client,
    terms: Terms,
    notices: Option<mpsc::UnboundedReceiver<String>>,
) -> Result<()> {
    let (memory, invitation) =
        (Some(folder.data("terminal.json")), Some(client.invite(&terms.into()).await?));
    Ok(ui::run(client, ui::Options { memory, invitation, stops_room: notices.is_some(), notices }).await?)
}

/// Enter is a yes, and the end of input a no.
fn ask(question: &str) -> io::Result<bool> {
    loop {
        eprint!("{} [Y/n] ", harmless(question));
        match io::stdin().lines().next().transpose()?.map(|line| line.trim().to_lowercase()).as_deref() {
            Some("" | "y" | "yes") => return Ok(true),
            None | Some("n" | "no") => return Ok(false),
            Some(_) => {}
        }
    }
}

/// The log, which would otherwise be written over the screen.
struct Lines(News);

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.0.send(String::from_utf8_lossy(line).trim().into());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

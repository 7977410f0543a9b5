//! `room join`: from an invitation to a membership, and into the terminal UI.

mod invite;
mod membership;
mod nearby;

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use room_core::ParticipantId;
use room_core::api::NewEntry;
use room_core::approval::Verdict;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

pub use invite::DEFAULT_PORT;
use invite::Invite;
pub use membership::Membership;

use crate::{Address, Client, ClientError, harmless, ui};

/// How many of the last used tokens a room is asked about.
const TOKENS_ASKED: usize = 50;
/// How long a knocker waits for a room that has gone away.
const PATIENCE: Duration = Duration::from_secs(60);

/// Join a room in this terminal, or go back to the one that you joined
#[derive(clap::Args)]
pub struct Join {
    /// The link, or the four-letter code
    #[arg(value_name = "INVITE")]
    invite: Option<Invite>,
    /// Where the room is, for a code that the local network does not know, or a room that has moved
    #[arg(long, value_name = "HOST:PORT", value_parser = invite::server)]
    server: Option<Address>,
    /// What to be called [default: your login name]
    #[arg(long)]
    name: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error("{0} Give it with `--name NAME`.")]
    Name(String),
    #[error(
        "You have joined no room from this folder. Run `room join` with the link or the code that the host shows."
    )]
    NoRoom,
    #[error("That room does not know you. Run `room join` with the link or the code that the host shows.")]
    Stranger,
    #[error(
        "No room with an open invitation answers on this network. Use the link, or add `--server` with the address \
         that the host's screen shows."
    )]
    NoneNearby,
    #[error(
        "More than one room on this network claims that code. Use the link, or add `--server` with the address that \
         the host's screen shows."
    )]
    Ambiguous,
    #[error("Your access to this room has ended. Ask its host for a link, and run `room join` with it.")]
    Ended,
    #[error("The host did not let you in.")]
    TurnedAway,
    #[error("The knock ended with no answer. Ask the host to look at their screen, and knock again.")]
    Unanswered,
    #[error("There is no home folder to keep your membership in. Set HOME or XDG_STATE_HOME.")]
    NoHome,
    #[error(
        "Your membership cannot be kept in {0}: {1}. Set XDG_STATE_HOME to a folder that you can write to."
    )]
    Keeping(PathBuf, io::Error),
    #[error(transparent)]
    Ui(#[from] ui::Error),
}

fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

impl Join {
    /// With no terminal it only joins, so that the other commands can be used.
    pub async fn run(self) -> Result<(), Error> {
        let membership = self.admission().await?;
        let memory = membership.memory()?;
        let ended = self.attend(membership).await;
        let unsent = ui::unsent(&memory);
        if ended.is_err() && !unsent.is_empty() {
            eprintln!("Not sent, and kept for when you are back in:");
            unsent.iter().for_each(|text| eprintln!("  - {}", harmless(text)));
        }
        ended.map_err(|error| match error {
            // A token is refused for nothing else.
            Error::Client(ClientError::Refused(_)) | Error::Ui(ui::Error::Room(ClientError::Refused(_))) => {
                Error::Ended
            }
            other => other,
        })
    }

    async fn attend(&self, mut membership: Membership) -> Result<(), Error> {
        let client = membership.client()?;
        let overview = client.overview().await?;
        let (you, role) = (&overview.you, overview.role);
        let note = (membership.is_admitted && self.invite.is_some()).then(|| {
            format!("You were in already, so the invitation was not used. The owner gives another role with `/role {you} ROLE`.")
        });
        membership.admit(you.clone())?;
        if !has_terminal() {
            println!("You are in {} as {you} ({role}).", harmless(&overview.name));
            note.inspect(|note| eprintln!("{note}"));
            return Ok(());
        }
        let (notes, notices) = mpsc::unbounded_channel();
        note.map(|note| notes.send(note));
        let options =
            ui::Options { memory: Some(membership.memory()?), notices: Some(notices), ..Default::default() };
        Ok(ui::run(client, options).await?)
    }

    async fn admission(&self) -> Result<Membership, Error> {
        Membership::prepare()?;
        let login = || env::var("USER").or_else(|_| env::var("USERNAME")).unwrap_or_default();
        let mut name = self.name.clone().unwrap_or_else(login);
        loop {
            match self.admission_as(&name).await {
                Err(Error::Client(ClientError::OtherName(problem))) => {
                    name = ask_for_name(&problem).ok_or(Error::Name(problem))?;
                }
                other => return other,
            }
        }
    }

    async fn admission_as(&self, name: &str) -> Result<Membership, Error> {
        let (address, entry) = match (&self.invite, &self.server) {
            (None, None) => return last_here().await.ok_or(Error::NoRoom),
            (None, Some(server)) => {
                return self.returning(&Client::meet(server).await?).await?.ok_or(Error::Stranger);
            }
            (Some(Invite::Code(code)), _) => return self.knock(code, name).await,
            (Some(Invite::Link(address, secret)), _) => {
                (address, NewEntry { secret: secret.clone(), name: Some(name.into()) })
            }
            (Some(Invite::SignIn(address, code)), _) => {
                (address, NewEntry { secret: code.clone(), name: None })
            }
        };
        // The pin holds wherever the room is reached.
        let address =
            self.server.as_ref().map_or_else(|| address.clone(), |server| address.reached_at(server));
        let client = Client::new(&address.to_string(), "")?;
        if entry.name.is_some()
            && let Some(membership) = self.returning(&client).await?
        {
            return Ok(membership);
        }
        let mut membership = Membership::new(address, client.enter(&entry).await?, name);
        membership.save()?;
        Ok(membership)
    }

    /// Who they are in this room already, unless they ask to be someone else.
    async fn returning(&self, client: &Client) -> Result<Option<Membership>, ClientError> {
        let asked = self.name.as_deref().map(ParticipantId::plain);
        let is_meant = |it: &Membership| asked.as_ref().is_none_or(|name| *name == it.name);
        let known: Vec<_> = Membership::all().into_iter().filter(is_meant).take(TOKENS_ASKED).collect();
        let token = client.recognize(&known.iter().map(|it| &*it.token).collect::<Vec<_>>()).await?;
        let mut membership = known.iter().find(|it| Some(&*it.token) == token).cloned();
        membership.iter_mut().for_each(|it| it.address = client.address().clone());
        Ok(membership)
    }

    async fn knock(&self, code: &str, name: &str) -> Result<Membership, Error> {
        let room = match &self.server {
            Some(server) => Client::meet(server).await?,
            None => nearby::room_with(code, name).await?,
        };
        if let Some(membership) = self.returning(&room).await? {
            return Ok(membership);
        }
        let knock = room.begin_knock(code, name).await?;
        let mut membership = Membership::new(knock.client.address().clone(), knock.sound().await?, name);
        // The host may admit them after this program has ended.
        membership.save()?;
        let (origin, words) = (membership.address.origin(), knock.words());
        eprintln!(
            "Knocking at {origin}. Tell the host these words:\n\n    {words}\n\nWaiting for them to let you in…"
        );
        let mut heard = Instant::now();
        let verdict = loop {
            match knock.verdict(&membership.token).await {
                Ok(Some(verdict)) => break verdict,
                Ok(None) => heard = Instant::now(),
                Err(error) if error.is_final() || heard.elapsed() > PATIENCE => return Err(error.into()),
                Err(_) => sleep(Duration::from_secs(1)).await,
            }
        };
        if verdict == Verdict::Approved {
            return Ok(membership);
        }
        membership.forget();
        Err(if verdict == Verdict::Rejected { Error::TurnedAway } else { Error::Unanswered })
    }
}

/// A knock from this folder may have been admitted since.
async fn last_here() -> Option<Membership> {
    let here = env::current_dir().ok()?;
    if let Some(knocked) = Membership::all().into_iter().find(|it| it.has(&here)).filter(|it| !it.is_admitted)
        && knocked.client().ok()?.overview().await.is_ok()
    {
        return Some(knocked);
    }
    Membership::nearest(&here).map(|(membership, _)| membership).or_else(Membership::only)
}

/// `None` if there is nobody to ask, or they give none.
fn ask_for_name(problem: &str) -> Option<String> {
    has_terminal().then(|| eprint!("{}\nYour name: ", harmless(problem)))?;
    Some(io::stdin().lines().next()?.ok()?.trim().to_owned()).filter(|name| !name.is_empty())
}

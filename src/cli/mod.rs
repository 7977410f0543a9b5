//! The command line.

mod connect;
mod desk;
mod doctor;
mod find;
mod host;
mod init;
mod invite;
mod jobs;
mod prepare;
mod pull;
mod push;
mod round;
pub(crate) mod serve;
mod survey;
mod talk;
mod usage;
mod watch;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use room_core::api::{Link, NewToken, Token};
use room_core::approval::Verdict;
use room_core::job::JobId;
use room_core::{ParticipantId, Role};
use room_tui::harmless;
use serde::Serialize;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::MakeWriter;

use crate::demo;
use connect::connect;
use serve::Serve;

/// People and AI agents in one conversation. With no command, runs the room of this folder.
#[derive(Parser)]
#[command(name = "room", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
    /// Print JSON Lines
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run the room of this folder, and print a sign-in link
    Serve(Serve),
    /// Print a fresh sign-in link
    Open {
        /// Draw it as a QR code too, for a phone
        #[arg(long)]
        qr: bool,
        /// Print a t.me link instead, which links your Telegram account
        #[arg(long)]
        telegram: bool,
        /// Sign in this person rather than you, on a new machine of theirs
        #[arg(long = "for", value_name = "NAME", conflicts_with = "telegram")]
        person: Option<ParticipantId>,
    },
    /// Run the room of this project for your network, invite others, and take part in this terminal
    Host(host::Host),
    /// Join a room in this terminal, or go back to the one that you joined
    Join(room_tui::Join),
    /// Print a link and a code that let others join
    Invite(invite::Invite),
    /// Write a room.toml to start from
    Init(init::Init),
    /// Try a room with scripted agents; needs no account and keeps nothing
    Demo {
        #[arg(long, default_value_t = demo::PORT)]
        port: u16,
    },
    /// Post a message or a /command
    Send(talk::Send),
    /// Print every event that you may see, oldest first
    Log(talk::Log),
    /// Find words in all that you may see, newest first, whatever their case and accents
    Search(find::Search),
    /// List the latest topics, or show the summary of one
    Topics(find::Topics),
    /// Start a coding job
    Build(jobs::Build),
    /// List all jobs, or show one with its files, log and diff
    Jobs { number: Option<u32> },
    /// Bring the room's branch into this clone; in an empty folder, make the clone
    Pull,
    /// Send your commits through the room's merge queue, as a job
    Push(push::Push),
    /// List what awaits approval
    Approvals,
    /// Approve a draft, a request or a job
    Approve {
        number: u32,
        /// Approve this text in place of a draft, an answer or a setting; `-` reads it from standard input
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Reject a draft, a request or a job
    Reject { number: u32 },
    /// Try the answer base
    Answers(desk::Answers),
    /// Erase a customer's text and files, for good
    Forget { customer: ParticipantId },
    /// Show what the agents have used, by day
    Usage {
        #[arg(long, default_value_t = 7)]
        days: u16,
    },
    /// Print a new API token for someone, adding them if they are new
    Token {
        name: ParticipantId,
        /// owner, approver, member, guest or customer; needed for someone new
        #[arg(long)]
        role: Option<Role>,
    },
    /// Check the settings, each agent, the repository, the answer base and the bot
    Doctor(doctor::Doctor),
}

/// Run the room of this folder, and print a sign-in link
#[derive(Parser)]
#[command(name = "room-web", version)]
struct RoomWeb {
    #[command(flatten)]
    serve: Serve,
}

pub fn room() -> ExitCode {
    let Cli { command, serve, json } = Cli::parse();
    if command.is_some() && serve != Serve::default() {
        let problem = "Options such as --port and --profile go after the command that takes them\n";
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, problem).exit();
    }
    finish(command.unwrap_or(Command::Serve(serve)), Output { json })
}

pub fn room_web() -> ExitCode {
    finish(Command::Serve(RoomWeb::parse().serve), Output { json: false })
}

fn finish(command: Command, output: Output) -> ExitCode {
    match command {
        Command::Host(_) => {}
        Command::Doctor(_) => log_to(io::stderr, LevelFilter::INFO),
        _ => log_to(io::stderr, LevelFilter::WARN),
    }
    let runtime = tokio::runtime::Runtime::new().map_err(Into::into);
    match runtime.and_then(|runtime| runtime.block_on(run(command, output))) {
        Ok(status) => status,
        // Whoever reads the output has had enough, as `head` does.
        Err(error)
            if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", harmless(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

fn log_to(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static, level: LevelFilter) {
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(writer)
        .with_target(false)
        .with_ansi(false)
        .init();
}

async fn run(command: Command, output: Output) -> Result<ExitCode> {
    match command {
        Command::Serve(serve) => serve.run(output.json).await?,
        Command::Open { qr, telegram, person } => open(qr, telegram, person, output).await?,
        Command::Host(host) => host.run().await?,
        Command::Join(join) => join.run().await?,
        Command::Invite(invite) => invite.run(output).await?,
        Command::Init(init) => init.run(output).await?,
        Command::Demo { port } => demo::run(port).await?,
        Command::Send(send) => return send.run(output).await,
        Command::Log(log) => log.run(output).await?,
        Command::Search(search) => search.run(output).await?,
        Command::Topics(topics) => topics.run(output).await?,
        Command::Build(build) => return build.run(output).await,
        Command::Jobs { number: None } => jobs::list(output).await?,
        Command::Jobs { number: Some(number) } => jobs::show(JobId(number), output).await?,
        Command::Pull => return pull::run(output).await,
        Command::Push(push) => return push.run(output).await,
        Command::Approvals => desk::approvals(output).await?,
        Command::Approve { number, text } => desk::decide(number, Verdict::Approved, text, output).await?,
        Command::Reject { number } => desk::decide(number, Verdict::Rejected, None, output).await?,
        Command::Answers(answers) => answers.run(output)?,
        Command::Forget { customer } => desk::forget(&customer, output).await?,
        Command::Usage { days } => usage::print(&connect()?.usage(days).await?, output)?,
        Command::Token { name, role } => {
            let token = connect()?.token(&NewToken { name: name.to_string(), role }).await?;
            output.line(&Token { token: token.clone() }, token)?;
        }
        Command::Doctor(doctor) => return doctor.run(output).await,
    }
    Ok(ExitCode::SUCCESS)
}

async fn open(qr: bool, telegram: bool, person: Option<ParticipantId>, output: Output) -> Result<()> {
    let client = connect()?;
    let (url, local) = match telegram {
        true => (client.telegram_link().await?, None),
        false => client.link_for(person.as_ref()).await.map(|link| (link.url, Some(link.local)))?,
    };
    let mut text = harmless(&url);
    if qr {
        text.insert_str(0, &qr_lines(&url));
        if url.starts_with("http://") {
            eprintln!(
                "This room listens on this machine only. For a phone, start it with `--listen 0.0.0.0`."
            );
        }
    }
    output.line(&Link { url: url.clone() }, text)?;
    if let Some(local) = local.filter(|local| *local != url && local.starts_with(&client.address().origin()))
    {
        eprintln!("That is for other devices. On this machine, open {} instead.", harmless(&local));
    }
    Ok(())
}

fn qr_lines(url: &str) -> String {
    room_tui::qr(url).unwrap_or_default().lines().map(|line| format!("\x1b[30;107m{line}\x1b[0m\n")).collect()
}

fn is_styled() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none()
}

/// Standard output, for people or for programs.
#[derive(Clone, Copy)]
struct Output {
    json: bool,
}

impl Output {
    fn line(self, value: &impl Serialize, text: impl AsRef<str>) -> io::Result<()> {
        let line = if self.json { &serde_json::to_string(value)? } else { text.as_ref() };
        writeln!(io::stdout(), "{line}")
    }

    /// A line that people do not get.
    fn record(self, value: &impl Serialize) -> io::Result<()> {
        if self.json { self.line(value, "") } else { Ok(()) }
    }

    /// Words that programs do not get.
    fn prose(self, text: &str) -> io::Result<()> {
        let mut stdout = io::stdout();
        stdout.write_all(if self.json { b"" } else { text.as_bytes() }).and_then(|()| stdout.flush())
    }
}

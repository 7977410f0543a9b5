//! `room send` and `room log`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use jiff::tz::TimeZone;
use room_core::api::{Event, Frame, Kind, NewMessage, Signal, Stored, TurnState};
use room_core::topic::TopicId;
use room_core::turn::Outcome;
use room_core::{
    Attachment, ConversationId, MAX_FILE_BYTES, MAX_FILES, MAX_MESSAGE_BYTES, MAX_UPLOAD_BYTES, Phrase,
    Refusal, Seq,
};
use room_tui::{ClientError, Transcript, harmless};

use super::Output;
use super::connect::{connect, follow};

#[derive(Args)]
pub struct Send {
    /// The message; `-` reads it from standard input. Put `--` before one that starts with a dash
    #[arg(required_unless_present = "files")]
    text: Vec<String>,
    /// [default: general]
    #[arg(long = "in", value_name = "CONVERSATION")]
    conversation: Option<ConversationId>,
    /// Attach a file; may be given more than once
    #[arg(long = "file", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Reply to this message, as numbered by `room log`
    #[arg(long, value_name = "SEQ")]
    reply_to: Option<u64>,
    /// Put it in this topic, as numbered by `room topics`
    #[arg(long, value_name = "NUMBER", conflicts_with = "reply_to")]
    topic: Option<u32>,
    /// Print the round until it ends
    #[arg(long)]
    wait: bool,
}

impl Send {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let client = connect()?;
        let text = if self.text == ["-"] { read_stdin()? } else { self.text.join(" ") };
        let topic = self.topic.map(TopicId);
        let conversation = match (self.conversation, topic) {
            (Some(conversation), _) => conversation,
            (None, Some(topic)) => client.topic(topic).await?.conversation,
            (None, None) => client
                .overview()
                .await?
                .conversations
                .into_iter()
                .next()
                .context("You are in no conversation.")?,
        };
        let files: Vec<_> = self.files.iter().map(|path| read_file(path)).collect::<Result<_>>()?;
        ensure!(
            files.len() <= MAX_FILES
                && files.iter().map(|it| it.size).sum::<u64>() <= MAX_UPLOAD_BYTES as u64,
            Refusal::FilesTooLarge
        );
        let message = NewMessage { parent: self.reply_to.map(Seq), topic, files, ..text.into() };
        let seq = client.post(&conversation, &message).await?;
        if output.json && !self.wait {
            output.line(&Stored { seq }, "")?;
            return Ok(ExitCode::SUCCESS);
        }

        // Whom a message calls is stored together with it, so this page shows whether there is a round to wait for.
        let mut events = match client.events(None, None, seq.previous()).await {
            // The message was a command that signed its own author out.
            Err(ClientError::Refused(_)) if message.text.starts_with('/') => Vec::new(),
            page => page.map_err(|error| {
                anyhow!("The message is stored, but its answer could not be read. {error}")
            })?,
        };
        events.retain(|event| event.round == Some(seq));
        for file in events.iter().flat_map(|event| &event.files) {
            file.lost.iter().for_each(|loss| eprintln!("{}: {}", harmless(&file.name), Phrase::from(*loss)));
        }
        let mut round = Round { seq, output, transcript: Transcript::default(), went_wrong: false };
        if self.wait && events.iter().any(|event| matches!(event.kind, Kind::Turn { .. })) {
            follow(seq.previous(), |frame| round.show(frame)).await?;
        } else {
            if self.wait && events.len() == 1 {
                eprintln!("Posted. It calls no agent, so there is no reply to wait for.");
            }
            let at_once = events.into_iter().filter(|it| self.wait || matches!(it.kind, Kind::Notice { .. }));
            at_once.map(Frame::Event).try_for_each(|frame| round.show(frame).map(drop))?;
        }
        Ok(if round.went_wrong { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn read_file(path: &Path) -> Result<Attachment> {
    let mut content = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|error| anyhow!("{} cannot be read: {error}.", path.display()))?;
    ensure!(content.len() <= MAX_FILE_BYTES, "{}: {}", path.display(), Refusal::FilesTooLarge);
    Ok(Attachment::new(&path.to_string_lossy(), content))
}

pub fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_MESSAGE_BYTES, Refusal::TooLong);
    let text = String::from_utf8(bytes)
        .ok()
        .context("The input is not UTF-8 text. Convert it, and send it again.")?;
    Ok(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']).into())
}

struct Round {
    seq: Seq,
    output: Output,
    transcript: Transcript,
    /// Whether a turn failed, or an agent that the message itself called was refused or stopped.
    went_wrong: bool,
}

impl Round {
    fn show(&mut self, frame: Frame) -> Result<ControlFlow<()>> {
        let kind = match &frame {
            Frame::Signal(Signal::Delta { round, .. })
                if *round == self.seq && io::stdout().is_terminal() =>
            {
                None
            }
            Frame::Event(event) if event.round == Some(self.seq) => {
                if let Kind::Turn { state: TurnState::Ended(outcome), .. } = event.kind {
                    let is_cut_short = matches!(outcome, Outcome::Refused | Outcome::Stopped);
                    self.went_wrong |=
                        outcome == Outcome::Failed || (is_cut_short && event.parent == event.round);
                }
                if self.output.json {
                    self.output.line(event, "")?;
                }
                Some(&event.kind)
            }
            _ => return Ok(ControlFlow::Continue(())),
        };
        self.output.prose(&self.transcript.take(&frame))?;
        Ok(if kind == Some(&Kind::RoundEnded) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

#[derive(Args)]
pub struct Log {
    /// Only this conversation
    #[arg(long = "in", value_name = "CONVERSATION")]
    conversation: Option<ConversationId>,
    /// Only this topic, as numbered by `room topics`
    #[arg(long, value_name = "NUMBER", conflicts_with = "conversation")]
    topic: Option<u32>,
    /// Start after this event
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: u64,
    /// Go on printing events as they come
    #[arg(long, short)]
    follow: bool,
}

impl Log {
    pub async fn run(self, output: Output) -> Result<()> {
        let (client, zone) = (connect()?, TimeZone::system());
        let print = |event: &Event| output.line(event, Transcript::log_line(event, &zone));
        let (topic, mut after) = (self.topic.map(TopicId), Seq(self.after));
        loop {
            let page = client.events(self.conversation.as_ref(), topic, after).await?;
            page.iter().try_for_each(print)?;
            after = page.last().map_or(after, |event| event.seq);
            // The socket brings the rest, and unlike a page it outlasts a restart.
            if self.follow {
                break;
            }
            if page.is_empty() {
                return Ok(());
            }
        }
        follow(after, |frame| {
            if let Frame::Event(event) = frame
                && (self.conversation.is_none() || event.conversation == self.conversation)
                && (topic.is_none() || event.topic == topic)
            {
                print(&event)?;
            }
            Ok(ControlFlow::Continue(()))
        })
        .await
    }
}

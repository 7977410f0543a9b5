//! `room send` and `room log`.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use jiff::tz::TimeZone;
use room_core::api::{Event, Frame, Kind, NewMessage, Stored};
use room_core::topic::TopicId;
use room_core::{ConversationId, MAX_MESSAGE_BYTES, Phrase, Refusal, Seq, check_files};
use room_tui::{ClientError, Transcript, harmless, read_file};

use super::Output;
use super::connect::{connect, follow};
use super::round::{self, Round};
use super::watch;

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
        let files: Vec<_> = self.files.iter().map(|path| read_file(path)).collect::<Result<_, _>>()?;
        check_files(&files)?;
        let message = NewMessage { parent: self.reply_to.map(Seq), topic, files, ..text.into() };
        let seq = client.post(&conversation, &message).await?;
        if output.json && !self.wait {
            output.line(&Stored { seq }, "")?;
            return Ok(ExitCode::SUCCESS);
        }

        let events = match round::opening(&client, seq).await {
            // The message was a command that signed its own author out.
            Err(ClientError::Refused(_)) if message.text.starts_with('/') => Vec::new(),
            page => page.map_err(|error| {
                anyhow!("The message is stored, but its answer could not be read. {error}")
            })?,
        };
        for file in events.iter().flat_map(|event| &event.files) {
            file.lost.iter().for_each(|loss| eprintln!("{}: {}", harmless(&file.name), Phrase::from(*loss)));
        }
        let print = |event: &Event| output.record(event);
        if events.iter().any(|event| matches!(event.kind, Kind::Job { .. })) {
            let watched = if self.wait {
                watch::to_end(seq, seq, output, print).await?
            } else {
                watch::start(&client, seq).await?
            };
            return Ok(watched.status);
        }
        if let Some(id) = events.iter().find_map(round::rechecked).filter(|_| self.wait) {
            let whole = client.job(id).await?.job.part_of.unwrap_or(id);
            return Ok(watch::to_end(client.job(whole).await?.job.prompt, seq, output, print).await?.status);
        }
        let mut round = Round::new(seq, output);
        if self.wait && events.iter().any(round::goes_on) {
            round.follow().await?;
        } else {
            if self.wait && events.len() == 1 {
                eprintln!("Posted. It calls no agent, so there is no reply to wait for.");
            }
            let at_once = events.into_iter().filter(|it| self.wait || matches!(it.kind, Kind::Notice { .. }));
            at_once.map(Frame::Event).try_for_each(|frame| round.show(frame).map(drop))?;
        }
        Ok(round.status())
    }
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
        let mut stages = BTreeMap::new();
        let mut print = |event: &Event| match &event.kind {
            // A job changes in many small ways within one stage, which only programs care for.
            Kind::Job { now } if !output.json && stages.insert(now.id, now.state) == Some(now.state) => {
                Ok(())
            }
            _ => output.line(event, Transcript::log_line(event, &zone)),
        };
        let (topic, mut after) = (self.topic.map(TopicId), Seq(self.after));
        loop {
            let page = client.events(self.conversation.as_ref(), topic, after).await?;
            page.iter().try_for_each(&mut print)?;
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

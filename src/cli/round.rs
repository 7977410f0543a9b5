//! Follows what a message or a command has begun.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::Result;
use room_core::api::{Event, Frame, Kind, Signal, TurnState};
use room_core::approval::ApprovalKind;
use room_core::chat::COMMANDS;
use room_core::job::JobId;
use room_core::turn::Outcome;
use room_core::{NoticeKind, Seq};
use room_tui::{Client, ClientError, Transcript};

use super::Output;
use super::connect::follow;

/// Whom a message calls is stored together with it, so these show whether there is a round to wait for.
pub async fn opening(client: &Client, round: Seq) -> Result<Vec<Event>, ClientError> {
    let mut events = client.events(None, None, round.previous()).await?;
    events.retain(|event| event.round == Some(round));
    Ok(events)
}

/// Whether a round that opens with this event has an end to wait for. Shipping has no event but its command.
pub fn goes_on(event: &Event) -> bool {
    matches!(event.kind, Kind::Turn { .. }) || argument_of(event, "ship").is_some()
}

/// The job that a `/retry` has had checked again. Any other `/retry` begins a job, and is stored as its prompt.
pub fn rechecked(event: &Event) -> Option<JobId> {
    argument_of(event, "retry")?.trim_start_matches('#').parse().ok().map(JobId)
}

/// What follows the name, if the event is this command, in any language.
fn argument_of<'a>(event: &'a Event, name: &str) -> Option<&'a str> {
    let text =
        event.text.as_deref().filter(|_| matches!(event.kind, Kind::Command { .. }))?.strip_prefix('/')?;
    let (typed, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let mut names = COMMANDS.iter().find(|it| it.name == name)?.aliases.split(' ').chain([name]);
    names.any(|name| name.eq_ignore_ascii_case(typed)).then(|| rest.trim())
}

pub struct Round {
    seq: Seq,
    output: Output,
    transcript: Transcript,
    /// Whether a turn failed, an agent that the message itself called was refused or stopped, or nothing was shipped.
    went_wrong: bool,
}

impl Round {
    pub fn new(seq: Seq, output: Output) -> Self {
        Self { seq, output, transcript: Transcript::default(), went_wrong: false }
    }

    pub fn status(&self) -> ExitCode {
        if self.went_wrong { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    pub async fn follow(&mut self) -> Result<()> {
        follow(self.seq.previous(), |frame| self.show(frame)).await
    }

    pub fn show(&mut self, frame: Frame) -> Result<ControlFlow<()>> {
        let kind = match &frame {
            Frame::Signal(Signal::Delta { round, .. })
                if *round == self.seq && io::stdout().is_terminal() =>
            {
                None
            }
            Frame::Event(event) if event.round == Some(self.seq) => {
                self.went_wrong |= match event.kind {
                    Kind::Turn { state: TurnState::Ended(Outcome::Refused | Outcome::Stopped), .. } => {
                        event.parent == event.round
                    }
                    Kind::Turn { state: TurnState::Ended(Outcome::Failed), .. }
                    | Kind::Approval { kind: ApprovalKind::Ship, .. } => true,
                    // One with a parent is about a turn, which is judged by how it ended.
                    Kind::Notice { kind: NoticeKind::Failure } => event.parent.is_none(),
                    _ => false,
                };
                self.output.record(event)?;
                Some(&event.kind)
            }
            _ => return Ok(ControlFlow::Continue(())),
        };
        self.output.prose(&self.transcript.take(&frame))?;
        Ok(if kind == Some(&Kind::RoundEnded) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

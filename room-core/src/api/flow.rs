//! A round as a list of steps: who said what to whom, and what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ApprovalState, CONFIRMATION_LABEL, Event, Kind, TurnState};
use crate::budget::Tally;
use crate::turn::Outcome;
use crate::{NoticeKind, ParticipantId, Seq};

const EXCERPT_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub round: Seq,
    /// Oldest first.
    pub steps: Vec<Step>,
    /// By the turns that have ended.
    pub spent: Tally,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub seq: Seq,
    pub at: Timestamp,
    pub kind: StepKind,
    pub from: ParticipantId,
    /// Those that it calls, or else whoever it answers.
    pub to: Vec<ParticipantId>,
    /// How many steps lie between it and the round's first.
    pub depth: usize,
    /// How its text begins, on one line.
    pub excerpt: String,
    /// What the turn that ended with it spent.
    pub spent: Option<Tally>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Message,
    /// An agent's message that only agrees, and so calls nobody.
    Confirmation,
    Tool,
    Proposal,
    /// The excerpt is the verdict.
    Decision,
    Silent,
    Stopped,
    Limit,
    Failure,
    Notice,
    /// The excerpt is a job's number and its new stage.
    Job,
}

impl Flow {
    /// `events` are the round's, oldest first.
    pub fn of(round: Seq, events: &[Event]) -> Self {
        let mut flow = Self { round, steps: Vec::new(), spent: Tally::default() };
        for event in events {
            if let Some(step) = flow.step(event, events) {
                flow.steps.push(step);
            }
            if let Kind::Turn { agent, spent: Some(spent), .. } = &event.kind {
                flow.spent = flow.spent + *spent;
                let last = flow.steps.iter_mut().rfind(|step| step.from == *agent);
                last.into_iter().for_each(|step| step.spent = step.spent.or(Some(*spent)));
            }
        }
        flow
    }

    fn step(&self, event: &Event, events: &[Event]) -> Option<Step> {
        let room = ParticipantId::room();
        let mut text = event.text.as_deref().unwrap_or_default().to_owned();
        let (kind, from) = match &event.kind {
            Kind::Message { author, label, .. } if label.as_deref() == Some(CONFIRMATION_LABEL) => {
                (StepKind::Confirmation, author)
            }
            Kind::Message { author, .. } | Kind::Command { author } => (StepKind::Message, author),
            Kind::Tool { agent, tool, .. } => {
                text = format!("{tool}: {}", text.lines().next().unwrap_or_default());
                (StepKind::Tool, agent)
            }
            Kind::Approval { state: ApprovalState::Pending, by, .. } => {
                (StepKind::Proposal, by.as_ref().unwrap_or(&room))
            }
            Kind::Approval { state: ApprovalState::Ended(verdict), by, .. } => {
                text = format!("{verdict:?}").to_lowercase();
                (StepKind::Decision, by.as_ref().unwrap_or(&room))
            }
            Kind::Turn { agent, state: TurnState::Ended(outcome), .. } => match outcome {
                Outcome::Replied => return None,
                Outcome::Silent => (StepKind::Silent, agent),
                Outcome::Refused => (StepKind::Limit, agent),
                Outcome::Stopped => (StepKind::Stopped, agent),
                Outcome::Failed => (StepKind::Failure, agent),
            },
            Kind::Notice { kind: NoticeKind::Limit } => (StepKind::Limit, &room),
            Kind::Notice { kind: NoticeKind::Failure } | Kind::CheckFailed => (StepKind::Failure, &room),
            Kind::Notice { .. } => (StepKind::Notice, &room),
            Kind::Job { now } => {
                text = format!("{}: {}", now.id, now.state);
                (StepKind::Job, &room)
            }
            _ => return None,
        };
        let characters = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let excerpt = characters.take(EXCERPT_CHARS).collect::<String>().trim_end().to_owned();
        // A turn's reason comes once more as a notice, and a job is recorded many times in a stage.
        if *from == room
            && self.steps.iter().rfind(|it| it.kind == kind).is_some_and(|it| it.excerpt == excerpt)
        {
            return None;
        }
        let parent = self.steps.iter().find(|step| Some(step.seq) == event.parent);
        let mut to = Vec::new();
        for call in events.iter().filter(|it| it.parent == Some(event.seq)) {
            if let Kind::Turn { agent, state: TurnState::Queued, .. } = &call.kind
                && !to.contains(agent)
            {
                to.push(agent.clone());
            }
        }
        if to.is_empty() && matches!(kind, StepKind::Message | StepKind::Confirmation) {
            to.extend(parent.map(|step| step.from.clone()));
        }
        let depth = parent.map_or(self.steps.len().min(1), |step| step.depth + 1);
        Some(Step { seq: event.seq, at: event.at, kind, from: from.clone(), to, depth, excerpt, spent: None })
    }
}

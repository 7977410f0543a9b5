//! A conversation as a column of blocks of lines, which are laid out when they are first looked at.

use std::collections::{BTreeMap, BTreeSet};

use ratatui::text::Line;
use room_core::Seq;
use room_core::api::{ApprovalState, Event, Kind};
use room_core::job::Stage;

use super::entry::{self, speaker};
use super::stream::Stream;
use super::timeline::Timeline;
use crate::ui::state::State;
use crate::ui::view::job;
use crate::ui::widget::{Lines, dim, indent, span};
use crate::ui::{text, theme};

/// How many events' lines are kept.
const KEPT: usize = 200;
/// Of a job's live output, under its prompt.
const OUTPUT_ROWS: usize = 4;

/// In the order in which they stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Block {
    Event(Seq, Part),
    Turn(Seq, Part),
    Pending(usize),
}

/// Only a body is kept, since the others change without it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Head,
    Body,
    Foot,
}

impl Block {
    pub fn event(self) -> Option<Seq> {
        if let Self::Event(seq, _) = self { Some(seq) } else { None }
    }
}

#[derive(Default)]
pub struct Blocks {
    pub unfolded: BTreeSet<Seq>,
    /// The last event that had been read when the conversation was opened, if any came after.
    pub read_up_to: Option<Seq>,
    bodies: BTreeMap<Seq, (Version, Lines)>,
    streams: BTreeMap<Seq, Stream>,
    passing: Lines,
}

/// What an event's lines depend on: the width, being unfolded, the day, a customer's name, the parent being at hand,
/// and the highlighter's progress.
type Version = (u16, bool, i16, bool, bool, u64);

impl Blocks {
    pub fn list(&mut self, timeline: &Timeline, state: &State) -> Vec<Block> {
        let first_unread = timeline.events.iter().find(|it| self.read_up_to.is_some_and(|seq| it.seq > seq));
        let mut blocks = Vec::new();
        for event in &timeline.events {
            let has_foot = match &event.kind {
                Kind::Message { turn: None, .. } => event.job.is_some(),
                kind => matches!(kind, Kind::Approval { state: ApprovalState::Pending, .. }),
            };
            blocks.extend(
                first_unread.filter(|it| it.seq == event.seq).map(|_| Block::Event(event.seq, Part::Head)),
            );
            blocks.push(Block::Event(event.seq, Part::Body));
            blocks.extend(has_foot.then_some(Block::Event(event.seq, Part::Foot)));
        }
        let scope = &timeline.scope;
        if timeline.is_live() {
            let turns = state.turns.iter().filter(|(_, turn)| {
                turn.is_talk()
                    && turn.conversation == scope.conversation
                    && (scope.topic.is_none() || turn.topic == scope.topic)
            });
            blocks.extend(
                turns.flat_map(|(seq, _)| [Part::Head, Part::Body].map(|part| Block::Turn(seq, part))),
            );
            let pending =
                state.outbox.pending().enumerate().filter(|(_, it)| it.conversation == scope.conversation);
            blocks.extend(pending.map(|(place, _)| Block::Pending(place)));
        }
        self.streams.retain(|seq, _| state.turns.get(*seq).is_some());
        if self.bodies.len() > KEPT {
            self.bodies.clear();
        }
        blocks
    }

    pub fn lines(
        &mut self,
        block: Block,
        timeline: &Timeline,
        state: &mut State,
        width: u16,
    ) -> &[Line<'static>] {
        let lines = match block {
            Block::Event(seq, Part::Body) => {
                return timeline.get(seq).map_or(&[], |event| self.body(event, timeline, state, width));
            }
            Block::Event(_, Part::Head) => {
                let rule = "─".repeat(usize::from(width).saturating_sub(7));
                Some(vec![Line::default(), span(format!("── new {rule}"), theme::ACCENT).into()])
            }
            Block::Event(seq, Part::Foot) => timeline.get(seq).and_then(|event| foot(event, state, width)),
            Block::Turn(seq, Part::Body) => {
                let Some(turn) = state.turns.get(seq) else { return &[] };
                let stream = self.streams.entry(seq).or_default();
                stream.update(&turn.text, turn.attempt, width, &state.highlighter);
                return &stream.lines;
            }
            Block::Turn(seq, _) => {
                state.turns.get(seq).map(|it| (it.agent.clone(), it.is_running)).map(|(agent, is_running)| {
                    let doing = if is_running {
                        format!("  {} writing", state.spinner())
                    } else {
                        "  waiting".into()
                    };
                    vec![Line::default(), Line::from_iter([speaker(&agent, state), dim(doing)])]
                })
            }
            Block::Pending(place) => {
                state.outbox.pending().nth(place).map(|it| entry::pending(it, state, width))
            }
        };
        self.passing = lines.unwrap_or_default();
        &self.passing
    }

    fn body(&mut self, event: &Event, timeline: &Timeline, state: &State, width: u16) -> &[Line<'static>] {
        let (parent, is_unfolded) =
            (event.parent.and_then(|seq| timeline.get(seq)), self.unfolded.contains(&event.seq));
        let has_code = event.text.as_ref().is_some_and(|it| it.contains("```") || it.contains("~~~"));
        let version = (
            width,
            is_unfolded,
            state.zone.to_datetime(state.now).day_of_year(),
            state.conversations.customer_name(&timeline.scope.conversation).is_some(),
            parent.is_some(),
            if has_code { state.highlighter.generation() } else { 0 },
        );
        if self.bodies.get(&event.seq).is_none_or(|(made_for, _)| *made_for != version) {
            self.bodies
                .insert(event.seq, (version, entry::lay_out(event, parent, is_unfolded, state, width)));
        }
        &self.bodies[&event.seq].1
    }
}

/// How it stands now with the job that a prompt began, or with an approval.
fn foot(event: &Event, state: &mut State, width: u16) -> Option<Lines> {
    let width = width.saturating_sub(2);
    let lines = if let Kind::Approval { id, .. } = event.kind {
        let words = if state.approval(id)?.may_decide { "you, under Approvals" } else { "a decision" };
        vec![span(format!("Waits for {words}"), theme::WARN).into()]
    } else {
        let job = state.jobs.get(&event.job?).filter(|it| it.state != Stage::Answered)?.clone();
        let status = job::status(&job, job::sign(job.state, state));
        [status]
            .into_iter()
            .chain(job::track(&job))
            .chain(job::output(&job, state, OUTPUT_ROWS, width))
            .collect()
    };
    Some(indent(lines.into_iter().map(|it| text::fit(it, width)).collect(), "  ").collect())
}

//! A round as steps: who said what to whom, and what came of it.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use room_core::Seq;
use room_core::api::{self, Step, StepKind};

use super::chat::speaker;
use super::{Mouse, View};
use crate::ui::key::Hints;
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::widget::{self, BOLD, Lines, Pager, count, dim, indent, span};
use crate::ui::{text, theme};

/// Deeper steps stand no further in.
const MOST_DEPTH: usize = 6;

pub struct Flow {
    round: Seq,
    pager: Pager,
}

impl Flow {
    pub fn new(round: Seq) -> Self {
        Self { round, pager: Pager::default() }
    }
}

fn step(step: &Step, state: &State, width: u16) -> impl Iterator<Item = Line<'static>> {
    let (label, style) = match step.kind {
        StepKind::Message => ("", Style::new()),
        StepKind::Confirmation => (" only confirms", theme::DIM),
        StepKind::Tool => (" uses a tool", theme::DIM),
        StepKind::Proposal => (" asks for approval", theme::WARN),
        StepKind::Decision => (" decides", theme::GOOD),
        StepKind::Silent => (" has nothing to add", theme::DIM),
        StepKind::Stopped => (" is stopped", theme::WARN),
        StepKind::Limit => (" meets a limit", theme::WARN),
        StepKind::Failure => (" fails", theme::BAD),
        StepKind::Notice => ("", theme::DIM),
        StepKind::Job => ("", theme::DIM),
    };
    let margin = "  ".repeat(step.depth.min(MOST_DEPTH));
    if step.kind == StepKind::Job {
        let line = dim(format!("└ job {}  {}", step.excerpt, state.time(step.at)));
        return indent(vec![line.into()], Span::raw(margin));
    }
    let mut head =
        Line::from_iter([dim(if step.depth == 0 { "● " } else { "└ " }), speaker(&step.from, state)]);
    for (place, to) in step.to.iter().enumerate() {
        head.extend([dim(if place == 0 { " → " } else { ", " }), speaker(to, state)]);
    }
    head.extend([span(label, style), dim(format!("  {}", state.time(step.at)))]);
    head.extend(step.spent.filter(|it| it.replies > 0).map(|spent| dim(format!(" · {spent}"))));
    let width = width.saturating_sub(margin.len() as u16);
    let mut lines = text::wrap(head, width);
    if !step.excerpt.is_empty() {
        let style = if step.kind == StepKind::Message { Style::new() } else { theme::DIM };
        lines.extend(indent(text::plain(&step.excerpt, style, width.saturating_sub(2)), "  "));
    }
    indent(lines, Span::raw(margin))
}

fn lay_out(flow: &api::Flow, state: &State, width: u16) -> Lines {
    let mut title = Line::from(span(format!("Round {}", flow.round), BOLD));
    let turns = flow.spent.replies as usize;
    title.extend((turns > 0).then(|| dim(format!("  {} · {}", count(turns, "turn"), flow.spent))));
    [title, Line::default()]
        .into_iter()
        .chain(flow.steps.iter().flat_map(|it| step(it, state, width)))
        .collect()
}

impl View for Flow {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let (query, buffer) = (Query::Flow(self.round), frame.buffer_mut());
        match state.need(query.clone()).as_deref() {
            Some(Answer::Flow(flow)) => {
                self.pager.draw((), widget::inset(area), buffer, state, |width| lay_out(flow, state, width));
            }
            _ => widget::vacancy(&state.excuse(&query), area, buffer),
        }
    }

    fn key(&mut self, key: KeyEvent, _: &mut State) -> bool {
        self.pager.key(key)
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        self.pager.mouse(mouse);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "scroll"), ("esc", "back")]
    }
}

//! A job's diff.

use std::rc::Rc;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use room_core::approval::ApprovalKind;
use room_core::diff;
use room_core::job::JobId;

use super::{Goto, Mode, Mouse, View, job};
use crate::ui::diff::DiffView;
use crate::ui::key::{self, Hints};
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::widget::{self, BOLD, Steady, dim, span};

pub struct Review {
    job: JobId,
    /// With the answer that it was made from.
    shown: Option<(DiffView, Rc<Answer>)>,
    /// Once someone reads it, it changes only when they ask.
    is_held: bool,
    /// The review that this person may decide, while the diff on the screen is the job's latest.
    card: Steady,
}

impl Review {
    pub fn new(job: JobId) -> Self {
        Self { job, shown: None, is_held: false, card: Steady::default() }
    }
}

fn diff_of(answer: &Answer) -> &str {
    if let Answer::Job(detail) = answer { &detail.diff } else { "" }
}

impl View for Review {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let query = Query::Job(self.job);
        let newer = state.need(query.clone());
        let mut newer =
            newer.filter(|it| self.shown.as_ref().is_none_or(|(_, old)| diff_of(old) != diff_of(it)));
        if let Some(answer) = newer.take_if(|_| !self.is_held) {
            self.shown = Some((DiffView::new(diff_of(&answer)), answer));
        }
        let review =
            state.approvals.iter().find(|it| it.job == Some(self.job) && it.kind == ApprovalKind::Review);
        let is_current = self.shown.is_some() && newer.is_none() && state.queries.is_settled(&query);
        self.card.show(review.filter(|it| it.may_decide && is_current).map(|it| it.id), state.now);
        let [head, body] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let title = state.jobs.get(&self.job).map(job::title).unwrap_or_default();
        let note = match newer {
            Some(_) => span("It has changed: r shows how it is now", theme::WARN),
            None if self.shown.as_ref().is_some_and(|(_, it)| diff::is_cut(diff_of(it))) => {
                span("Only its first 1 MiB is shown", theme::WARN)
            }
            None => dim(state.jobs.get(&self.job).map(crate::job::size).unwrap_or_default()),
        };
        let (title, head) =
            (Line::from(span(format!("Job {}  {title}", self.job), BOLD)), widget::inset(head));
        frame.render_widget(widget::spread(title, note, head.width), head);
        match &mut self.shown {
            Some((_, answer)) if diff_of(answer).is_empty() => {
                widget::vacancy("This job has no changes to show.", body, frame.buffer_mut());
            }
            Some((view, _)) => view.draw(body, frame.buffer_mut(), &state.highlighter),
            None => widget::vacancy(&state.excuse(&query), body, frame.buffer_mut()),
        }
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if let Some((id, verdict)) = self.card.decision(key, state.now) {
            state.decide(id, verdict, None);
            state.go(Goto::Back);
            return true;
        }
        let is_used = self.shown.as_mut().is_some_and(|(view, _)| view.key(key));
        let reloads = !is_used && key::letter(key) == Some('r');
        self.is_held = (self.is_held || is_used) && !reloads;
        is_used || reloads
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        if let (Mouse::Wheel(_, rows), Some((view, _))) = (mouse, &mut self.shown) {
            view.scroll(rows);
            self.is_held = true;
        }
    }

    fn hints(&self, _: &State) -> Hints {
        let deciding = self.card.shown().iter().flat_map(|_| [("a", "approve"), ("x", "reject")]).collect();
        [deciding, vec![("esc", "back")], DiffView::KEYS.to_vec()].concat()
    }

    fn mode(&self) -> Mode {
        Mode::Reviewing
    }
}

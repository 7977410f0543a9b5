//! The jobs, newest first, and all about the selected one.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use room_core::Role;
use room_core::api::Job;
use room_core::job::{JobId, Stage};

use super::confirm::{Confirm, Deed};
use super::{Goto, Mouse, View, job};
use crate::ui::key::{self, Hints};
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::widget::{self, List, Pager, column, dim, span};
use crate::ui::{text, theme};

#[derive(Default)]
pub struct Jobs {
    list: List<JobId>,
    pager: Pager,
    /// Whether someone has asked for one job, rather than for the list.
    is_aimed: bool,
}

impl Jobs {
    pub fn select(&mut self, id: JobId) {
        self.list.select(id);
        self.is_aimed = true;
    }

    fn selected<'a>(&self, state: &'a State) -> Option<&'a Job> {
        state.jobs.get(&self.list.selected()?)
    }

    fn draw_detail(&mut self, job: &Job, area: Rect, buffer: &mut Buffer, state: &mut State) {
        let answer = state.need(Query::Job(job.id));
        let events = if let Some(Answer::Job(detail)) = answer.as_deref() { &detail.events[..] } else { &[] };
        let mut head = vec![job::status(job, job::sign(job.state, state))];
        head[0].push_span(dim(format!(" · by {}", job.author)));
        head.extend(job::track(job));
        let output = job::output(job, state, (area.height / 2).saturating_sub(1).into(), area.width);
        let heights = [head.len() + 1, output.len()].map(|rows| Constraint::Length(rows as u16));
        let [top, middle, bottom] =
            area.layout(&Layout::vertical([heights[0], Constraint::Fill(1), heights[1]]));
        widget::put(&head.into_iter().map(|it| text::fit(it, area.width)).collect::<Vec<_>>(), top, buffer);
        self.pager.draw(job.id, middle, buffer, state, |width| job::detail(job, events, state, width));
        widget::put(&output, bottom, buffer);
    }
}

/// The keys that do something to this job, with their words.
fn deeds(job: &Job, state: &State) -> Hints {
    let is_theirs = job.author == state.room.you || state.room.role == Role::Owner;
    let has_failed = matches!(job.state, Stage::Failed | Stage::Rejected | Stage::Cancelled);
    let deeds = [
        (("enter", "diff"), !job.files.is_empty()),
        (("s", "stop"), is_theirs && !job.state.is_final()),
        (
            ("r", "retry"),
            (is_theirs || job.author.is_reserved()) && (has_failed || job.state == Stage::Blocked),
        ),
        (("u", "undo"), is_theirs && job.commit.is_some() && job.undone_by.is_none()),
        (("w", "why"), has_failed),
        (("f", "flow"), is_theirs),
    ];
    deeds.into_iter().filter_map(|(deed, is_open)| is_open.then_some(deed)).collect()
}

impl View for Jobs {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let (ids, buffer): (Vec<_>, _) = (state.jobs.keys().rev().copied().collect(), frame.buffer_mut());
        self.list.set(ids.clone());
        let Some(selected) = self.selected(state).cloned() else {
            let place = state.room.private.as_ref().map(|id| format!("Say what you want in #{id}, or use"));
            let words = format!("No jobs yet. {} /build in any conversation.", place.unwrap_or("Use".into()));
            return widget::vacancy(&words, area, buffer);
        };
        if let Some(earlier) = state.earlier_jobs.filter(|_| self.list.is_at_end()) {
            state.need(Query::Jobs(Some(earlier)));
        }
        let [rows, detail] = widget::panes(ids.len(), area, buffer);
        let digits = ids[0].to_string().len();
        self.list.draw(rows, buffer, |index, width| {
            let sign = job::sign(state.jobs[&ids[index]].state, state);
            let job = &state.jobs[&ids[index]];
            let row = [
                sign,
                span(format!("{:>digits$} ", job.id.0), Style::new()),
                column(job.state.to_string(), 10, job::style(job.state)),
                column(&*job.author, 9, theme::DIM),
                span(format!(" {}", job::title(job)), Style::new()),
            ];
            widget::spread(Line::from_iter(row), dim(state.time(job.asked)), width)
        });
        self.draw_detail(&selected, detail, buffer, state);
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if (key::turns_page(key) && self.pager.key(key)) || self.list.key(key) {
            return true;
        }
        let Some(job) = self.selected(state) else { return false };
        let (id, offered) = (job.id, deeds(job, state));
        let ask = |verb, question: &str, consequence: &str| {
            let (question, deed) = (format!("{question} job {id}?"), Deed::Command(format!("/{verb} {id}")));
            Goto::Confirm(Confirm { question, consequence: consequence.into(), verb, deed })
        };
        match key::letter(key)
            .filter(|letter| *letter == 'd' || offered.iter().any(|it| it.0 == letter.to_string()))
        {
            Some('s') => {
                state.go(ask("stop", "Stop", "Its work so far is kept, and a retry takes it up again."))
            }
            Some('u') => {
                state.go(ask("undo", "Undo", "A new job reverts it, through the same queue and check."))
            }
            Some('r') => state.command(format!("/retry {id}")),
            Some('f') => state.go(Goto::Flow(job.prompt)),
            Some('w') => {
                state.command(format!("/why {id}"));
                state.goto = state.own_conversation().map(|it| Goto::Chat(it.into(), None));
            }
            Some('d') => state.go(Goto::Diff(id)),
            _ if key.code == KeyCode::Enter => state.go(Goto::Diff(id)),
            _ => return false,
        }
        true
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        if !self.list.mouse(mouse) {
            self.pager.mouse(mouse);
        }
    }

    fn enter(&mut self, _: &mut State) {
        if !std::mem::take(&mut self.is_aimed) {
            self.list = List::default();
        }
    }

    fn hints(&self, state: &State) -> Hints {
        let deeds = self.selected(state).map(|job| [vec![("↑↓", "select")], deeds(job, state)].concat());
        deeds.unwrap_or_default()
    }
}

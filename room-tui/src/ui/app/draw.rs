//! What surrounds every view: the tabs above; and below, what the room has to say and the keys.

use jiff::Timestamp;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Borders, Widget};
use room_core::api::{Doing, Presence};

use super::App;
use crate::ClientError;
use crate::ui::state::{Effect, TYPING};
use crate::ui::view::activity::Left;
use crate::ui::view::scan::INK;
use crate::ui::view::{Cover, Goto, Mode, Tab};
use crate::ui::widget::{self, BOLD, Lines, dim, hang, span};
use crate::ui::{emoji, text, theme};

impl App {
    /// Also finds what has to be fetched, and when to draw next.
    pub fn draw(&mut self, frame: &mut Frame, now: Timestamp) {
        (self.state.now, self.state.wake) = (now, None);
        self.state.spots.clear();
        self.keep_to_what_is_offered();
        let (area, cover) = (frame.area(), self.views.top().cover());
        let mut remarks =
            if cover == Cover::Screen { Vec::new() } else { self.remarks(area.width.saturating_sub(4)) };
        remarks.truncate((area.height / 4).into());
        let heights =
            [if cover == Cover::Screen { 0 } else { 2 }, remarks.len() as u16, 1].map(Constraint::Length);
        let [head, body, below, foot] =
            area.layout(&Layout::vertical([heights[0], Constraint::Fill(1), heights[1], heights[2]]));

        let depth = self.views.above.len();
        if !body.is_empty() {
            if cover == Cover::Dialog {
                self.views.at(depth - 1).draw(frame, body, &mut self.state);
            }
            self.views.top().draw(frame, body, &mut self.state);
        }
        let (mode, buffer) = (self.views.top().mode(), frame.buffer_mut());
        self.draw_tabs(head, buffer);
        widget::put(&remarks, widget::inset(below), buffer);
        self.draw_keys(widget::inset(foot), buffer);
        // Over the list of approvals, the key for the card beneath would seem to be the knock's.
        match self.views.tab == Tab::Approvals && depth == 0 {
            true => self.knock.hide(),
            false => self.knock.draw(mode, body, buffer, &self.state),
        }
        emoji::simplify(buffer);
        if !self.has_colors {
            strip_colors(buffer);
        }

        self.announce(mode);
        self.state.keep_up();
        self.state.queries.sweep();
    }

    /// A role can be taken away. A conversation that goes with it stays open, or what is being typed would go on in another.
    fn keep_to_what_is_offered(&mut self) {
        let is_job_coming = self.views.tab == Tab::Jobs && self.state.is_team();
        if !Tab::offered(&self.state).contains(&self.views.tab) && !is_job_coming {
            self.views.show(Tab::Chat, &mut self.state);
        }
    }

    fn remarks(&mut self, width: u16) -> Lines {
        let state = &mut self.state;
        state.flash.take_if(|it| it.until <= state.now);
        state.flash.as_ref().map(|it| it.until).into_iter().for_each(|until| state.wake_at(until));
        let remark = |sign, words: &str, style| hang(span(sign, style), text::plain(words, style, width));
        let mut lines = Vec::new();
        if let Some(flash) = &state.flash {
            lines.extend(remark("• ", &flash.text, flash.style));
        }
        // That the room is away is said beside the keys.
        if let Some(error) = state.lost.as_ref().filter(|it| !matches!(it, ClientError::Unreachable(_))) {
            lines.extend(remark("! ", &error.to_string(), theme::WARN));
        }
        for notice in self.notices.iter().rev() {
            lines.extend(remark("! ", notice, theme::WARN));
        }
        lines
    }

    fn draw_tabs(&mut self, area: Rect, buffer: &mut Buffer) {
        let (row, state) = (widget::rule(Borders::BOTTOM, area, buffer), &mut self.state);
        let labels = Tab::offered(state).into_iter().map(|tab| {
            let (count, style) = match tab {
                Tab::Chat => (state.conversations.with_news().count(), theme::ACCENT),
                Tab::Jobs => (state.open_jobs().count(), theme::ACCENT),
                Tab::Approvals => {
                    (state.approvals.iter().filter(|it| it.may_decide).count(), theme::WARN.bold())
                }
                _ => (0, Style::new()),
            };
            let count = if count > 0 { format!("{count} ") } else { String::new() };
            (tab, Line::from_iter([span(format!(" {tab:?} "), Style::new()), span(count, style)]))
        });
        let mut labels: Vec<_> = labels.collect();
        let width = |labels: &[(Tab, Line)]| labels.iter().map(|(_, it)| it.width()).sum::<usize>();
        while width(&labels) > row.width.into()
            && labels.first().is_some_and(|(tab, _)| *tab != self.views.tab)
        {
            labels.remove(0);
        }
        let spare = usize::from(row.width).saturating_sub(width(&labels) + 2) as u16;
        let name = text::fit(span(&state.room.name, BOLD).into(), spare);
        widget::put([&name.right_aligned()], widget::inset(row), buffer);
        let mut rest = row;
        for (tab, label) in labels {
            let place = Rect { width: rest.width.min(label.width() as u16), ..rest };
            label.render(place, buffer);
            if tab == self.views.tab {
                buffer.set_style(place, theme::SELECTED);
            }
            state.spots.push((place, Goto::Tab(tab)));
            rest = Rect { x: place.right(), width: rest.width - place.width, ..rest };
        }
    }

    /// As many keys as fit beside the link's state, or else the budget.
    fn draw_keys(&mut self, area: Rect, buffer: &mut Buffer) {
        let tightest = Left::all(&mut self.state).into_iter().min_by(|a, b| a.share.total_cmp(&b.share));
        let status = match (&self.state.lost, tightest) {
            (Some(_), _) => span("reconnecting…", theme::WARN.bold()),
            (None, Some(left)) => span(format!("{}{} left", left.amount, left.unit), left.style()),
            (None, None) => Span::default(),
        };
        let is_covered = !self.views.above.is_empty();
        let mut hints = self.views.top().hints(&self.state);
        if !self.notices.is_empty() {
            hints.retain(|(key, _)| *key != "esc");
            hints.insert(0, ("esc", "dismiss"));
        }
        let is_writing = self.views.top().mode() == Mode::Writing;
        hints.extend(
            (!is_writing && !is_covered)
                .then_some([("tab", "next tab"), ("q", "quit")])
                .into_iter()
                .flatten(),
        );
        let help =
            (!is_covered && (!is_writing || hints.iter().any(|it| it.0 == "tab"))).then_some(("?", "keys"));
        let width = |(key, does): &(&str, &str)| Span::raw(*key).width() + does.len() + 3;
        let mut spare =
            usize::from(area.width).saturating_sub(status.width() + help.as_ref().map_or(0, width));
        let fitting = hints
            .into_iter()
            .take_while(|hint| spare.checked_sub(width(hint)).map(|rest| spare = rest).is_some());
        let keys = fitting.chain(help).flat_map(|(key, does)| [span(key, BOLD), dim(format!(" {does}  "))]);
        keys.collect::<Line>().render(area, buffer);
        Line::from(status).right_aligned().render(area, buffer);
    }

    fn announce(&mut self, mode: Mode) {
        let state = &mut self.state;
        state.typed.take_if(|(_, at)| *at + TYPING <= state.now);
        let presence = match state.typed.clone() {
            _ if mode == Mode::Reviewing => Presence { doing: Doing::Reviewing, conversation: None },
            Some((conversation, at)) => {
                state.wake_at(at + TYPING);
                Presence { doing: Doing::Typing, conversation: Some(conversation) }
            }
            None => Presence::default(),
        };
        if self.announced.replace(presence.clone()).as_ref() != Some(&presence) {
            state.effects.push(Effect::Announce(presence));
        }
        let captures = mode != Mode::Inviting;
        if std::mem::replace(&mut self.captures_mouse, captures) != captures {
            state.effects.push(Effect::CaptureMouse(captures));
        }
    }
}

/// But for a QR code's, which is for a camera.
fn strip_colors(buffer: &mut Buffer) {
    let inked: Vec<_> = buffer.area.positions().filter(|at| Some(buffer[*at].bg) == INK.bg).collect();
    theme::strip_colors(buffer);
    inked.into_iter().for_each(|at| _ = buffer[at].set_style(INK));
}

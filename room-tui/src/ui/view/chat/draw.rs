//! The chat's screen: the sidebars, the messages and the composer.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Borders;
use room_core::api::Doing;

use super::{Chat, sidebar};
use crate::ui::state::State;
use crate::ui::view::Goto;
use crate::ui::widget::{self, BOLD, dim, span};
use crate::ui::{text, theme};

/// The widths from which there is one sidebar, and two.
const ONE_SIDEBAR: u16 = 72;
const TWO_SIDEBARS: u16 = 140;

impl Chat {
    pub(super) fn draw_all(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        let id = self.conversation().clone();
        let widths = match area.width {
            ..ONE_SIDEBAR => [0, 0],
            ONE_SIDEBAR..TWO_SIDEBARS => [22, 0],
            _ => [28, 30],
        };
        let [left, right] = widths.map(Constraint::Length);
        let [left, middle, right] = area.layout(&Layout::horizontal([left, Constraint::Fill(1), right]));
        let height = self.composer.height(middle.width.saturating_sub(2)).min(middle.height / 2).max(1);
        let rows =
            [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1), Constraint::Length(height)];
        let [head, messages, seam, composer] = middle.layout(&Layout::vertical(rows));
        let buffer = frame.buffer_mut();

        self.area = messages;
        self.open.draw(messages, buffer, state);
        let timeline = &self.open.timeline;
        if let Some(last) = timeline.events.back().filter(|_| timeline.scope.topic.is_none()) {
            let read = if self.open.is_following() { Some(last.seq) } else { self.open.last_shown() };
            state.conversations.mark_read(&id, read.unwrap_or_default());
        }
        if timeline.events.is_empty() && !self.is_answered(state) && state.outbox.pending().next().is_none() {
            let words = timeline.earlier().map_or_else(|| self.welcome(state), |query| state.excuse(&query));
            widget::vacancy(&words, messages, buffer);
        }
        widget::put(
            [&text::fit(self.heading(state), head.width.saturating_sub(2))],
            widget::inset(head),
            buffer,
        );
        widget::rule(Borders::TOP, seam, buffer);
        let note = self
            .note(state)
            .map(|note| text::fit(Line::from_iter([dim(" "), note, dim(" ")]), seam.width.saturating_sub(2)));
        widget::put(&note, widget::inset(seam), buffer);
        state
            .spots
            .extend((!self.open.is_following()).then(|| (seam, Goto::Chat(timeline.scope.clone(), None))));

        let left = widget::rule(Borders::RIGHT, left, buffer);
        if right.is_empty() {
            sidebar::narrow(&id, left, buffer, state);
        } else {
            sidebar::conversations(&id, left, buffer, state);
            sidebar::wide(widget::rule(Borders::LEFT, right, buffer), buffer, state);
        }
        if self.composer.is_searching() {
            state.tick();
        }
        let placeholder = self.placeholder(state);
        self.composer.draw(frame, widget::inset(composer), &placeholder, self.is_writing);
    }

    fn starts_jobs(&self, state: &State) -> bool {
        state.room.private.as_ref() == Some(self.conversation())
    }

    fn heading(&self, state: &State) -> Line<'static> {
        let id = self.conversation();
        let about = match (self.open.timeline.scope.topic, &state.room.private) {
            (Some(topic), _) => span(format!("topic {topic} only"), theme::ACCENT),
            _ if self.starts_jobs(state) => span("what you write here starts a job", theme::ACCENT),
            _ if state.is_team() && state.conversations.is_customers(id) => dim(format!("customer {id}")),
            (_, Some(private)) => dim(format!("talk · jobs start in #{private}")),
            _ => dim(""),
        };
        Line::from_iter([span(state.conversations.label(id), BOLD), dim("  "), about])
    }

    fn placeholder(&self, state: &State) -> String {
        let id = self.conversation();
        match &state.room.route {
            _ if !self.is_writing => "Esc to write".into(),
            _ if self.starts_jobs(state) => "Describe a change, or ask about the code".into(),
            _ if state.is_team() && state.conversations.is_customers(id) => {
                format!("A note; /reply {id} TEXT answers")
            }
            _ if state.room.private.is_some() => "Talk, call an @agent, or /build something".into(),
            Some(agent) => format!("Write to {agent}; @ for names, / for commands"),
            None => "Write; @ for names, / for commands".into(),
        }
    }

    fn welcome(&self, state: &State) -> String {
        match &state.room.private {
            _ if self.starts_jobs(state) => {
                "Say what you want changed. An agent does it in a checkout of its own, and it lands merged and checked.".into()
            }
            Some(private) => format!("Nothing has been said here yet.\n\nTo have something built, press ctrl+t and go to #{private}."),
            None => "Nothing has been said here yet.".into(),
        }
    }

    /// What stands on the line between the messages and the composer.
    fn note(&self, state: &State) -> Option<Span<'static>> {
        let id = self.conversation();
        if let Some((_, quote)) = self.replies.get(id) {
            return Some(span(format!("Replying to {quote}"), theme::ACCENT));
        }
        let unread = state.conversations.unread(id) > 0 && self.open.timeline.scope.topic.is_none();
        if !self.open.is_following()
            && (unread || self.open.last_shown() < self.open.timeline.events.back().map(|it| it.seq))
        {
            let key = if self.is_writing { "pgdn" } else { "end" };
            return Some(span(
                format!("↓ {} below ({key})", if unread { "new messages" } else { "more" }),
                theme::ACCENT,
            ));
        }
        let typing = state.presence.iter().filter(|(person, it)| {
            **person != state.room.you && it.doing == Doing::Typing && it.conversation.as_ref() == Some(id)
        });
        let typing: Vec<&str> = typing.map(|(person, _)| &**person).collect();
        (!typing.is_empty()).then(|| {
            dim(format!("{} {} typing…", typing.join(", "), if typing.len() == 1 { "is" } else { "are" }))
        })
    }
}

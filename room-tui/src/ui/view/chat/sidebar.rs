//! Beside the chat: the conversations, and who is doing what.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use room_core::ConversationId;
use room_core::api::Status;

use crate::transcript::word;
use crate::ui::request::Query;
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::view::{Goto, job};
use crate::ui::widget::{self, BOLD, Lines, dim, span, spread};

/// A conversation in a list.
pub fn row(id: &ConversationId, width: u16, state: &mut State) -> Line<'static> {
    if state.conversations.lacks_name(id) {
        state.need(Query::Name(id.clone()));
    }
    let (label, unread) = (state.conversations.label(id), state.conversations.unread(id));
    let mark = match unread {
        0 if state.room.private.as_ref() == Some(id) => dim("build"),
        0 => dim(""),
        1..10 => span(format!("● {unread}"), theme::ACCENT),
        _ => span("● 9+", theme::ACCENT),
    };
    spread(span(label, if unread > 0 { BOLD } else { Style::new() }).into(), mark, width)
}

pub fn conversations(open: &ConversationId, area: Rect, buffer: &mut Buffer, state: &mut State) {
    let (all, height) = (state.conversations.ordered(), usize::from(area.height.saturating_sub(1)));
    let (total, index) = (all.len(), all.iter().position(|it| it == open).unwrap_or(0));
    let shown: Vec<_> = all.iter().skip((index + 1).saturating_sub(height)).take(height).cloned().collect();
    let mut rows = area.rows();
    let more = dim(if total > height { total.to_string() } else { String::new() });
    if let Some(top) = rows.next().map(widget::inset) {
        spread(dim("Conversations").into(), more, top.width).render(top, buffer);
        state.spots.push((top, Goto::Picker));
    }
    for (id, place) in shown.into_iter().zip(rows) {
        row(&id, place.width.saturating_sub(2), state).render(widget::inset(place), buffer);
        if id == *open {
            buffer.set_style(place, theme::SELECTED);
        }
        state.spots.push((place, Goto::Chat(id.into(), None)));
    }
}

/// People, those who are here first, and then agents. `rows` is the most that there is room for.
pub fn members(rows: u16, width: u16, state: &mut State) -> Lines {
    let open: Vec<_> = state.open_jobs().collect();
    let status = |id| Status::of(id, state.presence.get(id), open.iter().copied());
    let mut people: Vec<_> = state.room.people.iter().map(|it| (&it.id, status(&it.id))).collect();
    people.sort_by_key(|(_, status)| *status == Status::Away);
    let people = people.into_iter().map(|(id, status)| {
        let (sign, style) = match status {
            Status::Away => (dim("○ "), theme::DIM),
            Status::Idle => (span("● ", theme::GOOD), theme::DIM),
            _ => (span("● ", theme::GOOD), theme::ACCENT),
        };
        let status = if state.lost.is_some() { String::new() } else { word(status) };
        spread(Line::from_iter([sign, span(&**id, Style::new())]), span(status, style), width)
    });
    let agents = state.room.agents.iter().map(|agent| {
        let turns = state.turns.iter().filter(|(_, turn)| turn.agent == agent.id);
        let status = match turns.map(|(_, turn)| turn.is_running).max() {
            Some(true) => span("working", theme::ACCENT),
            Some(false) => span("queued", theme::ACCENT),
            None => dim("idle"),
        };
        spread(Line::from_iter([span("◆ ", theme::AGENT), span(&*agent.id, Style::new())]), status, width)
    });
    let (mut people, mut agents): (Lines, Lines) = (people.collect(), agents.collect());
    let room = usize::from(rows).saturating_sub(1);
    shorten(&mut agents, room.saturating_sub(people.len()).max(room / 2));
    shorten(&mut people, room.saturating_sub(agents.len()));
    let title = (people.len() + agents.len() > 0).then(|| dim("Members").into());
    title.into_iter().chain(people).chain(agents).collect()
}

fn shorten(lines: &mut Lines, most: usize) {
    if lines.len() > most {
        let dropped = lines.drain(most.saturating_sub(1)..).count();
        lines.extend((most > 0).then(|| dim(format!("  and {dropped} more")).into()));
    }
}

/// Both in one column.
pub fn narrow(open: &ConversationId, area: Rect, buffer: &mut Buffer, state: &mut State) {
    let listed = state.conversations.ordered().len().min(usize::from(area.height / 2)) as u16;
    let members = members(area.height.saturating_sub(listed + 2), area.width.saturating_sub(2), state);
    let rows = (state.conversations.ordered().len() + 1)
        .min(usize::from(area.height).saturating_sub(members.len() + 1));
    let [top, bottom] =
        area.layout(&Layout::vertical([Constraint::Length(rows as u16), Constraint::Fill(1)]).spacing(1));
    conversations(open, top, buffer, state);
    widget::put(&members, widget::inset(bottom), buffer);
}

/// A column of its own for members, with the open jobs under them.
pub fn wide(area: Rect, buffer: &mut Buffer, state: &mut State) {
    let area = widget::inset(area);
    let mut lines = members(area.height * 2 / 3, area.width, state);
    let room = usize::from(area.height).saturating_sub(lines.len() + 2);
    let open: Vec<_> = state.open_jobs().take(room).cloned().collect();
    lines.extend(open.iter().take(1).flat_map(|_| [Line::default(), dim("Open jobs").into()]));
    for job in open {
        state.spots.extend(area.rows().nth(lines.len()).map(|row| (row, Goto::Job(job.id))));
        let name = Line::from_iter([
            job::sign(job.state, state),
            span(format!("{} {}", job.id, job.author), Style::new()),
        ]);
        lines.push(spread(name, span(job.state.to_string(), job::style(job.state)), area.width));
    }
    widget::put(&lines, area, buffer);
}

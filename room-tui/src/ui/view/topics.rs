//! Topics, the latest first, and the summary of the selected one.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use room_core::api::{Topic, TopicState};
use room_core::topic::TopicId;

use super::{Goto, Mouse, View};
use crate::topic::footnotes;
use crate::transcript::word;
use crate::ui::key::{self, Hints};
use crate::ui::request::{Answer, Query, Scope};
use crate::ui::state::State;
use crate::ui::widget::{self, BOLD, Lines, List, Pager, column, dim, span};
use crate::ui::{text, theme};

/// How many more are fetched at the end of a list, and how many the room gives at most.
pub const PAGE: usize = 100;
pub const MOST: usize = 1000;

#[derive(Default)]
pub struct Topics {
    list: List<TopicId>,
    pager: Pager,
    more: usize,
    /// Shown while a longer list is fetched.
    answer: Option<Rc<Answer>>,
}

fn listed(answer: &Option<Rc<Answer>>) -> &[Topic] {
    if let Some(Answer::Topics(topics)) = answer.as_deref() { topics } else { &[] }
}

fn style(state: TopicState) -> Style {
    match state {
        TopicState::Open => theme::ACCENT,
        TopicState::Decided => theme::GOOD,
        TopicState::Stalled => theme::WARN,
    }
}

fn lay_out(topic: &Topic, state: &State, width: u16) -> Lines {
    let mut lines = text::wrap(span(&topic.title, BOLD).into(), width);
    let place = format!(" · topic {} in {}", topic.id, state.conversations.label(&topic.conversation));
    lines.extend([
        Line::from_iter([span(word(topic.state), style(topic.state)), dim(place)]),
        Line::default(),
    ]);
    if let Some(summary) = &topic.summary {
        lines.extend(text::plain(summary, Style::new(), width).into_iter().chain([Line::default()]));
    }
    let lists = [
        ("Decided", span("✓ ", theme::GOOD), &topic.decisions),
        ("Pending", span("○ ", theme::WARN), &topic.pending),
    ];
    for (name, sign, points) in lists.into_iter().filter(|(.., points)| !points.is_empty()) {
        lines.push(span(name, BOLD).into());
        for point in points {
            lines.extend(widget::hang(
                sign.clone(),
                text::plain(&point.text, Style::new(), width.saturating_sub(2)),
            ));
        }
        lines.push(Line::default());
    }
    lines.extend(footnotes(topic).flat_map(|note| text::plain(&note, theme::DIM, width)));
    lines
}

impl View for Topics {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        if self.list.is_at_end() && listed(&self.answer).len() == PAGE + self.more {
            self.more = (self.more + PAGE).min(MOST - PAGE);
        }
        let (query, buffer) = (Query::Topics(PAGE + self.more), frame.buffer_mut());
        self.answer = state.need(query.clone()).or(self.answer.take());
        let topics = listed(&self.answer);
        self.list.set(topics.iter().map(|it| it.id).collect());
        let Some(topic) = topics.iter().find(|it| Some(it.id) == self.list.selected()) else {
            let none = "No topics yet. Messages are sorted into them as they come.";
            return widget::vacancy(
                &self.answer.as_ref().map_or(state.excuse(&query), |_| none.into()),
                area,
                buffer,
            );
        };
        let [rows, detail] = widget::panes(topics.len(), area, buffer);
        self.list.draw(rows, buffer, |index, width| {
            let topic = &topics[index];
            let row = [column(word(topic.state), 8, style(topic.state)), span(&topic.title, Style::new())];
            let place = text::fit(dim(state.conversations.label(&topic.conversation)).into(), 16);
            widget::spread(Line::from_iter(row), dim(format!("{place}  {}", state.time(topic.at))), width)
        });
        self.pager.draw(topic.id.0, detail, buffer, state, |width| lay_out(topic, state, width));
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match listed(&self.answer).iter().find(|it| Some(it.id) == self.list.selected()) {
            Some(topic) if key.code == KeyCode::Enter => {
                state.go(Goto::Chat(
                    Scope { conversation: topic.conversation.clone(), topic: Some(topic.id) },
                    None,
                ));
                true
            }
            _ => (key::turns_page(key) && self.pager.key(key)) || self.list.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        if !self.list.mouse(mouse) {
            self.pager.mouse(mouse);
        }
    }

    fn enter(&mut self, _: &mut State) {
        self.answer = None;
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "select"), ("enter", "its messages")]
    }
}

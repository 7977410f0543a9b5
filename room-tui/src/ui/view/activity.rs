//! What has happened lately, newest first, under what is left of today's budget.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Borders;
use room_core::api::{ApprovalState, Event, Kind, UsageReport};
use room_core::budget::Usd;
use room_core::{NoticeKind, Seq};

use super::chat::speaker;
use super::{Goto, Mouse, View, job};
use crate::transcript::{describe, word};
use crate::ui::key::{self, FAR, Hints};
use crate::ui::request::{Answer, Query};
use crate::ui::state::State;
use crate::ui::widget::{self, List, column, dim, span};
use crate::ui::{text, theme};

#[derive(Default)]
pub struct Activity(List<Seq>);

/// What is left under one of today's caps.
pub struct Left {
    pub amount: String,
    cap: String,
    pub unit: &'static str,
    pub share: f64,
}

impl Left {
    /// For those who may see it, once the room has said.
    pub fn all(state: &mut State) -> Vec<Self> {
        let answer = state.is_team().then(|| state.need(Query::Usage)).flatten();
        let Some(Answer::Usage(UsageReport { daily, daily_tokens, daily_usd, spent, .. })) =
            answer.as_deref()
        else {
            return Vec::new();
        };
        let left = |cap: u64, spent: u64, unit, show: fn(u64) -> String| {
            let left = cap.saturating_sub(spent);
            Self { amount: show(left), cap: show(cap), unit, share: left as f64 / cap.max(1) as f64 }
        };
        let number = |it: u64| if it < 10_000 { it.to_string() } else { format!("{}k", it / 1000) };
        let cost = spent.usage.cost_usd.map_or(0, Usd::millionths);
        let caps = [
            Some(left((*daily).into(), spent.replies.into(), " replies", number)),
            daily_tokens.map(|cap| left(cap, spent.usage.tokens(), " tokens", number)),
            daily_usd.map(|cap| left(cap.millionths(), cost, "", |it| Usd::from_millionths(it).to_string())),
        ];
        caps.into_iter().flatten().collect()
    }

    pub fn style(&self) -> Style {
        match self.share {
            ..=0.0 => theme::BAD,
            ..0.15 => theme::WARN,
            _ => theme::DIM,
        }
    }
}

fn what(event: &Event, state: &State) -> Vec<Span<'static>> {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let said = flat(event.text.as_deref().unwrap_or_default());
    let style = match &event.kind {
        Kind::Message { author, .. } | Kind::Command { author } => {
            return vec![speaker(author, state), span(format!(" {said}"), Style::new())];
        }
        Kind::Approval { id, kind, state: ApprovalState::Pending, .. } => {
            return vec![span(format!("approval {id} ({}) ", word(kind)), theme::WARN), dim(said)];
        }
        Kind::Job { now } => job::style(now.state),
        Kind::Notice { kind: NoticeKind::Failure } | Kind::CheckFailed => theme::BAD,
        Kind::Notice { kind: NoticeKind::Limit | NoticeKind::Reminder } => theme::WARN,
        _ => theme::DIM,
    };
    vec![span(flat(describe(event).trim_start_matches("· ")), style)]
}

impl View for Activity {
    fn draw(&mut self, frame: &mut Frame, mut area: Rect, state: &mut State) {
        let (caps, buffer) = (Left::all(state), frame.buffer_mut());
        if !caps.is_empty() {
            let [top, rest] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
            let mut line = Line::from(dim("Left today"));
            for left in &caps {
                line.extend([
                    span(format!("  {}", left.amount), left.style().not_dim()),
                    dim(format!(" of {}{}", left.cap, left.unit)),
                ]);
            }
            widget::put([&text::fit(line, top.width.saturating_sub(2))], widget::inset(top), buffer);
            area = widget::rule(Borders::TOP, rest, buffer);
        }
        let (events, follows): (Vec<_>, _) =
            (state.activity.events.values().rev().collect(), self.0.is_at_start());
        self.0.set(events.iter().map(|it| it.seq).collect());
        if follows && !self.0.is_at_start() {
            self.0.step(-FAR);
        }
        if events.is_empty() {
            widget::vacancy("Nothing has happened yet.", area, buffer);
        }
        self.0.draw(area, buffer, |index, width| {
            let event = events[index];
            let place =
                event.conversation.as_ref().map(|id| state.conversations.label(id)).unwrap_or_default();
            let head = [
                dim(format!("{} ", state.time(event.at))),
                column(place, (width / 7).min(20), theme::DIM),
                dim(" "),
            ];
            head.into_iter().chain(what(event, state)).collect()
        });
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let Some(event) = self.0.selected().and_then(|seq| state.activity.events.get(&seq)) else {
            return false;
        };
        state.goto =
            match (key.code, key::letter(key), event.job.filter(|_| !event.is_chat() && state.is_team())) {
                (KeyCode::Enter, _, Some(job)) => Some(Goto::Job(job)),
                (KeyCode::Enter, ..) => {
                    event.conversation.clone().map(|id| Goto::Chat(id.into(), Some(event.seq)))
                }
                (_, Some('f'), _) => event.round.map(Goto::Flow),
                _ => return self.0.key(key),
            };
        true
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut State) {
        self.0.mouse(mouse);
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("↑↓", "select"), ("enter", "go there"), ("f", "flow")]
    }
}

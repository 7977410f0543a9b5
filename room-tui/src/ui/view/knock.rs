//! Someone at the door, over whatever the owner is looking at. It takes no focus.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use room_core::approval::{ApprovalId, ApprovalKind, Verdict};

use super::Mode;
use crate::ui::state::State;
use crate::ui::widget::{self, BOLD, Steady, dim, span};
use crate::ui::{key, text, theme};

#[derive(Default)]
pub struct Knock {
    card: Steady,
    /// This one and those before it wait under Approvals.
    put_off: Option<ApprovalId>,
}

impl Knock {
    pub fn hide(&mut self) {
        self.card = Steady::default();
    }

    pub fn draw(&mut self, mode: Mode, area: Rect, buffer: &mut Buffer, state: &State) {
        let knocks = state.approvals.iter().filter(|it| it.kind == ApprovalKind::Knock && it.may_decide);
        let mut knocks = knocks.filter(|it| Some(it.id) > self.put_off);
        let Some(knock) = knocks.next() else { return self.hide() };
        let width = area.width.saturating_sub(2).min(72);
        // A line for each sentence, so that the check words stay together.
        let words = knock.text.replace(". ", ".  \n");
        let mut lines = text::markdown(&words, width.saturating_sub(4), &state.highlighter);
        let [admit, refuse] = if mode == Mode::Inviting { ["y", "n"] } else { ["ctrl+y", "ctrl+x"] };
        let keys = [(admit, " admit   "), (refuse, " turn away   "), ("esc", " later")];
        lines.extend([
            Line::default(),
            keys.iter().flat_map(|(key, does)| [span(key, BOLD), dim(does)]).collect(),
        ]);
        let height = lines.len() as u16 + 2;
        // Nobody is admitted by words that did not fit.
        self.card.show(Some(knock.id).filter(|_| height <= area.height && width > 4), state.now);
        let title = match knocks.count() {
            0 => "Someone is knocking".into(),
            more => format!("Someone is knocking, and {more} more"),
        };
        let area =
            Rect { height: height.min(area.height), ..area.centered_horizontally(Constraint::Length(width)) };
        widget::put(&lines, widget::frame(&title, theme::WARN, area, buffer), buffer);
    }

    /// A plain letter decides only on the invitation's screen, where the owner waits for this and types nothing.
    pub fn key(&mut self, key: KeyEvent, mode: Mode, state: &mut State) -> bool {
        let Some(shown) = self.card.shown() else { return false };
        let verdict = match (key::control(key), key::letter(key).filter(|_| mode == Mode::Inviting)) {
            (Some('y'), _) | (_, Some('y')) => Verdict::Approved,
            (Some('x'), _) | (_, Some('n')) => Verdict::Rejected,
            _ if key.code == KeyCode::Esc && self.card.settled(state.now).is_some() => {
                self.put_off = Some(shown);
                return true;
            }
            _ => return false,
        };
        if let Some(id) = self.card.settled(state.now) {
            state.decide(id, verdict, None);
        }
        true
    }
}

//! A question before something that cannot be taken back.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Cover, Goto, View};
use crate::ui::key::Hints;
use crate::ui::request::Action;
use crate::ui::state::{Effect, State};
use crate::ui::widget::{self, BOLD, count, dim, span};
use crate::ui::{text, theme};

#[derive(Debug, Clone)]
pub struct Confirm {
    pub question: String,
    pub consequence: String,
    /// What a yes is called.
    pub verb: &'static str,
    pub deed: Deed,
}

#[derive(Debug, Clone)]
pub enum Deed {
    Command(String),
    Act(Action),
    Quit,
}

impl Confirm {
    /// What there is to know before quitting, if anything.
    pub fn quitting(state: &State, stops_room: bool, remembers: bool) -> Option<Self> {
        let (jobs, unsent) = (state.open_jobs().count(), state.outbox.waiting());
        let others: Vec<&str> =
            state.presence.keys().filter(|it| **it != state.room.you).map(|it| &**it).collect();
        let fate = if remembers { "will go when you are back" } else { "will be lost" };
        let facts = [
            stops_room.then(|| "The room runs in this window, and stops with it.".into()),
            (stops_room && jobs > 0)
                .then(|| format!("{} will be cut off until it starts again.", count(jobs, "open job"))),
            (stops_room && !others.is_empty()).then(|| format!("Here now: {}.", others.join(", "))),
            (unsent > 0).then(|| format!("{} {fate}.", count(unsent, "unsent message"))),
        ];
        let consequence = facts.into_iter().flatten().collect::<Vec<String>>().join("\n");
        let question = if stops_room { "Stop the room?" } else { "Quit?" }.into();
        (!consequence.is_empty()).then_some(Self { question, consequence, verb: "quit", deed: Deed::Quit })
    }
}

impl View for Confirm {
    fn draw(&mut self, frame: &mut Frame, area: Rect, _: &mut State) {
        let width = area.width.min(60);
        let mut lines = text::plain(&self.consequence, Style::new(), width.saturating_sub(4));
        let keys = [span("enter ", BOLD), dim(self.verb), span("   esc ", BOLD), dim("cancel")];
        lines.extend([Line::default(), Line::from_iter(keys)]);
        let area = area.centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
        let inside = widget::frame(&self.question, theme::WARN, area, frame.buffer_mut());
        widget::put(&lines, inside, frame.buffer_mut());
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let is_twice = matches!(self.deed, Deed::Quit) && crate::ui::key::control(key) == Some('c');
        if key.code != KeyCode::Enter && !is_twice {
            return false;
        }
        match self.deed.clone() {
            Deed::Command(text) => state.command(text),
            Deed::Act(action) => drop(state.act(action)),
            Deed::Quit => state.effects.push(Effect::Quit(Ok(()))),
        }
        state.go(Goto::Back);
        true
    }

    fn hints(&self, _: &State) -> Hints {
        vec![("enter", self.verb), ("esc", "cancel")]
    }

    fn cover(&self) -> Cover {
        Cover::Dialog
    }
}

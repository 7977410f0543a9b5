//! The screens. Each keeps only its own cursor; what it shows is in the [`State`].

pub mod activity;
pub mod approvals;
pub mod chat;
pub mod confirm;
pub mod flow;
pub mod help;
pub mod invite;
mod job;
pub mod jobs;
pub mod knock;
mod letters;
pub mod picker;
pub mod review;
pub mod scan;
pub mod search;
pub mod story;
pub mod topics;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use room_core::approval::ApprovalId;
use room_core::job::JobId;
use room_core::{Role, Seq};

use super::key::Hints;
use super::request::Scope;
use super::state::State;

pub trait View {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State);

    /// Gives whether the key was of use.
    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool;

    fn hints(&self, state: &State) -> Hints;

    fn mouse(&mut self, _mouse: Mouse, _state: &mut State) {}

    fn paste(&mut self, _text: &str, _state: &mut State) {}

    /// It is about to be shown in place of another tab.
    fn enter(&mut self, _state: &mut State) {}

    fn mode(&self) -> Mode {
        Mode::Browsing
    }

    fn cover(&self) -> Cover {
        Cover::Body
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Browsing,
    /// Letters are text.
    Writing,
    /// A diff or an approval is being read.
    Reviewing,
    /// What shows is there to be selected with the mouse.
    Inviting,
}

/// How much of the screen a view takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Dialog,
    Body,
    /// The tabs too.
    Screen,
}

#[derive(Debug, Clone, Copy)]
pub enum Mouse {
    Click(Position),
    /// So many rows down.
    Wheel(Position, isize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Chat,
    Jobs,
    Approvals,
    Topics,
    Story,
    Activity,
    Search,
    Invite,
}

impl Tab {
    /// Those that this person has a use for.
    pub fn offered(state: &State) -> Vec<Self> {
        let builds = state.is_team() && (state.room.private.is_some() || !state.jobs.is_empty());
        let tabs = [
            (Self::Chat, true),
            (Self::Jobs, builds),
            (Self::Approvals, state.is_team() || !state.approvals.is_empty()),
            (Self::Topics, state.room.role > Role::Customer),
            (Self::Story, builds),
            (Self::Activity, state.room.role > Role::Customer),
            (Self::Search, true),
            (Self::Invite, state.room.role == Role::Owner),
        ];
        tabs.into_iter().filter_map(|(tab, is_offered)| is_offered.then_some(tab)).collect()
    }
}

#[derive(Debug, Clone)]
pub enum Goto {
    Tab(Tab),
    /// Perhaps at one message.
    Chat(Scope, Option<Seq>),
    Job(JobId),
    Approval(ApprovalId),
    Diff(JobId),
    Flow(Seq),
    Picker,
    Help,
    Scan(String),
    Confirm(confirm::Confirm),
    /// Closes what is on top.
    Back,
}

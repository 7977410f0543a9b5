//! A conversation, and writing in it.

mod blocks;
mod draw;
mod entry;
mod scroll;
pub mod sidebar;
mod stream;
mod timeline;

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use room_core::api::{Event, Kind};
use room_core::{ConversationId, Seq};

pub use entry::{attachments, speaker};
use scroll::Scroll;
use timeline::Timeline;

use super::{Goto, Mode, Mouse, View};
use crate::ui::composer::{Composer, Draft, Outcome, Vocabulary};
use crate::ui::key::{self, FAR, Hints};
use crate::ui::memory::Change;
use crate::ui::request::{Query, Scope};
use crate::ui::state::{Effect, State, Unsent};

/// How many conversations stay at hand beside the open one, also for when the room is out of reach.
const KEPT: usize = 6;

pub struct Chat {
    open: Scroll,
    /// The one left last comes last.
    left: Vec<Scroll>,
    composer: Composer,
    /// What is half written in the others.
    drafts: BTreeMap<ConversationId, Draft>,
    /// The message being replied to in each, and how it begins.
    replies: BTreeMap<ConversationId, (Seq, String)>,
    is_writing: bool,
    /// Where the messages were last drawn.
    area: Rect,
}

impl Chat {
    pub fn new(history: Vec<String>, state: &State) -> Self {
        let first = state.room.conversations.first().cloned().unwrap_or_else(ConversationId::general);
        let mut open = Scroll::new(Timeline::latest(first.clone().into(), state.heard), None);
        open.blocks.read_up_to = state.conversations.read_up_to(&first);
        let (composer, drafts, replies) = (Composer::new(history), BTreeMap::new(), BTreeMap::new());
        Self { open, left: Vec::new(), composer, drafts, replies, is_writing: true, area: Rect::ZERO }
    }

    pub fn conversation(&self) -> &ConversationId {
        &self.open.timeline.scope.conversation
    }

    /// With `at`, that event is selected.
    pub fn open(&mut self, scope: Scope, at: Option<Seq>, state: &mut State) {
        if scope.conversation != *self.conversation() {
            if !self.composer.is_empty() {
                self.drafts.insert(self.conversation().clone(), self.composer.take());
            }
            self.drafts.remove(&scope.conversation).into_iter().for_each(|draft| self.composer.set(draft));
        }
        self.is_writing = at.is_none();
        if scope == self.open.timeline.scope && at.is_none() {
            return self.open.follow(state);
        }
        let kept = self.left.extract_if(.., |it| it.timeline.scope == scope).last();
        let mut next = match at {
            Some(seq) => Scroll::new(Timeline::around(scope, seq), at),
            None => kept.unwrap_or_else(|| Scroll::new(Timeline::latest(scope, state.heard), None)),
        };
        (next.blocks.read_up_to, next.selected) =
            (state.conversations.read_up_to(&next.timeline.scope.conversation), None);
        let last = std::mem::replace(&mut self.open, next);
        self.left.extend(Some(last).filter(|it| it.timeline.scope != self.open.timeline.scope));
        self.left.drain(..self.left.len().saturating_sub(KEPT));
    }

    pub fn hear(&mut self, event: &Event, state: &State) {
        if let (Kind::Forgotten { .. }, Some(id)) = (&event.kind, &event.conversation) {
            self.replies.remove(id);
        }
        for scroll in self.left.iter_mut().chain([&mut self.open]) {
            let scope = &scroll.timeline.scope;
            let is_rewritten = match event.kind {
                Kind::Forgotten { .. } => event.conversation.as_ref() == Some(&scope.conversation),
                Kind::Refiled { from, .. } => {
                    scope.topic.is_some_and(|id| id == from || event.topic == Some(id))
                }
                _ => state.changes_sight(event),
            };
            if !is_rewritten {
                scroll.hear(event);
                continue;
            }
            let is_merged = matches!(event.kind, Kind::Refiled { moved: None, .. });
            let scope = Scope { topic: if is_merged { event.topic } else { scope.topic }, ..scope.clone() };
            *scroll = Scroll::new(Timeline::latest(scope, state.heard), None);
        }
    }

    pub fn take_page(&mut self, query: &Query, page: Vec<Event>) {
        let (Query::Earlier(scope, _) | Query::Later(scope, _)) = query else { return };
        if let Some(scroll) =
            self.left.iter_mut().chain([&mut self.open]).rfind(|it| it.timeline.scope == *scope)
        {
            scroll.timeline.take_page(query, page, scroll.reading());
        }
    }

    /// Gives whether a message that was refused is in the composer again. Otherwise it is in the history: joined to
    /// what has been written since, it would take that to its own readers.
    pub fn take_back(&mut self, Unsent { conversation, parent, text, files, .. }: Unsent) -> bool {
        if conversation != *self.conversation() || !self.composer.is_empty() {
            self.composer.remember(&text);
            return false;
        }
        self.replies.extend(parent.map(|seq| (conversation, (seq, "an earlier message".into()))));
        self.composer.set(Draft { text, files });
        true
    }

    fn selected(&self) -> Option<&Event> {
        self.open.timeline.get(self.open.selected?)
    }

    fn edited(&mut self, outcome: Outcome, state: &mut State) -> bool {
        let conversation = self.conversation().clone();
        match outcome {
            Outcome::Ignored => return false,
            Outcome::Edited => state.typed = (!self.composer.is_empty()).then_some((conversation, state.now)),
            Outcome::Refused(reason) => state.warn(reason),
            Outcome::Send(draft) => {
                let parent = self.replies.remove(&conversation).map(|(seq, _)| seq);
                state.effects.push(Effect::Remember(Change::Typed(draft.text.clone())));
                state.post(Unsent::new(self.open.timeline.scope.clone(), parent, draft));
                (state.typed, state.flash, self.open.blocks.read_up_to) = (None, None, None);
                self.open.follow(state);
            }
        }
        true
    }

    fn writing_key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match (key.code, key::control(key)) {
            (KeyCode::PageUp | KeyCode::PageDown, _) => return self.reading_key(key, state),
            (KeyCode::Char('?'), _) | (_, Some('c')) if self.composer.is_empty() => return false,
            (_, Some('c')) => {
                let cleared = self.composer.take();
                self.composer.remember(&cleared.text);
                state.typed = None;
                return true;
            }
            _ => {}
        }
        let room = &state.room;
        let vocabulary = Vocabulary {
            agents: room.agents.iter().map(|it| (it.id.to_string(), it.role.clone())).collect(),
            people: room.people.iter().filter(|it| it.id != room.you).map(|it| it.id.to_string()).collect(),
            role: room.role,
            attaches: room.private.as_ref() != Some(self.conversation()),
        };
        let outcome = self.composer.key(key, &vocabulary);
        if self.edited(outcome, state) {
            return true;
        }
        if key.code == KeyCode::Esc && self.replies.remove(&self.open.timeline.scope.conversation).is_none() {
            (self.is_writing, self.open.selected) = (false, self.open.last_shown());
        }
        key.code == KeyCode::Esc
    }

    fn reading_key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match (key.code, key::letter(key), key::motion(key, self.area.height)) {
            (.., Some(FAR)) => {
                self.open.follow(state);
                self.is_writing = true;
            }
            (.., Some(rows)) if rows == -FAR => {
                self.open(self.open.timeline.scope.clone(), Some(Seq(0)), state)
            }
            (KeyCode::Up | KeyCode::Down | KeyCode::Char('j' | 'k'), _, Some(steps)) => self.open.step(steps),
            (.., Some(rows)) => self.open.scroll(rows),
            (KeyCode::Left, ..) => self.turn(-1, state),
            (KeyCode::Right, ..) => self.turn(1, state),
            (KeyCode::Esc, ..) => (self.is_writing, self.open.selected) = (true, None),
            (_, Some('w'), _) if self.open.timeline.scope.topic.is_some() => {
                self.open(self.conversation().clone().into(), self.open.selected, state)
            }
            (_, Some('s'), _) if self.is_answered(state) => {
                let stop = Unsent::new(
                    self.conversation().clone().into(),
                    None,
                    Draft { text: "/stop".into(), files: Vec::new() },
                );
                state.post(Unsent { is_typed: false, ..stop });
            }
            _ if self.selection_key(key, state) => {}
            // They have begun to write. The rest of their words must not be taken for keys.
            (_, Some(letter), _) if !matches!(letter, 'c' | 'q' | '/' | '?' | '1'..='9') => {
                (self.is_writing, self.open.selected) = (true, None);
                return self.writing_key(key, state);
            }
            _ => return false,
        }
        true
    }

    fn selection_key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let Some(event) = self.selected().cloned() else { return false };
        match (key.code, key::letter(key)) {
            (KeyCode::Enter, _) if entry::folds(&event) => {
                if !self.open.blocks.unfolded.remove(&event.seq) {
                    self.open.blocks.unfolded.insert(event.seq);
                }
            }
            (KeyCode::Enter, _) => match destination(&event, state) {
                Some((_, goto)) => state.go(goto),
                None => (self.is_writing, self.open.selected) = (true, None),
            },
            (_, Some('r')) if matches!(event.kind, Kind::Message { .. }) => {
                self.replies.insert(self.conversation().clone(), (event.seq, entry::quote(&event, state)));
                (self.is_writing, self.open.selected) = (true, None);
            }
            (_, Some('f')) => state.goto = event.round.map(Goto::Flow),
            (_, Some('p')) => state.copy(
                event
                    .text
                    .as_deref()
                    .unwrap_or_default()
                    .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), ""),
            ),
            _ => return false,
        }
        true
    }

    /// Whether an agent is writing here, or about to.
    fn is_answered(&self, state: &State) -> bool {
        state.turns.iter().any(|(_, turn)| turn.is_talk() && turn.conversation == *self.conversation())
    }

    /// To a neighbour in the list, with the focus where it is.
    fn turn(&mut self, steps: isize, state: &mut State) {
        let (all, is_writing) = (state.conversations.ordered(), self.is_writing);
        let index = all.iter().position(|it| it == self.conversation()).unwrap_or(0);
        if let Some(next) = index.checked_add_signed(steps).and_then(|it| all.get(it)).cloned() {
            self.open(next.into(), None, state);
            self.is_writing = is_writing;
        }
    }
}

/// Where Enter leads from an event, and what that is called.
fn destination(event: &Event, state: &State) -> Option<(&'static str, Goto)> {
    match event.kind {
        Kind::Approval { id, .. } if state.approval(id).is_some() => Some(("decide", Goto::Approval(id))),
        _ => event.job.filter(|_| state.is_team()).map(|job| ("job", Goto::Job(job))),
    }
}

impl View for Chat {
    fn draw(&mut self, frame: &mut Frame, area: Rect, state: &mut State) {
        self.draw_all(frame, area, state);
    }

    fn key(&mut self, key: KeyEvent, state: &mut State) -> bool {
        if self.is_writing { self.writing_key(key, state) } else { self.reading_key(key, state) }
    }

    fn mouse(&mut self, mouse: Mouse, state: &mut State) {
        match mouse {
            Mouse::Wheel(at, rows) if at.x < self.area.x => self.turn(rows.signum(), state),
            Mouse::Wheel(_, rows) => self.open.scroll(rows),
            // A click that only brings the window to the front must not turn typing into commands.
            Mouse::Click(at) if self.area.contains(at) && !self.is_writing => {
                self.open.selected = self.open.event_at(at.y)
            }
            Mouse::Click(_) => (self.is_writing, self.open.selected) = (true, None),
        }
    }

    fn paste(&mut self, text: &str, state: &mut State) {
        (self.is_writing, self.open.selected) = (true, None);
        let outcome = self.composer.paste(text);
        self.edited(outcome, state);
    }

    fn enter(&mut self, _: &mut State) {
        self.is_writing |= self.open.is_following();
    }

    fn hints(&self, state: &State) -> Hints {
        if self.is_writing {
            let esc = if self.replies.contains_key(self.conversation()) { "no reply" } else { "messages" };
            return match self.composer.is_empty() {
                true => vec![("tab", "next tab"), ("ctrl+t", "go to"), ("esc", esc)],
                false => vec![("enter", "send"), ("ctrl+j", "new line"), ("esc", esc)],
            };
        }
        let mut hints = vec![("esc", "write"), ("↑↓", "select")];
        hints.extend(self.is_answered(state).then_some(("s", "stop")));
        hints.extend(self.open.timeline.scope.topic.map(|_| ("w", "all topics")));
        if let Some(event) = self.selected() {
            let enter =
                entry::folds(event).then_some("fold").or(destination(event, state).map(|(word, _)| word));
            hints.extend(enter.map(|word| ("enter", word)));
            hints.extend(matches!(event.kind, Kind::Message { .. }).then_some(("r", "reply")));
            hints.extend(event.round.map(|_| ("f", "flow")));
        }
        hints.extend([("←→", "conversation"), ("p", "copy")]);
        hints
    }

    fn mode(&self) -> Mode {
        if self.is_writing { Mode::Writing } else { Mode::Browsing }
    }
}

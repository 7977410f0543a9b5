//! The whole UI, without a terminal, a network or a clock.

mod draw;

use crossterm::event::{KeyCode, KeyEvent};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use room_core::Seq;
use room_core::api::{Event, Frame, Invited, Kind, Overview, Presence};

use super::key;
use super::memory::Memory;
use super::request::{Action, Answer, Query};
use super::state::{Effect, State};
use super::text::Highlighter;
use super::view::activity::Activity;
use super::view::approvals::Approvals;
use super::view::chat::Chat;
use super::view::confirm::Confirm;
use super::view::flow::Flow;
use super::view::help::Help;
use super::view::invite::Invite;
use super::view::jobs::Jobs;
use super::view::knock::Knock;
use super::view::picker::Picker;
use super::view::review::Review;
use super::view::scan::Scan;
use super::view::search::Search;
use super::view::story::Story;
use super::view::topics::Topics;
use super::view::{Cover, Goto, Mode, Mouse, Tab, View};
use crate::transcript::unescaped;
use crate::{ClientError, Heard};

/// How many notices show at once.
const NOTICES: usize = 3;

pub struct Setup {
    pub memory: Memory,
    /// Whether the memory is written anywhere.
    pub remembers: bool,
    pub invitation: Option<Invited>,
    pub stops_room: bool,
    pub zone: TimeZone,
    pub has_colors: bool,
    pub highlighter: Highlighter,
}

#[derive(Debug)]
pub enum Input {
    Key(KeyEvent),
    Paste(String),
    Mouse(Mouse),
    Heard(Heard),
    Answer(Query, Result<Answer, ClientError>),
    /// The answer to the one post that is under way.
    Posted(Result<Seq, ClientError>),
    Done(Action, Result<Option<Invited>, ClientError>),
    Notice(String),
    Redraw,
}

pub struct App {
    state: State,
    views: Views,
    knock: Knock,
    /// They stay until Esc.
    notices: Vec<String>,
    stops_room: bool,
    remembers: bool,
    has_colors: bool,
    /// This person's last command.
    command: Option<Seq>,
    /// What the room and the terminal were last told.
    announced: Option<Presence>,
    captures_mouse: bool,
}

struct Views {
    tab: Tab,
    /// What covers the tab, the topmost last.
    above: Vec<Box<dyn View>>,
    chat: Chat,
    jobs: Jobs,
    approvals: Approvals,
    topics: Topics,
    story: Story,
    activity: Activity,
    search: Search,
    invite: Invite,
}

impl Views {
    /// The tab is at depth 0.
    fn at(&mut self, depth: usize) -> &mut dyn View {
        match (depth.checked_sub(1), self.tab) {
            (Some(index), _) => self.above[index].as_mut(),
            (_, Tab::Chat) => &mut self.chat,
            (_, Tab::Jobs) => &mut self.jobs,
            (_, Tab::Approvals) => &mut self.approvals,
            (_, Tab::Topics) => &mut self.topics,
            (_, Tab::Story) => &mut self.story,
            (_, Tab::Activity) => &mut self.activity,
            (_, Tab::Search) => &mut self.search,
            (_, Tab::Invite) => &mut self.invite,
        }
    }

    fn top(&mut self) -> &mut dyn View {
        self.at(self.above.len())
    }

    fn show(&mut self, tab: Tab, state: &mut State) {
        self.above.clear();
        self.tab = tab;
        self.top().enter(state);
    }
}

impl App {
    pub fn new(room: Overview, mut setup: Setup, now: Timestamp) -> Self {
        let Setup { stops_room, remembers, has_colors, .. } = setup;
        let history = std::mem::take(&mut setup.memory.history);
        let state = State::new(room, setup, now);
        let views = Views {
            tab: if state.invited.is_some() { Tab::Invite } else { Tab::Chat },
            above: Vec::new(),
            chat: Chat::new(history, &state),
            jobs: Jobs::default(),
            approvals: Approvals::default(),
            topics: Topics::default(),
            story: Story::default(),
            activity: Activity::default(),
            search: Search::default(),
            invite: Invite::default(),
        };
        let (knock, notices) = (Knock::default(), Vec::new());
        Self {
            state,
            views,
            knock,
            notices,
            stops_room,
            remembers,
            has_colors,
            command: None,
            announced: None,
            captures_mouse: true,
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.state.effects)
    }

    /// When to draw again, if nothing happens before.
    pub fn wake_at(&self) -> Option<Timestamp> {
        self.state.wake
    }

    pub fn take(&mut self, input: Input, now: Timestamp) {
        let state = &mut self.state;
        state.now = now;
        match input {
            Input::Key(key) => self.key(key),
            Input::Paste(text) => self.views.top().paste(&text, state),
            Input::Mouse(mouse) => self.mouse(mouse),
            Input::Heard(Heard::Connected) => state.reconnect(),
            Input::Heard(Heard::Lost(error)) => state.lose(error),
            Input::Heard(Heard::Frame(Frame::Signal(signal))) => state.take_signal(signal),
            Input::Heard(Heard::Frame(Frame::Event(event))) => self.hear(&event),
            Input::Answer(query @ (Query::Earlier(..) | Query::Later(..)), Ok(Answer::Events(page))) => {
                state.queries.forget(|it| *it == query);
                self.views.chat.take_page(&query, page);
            }
            Input::Answer(query, answer) => state.take_answer(&query, answer),
            Input::Posted(result) => {
                let refusal = result.as_ref().err().map(ClientError::to_string);
                let refused = state.posted(result).filter(|it| it.is_typed).zip(refusal);
                state.send_next();
                if let Some((unsent, reason)) = refused {
                    let place = state.conversations.label(&unsent.conversation);
                    if !self.views.chat.take_back(unsent) {
                        state.flash = None;
                        self.notify(format!(
                            "A message for {place} was not sent, and ↑ brings its text back. {reason}"
                        ));
                    }
                }
            }
            Input::Done(action, result) => {
                if let Action::Decide(id, _) = action {
                    self.views.approvals.decided(id, result.is_ok());
                }
                state.take_result(&action, result);
            }
            Input::Notice(notice) => self.notify(notice),
            Input::Redraw => {}
        }
        if let Some(goto) = self.state.goto.take() {
            self.go(goto);
        }
    }

    fn notify(&mut self, notice: String) {
        self.notices.retain(|it| *it != notice);
        self.notices.push(notice);
        self.notices.drain(..self.notices.len().saturating_sub(NOTICES));
    }

    fn hear(&mut self, event: &Event) {
        self.state.take_event(event);
        self.views.chat.hear(event, &self.state);
        match &event.kind {
            Kind::Command { author } if *author == self.state.room.you => self.command = Some(event.seq),
            Kind::Forgotten { .. } => {
                event.conversation.iter().for_each(|id| self.views.approvals.forget(id))
            }
            // The answer to a key that stands for a command, which comes where nobody is looking.
            Kind::Notice { .. }
                if self.views.tab != Tab::Chat && self.command.is_some() && event.parent == self.command =>
            {
                self.state.say(unescaped(event.text.as_deref().unwrap_or_default()));
            }
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let (state, mode) = (&mut self.state, self.views.top().mode());
        if self.knock.key(key, mode, state) {
            return;
        }
        if key.code == KeyCode::Esc && !self.notices.is_empty() {
            return self.notices.clear();
        }
        // The composer has a use for nearly every control key.
        match key::control(key) {
            Some('t') => return state.go(Goto::Picker),
            Some('n') => return self.next_unread(),
            Some('l') => return state.effects.push(Effect::Repaint),
            _ if self.views.top().key(key, state) => return,
            Some('c' | 'd') => return self.quit(),
            _ => {}
        }
        let (tabs, is_covered) = (Tab::offered(state), !self.views.above.is_empty());
        let place = tabs.iter().position(|it| *it == self.views.tab).unwrap_or(0);
        let goto = match (key.code, key::letter(key)) {
            (KeyCode::Tab, _) => Goto::Tab(tabs[(place + 1) % tabs.len()]),
            (KeyCode::BackTab, _) => Goto::Tab(tabs[(place + tabs.len() - 1) % tabs.len()]),
            (KeyCode::Esc, _) | (_, Some('q')) if is_covered => Goto::Back,
            (KeyCode::Esc, _) => Goto::Tab(Tab::Chat),
            (_, Some('?')) => Goto::Help,
            _ if mode == Mode::Writing => return,
            (_, Some('q')) => return self.quit(),
            (_, Some('/')) => Goto::Tab(Tab::Search),
            (_, Some('c')) => Goto::Picker,
            (_, Some(digit @ '1'..='9')) if let Some(tab) = tabs.get(digit as usize - '1' as usize) => {
                Goto::Tab(*tab)
            }
            _ => return,
        };
        state.go(goto);
    }

    fn mouse(&mut self, mouse: Mouse) {
        let is_dialog = self.views.top().cover() == Cover::Dialog;
        let spot =
            self.state.spots.iter().rfind(|(area, _)| matches!(mouse, Mouse::Click(at) if area.contains(at)));
        match spot.filter(|_| !is_dialog) {
            Some((_, goto)) => self.state.goto = Some(goto.clone()),
            None => self.views.top().mouse(mouse, &mut self.state),
        }
    }

    fn next_unread(&mut self) {
        let (open, all) = (self.views.chat.conversation(), &mut self.state.conversations);
        let others: Vec<_> =
            all.ordered().iter().filter(|it| *it != open || self.views.tab != Tab::Chat).cloned().collect();
        match others.into_iter().find(|id| all.unread(id) > 0) {
            Some(id) => self.state.go(Goto::Chat(id.into(), None)),
            None => self.state.say("Nothing is unread elsewhere."),
        }
    }

    fn quit(&mut self) {
        match Confirm::quitting(&self.state, self.stops_room, self.remembers) {
            Some(question) => self.state.go(Goto::Confirm(question)),
            None => self.state.effects.push(Effect::Quit(Ok(()))),
        }
    }

    fn go(&mut self, goto: Goto) {
        let views = &mut self.views;
        views.above.pop_if(|top| top.cover() == Cover::Dialog && !matches!(goto, Goto::Back));
        match goto {
            Goto::Tab(tab) => views.show(tab, &mut self.state),
            Goto::Chat(scope, at) => {
                views.show(Tab::Chat, &mut self.state);
                views.chat.open(scope, at, &mut self.state);
            }
            Goto::Job(id) => {
                // It may be older than the list.
                self.state.need(Query::Job(id));
                views.jobs.select(id);
                views.show(Tab::Jobs, &mut self.state);
            }
            Goto::Approval(id) => {
                views.approvals.select(id);
                views.show(Tab::Approvals, &mut self.state);
            }
            Goto::Diff(job) => views.above.push(Box::new(Review::new(job))),
            Goto::Flow(round) => views.above.push(Box::new(Flow::new(round))),
            Goto::Picker => views.above.push(Box::<Picker>::default()),
            Goto::Help => views.above.push(Box::<Help>::default()),
            Goto::Scan(url) => views.above.push(Box::new(Scan::new(url))),
            Goto::Confirm(question) => views.above.push(Box::new(question)),
            Goto::Back => drop(views.above.pop()),
        }
    }
}

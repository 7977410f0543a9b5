//! What the UI knows of the room, and what every view can ask for.

mod activity;
mod conversations;
mod news;
mod outbox;
mod queries;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;
use ratatui::style::Style;
use room_core::api::{Approval, Decision, Invited, Job, Overview, Presence};
use room_core::approval::{ApprovalId, Verdict};
use room_core::job::JobId;
use room_core::{ConversationId, ParticipantId, Role, Seq};

pub use activity::Activity;
pub use conversations::Conversations;
pub use outbox::{Outbox, Unsent};
pub use queries::Queries;
pub use turns::Turns;

use super::app::Setup;
use super::memory::Change;
use super::request::{Action, Answer, Query};
use super::text::{self, Highlighter};
use super::theme;
use super::view::Goto;
use crate::ClientError;

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const SPIN_MILLIS: i64 = 100;
const FLASH: SignedDuration = SignedDuration::from_secs(8);
/// How long after the last key someone still counts as typing.
pub const TYPING: SignedDuration = SignedDuration::from_secs(4);

/// What the app wants done.
#[derive(Debug)]
pub enum Effect {
    Ask(Query),
    Post(Unsent),
    Act(Action),
    /// Gives up every query and post under way. None of them is answered.
    Abort,
    Announce(Presence),
    Remember(Change),
    Ring,
    Repaint,
    Copy(String),
    CaptureMouse(bool),
    Quit(Result<(), ClientError>),
}

/// A line or two that passes.
pub struct Flash {
    pub text: String,
    pub style: Style,
    pub until: Timestamp,
}

pub struct State {
    pub room: Overview,
    pub now: Timestamp,
    pub zone: TimeZone,
    pub highlighter: Highlighter,
    /// The last event that was heard.
    pub heard: Seq,
    /// Why the room is out of reach, while it is.
    pub lost: Option<ClientError>,
    pub queries: Queries,
    pub outbox: Outbox,
    pub conversations: Conversations,
    pub turns: Turns,
    pub activity: Activity,
    pub presence: BTreeMap<ParticipantId, Presence>,
    pub jobs: BTreeMap<JobId, Job>,
    pub earlier_jobs: Option<Seq>,
    /// Those that are pending, oldest first.
    pub approvals: Vec<Approval>,
    /// Ended, though a list that is on its way may still have them.
    ended: BTreeSet<ApprovalId>,
    /// The newest approval that has been listed.
    last_approval: Option<ApprovalId>,
    pub deciding: BTreeSet<ApprovalId>,
    /// The last invitation made here. The room cannot give its link again.
    pub invited: Option<Invited>,
    /// Rises with whatever a laid-out page may show.
    pub revision: u64,
    pub flash: Option<Flash>,
    /// Where this person last typed, and when.
    pub typed: Option<(ConversationId, Timestamp)>,
    pub effects: Vec<Effect>,
    /// Where a view wants to go.
    pub goto: Option<Goto>,
    /// When the screen will be out of date by itself. Each draw finds it anew, so an idle screen has no timer.
    pub wake: Option<Timestamp>,
    /// What a click does, as last drawn.
    pub spots: Vec<(Rect, Goto)>,
}

impl State {
    pub fn new(room: Overview, setup: Setup, now: Timestamp) -> Self {
        let Setup { mut memory, invitation, zone, highlighter, .. } = setup;
        let mut effects = Vec::new();
        let known = memory.since.map(|since| memory.marks.values().fold(since, |seq, it| seq.max(it.read)));
        if known.is_none_or(|seq| seq > room.seq) {
            memory.apply(Change::Began(room.seq));
            effects.push(Effect::Remember(Change::Began(room.seq)));
        }
        Self {
            heard: room.seq,
            lost: None,
            queries: Queries::having(Query::Overview, now),
            conversations: Conversations::new(&room, &memory),
            outbox: Outbox::new(memory.unsent),
            turns: Turns::new(&room.turns),
            activity: Activity::new(room.seq),
            presence: BTreeMap::new(),
            jobs: BTreeMap::new(),
            earlier_jobs: None,
            approvals: Vec::new(),
            ended: BTreeSet::new(),
            last_approval: None,
            deciding: BTreeSet::new(),
            invited: invitation,
            revision: 0,
            flash: None,
            typed: None,
            goto: None,
            wake: None,
            spots: Vec::new(),
            effects,
            room,
            now,
            zone,
            highlighter,
        }
    }

    pub fn is_team(&self) -> bool {
        self.room.role >= Role::Member
    }

    pub fn wake_at(&mut self, at: Timestamp) {
        self.wake = Some(self.wake.map_or(at, |it| it.min(at)));
    }

    /// The last answer to a query. The room is asked if there is none, or it is stale.
    pub fn need(&mut self, query: Query) -> Option<Rc<Answer>> {
        match self.queries.due(&query, self.now).filter(|_| self.lost.is_none()) {
            Some(at) if at <= self.now => {
                self.queries.start(&query, self.now);
                self.effects.push(Effect::Ask(query.clone()));
            }
            Some(at) => self.wake_at(at),
            None => {}
        }
        self.queries.answer(&query)
    }

    /// What to show in place of an answer that has not come.
    pub fn excuse(&self, query: &Query) -> String {
        match (self.queries.error(query), &self.lost) {
            (Some(error), _) => error.to_string(),
            (None, Some(_)) => "This comes when the room is back.".into(),
            (None, None) => "Loading…".into(),
        }
    }

    /// The spinner's frame. Call it only for one that is on the screen, since it asks for the next draw.
    pub fn spinner(&mut self) -> &'static str {
        if self.lost.is_some() {
            return "·";
        }
        self.tick();
        SPINNER[(self.now.as_millisecond() / SPIN_MILLIS) as usize % SPINNER.len()]
    }

    /// Asks for a draw at the spinner's next frame.
    pub fn tick(&mut self) {
        let past = self.now.as_millisecond().rem_euclid(SPIN_MILLIS);
        self.wake_at(self.now + SignedDuration::from_millis(SPIN_MILLIS - past));
    }

    pub fn say(&mut self, text: impl ToString) {
        self.flash = Some(Flash { text: text.to_string(), style: theme::GOOD, until: self.now + FLASH });
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.flash = Some(Flash { text: text.to_string(), style: theme::WARN, until: self.now + FLASH });
    }

    pub fn go(&mut self, goto: Goto) {
        self.goto = Some(goto);
    }

    pub fn copy(&mut self, text: String) {
        self.effects.push(Effect::Copy(text));
        self.say("Copied, if your terminal lets programs copy.");
    }

    /// Gives whether the room was asked. What is decided offline might be about something else by the time it arrives.
    pub fn act(&mut self, action: Action) -> bool {
        self.is_in_reach().then(|| self.effects.push(Effect::Act(action))).is_some()
    }

    /// Says so if it is not.
    fn is_in_reach(&mut self) -> bool {
        if self.lost.is_some() {
            self.warn("The room is out of reach. Try again when it is back.");
        }
        self.lost.is_none()
    }

    pub fn decide(&mut self, id: ApprovalId, verdict: Verdict, text: Option<String>) {
        if !self.deciding.contains(&id) && self.act(Action::Decide(id, Decision { verdict, text })) {
            self.deciding.insert(id);
        }
    }

    pub fn approval(&self, id: ApprovalId) -> Option<&Approval> {
        self.approvals.iter().find(|it| it.id == id)
    }

    pub fn open_jobs(&self) -> impl DoubleEndedIterator<Item = &Job> {
        self.jobs.values().filter(|job| !job.state.is_final())
    }

    /// Someone as people know them: a customer by their own name.
    pub fn name(&self, person: &str) -> String {
        self.conversations.customer_name(person).map_or_else(|| person.into(), text::line)
    }

    /// The time of day, with the date unless that is today.
    pub fn time(&self, at: Timestamp) -> String {
        let (at, today) = (self.zone.to_datetime(at), self.zone.to_datetime(self.now).date());
        let format = match at.date() {
            date if date == today => "%R",
            date if date.year() == today.year() => "%b %-d %R",
            _ => "%F %R",
        };
        at.strftime(format).to_string()
    }
}

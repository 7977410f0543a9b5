//! The room: it holds the state, and hands each command to its subject.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::access::{Credentials, Invitations, Roster};
use crate::approval::Approvals;
use crate::attachment::Quotas;
use crate::bot::{Bot, Origin};
use crate::budget::Ledger;
use crate::chore::Chores;
use crate::desk::Desk;
use crate::job::Jobs;
use crate::outbox::Outbox;
use crate::settings::Changes;
use crate::story::Story;
use crate::topic::{Followers, Topics};
use crate::turn::Turns;
use crate::{
    Attachment, Command, Event, Fact, Need, NoticeKind, Past, Phrase, Place, Refusal, Seq, Settings,
};

/// The fold of all events. It holds only what is open, and no message's text. Serialised, it is a snapshot.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub(crate) seq: Seq,
    pub(crate) roster: Roster,
    pub(crate) credentials: Credentials,
    pub(crate) invitations: Invitations,
    pub(crate) turns: Turns,
    pub(crate) topics: Topics,
    pub(crate) ledger: Ledger,
    pub(crate) quotas: Quotas,
    pub(crate) approvals: Approvals,
    pub(crate) desk: Desk,
    pub(crate) bot: Bot,
    pub(crate) outbox: Outbox,
    pub(crate) chores: Chores,
    pub(crate) changes: Changes,
    pub(crate) jobs: Jobs,
    pub(crate) story: Story,
}

#[derive(Debug, Clone)]
pub struct Room {
    /// As the room was started.
    pub(crate) file: Arc<Settings>,
    /// With the live changes.
    pub(crate) settings: Arc<Settings>,
    pub(crate) state: State,
    pub(crate) followers: Followers,
}

impl Room {
    /// A room with its owner, `general`, and the agents of `settings`.
    pub fn new(settings: impl Into<Arc<Settings>>) -> Self {
        Self::resume(settings, State::default())
    }

    /// Goes on from a snapshot. [`Room::apply`] any later events, then decide [`Command::Recover`].
    pub fn resume(settings: impl Into<Arc<Settings>>, state: State) -> Self {
        let file = settings.into();
        Self { settings: state.changes.over(&file), file, state, followers: Followers::default() }
    }

    /// Those in force: what the room was started with, and the live changes.
    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// The last event's place in the log.
    pub fn seq(&self) -> Seq {
        self.state.seq
    }

    /// When to send [`Command::Tick`].
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let deadlines = [
            self.turn_deadline(),
            self.approval_deadline(),
            self.guest_deadline(),
            self.draft_deadline(),
            self.reminder_deadline(),
            self.summary_deadline(),
            self.job_deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Carries out a command. Its events are already applied; a refusal has changed nothing.
    pub fn decide(&mut self, now: Timestamp, command: Command) -> Result<Vec<Event>, Refusal> {
        self.decide_with(now, command, &Past::default())
    }

    /// The same, with the earlier events that [`Refusal::Unread`] has asked for, such as a draft to approve.
    pub fn decide_with(
        &mut self,
        now: Timestamp,
        command: Command,
        past: &Past,
    ) -> Result<Vec<Event>, Refusal> {
        let mut decision = Decision { room: self, now, past, origin: None, events: Vec::new() };
        decision.carry_out(command)?;
        decision.advance_jobs();
        decision.advance_turns();
        // A limit may have refused a job's turn.
        while decision.advance_jobs() {
            decision.advance_turns();
        }
        decision.notice_unattended();
        decision.relay();
        Ok(decision.events)
    }

    /// Folds in an event that was decided earlier, or by another copy of this room.
    pub fn apply(&mut self, event: &Event) {
        let state = &mut self.state;
        state.seq = event.seq;
        state.roster.apply(event);
        state.credentials.apply(event);
        state.invitations.apply(event);
        state.turns.apply(event);
        state.topics.apply(event);
        state.ledger.apply(event);
        state.quotas.apply(event);
        state.approvals.apply(event);
        state.desk.apply(event);
        state.bot.apply(event);
        state.outbox.apply(event);
        state.chores.apply(event);
        state.jobs.apply(event);
        state.story.apply(event);
        self.followers.hear(event);
        if state.changes.apply(event) {
            self.settings = state.changes.over(&self.file);
        }
    }
}

/// A command on its way to becoming events. Every check that can refuse comes before the first event.
pub(crate) struct Decision<'a> {
    pub room: &'a mut Room,
    pub now: Timestamp,
    /// Set if the command came through the bot.
    pub origin: Option<Origin>,
    pub events: Vec<Event>,
    pub past: &'a Past,
}

impl<'a> Decision<'a> {
    fn carry_out(&mut self, command: Command) -> Result<(), Refusal> {
        match command {
            Command::Post(post) => self.post(post)?,
            Command::Decide { by, approval, choice } => drop(self.choose(&by, approval, choice)?),
            Command::Forget { by, customer } => self.forget(&by, &customer)?,
            Command::Issue { by, person, role, kind, digest } => {
                self.issue(&by, person, role, kind, digest)?
            }
            Command::SignIn { link, session } => self.sign_in(link, session)?,
            Command::SignOut { session } => self.sign_out(session)?,
            Command::Invite { by, terms, digest, code } => self.invite(by, terms, digest, code)?,
            Command::RevokeInvitation { by, id } => self.revoke_invitation(&by, id)?,
            Command::Enter { secret, name, kind, token } => self.enter(&secret, &name, kind, token)?,
            Command::Knock { code, name, words, token } => self.knock(&code, &name, &words, token)?,
            Command::Bot(news) => self.hear(news)?,
            Command::Dispatch { delivery } => self.dispatch(delivery)?,
            Command::Report { delivery, report } => self.report(delivery, report),
            Command::Spend { turn, usage } => self.spend(&turn, usage),
            Command::UseTool { turn, tool, input, output } => self.use_tool(&turn, tool, &input, output),
            Command::OpenTicket { turn, text } => self.open_ticket(&turn, text)?,
            Command::Finish { turn, usage, result } => self.finish(&turn, usage, result)?,
            Command::FinishChore { chore, result } => self.finish_chore(chore, result)?,
            Command::Push { by, received } => self.push(&by, received)?,
            Command::Work { turn, activity } => self.note(&turn, activity),
            Command::FinishStep { step, result } => self.finish_step(step, result)?,
            Command::Synced(synced) => self.synced(synced),
            Command::FinishShipping { chore, result } => self.finish_shipping(chore, result),
            Command::Tick => {
                self.stop_overdue();
                self.expire_approvals();
                self.expire_guests();
                self.draft_what_is_due();
                self.remind();
                self.summarize_what_is_due();
                self.sort_landed(false);
            }
            Command::Recover => {
                self.let_changes_lapse();
                self.recover_turns();
                self.recover_outbox();
                self.recover_line();
                self.open_private_conversations();
            }
        }
        Ok(())
    }

    pub fn read(&self, seq: Seq) -> Result<&'a Event, Refusal> {
        self.past.find(Need::Event(seq), Refusal::UnknownMessage)
    }

    /// In the room's language.
    pub fn word(&self, phrase: &Phrase) -> String {
        phrase.say(self.room.settings.language)
    }

    pub fn emit(&mut self, place: impl Into<Place>, fact: Fact) -> Seq {
        self.record(place.into(), fact, None, Vec::new())
    }

    pub fn say(&mut self, place: impl Into<Place>, fact: Fact, text: impl Into<Arc<str>>) -> Seq {
        self.record(place.into(), fact, Some(text.into()), Vec::new())
    }

    pub fn notice(&mut self, place: impl Into<Place>, kind: NoticeKind, phrase: &Phrase) -> Seq {
        self.say(place, Fact::Noticed(kind), self.word(phrase))
    }

    pub fn record(
        &mut self,
        mut place: Place,
        fact: Fact,
        text: Option<Arc<str>>,
        files: Vec<Attachment>,
    ) -> Seq {
        // A running turn speaks from a copy of its place, and its round may have been moved since.
        place.topic = place.round.and_then(|round| self.room.state.turns.topic_of(round)).or(place.topic);
        let event = Event { seq: self.room.seq().next(), at: self.now, place, fact, text, files };
        self.room.apply(&event);
        self.events.push(event);
        self.room.seq()
    }
}

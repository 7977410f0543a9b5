//! The room's side of the Telegram bot: whose account is whose, and which chats are windows on what.

mod guest;
mod inbound;
mod link;
mod take;

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use inbound::Origin;
pub use inbound::{Inbound, Refers, Sender};

use crate::access::{Audience, Audiences};
use crate::room::Decision;
use crate::{ConversationId, Event, Fact, NoticeKind, ParticipantId, Place, Refusal, Role, Room, phrase};

/// How long Telegram keeps an update that nobody has fetched.
const RETENTION: SignedDuration = SignedDuration::from_hours(24);
/// How often the log notes that the bot is listening.
const LISTENING_NOTED_EVERY: SignedDuration = SignedDuration::from_mins(30);

/// A Telegram user's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Account(pub i64);

/// A private chat, a group, or one topic of a forum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Chat {
    pub id: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<i32>,
}

/// A private chat has its user's id.
impl From<Account> for Chat {
    fn from(account: Account) -> Self {
        Self { id: account.0, thread: None }
    }
}

/// What a bound group shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Conversation(ConversationId),
    /// Every customer's conversation.
    Desk,
}

/// What the bot has found out.
#[derive(Debug, Clone)]
pub enum News {
    Message(Inbound),
    /// A group became a supergroup.
    Moved {
        from: i64,
        to: i64,
    },
    /// The bot was blocked, or put out of a group.
    Left {
        chat: i64,
    },
    /// The accounts that the environment names. Those that it named before, and no longer does, are unlinked.
    Listed {
        owner: Option<Account>,
        approvers: Vec<Account>,
    },
    /// Telegram has just answered a request for updates.
    Listening,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bot {
    /// Everyone but customers, whose names say their accounts. A person has one at most.
    accounts: BTreeMap<Account, Link>,
    groups: Vec<Group>,
    /// Linked accounts that the bot cannot write to, until they write to it.
    muted: BTreeSet<Account>,
    /// When each was last refused as a guest, while that stands.
    declined: BTreeMap<Account, Timestamp>,
    listened: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Link {
    person: ParticipantId,
    is_listed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Group {
    chat: Chat,
    view: View,
    hinted: Option<Timestamp>,
}

impl Bot {
    pub fn apply(&mut self, event: &Event) {
        match &event.fact {
            Fact::Linked { person, account, is_listed } => {
                self.accounts.retain(|_, link| link.person != *person);
                self.accounts.insert(*account, Link { person: person.clone(), is_listed: *is_listed });
            }
            Fact::Unlinked { person }
            | Fact::Removed { person }
            | Fact::RoleGiven { person, role: Role::Customer, .. } => {
                self.accounts.retain(|_, link| link.person != *person);
            }
            Fact::Muted { account, is_muted: true } => drop(self.muted.insert(*account)),
            Fact::Muted { account, is_muted: false } => drop(self.muted.remove(account)),
            Fact::Bound { chat, view } => {
                self.groups.retain(|group| group.chat != *chat);
                self.groups.extend(view.clone().map(|view| Group { chat: *chat, view, hinted: None }));
            }
            Fact::Moved { from, to } => {
                self.groups.iter_mut().filter(|it| it.chat.id == *from).for_each(|it| it.chat.id = *to);
            }
            Fact::Hinted { chat } => {
                self.groups
                    .iter_mut()
                    .filter(|it| it.chat == *chat)
                    .for_each(|it| it.hinted = Some(event.at));
            }
            Fact::Forgotten { .. } => {
                let gone = event.place.conversation.clone().map(View::Conversation);
                self.groups.retain(|group| Some(&group.view) != gone.as_ref());
            }
            Fact::Declined { account } => {
                self.declined.retain(|_, at| event.at < *at + guest::COOLING);
                self.declined.insert(*account, event.at);
            }
            Fact::Listened => self.listened = Some(event.at),
            _ => {}
        }
    }

    pub fn is_used(&self) -> bool {
        !self.accounts.is_empty() || !self.groups.is_empty()
    }

    fn group(&self, chat: Chat) -> Option<&Group> {
        self.groups.iter().find(|group| group.chat == chat)
    }
}

/// A chat in which the bot shows what these audiences hold.
#[derive(Debug, Clone)]
pub struct Window {
    pub chat: Chat,
    pub audiences: Audiences,
}

impl Room {
    pub fn person_of(&self, account: Account) -> Option<ParticipantId> {
        let linked = self.state.bot.accounts.get(&account).map(|link| link.person.clone());
        linked.or_else(|| Some(ParticipantId::of(account)).filter(|id| self.role(id) == Ok(Role::Customer)))
    }

    /// Everyone but customers who has linked an account.
    pub fn accounts(&self) -> impl Iterator<Item = (Account, &ParticipantId)> {
        self.state.bot.accounts.iter().map(|(account, link)| (*account, &link.person))
    }

    pub fn account_of(&self, person: &ParticipantId) -> Option<Account> {
        self.accounts().find(|(_, linked)| *linked == person).map(|(account, _)| account)
    }

    pub fn groups(&self) -> impl Iterator<Item = (Chat, &View)> {
        self.state.bot.groups.iter().map(|group| (group.chat, &group.view))
    }

    /// A group shows what it is bound to, and nothing that only some of its people may see.
    pub fn windows(&self) -> Vec<Window> {
        let desk = [Audience::desk(), Audience::customers()];
        let heard = self.accounts().filter(|(account, _)| !self.state.bot.muted.contains(account));
        let private = heard.filter_map(|(account, person)| self.private_window(account.into(), person));
        let groups = self.groups().map(|(chat, view)| match view {
            View::Conversation(id) => Window { chat, audiences: self.agent_audiences(id) },
            View::Desk => Window { chat, audiences: desk.iter().cloned().collect() },
        });
        private.chain(groups).collect()
    }

    /// It shows `general`, the desk and the team's news, as far as its person may see them, and their own jobs.
    pub(crate) fn private_window(&self, chat: Chat, person: &ParticipantId) -> Option<Window> {
        let held = self.audiences(person).ok()?;
        let shown = [
            self.audience(&ConversationId::general(), false),
            Audience::owners(),
            Audience::desk(),
            Audience::customers(),
            Audience::team(),
            Audience::person(person),
        ];
        Some(Window { chat, audiences: shown.into_iter().filter(|it| held.includes(it)).collect() })
    }
}

impl Decision<'_> {
    pub(crate) fn hear(&mut self, news: News) -> Result<(), Refusal> {
        match news {
            News::Message(inbound) => self.receive(inbound)?,
            News::Moved { from, to } => self.follow_group(from, to),
            News::Left { chat } => self.lose_chat(chat),
            News::Listed { owner, approvers } => self.link_listed(owner, &approvers),
            News::Listening => self.note_listening(),
        }
        Ok(())
    }

    pub(crate) fn follow_group(&mut self, from: i64, to: i64) {
        let is_known = self.room.groups().any(|(chat, _)| chat.id == from)
            || self.room.deliveries().any(|it| it.order.chat.id == from);
        if is_known {
            self.emit(Audience::internal(), Fact::Moved { from, to });
        }
    }

    pub(crate) fn lose_chat(&mut self, id: i64) {
        let (account, general) = (Account(id), ConversationId::general());
        // A reply is left to fail by itself, so that the team hears of it.
        self.drop_deliveries(|it| it.order.chat.id == id && !it.is_reply());
        let Bot { accounts, muted, .. } = &self.room.state.bot;
        if let Some(link) = accounts.get(&account).filter(|_| !muted.contains(&account)) {
            let place = Place::at(&general, Audience::person(&link.person));
            self.emit(Audience::internal(), Fact::Muted { account, is_muted: true });
            self.notice(place, NoticeKind::Failure, &phrase!("bot-cannot-write"));
        }
        let bound: Vec<Chat> =
            self.room.groups().map(|(chat, _)| chat).filter(|chat| chat.id == id).collect();
        for chat in &bound {
            self.emit(Audience::internal(), Fact::Bound { chat: *chat, view: None });
        }
        if !bound.is_empty() {
            let place = Place::at(&general, Audience::owners());
            self.notice(place, NoticeKind::Failure, &phrase!("bot-left-group", chat = id));
        }
    }

    fn note_listening(&mut self) {
        let last = self.room.state.bot.listened;
        if let Some(last) = last.filter(|last| *last + RETENTION < self.now) {
            let zone = self.room.settings.zone();
            let [from, to] =
                [last, self.now - RETENTION].map(|at| zone.to_datetime(at).strftime("%F %R").to_string());
            let place = Place::at(&ConversationId::general(), Audience::desk());
            self.notice(place, NoticeKind::Failure, &phrase!("updates-lost", from = from, to = to));
        }
        if last.is_none_or(|last| self.now.duration_since(last).abs() >= LISTENING_NOTED_EVERY) {
            self.emit(Audience::internal(), Fact::Listened);
        }
    }
}

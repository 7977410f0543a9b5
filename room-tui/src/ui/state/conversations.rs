//! The list of conversations, and what is unread in each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use room_core::api::{ApprovalState, Event, Inbox, Kind, Overview};
use room_core::{ConversationId, NoticeKind, ParticipantId, Seq};

use crate::ui::memory::{Change, Mark, Memory};
use crate::ui::request::Query;
use crate::ui::text;

/// Past this, a count is shown as "9+".
const COUNTED: usize = 10;
/// How many conversations are looked into at once.
const COUNTED_AT_ONCE: usize = 4;

pub struct Conversations {
    known: BTreeMap<ConversationId, Conversation>,
    /// The team's, and then customers' with the latest first.
    order: Vec<ConversationId>,
    is_sorted: bool,
    private: Option<ConversationId>,
    /// Where messages may have come while no UI was open.
    uncounted: BTreeSet<ConversationId>,
    changed: BTreeSet<ConversationId>,
    since: Seq,
    opened_at: Seq,
}

#[derive(Default)]
struct Conversation {
    mark: Mark,
    unread: BTreeSet<Seq>,
    is_customers: bool,
    is_counted: bool,
    /// `Some(None)` is a customer who gave none.
    name: Option<Option<String>>,
}

impl Conversations {
    pub fn new(room: &Overview, memory: &Memory) -> Self {
        let mut all = Self {
            known: BTreeMap::new(),
            order: Vec::new(),
            is_sorted: false,
            private: None,
            uncounted: BTreeSet::new(),
            changed: BTreeSet::new(),
            since: memory.since.unwrap_or(room.seq),
            opened_at: room.seq,
        };
        all.list(room);
        for (id, mark) in &memory.marks {
            if let Some(known) = all.known.get_mut(id) {
                known.mark = Mark { read: known.mark.read.max(mark.read), last: mark.last };
                known.unread.extend((mark.last > known.mark.read).then_some(mark.last));
            }
        }
        let team = all.known.iter().filter(|(_, it)| !it.is_customers && it.mark.read < room.seq);
        all.uncounted = team.map(|(id, _)| id.clone()).collect();
        all
    }

    pub(super) fn list(&mut self, room: &Overview) {
        let listed: BTreeSet<_> = room.conversations.iter().collect();
        self.known.retain(|id, it| listed.contains(id) || it.mark.last > room.seq);
        room.conversations.iter().for_each(|id| _ = self.entry(id));
        (self.private, self.is_sorted) = (room.private.clone(), false);
    }

    fn entry(&mut self, id: &ConversationId) -> &mut Conversation {
        self.known.entry(id.clone()).or_insert_with(|| {
            self.is_sorted = false;
            let mark = Mark { read: self.since, last: Seq(0) };
            Conversation { mark, is_customers: id.starts_with("tg-"), ..Conversation::default() }
        })
    }

    pub fn ordered(&mut self) -> &[ConversationId] {
        if !std::mem::replace(&mut self.is_sorted, true) {
            let mut all: Vec<_> = self.known.iter().collect();
            all.sort_by_key(|(id, it)| match it.is_customers {
                true => (3, Reverse(it.mark.last)),
                false if **id == "general" => (0, Reverse(Seq(0))),
                false => (if self.private.as_ref() == Some(id) { 1 } else { 2 }, Reverse(Seq(0))),
            });
            self.order = all.into_iter().map(|(id, _)| id.clone()).collect();
        }
        &self.order
    }

    pub fn is_customers(&self, id: &str) -> bool {
        self.known.get(id).is_some_and(|it| it.is_customers)
    }

    pub fn customer_name(&self, id: &str) -> Option<&str> {
        self.known.get(id)?.name.as_ref()?.as_deref()
    }

    pub fn lacks_name(&self, id: &str) -> bool {
        self.known.get(id).is_some_and(|it| it.is_customers && it.name.is_none())
    }

    /// `#general`, or a customer's name.
    pub fn label(&self, id: &str) -> String {
        match self.customer_name(id) {
            Some(name) => text::line(name),
            None if self.is_customers(id) => id.into(),
            None => format!("#{id}"),
        }
    }

    pub fn unread(&self, id: &str) -> usize {
        self.known.get(id).map_or(0, |it| it.unread.len())
    }

    /// Those with something unread.
    pub fn with_news(&self) -> impl Iterator<Item = &ConversationId> {
        self.known.iter().filter(|(_, it)| !it.unread.is_empty()).map(|(id, _)| id)
    }

    /// Where the unread messages begin, if there are any.
    pub fn read_up_to(&self, id: &str) -> Option<Seq> {
        self.known.get(id).filter(|it| !it.unread.is_empty()).map(|it| it.mark.read)
    }

    pub fn mark_read(&mut self, id: &ConversationId, seq: Seq) {
        if let Some(known) = self.known.get_mut(id).filter(|it| it.mark.read < seq) {
            known.mark.read = seq;
            known.unread.retain(|it| *it > seq);
            self.changed.insert(id.clone());
        }
    }

    /// Events may come twice, and in any order.
    pub(super) fn hear(&mut self, event: &Event, you: &ParticipantId) {
        let Some(id) = &event.conversation else { return };
        let is_news = match &event.kind {
            Kind::Message { author, .. } => author != you,
            Kind::Notice { kind } => *kind != NoticeKind::Info,
            Kind::Approval { state, .. } => *state == ApprovalState::Pending,
            Kind::Opened if event.text.is_some() => return self.name(id, event.text.as_deref()),
            _ => false,
        };
        let Some(known) = self.known.get_mut(id).filter(|_| is_news) else { return };
        if event.seq > known.mark.last {
            known.mark.last = event.seq;
            self.is_sorted &= !known.is_customers;
        }
        if event.seq > known.mark.read && known.unread.insert(event.seq) {
            if known.unread.len() > COUNTED {
                known.unread.pop_first();
            }
            self.changed.insert(id.clone());
        }
    }

    pub(super) fn open(&mut self, id: &ConversationId) {
        self.entry(id);
    }

    /// Says that it is a customer's.
    pub(super) fn name(&mut self, id: &ConversationId, name: Option<&str>) {
        if let Some(known) = self.known.get_mut(id) {
            self.is_sorted &= known.is_customers;
            known.is_customers = true;
            known.name = Some(name.filter(|it| !it.trim().is_empty()).map(Into::into));
        }
    }

    pub(super) fn take_inbox(&mut self, inbox: &Inbox) {
        inbox.customers.iter().for_each(|it| self.name(&it.conversation, it.name.as_deref()));
        inbox.tickets.iter().for_each(|it| self.name(&it.conversation, it.name.as_deref()));
        for waiting in &inbox.waiting {
            let id = &waiting.waiter.conversation;
            self.name(id, waiting.name.as_deref());
            if self.known.get(id).is_some_and(|it| !it.is_counted && it.mark.read < self.opened_at) {
                self.uncounted.insert(id.clone());
            }
        }
    }

    pub(super) fn to_count(&self) -> Vec<Query> {
        self.uncounted.iter().take(COUNTED_AT_ONCE).cloned().map(Query::Unread).collect()
    }

    pub(super) fn counted(&mut self, id: &ConversationId) {
        self.uncounted.remove(id);
        self.known.entry(id.clone()).and_modify(|it| it.is_counted = true);
    }

    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = Change> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.filter_map(|id| Some(Change::Marked(id.clone(), self.known.get(&id)?.mark)))
    }
}

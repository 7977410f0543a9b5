//! A window on a conversation's history. It slides as someone scrolls, so its size is bounded.

use std::collections::VecDeque;

use room_core::Seq;
use room_core::api::Event;

use crate::ui::request::{Query, Scope};

const MOST_EVENTS: usize = 400;
const MOST_BYTES: usize = 8 << 20;

pub struct Timeline {
    pub scope: Scope,
    /// Oldest first: all that there is from `from`, up to `to`.
    pub events: VecDeque<Event>,
    /// `None` at the conversation's start.
    from: Option<Seq>,
    /// `None` while it reaches the present, and so takes what the feed brings.
    to: Option<Seq>,
    /// The last event of its scope that the feed has brought.
    newest: Seq,
}

impl Timeline {
    /// Empty, at the present. `heard` is the last event that the feed has brought.
    pub fn latest(scope: Scope, heard: Seq) -> Self {
        Self { scope, events: VecDeque::new(), from: Some(heard.next()), to: None, newest: Seq(0) }
    }

    /// Empty, just after this event.
    pub fn around(scope: Scope, seq: Seq) -> Self {
        Self { to: Some(seq), ..Self::latest(scope, seq) }
    }

    pub fn is_live(&self) -> bool {
        self.to.is_none()
    }

    pub fn get(&self, seq: Seq) -> Option<&Event> {
        self.events.get(self.events.binary_search_by_key(&seq, |it| it.seq).ok()?)
    }

    pub fn earlier(&self) -> Option<Query> {
        self.from.map(|seq| Query::Earlier(self.scope.clone(), seq))
    }

    pub fn later(&self) -> Option<Query> {
        self.to.map(|seq| Query::Later(self.scope.clone(), seq))
    }

    /// `reading` is where someone is, unless they follow the end. That stays in the window.
    pub fn hear(&mut self, event: &Event, reading: Option<Seq>) {
        let Scope { conversation, topic } = &self.scope;
        let is_in_scope = event.conversation.as_ref() == Some(conversation)
            && topic.is_none_or(|id| event.topic == Some(id));
        if is_in_scope && event.is_chat() {
            self.newest = event.seq;
            if self.is_live() && self.events.back().is_none_or(|last| last.seq < event.seq) {
                self.events.push_back(event.clone());
                self.trim(reading);
            }
        }
    }

    /// A page that does not join the window is from before it moved.
    pub fn take_page(&mut self, query: &Query, page: Vec<Event>, reading: Option<Seq>) {
        if Some(query) == self.earlier().as_ref() {
            self.from = page.first().map(|it| it.seq);
            page.into_iter().rev().for_each(|event| self.events.push_front(event));
        } else if Some(query) == self.later().as_ref() {
            // The feed may have brought more while the answer was on its way.
            self.to = page.last().map(|it| it.seq).or(self.to.filter(|to| *to < self.newest));
            self.events.extend(page);
        }
        self.trim(reading);
    }

    fn trim(&mut self, reading: Option<Seq>) {
        let size = |event: &Event| event.text.as_ref().map_or(0, |it| it.len());
        let mut bytes: usize = self.events.iter().map(size).sum();
        while self.events.len() > MOST_EVENTS || (bytes > MOST_BYTES && self.events.len() > MOST_EVENTS / 2) {
            let is_early = reading.is_some_and(|seq| seq < self.events[self.events.len() / 2].seq);
            let Some(dropped) = (if is_early { self.events.pop_back() } else { self.events.pop_front() })
            else {
                return;
            };
            match is_early {
                true => self.to = self.events.back().map(|it| it.seq),
                false => self.from = Some(dropped.seq.next()),
            }
            bytes -= size(&dropped);
        }
    }
}

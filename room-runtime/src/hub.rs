//! The committed room and its listeners.
//!
//! The room changes and its listeners are told under one lock. So whoever starts listening knows exactly
//! which events the store must supply, and which will come live.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use room_core::port::Store;
use room_core::turn::Turn;
use room_core::{Event, Fact, ParticipantId, Room, Seq};
use tokio::sync::broadcast;

use crate::{Agent, Streamed, Update, Updates};

/// How many batches a listener may fall behind before it has to read the store instead.
const BACKLOG: usize = 256;

pub(crate) struct Hub {
    pub store: Arc<dyn Store>,
    pub agents: BTreeMap<ParticipantId, Agent>,
    live: RwLock<Live>,
}

struct Live {
    room: Room,
    /// The text so far of each running turn.
    replies: BTreeMap<Seq, Arc<str>>,
    /// `None` once the room has closed.
    listeners: Option<broadcast::Sender<Arc<Updates>>>,
}

/// A point in the log, the replies under way at it, and all that follows it.
pub(crate) struct Feed {
    pub head: Seq,
    pub replies: Updates,
    pub live: broadcast::Receiver<Arc<Updates>>,
}

impl Hub {
    pub fn new(room: Room, store: Arc<dyn Store>, agents: BTreeMap<ParticipantId, Agent>) -> Self {
        let live = Live { room, replies: BTreeMap::new(), listeners: Some(broadcast::Sender::new(BACKLOG)) };
        Self { store, agents, live: live.into() }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Room) -> T) -> T {
        look(&self.shared().room)
    }

    pub fn listen(&self) -> Option<Feed> {
        let live = self.shared();
        let replies = live.room.running().filter_map(|turn| {
            let text = live.replies.get(&turn.id).filter(|text| !text.is_empty())?.clone();
            Some(Update::of_streamed(Streamed { turn: turn.clone(), text, offset: 0 }))
        });
        Some(Feed {
            head: live.room.seq(),
            replies: replies.collect(),
            live: live.listeners.as_ref()?.subscribe(),
        })
    }

    /// Takes events that the store has committed.
    pub fn publish(&self, events: Vec<Event>) {
        let mut live = self.exclusive();
        for event in &events {
            live.room.apply(event);
            match event.fact {
                Fact::Started { turn, .. } => drop(live.replies.insert(turn, "".into())),
                Fact::Ended { turn, .. } => drop(live.replies.remove(&turn)),
                _ => {}
            }
        }
        live.tell(events.into_iter().map(Update::of_event).collect());
    }

    /// Takes a reply's text so far, which only ever grows. Nothing is told of a turn that has ended.
    pub fn stream(&self, turn: &Turn, text: &str) {
        let mut live = self.exclusive();
        if let Some(known) = live.replies.get_mut(&turn.id).filter(|known| known.len() < text.len()) {
            let streamed = Streamed { turn: turn.clone(), text: text.into(), offset: known.len() };
            *known = streamed.text.clone();
            live.tell(vec![Update::of_streamed(streamed)]);
        }
    }

    pub fn close(&self) {
        self.exclusive().listeners = None;
    }

    fn shared(&self) -> RwLockReadGuard<'_, Live> {
        self.live.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn exclusive(&self) -> RwLockWriteGuard<'_, Live> {
        self.live.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Live {
    fn tell(&self, updates: Updates) {
        if let Some(listeners) = &self.listeners {
            // It fails only when nobody listens.
            let _ = listeners.send(Arc::new(updates));
        }
    }
}

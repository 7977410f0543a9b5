//! The committed room and its listeners.
//!
//! The room changes and its listeners are told under one lock. So whoever starts listening knows exactly
//! which events the store must supply, and which will come live.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use room_core::access::Audiences;
use room_core::api::{BotStatus, Records, Signal};
use room_core::port::{AnswerBase, Query, Repository, Store, StoreError, TopicQuery, Transcriber};
use room_core::story::Router;
use room_core::topic::{Digest, TopicId};
use room_core::turn::Turn;
use room_core::{Event, Fact, ParticipantId, Room, Seq};
use tokio::sync::{broadcast, watch};

use crate::presence::Present;
use crate::{Agent, Ports, Streamed, Update, Updates};

/// How many batches a listener may fall behind before it has to read the store instead.
const BACKLOG: usize = 256;

pub(crate) struct Hub {
    pub store: Arc<dyn Store>,
    pub agents: BTreeMap<ParticipantId, Agent>,
    pub transcriber: Option<Arc<dyn Transcriber>>,
    pub answers: Option<Arc<dyn AnswerBase>>,
    pub repository: Option<Arc<dyn Repository>>,
    pub router: Arc<dyn Router>,
    /// Held while the remote is asked in the background.
    pub fetching: Arc<tokio::sync::Mutex<()>>,
    /// For those who follow the state rather than the events.
    pub commits: watch::Sender<()>,
    live: RwLock<Live>,
}

struct Live {
    room: Room,
    /// The text so far of each running turn.
    replies: BTreeMap<Seq, Arc<str>>,
    bot: BotStatus,
    present: Present,
    /// `None` once the room has closed.
    listeners: Option<broadcast::Sender<Arc<Updates>>>,
}

/// A point in the log, the replies under way and who is here at it, and all that follows it.
pub(crate) struct Feed {
    pub head: Seq,
    pub signals: Updates,
    pub live: broadcast::Receiver<Arc<Updates>>,
}

impl Hub {
    pub fn new(
        room: Room,
        Ports { store, agents, transcriber, answers, clusterer, repository, router }: Ports,
    ) -> Self {
        let room = clusterer.into_iter().fold(room, Room::with_clusterer);
        let listeners = Some(broadcast::Sender::new(BACKLOG));
        let live = Live {
            room,
            replies: BTreeMap::new(),
            bot: BotStatus::Off,
            present: Present::default(),
            listeners,
        };
        Self {
            store,
            agents,
            transcriber,
            answers,
            repository,
            router,
            fetching: Arc::default(),
            commits: watch::Sender::new(()),
            live: live.into(),
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Room) -> T) -> T {
        look(&self.shared().room)
    }

    /// Makes a view, fetching the events that it asks for until it has them all.
    pub async fn view<T>(
        &self,
        audiences: Audiences,
        make: impl Fn(&Room, &Records) -> T,
    ) -> Result<T, StoreError> {
        let mut records = Records::default();
        loop {
            let mut missed = {
                let view = self.read(|room| make(room, &records));
                let missed = records.take_missed();
                if missed.is_empty() {
                    return Ok(view);
                }
                missed
            };
            while !missed.is_empty() {
                let page = self.store.events(Query::among(audiences.clone(), missed.clone())).await?;
                missed.retain(|seq| page.last().is_some_and(|last| *seq > last.seq));
                records.add(page);
            }
        }
    }

    pub async fn event(&self, audiences: Audiences, seq: Seq) -> Result<Option<Event>, StoreError> {
        Ok(self.store.events(Query::among(audiences, vec![seq])).await?.pop())
    }

    pub async fn digest(&self, audiences: Audiences, id: TopicId) -> Result<Option<Digest>, StoreError> {
        Ok(self.store.topics(TopicQuery::one(audiences, id)).await?.pop())
    }

    /// Has the engine of each agent that chats get ready for the settings in force.
    pub fn prepare_agents(&self) {
        let settings = self.read(|room| room.settings().clone());
        let chatting = self.agents.iter().filter(|(id, _)| settings.agents.contains_key(*id));
        chatting.for_each(|(id, agent)| agent.engine.prepare(&agent.blank_prompt(&settings, id)));
    }

    pub fn bot(&self) -> BotStatus {
        self.shared().bot.clone()
    }

    pub fn set_bot(&self, status: BotStatus) {
        let mut live = self.exclusive();
        if std::mem::replace(&mut live.bot, status.clone()) != status {
            live.tell(vec![Update::for_team(Signal::Telegram(status))]);
        }
    }

    pub fn change_presence(&self, change: impl FnOnce(&mut Present)) {
        let mut live = self.exclusive();
        let before = live.present.people();
        change(&mut live.present);
        let people = live.present.people();
        if people != before {
            live.tell(vec![Update::for_team(Signal::Presence { people })]);
        }
    }

    /// Who is here, if anyone is.
    pub fn presence(&self) -> Option<Arc<Update>> {
        self.shared().presence()
    }

    pub fn streamed(&self, turn: Seq) -> Option<Arc<str>> {
        self.shared().replies.get(&turn).cloned()
    }

    pub fn listen(&self) -> Option<Feed> {
        let live = self.shared();
        let replies = live.room.running().filter_map(|turn| {
            let text = live.replies.get(&turn.id).filter(|text| !text.is_empty())?.clone();
            Some(Update::of_streamed(Streamed { turn: turn.clone(), text, offset: 0 }))
        });
        Some(Feed {
            head: live.room.seq(),
            signals: replies.chain(live.presence()).collect(),
            live: live.listeners.as_ref()?.subscribe(),
        })
    }

    /// Takes events that the store has committed.
    pub fn publish(&self, mut events: Vec<Event>) {
        let is_configured = events.iter().any(|event| matches!(event.fact, Fact::Configured { .. }));
        let mut live = self.exclusive();
        for event in &mut events {
            // A slow subscriber would keep it in memory.
            event.files.iter_mut().for_each(|file| file.content = None);
            live.room.apply(event);
            match event.fact {
                Fact::Started { turn, .. } => drop(live.replies.insert(turn, "".into())),
                Fact::Ended { turn, .. } => drop(live.replies.remove(&turn)),
                _ => {}
            }
        }
        live.tell(events.into_iter().map(Update::of_event).collect());
        drop(live);
        self.commits.send_replace(());
        if is_configured {
            self.prepare_agents();
        }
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
    fn presence(&self) -> Option<Arc<Update>> {
        let people = self.present.people();
        (!people.is_empty()).then(|| Update::for_team(Signal::Presence { people }))
    }

    fn tell(&self, updates: Updates) {
        if let Some(listeners) = &self.listeners {
            // It fails only when nobody listens.
            let _ = listeners.send(Arc::new(updates));
        }
    }
}

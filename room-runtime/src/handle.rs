use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use room_core::access::Digest;
use room_core::api::BotStatus;
use room_core::port::{Engine, Failure};
use room_core::{Command, ParticipantId, Refusal, Room, Settings};
use tokio::sync::mpsc;

use crate::actor::{Actor, Mailbox, Message, Request, replay};
use crate::hub::Hub;
use crate::{Error, Ports, Seat};

/// A running room. Clones share it.
#[derive(Clone)]
pub struct RoomHandle {
    pub(crate) hub: Arc<Hub>,
    pub(crate) mailbox: Mailbox,
}

impl RoomHandle {
    /// Loads the room from its store, and takes up whatever was left unfinished.
    pub async fn start(settings: Settings, ports: Ports) -> Result<Self, Error> {
        let store = &ports.store;
        let mut room = Room::resume(settings, store.snapshot().await?.unwrap_or_default());
        replay(&**store, room.seq(), |page| page.iter().for_each(|event| room.apply(event))).await?;
        if let Some(id) = room.settings().agents.keys().find(|id| room.role(id).is_ok()) {
            let problem =
                format!("A person in this room is called `{id}`, so an agent cannot be. Rename the agent.");
            return Err(Refusal::Usage(problem.into()).into());
        }

        let hub = Arc::new(Hub::new(room, ports));
        hub.prepare_agents();
        let (mailbox, inbox) = mpsc::unbounded_channel();
        let recovered = Request::from(Command::Recover).ask(&mailbox);
        tokio::spawn(Actor::new(hub.clone(), &mailbox).run(inbox));
        recovered.await?;
        Ok(Self { hub, mailbox })
    }

    /// The owner's seat, for the program that runs the room.
    pub fn owner(&self) -> Seat {
        self.seat(ParticipantId::owner())
    }

    /// The seat of someone whom the caller has identified itself.
    pub fn seat(&self, person: ParticipantId) -> Seat {
        Seat { room: self.clone(), person, credential: None }
    }

    /// The seat of whoever holds this token or session.
    pub fn authenticate(&self, secret: &str) -> Result<Seat, Refusal> {
        let digest = Digest::of(secret);
        let person = self.read(|room| room.authenticate(&digest, Timestamp::now()).cloned())?;
        Ok(Seat { room: self.clone(), person, credential: Some(digest) })
    }

    /// Looks at the committed state. Commits wait meanwhile, so keep it short.
    pub fn read<T>(&self, look: impl FnOnce(&Room) -> T) -> T {
        self.hub.read(look)
    }

    pub fn bot(&self) -> BotStatus {
        self.hub.bot()
    }

    pub fn engine(&self, agent: &ParticipantId) -> Option<&dyn Engine> {
        Some(&*self.hub.agents.get(agent)?.engine)
    }

    /// Why an agent cannot run at all, if its program is missing.
    pub fn missing(&self, agent: &ParticipantId) -> Option<Failure> {
        self.engine(agent)?.installed().err()
    }

    /// Stores what has been asked so far, stops the agents, and ends every subscription.
    pub async fn close(&self) {
        let _ = self.mailbox.send(Message::Close);
        self.closed().await;
    }

    /// Ends when the room has stopped, for whatever reason.
    pub async fn closed(&self) {
        self.mailbox.closed().await;
    }
}

/// 192 random bits.
pub fn new_secret() -> String {
    format!("room_{}", random_text::<24>())
}

pub(crate) fn random_text<const BYTES: usize>() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(random::<BYTES>())
}

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

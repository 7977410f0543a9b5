//! What subscribers are told.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use room_core::access::Audience;
use room_core::turn::Turn;
use room_core::{Event, api};

/// All that happened at once, in order.
pub type Updates = Vec<Arc<Update>>;

/// An event, a piece of a reply, or news of the bot or of who is here. Every subscriber shares it, and its encodings.
#[derive(Debug)]
pub struct Update {
    what: What,
    encoded: [OnceLock<Bytes>; 2],
}

#[derive(Debug)]
enum What {
    Event(Event),
    Streamed(Streamed),
    Signal(api::Signal, Audience),
}

/// A reply that is still being written.
#[derive(Debug, Clone)]
pub struct Streamed {
    pub turn: Turn,
    /// All of it so far.
    pub text: Arc<str>,
    /// Where the part begins that this subscriber has not had.
    pub offset: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Json,
    Html,
}

impl Update {
    pub fn event(&self) -> Option<&Event> {
        if let What::Event(event) = &self.what { Some(event) } else { None }
    }

    pub fn streamed(&self) -> Option<&Streamed> {
        if let What::Streamed(streamed) = &self.what { Some(streamed) } else { None }
    }

    /// This update in a format. Only the first to ask runs `encode`, so it must not depend on the viewer.
    pub fn encoded(&self, format: Format, encode: impl FnOnce(&Self) -> String) -> Bytes {
        self.encoded[format as usize].get_or_init(|| encode(self).into()).clone()
    }

    /// As a frame of the API's socket.
    pub fn json(&self) -> Bytes {
        self.encoded(Format::Json, |update| {
            let json = match &update.what {
                What::Event(event) => serde_json::to_string(&api::Event::of(event)),
                What::Signal(signal, _) => serde_json::to_string(signal),
                What::Streamed(Streamed { turn, text, offset }) => {
                    serde_json::to_string(&api::Signal::Delta {
                        turn: turn.id,
                        agent: turn.agent.clone(),
                        conversation: turn.conversation.clone(),
                        round: turn.round,
                        duty: turn.duty,
                        offset: *offset,
                        text: text[*offset..].into(),
                    })
                }
            };
            json.expect("the API's types have only string keys")
        })
    }

    pub fn audience(&self) -> &Audience {
        match &self.what {
            What::Event(event) => &event.place.audience,
            What::Streamed(streamed) => &streamed.turn.audience,
            What::Signal(_, audience) => audience,
        }
    }

    pub(crate) fn of_event(event: Event) -> Arc<Self> {
        Arc::new(Self { what: What::Event(event), encoded: Default::default() })
    }

    pub(crate) fn for_team(signal: api::Signal) -> Arc<Self> {
        Arc::new(Self { what: What::Signal(signal, Audience::team()), encoded: Default::default() })
    }

    pub(crate) fn of_streamed(streamed: Streamed) -> Arc<Self> {
        Arc::new(Self { what: What::Streamed(streamed), encoded: Default::default() })
    }
}

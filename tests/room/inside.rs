//! A room and its server inside the test's process.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use room::core::access::CredentialKind;
use room::core::api::{Event, Frame, Kind};
use room::core::settings::Agent;
use room::core::{Role, Seq, Settings};
use room::web::Server;
use room::{Builder, RoomHandle};
use room_core::port::Engine;
use room_tui::Client;
use tempfile::TempDir;

pub struct Inside {
    pub room: RoomHandle,
    pub url: String,
    pub token: String,
    _folder: TempDir,
}

impl Inside {
    pub async fn empty() -> Self {
        Self::start("", |builder| builder).await
    }

    /// With one agent, `bot`, which has the `notes` and `time` tools.
    pub async fn with_bot(toml: &str, engine: impl Engine + 'static) -> Self {
        let agent = Agent { tools: vec!["notes".into(), "time".into()], ..Agent::default() };
        Self::start(toml, |builder| builder.agent("bot".parse().unwrap(), agent, engine)).await
    }

    pub async fn start(toml: &str, change: impl FnOnce(Builder) -> Builder) -> Self {
        let folder = TempDir::new().unwrap();
        let mut settings: Settings = toml.parse().unwrap();
        settings.agents.clear();
        let room = change(Builder::new(&folder, settings)).start().await.unwrap();
        let server = Server::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let url = server.site().local_url();
        tokio::spawn(server.serve(room.clone()));
        let token = room.owner().issue(CredentialKind::Token, "owner".parse().unwrap(), None).await.unwrap();
        Self { room, url, token, _folder: folder }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.url, &self.token).unwrap()
    }

    pub async fn token_for(&self, name: &str, role: Role) -> String {
        self.room.owner().issue(CredentialKind::Token, name.parse().unwrap(), Some(role)).await.unwrap()
    }

    pub async fn say(&self, text: &str) -> Seq {
        self.room.owner().post("general", text).await.unwrap()
    }

    /// Posts, and gives all that a client gets until the round ends.
    pub async fn round(&self, text: &str) -> Vec<Frame> {
        let mut frames = self.listen().await;
        self.say(text).await;
        until(&mut frames, ends_round).await
    }

    pub async fn listen(&self) -> impl Stream<Item = Frame> + Unpin + use<> {
        self.client().subscribe(self.room.read(|room| room.seq())).await.unwrap().boxed()
    }
}

/// Only a failing test waits this long.
pub async fn patiently<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("it should have happened by now")
}

/// The items up to the first that `is_last`, with it.
pub async fn until<T>(
    stream: &mut (impl Stream<Item = T> + Unpin),
    mut is_last: impl FnMut(&T) -> bool,
) -> Vec<T> {
    let mut items = Vec::new();
    while !items.last().is_some_and(&mut is_last) {
        items.push(patiently(stream.next()).await.expect("the stream goes on"));
    }
    items
}

pub fn ends_round(frame: &Frame) -> bool {
    matches!(frame, Frame::Event(Event { kind: Kind::RoundEnded, .. }))
}

pub fn events(frames: &[Frame]) -> impl Iterator<Item = &Event> {
    frames.iter().filter_map(|frame| if let Frame::Event(event) = frame { Some(event) } else { None })
}

/// The agents' messages and the room's notices, as `speaker: text`.
pub fn answers(frames: &[Frame]) -> Vec<String> {
    let line = |event: &Event| match &event.kind {
        Kind::Message { author, turn: Some(_), .. } => Some(format!("{author}: {}", event.text.as_deref()?)),
        Kind::Notice { .. } => Some(format!("room: {}", event.text.as_deref()?)),
        _ => None,
    };
    events(frames).filter_map(line).collect()
}

/// The pieces that an agent streamed.
pub fn streamed<'a>(frames: &'a [Frame], from: &str) -> Vec<&'a str> {
    let piece = |frame: &'a Frame| match frame {
        Frame::Signal(room::core::api::Signal::Delta { agent, text, .. }) if *agent == from => {
            Some(text.as_str())
        }
        _ => None,
    };
    frames.iter().filter_map(piece).collect()
}

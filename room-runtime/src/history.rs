//! Fetches what a turn's prompt is made from.

use room_core::port::{Image, MAX_IMAGES, Query, StoreError};
use room_core::topic::Digest;
use room_core::turn::Turn;
use room_core::{Event, FileKind, Seq, Shelf};

use crate::hub::Hub;

const EVENTS: usize = 100;
/// Files are read only from this many of the last messages, and from those asked about.
const MESSAGES_WITH_FILES: usize = 10;
const MAX_TEXT_FILES: usize = 4;

/// The latest messages of the conversation and of the turn's topic, with those to answer and those that they refer to, however old. The newest images and
/// text files have their content.
pub(crate) async fn history(hub: &Hub, turn: &Turn) -> Result<Vec<Event>, StoreError> {
    let (audiences, asked, referred) =
        hub.read(|room| (room.agent_audiences(&turn.conversation), room.asked(turn), room.referred(turn)));
    let latest = Query::latest(audiences.clone(), turn.conversation.clone(), Shelf::Chat, EVENTS);
    let mut events = hub.store.events(latest.clone()).await?;
    if let Some(before) = events.first().map(|event| event.seq).filter(|_| events.len() == EVENTS) {
        events.splice(..0, hub.store.events(Query { topic: turn.topic, before, ..latest }).await?);
    }
    let include = async |events: &mut Vec<Event>, mut wanted: Vec<Seq>| {
        wanted.retain(|seq| events.binary_search_by_key(seq, |event| event.seq).is_err());
        if !wanted.is_empty() {
            events.extend(hub.store.events(Query::among(audiences.clone(), wanted)).await?);
            events.sort_by_key(|event| event.seq);
        }
        Ok::<_, StoreError>(())
    };
    include(&mut events, [&asked[..], &referred].concat()).await?;
    let parents =
        events.iter().filter(|event| asked.contains(&event.seq)).filter_map(|event| event.place.parent);
    let parents: Vec<Seq> = parents.collect();
    include(&mut events, parents.clone()).await?;

    let is_asked_about = |event: &Event| asked.contains(&event.seq) || parents.contains(&event.seq);
    let messages = events.iter_mut().rev().filter(|event| event.fact.speaker().is_some());
    let (first, rest): (Vec<_>, Vec<_>) = messages.partition(|event| is_asked_about(event));
    let (mut images, mut texts) = (0..MAX_IMAGES, 0..MAX_TEXT_FILES);
    for event in first.into_iter().chain(rest.into_iter().take(MESSAGES_WITH_FILES)) {
        for (index, file) in event.files.iter_mut().enumerate() {
            let place = match file.kind() {
                FileKind::Image => images.next(),
                FileKind::Text => texts.next(),
                FileKind::Audio | FileKind::Other => None,
            };
            if place.is_some() {
                file.content = hub.store.file(event.seq, index).await?;
            }
        }
    }
    Ok(events)
}

pub(crate) async fn digest(hub: &Hub, turn: &Turn) -> Result<Option<Digest>, StoreError> {
    let audiences = hub.read(|room| room.agent_audiences(&turn.conversation));
    let Some(id) = turn.topic else { return Ok(None) };
    hub.digest(audiences, id).await
}

/// What a summary is made from.
pub(crate) async fn topic(hub: &Hub, turn: &Turn) -> Result<Vec<Event>, StoreError> {
    let audiences = hub.read(|room| room.agent_audiences(&turn.conversation));
    let latest = Query::latest(audiences, turn.conversation.clone(), Shelf::Chat, 4 * EVENTS);
    hub.store.events(Query { topic: turn.topic, ..latest }).await
}

/// In the order that they were sent.
pub(crate) fn images(events: &[Event]) -> Vec<Image> {
    let files = events.iter().flat_map(|event| &event.files).filter(|file| file.kind() == FileKind::Image);
    files
        .filter_map(|file| Some(Image { media_type: file.media_type.clone(), bytes: file.content.clone()? }))
        .collect()
}

//! What the demo's scripted colleagues said before the visitor came.

use room_core::access::CredentialKind;
use room_core::api::NewMessage;
use room_core::{ParticipantId, Role, Seq};
use room_runtime::{Error, RoomHandle};

pub const COLLEAGUES: [&str; 2] = ["ana", "ben"];

/// They take turns, each replying to the other.
const SUBJECTS: [&[&str]; 2] = [
    &[
        "Which courier should we use for the holidays?",
        "The post lost four parcels last December. The bike courier lost none, and costs a euro more.",
        "Let's go with the bike courier until January.",
    ],
    &["The teapot photos on the shop page are too dark.", "I can shoot them again. Is Thursday soon enough?"],
];

pub async fn talk(room: &RoomHandle) -> Result<(), Error> {
    for name in COLLEAGUES {
        room.owner().issue(CredentialKind::Token, colleague(name), Some(Role::Member)).await?;
    }
    for subject in SUBJECTS {
        let mut parent = None;
        for (text, name) in subject.iter().zip(COLLEAGUES.iter().cycle()) {
            let message = NewMessage { parent, ..(*text).into() };
            let seq = room.seat(colleague(name)).post("general", message).await?;
            if parent.replace(seq).is_none() {
                set_apart(room, seq).await?;
            }
        }
    }
    Ok(())
}

/// The ranker goes by pauses as well as words, and a script makes none.
pub async fn set_apart(room: &RoomHandle, message: Seq) -> Result<(), Error> {
    room.seat(colleague(COLLEAGUES[0])).post("general", format!("/move {message}")).await.map(drop)
}

pub fn colleague(name: &str) -> ParticipantId {
    name.parse().expect("a valid name")
}

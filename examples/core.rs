//! The rules alone: no runtime, store or clock. Two agents keep asking each other until a limit ends it.

use room_core::{Command, Fact, ParticipantId, Post, Room, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let settings: Settings = "limits.chain = 3".parse()?;
    let mut room = Room::new(settings);
    let now = "2027-01-02T10:00:00Z".parse()?;

    let mut next = Some(Post::new(ParticipantId::owner(), "Tabs or spaces, @claude?").into());
    while let Some(command) = next {
        for event in room.decide(now, command)? {
            if let Some(speaker) = event.fact.speaker() {
                println!("{speaker}: {}", event.text());
            } else if let Fact::Noticed(_) = event.fact {
                println!("room: {}", event.text());
            }
        }
        next = room.running().next().map(|turn| {
            let other = if turn.agent == "claude" { "codex" } else { "claude" };
            Command::reply(turn.clone(), format!("Hard to say. @{other}, what do you think?"))
        });
    }
    Ok(())
}

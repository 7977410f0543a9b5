//! Runs one chore.

use std::sync::Arc;
use std::time::Duration;

use room_core::Command;
use room_core::access::Audiences;
use room_core::answers::Entry;
use room_core::chore::{Chore, Owed};

use crate::actor::{Mailbox, Request};
use crate::hub::Hub;

const ERASE_AGAIN_AFTER: Duration = Duration::from_secs(30);

pub(crate) async fn run(hub: Arc<Hub>, mailbox: Mailbox, owed: Owed) {
    let chore = owed.id;
    let finish = match &owed.chore {
        Chore::Ship { seen, .. } => {
            Command::FinishShipping { chore, result: crate::job::ship(&hub, &mailbox, seen.clone()).await }
        }
        _ => {
            Command::FinishChore { chore, result: work(&hub, &owed).await.map_err(|error| error.to_string()) }
        }
    };
    Request::from(finish).tell(&mailbox);
}

async fn work(hub: &Hub, owed: &Owed) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
    let read = async |seq| hub.event(Audiences::everything(), seq).await;
    match owed.chore {
        Chore::Transcribe { message, file, .. } => {
            let transcriber = hub.transcriber.as_ref().ok_or("`telegram.transcribe` is no longer set.")?;
            let name = read(message).await?.and_then(|event| Some(event.files.get(file)?.name.clone()));
            let (name, audio) =
                name.zip(hub.store.file(message, file).await?).ok_or("it has been erased.")?;
            Ok(transcriber.transcribe(&name, &audio).await?)
        }
        Chore::Learn => {
            let entry = read(owed.id).await?.and_then(|event| Entry::read(event.text()));
            let base = hub.answers.as_ref().ok_or("this room has none.")?;
            base.add(entry.ok_or("it has been erased.")?).await?;
            Ok(String::new())
        }
        Chore::Ship { .. } => unreachable!("it has a result of its own"),
        Chore::Erase => {
            while let Err(error) = hub.store.erase(owed.conversation.clone(), owed.id).await {
                tracing::error!("A customer is not erased yet. {error}");
                tokio::time::sleep(ERASE_AGAIN_AFTER).await;
            }
            Ok(String::new())
        }
    }
}

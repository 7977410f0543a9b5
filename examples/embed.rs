//! A room inside another program, with an agent of its own.

use futures_util::StreamExt;
use room::core::port::{Engine, Failure, Progress, Prompt, Reply};
use room::core::settings::Agent;
use room::core::{Fact, Settings};

struct WordCounter;

#[async_trait::async_trait]
impl Engine for WordCounter {
    async fn reply(&self, prompt: &Prompt, _: &mut dyn Progress) -> Result<Reply, Failure> {
        Ok(format!("That is {} words.", prompt.message.split_whitespace().count()).into())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let room = room::Builder::new(&folder, Settings::empty())
        .agent("counter".parse()?, Agent::with_role("counts words"), WordCounter)
        .start()
        .await?;

    let me = room.owner();
    let mut updates = me.subscribe(None)?.flat_map(futures_util::stream::iter).boxed();
    me.post("general", "@counter how long is this message?").await?;

    while let Some(update) = updates.next().await {
        let Some(event) = update.event() else { continue };
        if let Some(speaker) = event.fact.speaker() {
            println!("{speaker}: {}", event.text());
        }
        if event.fact == Fact::RoundEnded {
            room.close().await;
        }
    }
    Ok(())
}

//! `room search` and `room topics`.

use std::io;
use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;
use room_core::api::Page;
use room_core::topic::TopicId;
use room_core::{ConversationId, Seq};
use room_tui::{found_line, topic_line, topic_summary};

use super::Output;
use super::connect::connect;

#[derive(Args)]
struct Listing {
    /// Only this conversation
    #[arg(long = "in", value_name = "CONVERSATION")]
    conversation: Option<ConversationId>,
    /// How many at most
    #[arg(long, short = 'n', default_value = "50")]
    limit: NonZeroUsize,
}

impl Listing {
    /// Fetches and shows pages up to the limit, and gives how many it showed. `show` gives where to read on.
    async fn print<T>(
        &self,
        fetch: impl AsyncFn(&Page) -> Result<Vec<T>>,
        show: impl Fn(&T) -> io::Result<Seq>,
    ) -> Result<usize> {
        let (mut shown, mut page) = (0, Page { conversation: self.conversation.clone(), ..Page::default() });
        loop {
            // One more than is wanted tells whether there are more.
            page.limit = Some((self.limit.get() - shown).saturating_add(1));
            let items = fetch(&page).await?;
            if items.is_empty() {
                return Ok(shown);
            }
            for item in &items {
                if shown == self.limit.get() {
                    eprintln!("These are the latest {shown}. `--limit` shows more.");
                    return Ok(shown);
                }
                (shown, page.before) = (shown + 1, Some(show(item)?));
            }
        }
    }
}

#[derive(Args)]
pub struct Search {
    /// All of them must be there. '"Quotes"' keep words together, and `depl*` takes any ending
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    listing: Listing,
}

impl Search {
    pub async fn run(self, output: Output) -> Result<()> {
        let (client, zone, words) = (connect()?, TimeZone::system(), self.words.join(" "));
        let is_styled = super::is_styled();
        let found = self.listing.print(
            async |page| Ok(client.search(&words, page).await?),
            |found| output.line(found, found_line(found, &zone, is_styled)).map(|()| found.event.seq),
        );
        if found.await? == 0 {
            output.prose("Nothing that you can see has all of those words.\n")?;
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Topics {
    /// Show this topic's summary. `room log --topic` prints its messages
    #[arg(conflicts_with = "Listing")]
    number: Option<u32>,
    #[command(flatten)]
    listing: Listing,
}

impl Topics {
    pub async fn run(self, output: Output) -> Result<()> {
        let (client, zone) = (connect()?, TimeZone::system());
        if let Some(number) = self.number {
            let topic = client.topic(TopicId(number)).await?;
            return Ok(output.line(&topic, topic_summary(&topic))?);
        }
        let listed = self.listing.print(
            async |page| Ok(client.topics(page).await?),
            |topic| output.line(topic, topic_line(topic, &zone)).map(|()| topic.last),
        );
        if listed.await? == 0 {
            output
                .prose("There are no topics that you can see. Each message is given one as it arrives.\n")?;
        }
        Ok(())
    }
}

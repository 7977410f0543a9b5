mod faults;
mod markdown;
mod pace;
mod receiving;
mod sending;
mod split;
mod strictness;

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use room_telegram::api::{Api, To, What};
use room_telegram::text::Text;
use room_testkit::{Person, Telegram};

const ANN: To = To { chat: 7, thread: None };
const GROUP: i64 = -1_000_000_000_500;

/// A bot, and Ann, who has written to it.
struct Bot {
    telegram: Telegram,
    api: Api,
    ann: Person,
    offset: Option<i64>,
}

impl Bot {
    async fn start() -> Self {
        let bot = Self::with_rate_limits().await;
        bot.telegram.lift_rate_limits();
        bot
    }

    async fn with_rate_limits() -> Self {
        let telegram = Telegram::start().await;
        let api = Api::new(&telegram.token(), telegram.url()).unwrap();
        let mut bot = Self { ann: telegram.user(ANN.chat, "Ann"), telegram, api, offset: None };
        bot.ann.say("/start");
        bot.news().await;
        bot
    }

    /// What has happened since the last call.
    async fn news(&mut self) -> Vec<What> {
        let updates = self.api.updates(self.offset, Duration::ZERO).await.unwrap();
        self.offset = updates.last().map(|update| update.id + 1).or(self.offset);
        updates.into_iter().map(|update| update.what).collect()
    }
}

fn plain(text: &str) -> Text {
    Text::default().plain(text)
}

fn markdown(source: &str) -> Text {
    Text::default().markdown(source)
}

/// Each entity as its type, any URL or language, and the words it covers. Panics if one is out of bounds.
fn styles(text: &Text) -> Vec<String> {
    let units: Vec<_> = text.as_str().encode_utf16().collect();
    let entities = text.entities().into_iter().map(|entity| {
        let words = String::from_utf16(&units[entity.offset..][..entity.length]).unwrap();
        assert!(!words.is_empty());
        let json = serde_json::to_value(entity).unwrap();
        let kind: Vec<_> =
            ["type", "url", "language"].iter().filter_map(|field| json[field].as_str()).collect();
        format!("{}: {words}", kind.join(" "))
    });
    entities.collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

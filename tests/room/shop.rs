//! A room with a bot on a fake Telegram, inside the test's process.

use std::sync::{Arc, Mutex};

use room::agents::Scripted;
use room::core::bot::Account;
use room::core::port::Prompt;
use room::core::settings::Agent;
use room::core::{Event, Seq, Settings};
use room::telegram::Bot;
use room::{Builder, RoomHandle};
use room_testkit::{Person, Telegram, wait_until};
use tempfile::TempDir;
use tokio::task::JoinHandle;

pub const OWNER: i64 = 1;
pub const CUSTOMER: i64 = 42;

pub struct Shop {
    pub telegram: Telegram,
    pub room: RoomHandle,
    pub owner: Person,
    pub customer: Person,
    /// All that claude has been asked. It answers with what follows `say:`, or else with "Draft."
    pub prompts: Arc<Mutex<Vec<Prompt>>>,
    pub folder: TempDir,
    bot: JoinHandle<()>,
}

impl Shop {
    pub async fn open(toml: &str) -> Self {
        Self::with(toml, |builder| builder).await
    }

    pub async fn with(toml: &str, change: impl FnOnce(Builder) -> Builder) -> Self {
        let (telegram, folder, prompts) =
            (Telegram::start().await, TempDir::new().unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let mut settings: Settings = format!("profile = 'support'\n{toml}").parse().unwrap();
        settings.desk.burst_seconds = 0;
        let claude: Agent = std::mem::take(&mut settings.agents).remove("claude").unwrap();
        let asked = prompts.clone();
        let engine = Scripted::new(move |prompt: &Prompt| {
            asked.lock().unwrap().push(prompt.clone());
            let result = prompt.input.rsplit_once("# Its result\n").map(|(_, result)| result);
            Ok(result
                .or(prompt.message.split_once("say:").map(|(_, reply)| reply))
                .unwrap_or("Draft.")
                .into())
        });
        let builder = Builder::new(&folder, settings).agent("claude".parse().unwrap(), claude, engine);
        let room = change(builder).start().await.unwrap();
        let (owner, customer) = (telegram.user(OWNER, "Olga"), telegram.user(CUSTOMER, "Cleo"));
        let shop = Self { bot: run_bot(&telegram, &room), telegram, room, owner, customer, prompts, folder };
        shop.owner.say("/start");
        shop.telegram.wait_for(OWNER, "Welcome").await;
        shop
    }

    /// With the token that Telegram has now.
    pub async fn restart_bot(&mut self) {
        self.bot.abort();
        let _ = (&mut self.bot).await;
        self.bot = run_bot(&self.telegram, &self.room);
    }

    pub async fn say(&self, text: &str) {
        self.room.owner().post("general", text).await.unwrap();
    }

    /// Waits until every update is acknowledged, and nothing is left to run or to send.
    pub async fn settle(&self) {
        let is_idle = |room: &room::core::Room| {
            room.turns().count() + room.chores().count() == 0
                && room.deliveries().all(|it| it.status == room::core::outbox::Status::Parked)
        };
        wait_until("the room to settle", || {
            (self.telegram.unconfirmed() == 0 && self.room.read(is_idle)).then_some(())
        })
        .await;
    }

    /// Settles, and gives the texts of the bot's messages in a chat. Telegram must have refused none.
    pub async fn chat(&self, chat: i64) -> Vec<String> {
        self.settle().await;
        assert_eq!(self.telegram.violations(), [""; 0]);
        self.telegram.sent(chat).into_iter().map(|sent| sent.text).collect()
    }

    /// Settles, and gives the events with this text.
    pub async fn stored(&self, text: &str) -> Vec<Event> {
        self.settle().await;
        let mut events = self.room.owner().events(None, Seq(0), 10_000).await.unwrap();
        events.retain(|event| event.text() == text);
        events
    }
}

fn run_bot(telegram: &Telegram, room: &RoomHandle) -> JoinHandle<()> {
    let (bot, room) =
        (Bot::new(&telegram.token(), telegram.url(), Some(Account(OWNER)), vec![]), room.clone());
    tokio::spawn(async move { bot.run(&room, std::future::pending()).await })
}

/// One red pixel.
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB`\x82";

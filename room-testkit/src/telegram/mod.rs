//! A stand-in for Telegram's Bot API.
//!
//! It is stricter than the real server in three ways: it refuses a thread in a group that is no forum, more
//! than 100 entities and a `mailto:` link, where the real one ignores, drops or garbles them.

mod chat;
mod form;
mod methods;
mod person;
mod queue;
mod rates;
mod refusal;
mod server;
mod world;

use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use chat::Sent;
pub use person::Person;
pub use server::{Mishap, Phase};

use queue::Queue;
use server::Shared;
use world::World;

const TOKEN: &str = "7000000001:not-a-real-token_only-for-the-tests";
/// Long enough for a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A Bot API server on loopback, with one bot, `room_test_bot`. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct Telegram {
    shared: Arc<Shared>,
    server: Arc<Server>,
}

struct Server {
    url: String,
    task: JoinHandle<()>,
}

impl Telegram {
    /// Starts with no webhook, privacy mode off and rate limits on. The first update is number 100.
    pub async fn start() -> Self {
        let shared = Arc::new(Shared::new(World::new(TOKEN, 100)));
        let routes = server::routes(shared.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let task = tokio::spawn(async { axum::serve(listener, routes).await.expect("it serves for ever") });
        Self { shared, server: Arc::new(Server { url, task }) }
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn token(&self) -> String {
        self.world().token.clone()
    }

    /// Someone in their private chat with the bot, which has their id. The bot cannot write there first.
    pub fn user(&self, id: i64, first_name: &str) -> Person {
        Person::new(self.clone(), id, first_name)
    }

    /// Queues an update as it is, whatever kinds the bot asked for, and returns the id it was given.
    /// The bot can then write to the chat of its `message`.
    pub fn push(&self, update: Value) -> i64 {
        let mut world = self.world();
        let message = &update["message"];
        if let Some(chat) = message["chat"]["id"].as_i64() {
            let thread = form::integer(&message["message_thread_id"]);
            world.open(chat, thread.filter(|_| message["is_topic_message"] == true)).keep(message.clone());
        }
        world.queue.push(update)
    }

    /// Turns a group into a supergroup, and tells the bot in both.
    pub fn upgrade(&self, group: i64, supergroup: i64) {
        let mut world = self.world();
        world.open(group, None).moved_to = Some(supergroup);
        let notices =
            [(group, "migrate_to_chat_id", supergroup), (supergroup, "migrate_from_chat_id", group)];
        for (chat, field, other) in notices {
            let notice = world.open(chat, None).add(None, json!({ field: other }));
            world.queue.offer("message", notice);
        }
    }

    /// The bot's messages in a chat as they stand now, oldest first, without the deleted ones.
    pub fn sent(&self, chat: i64) -> Vec<Sent> {
        self.world().chats.get(&chat).map(|chat| chat.sent.values().cloned().collect()).unwrap_or_default()
    }

    /// The bot's oldest message in `chat` that holds `text_part`, once there is one.
    pub async fn wait_for(&self, chat: i64, text_part: &str) -> Sent {
        let start = Instant::now();
        loop {
            if let Some(sent) = self.sent(chat).into_iter().find(|sent| sent.text.contains(text_part)) {
                return sent;
            }
            assert!(
                start.elapsed() < PATIENCE,
                "gave up waiting for {text_part:?} in chat {chat}, which has {:#?}\nviolations: {:#?}",
                self.sent(chat).iter().map(|sent| &sent.text).collect::<Vec<_>>(),
                self.violations(),
            );
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// What the bot answered to a press, which may be empty. `None` until it has.
    pub fn toast(&self, press_id: &str) -> Option<String> {
        self.world().toasts.get(press_id).cloned().flatten()
    }

    /// The names and descriptions set for one chat, or for the default scope.
    pub fn commands(&self, chat: Option<i64>) -> Vec<(String, String)> {
        self.world().commands.get(&chat).cloned().unwrap_or_default()
    }

    /// Every request with the right token, oldest first. Methods are spelled like `sendMessage`.
    pub fn calls(&self) -> Vec<(String, Value)> {
        self.world().calls.clone()
    }

    /// How many updates the bot has not confirmed.
    pub fn unconfirmed(&self) -> usize {
        self.world().queue.unconfirmed()
    }

    /// Gives every confirmed update again, whatever the next poll's offset.
    pub fn redeliver(&self) {
        self.world().queue.redeliver();
    }

    /// Every request that was refused for being malformed or too fast. A test should end with none.
    pub fn violations(&self) -> Vec<String> {
        self.world().violations.clone()
    }

    pub fn set_webhook(&self, is_set: bool) {
        let mut world = self.world();
        world.has_webhook = is_set;
        world.queue.wake();
    }

    /// In privacy mode, a group passes on only commands and replies to the bot.
    pub fn set_privacy(&self, is_on: bool) {
        self.world().has_privacy = is_on;
    }

    /// Revokes the token and drops its updates. If the new one has another bot's id, all chats start afresh.
    pub fn new_bot(&self, token: &str, first_update_id: i64) {
        let mut world = self.world();
        let old_id = world.bot_id();
        world.token = token.to_owned();
        world.queue = Queue::new(first_update_id);
        if world.bot_id() != old_id {
            world.chats.clear();
            world.commands.clear();
        }
    }

    /// A `retry_after` from [`Mishap::TooFast`] must still be obeyed.
    pub fn lift_rate_limits(&self) {
        self.world().rates.are_lifted = true;
    }

    /// Spoils the next request for `method`, to `chat` if one is given. Several are used up in order.
    pub fn fail_next(&self, method: &str, chat: Option<i64>, mishap: Mishap) {
        let method = methods::named(method).unwrap_or_else(|| panic!("this fake has no method {method}"));
        self.world().mishaps.push((method, chat, mishap));
    }

    /// Runs `hook` around every request, in place of any earlier hook. It may use this server.
    ///
    /// A request is still carried out if the hook kills its sender in [`Phase::Before`]. To lose it as
    /// well, have the hook call `fail_next` with [`Mishap::DropBefore`].
    pub fn on_call(&self, hook: impl Fn(&str, Phase) + Send + Sync + 'static) {
        self.world().hook = Arc::new(hook);
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.shared.world()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

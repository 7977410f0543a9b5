//! The other tests mean little unless the fake refuses what Telegram refuses.

use room_telegram::api::{Fault, To};
use serde_json::{Value, json};

use crate::{ANN, Bot, GROUP, plain};

impl Bot {
    async fn post(&self, method: &str, fields: Value) -> Value {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let url = format!("{}/bot{}/{method}", self.telegram.url(), self.telegram.token());
        client.post(url).json(&fields).send().await.unwrap().json().await.unwrap()
    }
}

#[tokio::test]
async fn malformed_messages_are_violations() {
    let bot = Bot::start().await;
    bot.ann.within(GROUP, Some(1));
    let bold = |offset, length| json!({ "type": "bold", "offset": offset, "length": length });
    let link = json!({ "type": "text_link", "offset": 0, "length": 2, "url": "http://localhost/" });
    let button = |data: &str| json!({ "inline_keyboard": [[{ "text": "a", "callback_data": data }]] });
    let cases = [
        (json!({ "text": " \n" }), "must be non-empty"),
        (json!({ "text": "😀".repeat(2049) }), "too long"),
        (json!({ "entities": [bold(0, 3)] }), "after the end"),
        (json!({ "entities": [bold(0, 1)] }), "ends in a middle"),
        (json!({ "entities": [bold(1, 1)] }), "begins in a middle"),
        (json!({ "entities": vec![bold(0, 2); 101] }), "ENTITIES_TOO_LONG"),
        (json!({ "entities": [link] }), "Wrong HTTP URL"),
        (json!({ "reply_markup": button("") }), "unallowed"),
        (json!({ "reply_markup": button(&"é".repeat(33)) }), "BUTTON_DATA_INVALID"),
        (json!({ "message_thread_id": 42 }), "thread not found"),
        (json!({ "chat_id": GROUP, "message_thread_id": 1 }), "thread not found"),
    ];
    for (changes, reason) in cases {
        let mut fields = json!({ "chat_id": ANN.chat, "text": "😀" });
        fields.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        assert_eq!(bot.post("SENDMESSAGE", fields).await["error_code"], 400, "{reason}");
        assert!(bot.telegram.violations().pop().unwrap().contains(reason), "{reason}");
    }
    assert_eq!(bot.telegram.sent(ANN.chat), []);
}

#[tokio::test]
async fn text_is_trimmed_and_its_entities_follow() {
    let bot = Bot::start().await;
    bot.api.send(ANN, &plain("\n a ").bold("b\n"), &[]).await.unwrap();
    let sent = bot.telegram.sent(ANN.chat).remove(0);
    assert_eq!(
        (&*sent.text, &sent.entities[..]),
        ("a b", &[json!({ "type": "bold", "offset": 2, "length": 1 })][..])
    );
}

#[tokio::test]
async fn a_poll_has_a_limit_and_its_kinds_hold_until_the_next() {
    let mut bot = Bot::start().await;
    bot.ann.say("one");
    let answer = bot.post("getupdates", json!({ "limit": 1, "allowed_updates": ["poll"] })).await;
    assert_eq!(answer["result"].as_array().unwrap().len(), 1);
    bot.ann.say("lost");
    assert_eq!(bot.news().await.len(), 1);
    bot.ann.say("two");
    assert_eq!(bot.news().await.len(), 1);
}

#[tokio::test]
async fn a_flood_is_told_to_wait() {
    let bot = Bot::with_rate_limits().await;
    bot.ann.within(GROUP, None);
    let text = plain("hi");
    let sends = (0..20).map(|_| bot.api.send(To { chat: GROUP, thread: None }, &text, &[]));
    let outcomes = futures_util::future::join_all(sends).await;
    let refused = outcomes.iter().filter(|outcome| matches!(outcome, Err(Fault::Wait(_)))).count();
    assert!((1..=15).contains(&refused), "{outcomes:?}");
    assert_eq!(bot.telegram.violations().len(), refused);
    bot.api.send(ANN, &text, &[]).await.unwrap();
}

use std::time::Duration;

use room_telegram::api::{Api, Button, Fault, Me, Message, To, What};
use room_testkit::wait_until;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::{ANN, Bot, GROUP, plain};

impl Bot {
    async fn message(&mut self) -> Message {
        match &self.news().await[..] {
            [What::Message(message)] => message.clone(),
            news => panic!("expected one message, and got {news:?}"),
        }
    }

    fn push(&self, kind: &str, mut content: Value) {
        content["message_id"] = 900.into();
        content["chat"] = json!({ "id": ANN.chat, "type": "private" });
        content["from"] = json!({ "id": ANN.chat, "first_name": "Ann", "last_name": "Lee" });
        self.telegram.push(json!({ kind: content }));
    }

    /// Starts a poll, and returns once it has arrived. It ends with the number of updates.
    async fn long_poll(&self) -> JoinHandle<Result<usize, Fault>> {
        let (api, offset, calls) = (self.api.clone(), self.offset, self.telegram.calls().len());
        let poll = tokio::spawn(async move { Ok(api.updates(offset, Duration::MAX).await?.len()) });
        wait_until("the poll", || (self.telegram.calls().len() > calls).then_some(())).await;
        poll
    }
}

#[tokio::test]
async fn an_update_comes_until_it_is_confirmed() {
    let mut bot = Bot::start().await;
    bot.ann.say("hello");
    for _ in 0..2 {
        assert_eq!(bot.api.updates(bot.offset, Duration::ZERO).await.unwrap()[0].id, 101);
    }
    let message = bot.message().await;
    assert_eq!((message.to, &*message.text), (ANN, "hello"));
    assert_eq!(bot.telegram.unconfirmed(), 1);
    assert_eq!((bot.news().await, bot.telegram.unconfirmed()), (vec![], 0));

    bot.telegram.redeliver();
    assert_eq!(bot.news().await[1], What::Message(message));
    assert_eq!(bot.news().await, []);
}

#[tokio::test]
async fn a_new_bot_has_its_own_numbers() {
    let bot = Bot::start().await;
    bot.telegram.new_bot("42:another", 5);
    assert_eq!(bot.api.me().await, Err(Fault::BadToken));
    let api = Api::new("42:another", &format!("{}/", bot.telegram.url())).unwrap();
    assert_eq!(
        api.me().await,
        Ok(Me { id: api.bot_id(), username: "room_test_bot".into(), reads_groups: true })
    );
    bot.ann.say("hello");
    assert_eq!(api.updates(Some(900_000), Duration::ZERO).await.unwrap()[0].id, 5);
}

#[tokio::test]
async fn a_long_poll_ends_with_an_update_a_rival_or_a_webhook() {
    let mut bot = Bot::start().await;
    let first = bot.long_poll().await;
    let second = bot.long_poll().await;
    assert_eq!(first.await.unwrap(), Err(Fault::OtherPoller));
    bot.ann.say("hello");
    assert_eq!(second.await.unwrap(), Ok(1));
    bot.news().await;

    assert_eq!(bot.api.webhook().await, Ok(None));
    let third = bot.long_poll().await;
    bot.telegram.set_webhook(true);
    assert_eq!(third.await.unwrap(), Err(Fault::Webhook));
    assert_eq!(bot.api.updates(None, Duration::ZERO).await, Err(Fault::Webhook));
    assert_eq!(bot.api.webhook().await, Ok(Some("https://hook.test".into())));
}

#[tokio::test]
async fn only_a_topic_is_a_thread_and_its_opening_is_no_reply() {
    let mut bot = Bot::start().await;
    let topic = bot.ann.within(GROUP, Some(55));
    topic.say("hello");
    let message = bot.message().await;
    assert_eq!((message.to.thread, message.reply_to), (Some(55), None));
    let id = bot.api.send(message.to, &plain("hi"), &[]).await.unwrap();
    topic.reply(id, "thanks");
    assert_eq!(bot.message().await.reply_to, Some(id));

    let group = bot.ann.within(GROUP - 1, None);
    let id = group.say("one");
    bot.news().await;
    group.reply(id, "two");
    let message = bot.message().await;
    assert_eq!((message.to.thread, message.reply_to), (None, Some(id)));
}

#[tokio::test]
async fn privacy_mode_hides_talk_in_groups() {
    let mut bot = Bot::start().await;
    bot.telegram.set_privacy(true);
    assert!(!bot.api.me().await.unwrap().reads_groups);
    let group = bot.ann.within(GROUP, None);
    group.say("hello");
    group.say("/help");
    assert_eq!(bot.message().await.text, "/help");
}

#[tokio::test]
async fn every_kind_of_content_has_words() {
    let mut bot = Bot::start().await;
    let entity = |kind, offset, length| json!({ "type": kind, "offset": offset, "length": length });
    let link = json!({ "type": "text_link", "offset": 3, "length": 4, "url": "https://x.test/" });
    let point = json!({ "latitude": 38.7, "longitude": -9.1 });
    let odd =
        json!([entity("hologram", 0, 2), entity("code", 1, 2), entity("code", 3, 99), 5, { "type": 1 }]);
    let cases = [
        (json!({ "text": "😀 here", "entities": odd, "date": "today" }), "😀 here"),
        (
            json!({ "text": "😀 here", "entities": [entity("code", 3, 4), link] }),
            "😀 [here](https://x.test/)",
        ),
        (json!({ "text": "a `b", "entities": [entity("bold", 0, 4), entity("code", 2, 2)] }), "a `` `b ``"),
        (json!({ "text": "run ls now", "entities": [entity("pre", 4, 2)] }), "run \n```\nls\n```\n now"),
        (json!({ "location": point }), "[location: 38.7, -9.1]"),
        (
            json!({ "location": point, "venue": { "title": "Bar", "location": point } }),
            "[venue: Bar; 38.7, -9.1]",
        ),
        (json!({ "contact": { "first_name": "Bo", "phone_number": "+1" } }), "[contact: Bo; +1]"),
        (
            json!({ "poll": { "question": "Q", "options": [{ "text": "a" }, { "text": "b" }] } }),
            "[poll: Q; a / b]",
        ),
        (json!({ "sticker": { "emoji": "👍" } }), "[sticker: 👍]"),
        (json!({ "sticker": {} }), "[sticker]"),
        (json!({ "dice": { "emoji": "🎲", "value": 4 } }), "[dice: 🎲 4]"),
        (json!({ "paid_media": {}, "caption": "look" }), "[unsupported: paid media] look"),
        (json!({}), "[unsupported]"),
    ];
    for (content, text) in cases {
        bot.push("message", content);
        assert_eq!(bot.message().await.text, text);
    }
}

#[tokio::test]
async fn what_nobody_wrote_or_nobody_can_read_spoils_no_batch() {
    let mut bot = Bot::start().await;
    bot.push("message", json!({ "new_chat_members": [] }));
    bot.push("message", json!({ "forum_topic_created": {} }));
    bot.push("channel_post", json!({ "text": "news" }));
    bot.push("edited_message", json!({ "location": {} }));
    bot.push("message", json!({ "deep": (0..200).fold(json!(0), |inner, _| json!([inner])) }));
    bot.telegram.push(json!({ "message": 5 }));
    bot.ann.say("hello");
    let news = bot.news().await;
    assert_eq!(news[..6], vec![What::Other; 6]);
    assert!(matches!(&news[6], What::Message(message) if message.text == "hello"));
}

#[tokio::test]
async fn forwards_and_anonymous_senders_are_marked() {
    let mut bot = Bot::start().await;
    bot.push("message", json!({ "text": "a", "forward_origin": { "type": "hidden_user" } }));
    let message = bot.message().await;
    assert_eq!((message.is_forwarded, &*message.from.unwrap().name), (true, "Ann Lee"));
    bot.push("message", json!({ "text": "a", "sender_chat": { "id": GROUP } }));
    let message = bot.message().await;
    assert_eq!((message.is_forwarded, message.from), (false, None));
}

#[tokio::test]
async fn files_arrive_up_to_twenty_megabytes() {
    let mut bot = Bot::start().await;
    let kinds = [("photo", "photo.jpg"), ("voice", "voice.ogg"), ("video_note", "video_note.mp4")];
    for (kind, name) in
        kinds.into_iter().chain(["document", "audio", "video", "animation"].map(|it| (it, "a.b")))
    {
        bot.ann.send_file(kind, "a.b", kind, "look");
        let message = bot.message().await;
        let file = message.file.unwrap();
        assert_eq!((&*message.text, &*file.name), ("look", name));
        assert_eq!(bot.api.download(&file.id).await.unwrap(), kind.as_bytes());
    }
    const LIMIT: usize = 20 * 1024 * 1024;
    for (size, outcome) in [(LIMIT, Ok(LIMIT)), (LIMIT + 1, Err(Fault::TooBig))] {
        bot.ann.send_file("document", "big", vec![0; size], "");
        let file = bot.message().await.file.unwrap();
        assert_eq!(bot.api.download(&file.id).await.map(|bytes| bytes.len()), outcome);
    }
}

#[tokio::test]
async fn edits_presses_blocks_and_upgrades_arrive() {
    let mut bot = Bot::start().await;
    bot.ann.edit(1, "/approve 4");
    assert!(matches!(&bot.news().await[..], [What::Edit(edit)] if edit.id == 1 && edit.text == "/approve 4"));

    let (topic, to) = (bot.ann.within(GROUP, Some(55)), To { chat: GROUP, thread: Some(55) });
    bot.api.send(to, &plain("Send?"), &[Button { label: "Yes".into(), data: "y:1".into() }]).await.unwrap();
    let id = topic.press(&bot.telegram.wait_for(GROUP, "Send").await, "Ye");
    let [What::Press(press)] = &bot.news().await[..] else { panic!("no press") };
    assert_eq!((&press.id, press.from.id, &*press.data), (&id, ANN.chat, "y:1"));
    bot.api.answer(&id, &"é".repeat(300), true).await.unwrap();
    assert_eq!(bot.telegram.toast(&id), Some("é".repeat(199) + "…"));

    bot.ann.block();
    bot.ann.unblock();
    assert_eq!(bot.news().await, [false, true].map(|is_in| What::Membership { chat: ANN.chat, is_in }));
    bot.telegram.upgrade(-5, GROUP - 1);
    assert_eq!(bot.news().await, vec![What::Moved { from: -5, to: GROUP - 1 }; 2]);
}

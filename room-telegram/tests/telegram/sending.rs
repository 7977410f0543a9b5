use room_telegram::api::{Button, Fault, FileKind, To};
use room_testkit::Mishap;
use serde_json::json;

use crate::{ANN, Bot, GROUP, markdown, plain};

#[tokio::test]
async fn a_long_reply_arrives_in_valid_parts_without_previews() {
    let bot = Bot::start().await;
    let code = "😀".repeat(2500);
    for part in markdown(&format!("```rust\n{code}\n```")).split() {
        bot.api.send(ANN, &part, &[]).await.unwrap();
    }
    let sent = bot.telegram.sent(ANN.chat);
    assert_eq!(sent.iter().map(|sent| &*sent.text).collect::<String>(), code);
    assert_eq!(sent[1].entities, [json!({ "type": "pre", "language": "rust", "offset": 0, "length": 904 })]);
    let (method, fields) = bot.telegram.calls().pop().unwrap();
    assert_eq!((&*method, &fields["link_preview_options"]), ("sendMessage", &json!({ "is_disabled": true })));
}

#[tokio::test]
async fn refused_styles_cost_no_words_and_no_links() {
    let bot = Bot::start().await;
    let part =
        markdown(&"**See** [this](https://x.test/a/long/path) and more. ".repeat(300)).split().remove(0);
    bot.telegram.fail_next("sendMessage", None, Mishap::Refused("ENTITIES_TOO_LONG"));
    let id = bot.api.send(ANN, &part, &[]).await.unwrap();
    let sent = bot.telegram.sent(ANN.chat).remove(0);
    assert_eq!(sent.text, part.as_str().trim().replace("this", "this (https://x.test/a/long/path)"));
    assert!(sent.entities.is_empty());

    bot.telegram.fail_next("editMessageText", None, Mishap::Refused("wrong HTTP URL specified"));
    bot.api.edit(ANN.chat, id, &markdown("[a](https://x.test/)"), &[]).await.unwrap();
    assert_eq!(bot.telegram.sent(ANN.chat)[0].text, "a (https://x.test/)");

    bot.telegram.fail_next("sendMessage", None, Mishap::Refused("TOPIC_CLOSED"));
    assert_eq!(bot.api.send(ANN, &part, &[]).await, Err(Fault::Refused("TOPIC_CLOSED".into())));
}

#[tokio::test]
async fn a_message_is_edited_and_deleted() {
    let bot = Bot::start().await;
    let id = bot
        .api
        .send(ANN, &plain("Send?"), &[Button { label: "Yes".into(), data: "y".into() }])
        .await
        .unwrap();
    assert_eq!(bot.telegram.sent(ANN.chat)[0].buttons, [("Yes".into(), "y".into())]);
    for _ in 0..2 {
        bot.api.edit(ANN.chat, id, &plain("Sent."), &[]).await.unwrap();
    }
    let sent = bot.telegram.sent(ANN.chat).remove(0);
    assert_eq!((&*sent.text, sent.buttons.len(), sent.edits), ("Sent.", 0, 1));

    bot.api.delete(ANN.chat, id).await.unwrap();
    assert_eq!(bot.telegram.sent(ANN.chat), []);
    let edited = bot.api.edit(ANN.chat, id, &plain("Gone"), &[]).await;
    assert_eq!(edited, Err(Fault::Refused("message to edit not found".into())));
}

#[tokio::test]
async fn a_refused_photo_or_voice_goes_as_a_document() {
    let bot = Bot::start().await;
    bot.ann.within(GROUP, Some(55));
    let to = To { chat: GROUP, thread: Some(55) };
    bot.api.typing(to).await.unwrap();
    bot.telegram.fail_next("sendVoice", Some(GROUP), Mishap::Refused("VOICE_MESSAGES_FORBIDDEN"));
    let cases: [(_, &[u8], _); 4] = [
        (FileKind::Photo, b"\x89PNG", "sendPhoto"),
        (FileKind::Photo, b"<svg>", "sendDocument"),
        (FileKind::Voice, b"OggS", "sendDocument"),
        (FileKind::Voice, b"OggS", "sendVoice"),
    ];
    for (kind, bytes, method) in cases {
        let id = bot.api.send_file(to, "olá \"1\"\n", kind, bytes.into()).await.unwrap();
        let sent = bot.telegram.sent(GROUP).pop().unwrap();
        assert_eq!((sent.id, sent.thread), (id, Some(55)));
        assert_eq!(sent.file, Some((method.into(), "olá _1__".into(), bytes.into())));
    }
    let huge = vec![0; 50 * 1024 * 1024 + 1].into();
    assert_eq!(bot.api.send_file(to, "big", FileKind::Document, huge).await, Err(Fault::TooBig));
    assert_eq!(bot.telegram.violations(), [""; 0]);
}

#[tokio::test]
async fn each_scope_has_its_own_commands() {
    let bot = Bot::start().await;
    let menu = |name: &str| vec![(name.to_owned(), "Does it".to_owned())];
    let menus = || [None, Some(ANN.chat)].map(|chat| bot.telegram.commands(chat));
    bot.api.set_commands(None, &menu("help")).await.unwrap();
    bot.api.set_commands(Some(ANN.chat), &menu("approve")).await.unwrap();
    assert_eq!(menus(), [menu("help"), menu("approve")]);
    bot.api.set_commands(Some(ANN.chat), &[]).await.unwrap();
    assert_eq!(menus(), [menu("help"), vec![]]);
}

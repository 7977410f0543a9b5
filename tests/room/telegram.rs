//! The bot against a strict fake of Telegram.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use room::agents::Scripted;
use room::core::Attachment;
use room::core::api::{BotStatus, NewMessage};
use room::core::settings::Agent;
use room::telegram::api::Api;
use room_testkit::{Mishap, Telegram, wait_until};
use serde_json::json;

use crate::cli::run;
use crate::job_cli::{project_in, repository, token};
use crate::recovery::Watched;
use crate::shop::{CUSTOMER, OWNER, PNG, Shop};

const GROUP: i64 = -7;

async fn fault(shop: &Shop, words: &str) {
    let is_it =
        || matches!(shop.room.bot(), BotStatus::Failing { fault } if fault.contains(words)).then_some(());
    wait_until(words, is_it).await;
}

#[tokio::test]
async fn an_update_is_acknowledged_only_once_stored_and_handled_once() {
    let store = Watched::new();
    let mut shop = Shop::with("", |builder| builder.store(store.clone())).await;
    shop.settle().await;
    store.failures.store(usize::MAX, SeqCst);
    shop.customer.say("Hello?");
    fault(&shop, "storage failed").await;
    assert_eq!(shop.telegram.unconfirmed(), 1);
    store.failures.store(0, SeqCst);
    assert_eq!(shop.stored("Hello?").await.len(), 1);

    // Refused the first time, it must not approve a draft that has come since.
    shop.owner.say("/approve 2");
    shop.customer.say("Again?");
    shop.settle().await;
    shop.telegram.redeliver();
    shop.restart_bot().await;
    assert_eq!((shop.stored("Hello?").await.len(), shop.chat(CUSTOMER).await.len()), (1, 0));

    shop.telegram.new_bot("7000000002:another", 100);
    shop.restart_bot().await;
    shop.customer.say("New bot");
    assert_eq!(shop.stored("New bot").await.len(), 1);
}

#[tokio::test]
async fn a_send_that_was_cut_off_is_shown_and_not_repeated() {
    let shop = Shop::open("").await;
    shop.customer.say("Hello?");
    let card = shop.telegram.wait_for(OWNER, "Draft 1").await;
    shop.telegram.fail_next("sendMessage", Some(CUSTOMER), Mishap::DropAfter);
    shop.owner.press(&card, "Approve");
    shop.telegram.wait_for(OWNER, "The reply to tg-42 is unconfirmed").await;
    assert_eq!(shop.chat(CUSTOMER).await, ["Draft."]);
    assert_eq!(shop.room.owner().inbox().await.unwrap().waiting.len(), 1);
}

#[tokio::test]
async fn a_long_reply_obeys_retry_after_and_arrives_whole_and_in_order() {
    let shop = Shop::open("routes.customer = ''").await;
    shop.customer.say("Hello?");
    shop.settle().await;
    shop.telegram.fail_next("sendMessage", Some(CUSTOMER), Mishap::TooFast(1));
    let code = format!("{}😀{}", "x".repeat(4090), "y".repeat(900));
    shop.say(&format!("/reply tg-42 ```\n{code}\n```")).await;
    shop.say("/reply tg-42 **From: Ann <ann@example.com>**").await;
    let chat = shop.chat(CUSTOMER).await;
    assert_eq!((chat[..2].concat(), &chat[2..]), (code, &["From: Ann <ann@example.com>".to_owned()][..]));
}

#[tokio::test]
async fn a_customer_who_blocks_the_bot_stays_waiting() {
    let shop = Shop::open("routes.customer = ''").await;
    shop.customer.say("Hello?");
    shop.customer.block();
    shop.owner.say("/reply tg-42 # 12 is *yours*");
    shop.telegram.wait_for(OWNER, "did not arrive. They have blocked the bot").await;
    shop.customer.unblock();
    shop.owner.say("/resend tg-42");
    assert_eq!(shop.chat(CUSTOMER).await, ["# 12 is *yours*"]);
}

#[tokio::test]
async fn a_card_shows_all_that_a_phone_needs_and_follows_a_decision_made_elsewhere() {
    let shop = Shop::open("").await;
    std::fs::write(
        shop.folder.path().join("answers.md"),
        "# Opening hours\nQ: When are you open?\nNine to five.",
    )
    .unwrap();
    shop.customer.say("**When** are you open? say:From [nine](https://example.com/hours).");
    let card = shop.telegram.wait_for(OWNER, "Draft 1").await;
    shop.say("/approve 1").await;
    shop.telegram.user(43, "Carl").say("Do you sell bicycles?");
    shop.settle().await;
    shop.owner.say("/history tg-42");
    let history = shop.telegram.wait_for(OWNER, "The last messages with tg-42 (Cleo)").await.text;
    assert!(history.contains("**When** are you open?") && history.ends_with("Owner: From nine."));
    insta::assert_snapshot!(format!(
        "{}\n{:?}\n\n{}",
        card.text,
        card.buttons.iter().map(|it| &it.0).collect::<Vec<_>>(),
        shop.chat(OWNER).await[1..3].join("\n\n")
    ));
    assert_eq!(shop.telegram.sent(OWNER)[1].buttons, []);
    assert_eq!(shop.prompts.lock().unwrap().len(), 2, "a usual draft takes one model call");

    let late = shop.owner.press(&card, "Reject");
    assert!(wait_until("the answer", || shop.telegram.toast(&late)).await.contains("approved by owner"));
    assert_eq!(shop.chat(CUSTOMER).await, ["From nine."]);
}

#[tokio::test]
async fn a_button_needs_the_right_and_the_very_card() {
    let shop = Shop::open("").await;
    let (owner, stranger) =
        (shop.owner.within(GROUP, None), shop.telegram.user(9, "Sam").within(GROUP, None));
    owner.say("/bind@Room_Test_Bot desk");
    shop.customer.say("Hello?");
    let card = shop.telegram.wait_for(GROUP, "Draft 1").await;
    let mut from_a_backup = card.clone();
    from_a_backup.buttons[0].1 = "approve 1 1700000000000".into();
    for (press, answer) in [
        (stranger.press(&card, "Approve"), "Only the team"),
        (owner.press(&from_a_backup, "Approve"), "too old"),
    ] {
        assert!(wait_until("the answer", || shop.telegram.toast(&press)).await.contains(answer));
    }
    owner.say("/approve@other_bot 1");
    assert_eq!(shop.chat(CUSTOMER).await, [""; 0]);
    owner.press(&card, "Approve");
    shop.telegram.wait_for(CUSTOMER, "Draft.").await;
}

#[tokio::test]
async fn answers_go_to_a_forums_topic_and_follow_an_upgrade() {
    let shop = Shop::open("").await;
    shop.say("/open plans").await;
    let topic = shop.owner.within(-1000000000005, Some(55));
    topic.say("/bind plans");
    topic.say("@claude say:In the topic.");
    assert_eq!(shop.telegram.wait_for(-1000000000005, "Claude: In the topic.").await.thread, Some(55));

    shop.owner.within(GROUP, None).say("/bind");
    shop.settle().await;
    shop.telegram.upgrade(GROUP, -1000000000007);
    let supergroup = shop.owner.within(-1000000000007, None);
    supergroup.reply(supergroup.say("one"), "@claude say:No thread.");
    assert_eq!(shop.chat(-1000000000007).await, ["Claude: No thread."]);
}

#[tokio::test]
async fn odd_updates_lose_no_text_and_run_no_command() {
    let shop = Shop::open("").await;
    let from = |id: i64, number: i32, text: &str| {
        let (chat, from) =
            (json!({ "id": id, "type": "private" }), json!({ "id": id, "is_bot": false, "first_name": "X" }));
        json!({ "message_id": number, "date": 1, "chat": chat, "from": from, "text": text })
    };
    let mut dated = from(CUSTOMER, 900, "Friday at noon");
    dated["entities"] = json!([{ "type": "date_time", "offset": 0, "length": 6 }]);
    dated["quote"] = json!({ "text": "9 to 18", "position": 0 });
    let mut forwarded = from(OWNER, 901, "/approve 1");
    forwarded["forward_origin"] = json!({ "type": "hidden_user", "date": 1, "sender_user_name": "X" });
    for update in
        [json!({ "something_new": {} }), json!({ "message": dated }), json!({ "message": forwarded })]
    {
        shop.telegram.push(update);
    }
    shop.settle().await;
    shop.owner.edit(shop.owner.say("a note"), "/approve 1");
    assert_eq!(
        (shop.stored("> 9 to 18\n\nFriday at noon").await.len(), shop.stored("> /approve 1").await.len()),
        (1, 1)
    );
    assert_eq!((shop.stored("/approve 1").await.len(), shop.chat(CUSTOMER).await.len()), (1, 0));
}

#[tokio::test]
async fn files_come_in_reach_the_agent_and_the_team_and_go_out() {
    let shop = Shop::open("telegram.transcribe = ['/bin/sh', '-c', 'tail -c 9']").await;
    shop.customer.send_file("photo", "", PNG, "It broke");
    shop.customer.send_file("document", "order.csv", "\u{FEFF}item,price\r\nteapot,9\r\n", "");
    shop.customer.send_file("video", "long.mp4", vec![0; 20 * 1024 * 1024 + 1], "");
    shop.customer.send_file("voice", "", b"OggS\0\x02\0\0\0\0Please go", "");
    assert_eq!(shop.chat(CUSTOMER).await, ["The file was not kept: it is over 20 MB. Send a smaller one."]);
    let prompt = shop.prompts.lock().unwrap().pop().unwrap();
    assert_eq!(&*prompt.images[0].bytes, PNG);
    assert!(
        ["Which holds:\n> item,price\n> teapot,9\n", "> long.mp4", "> Please go"]
            .iter()
            .all(|it| prompt.input.contains(it))
    );
    let files =
        |chat| shop.telegram.sent(chat).into_iter().filter_map(|sent| Some(sent.file?.0)).collect::<Vec<_>>();
    assert_eq!(files(OWNER), ["sendPhoto", "sendDocument", "sendVoice"]);
    shop.telegram.wait_for(OWNER, "🎤 Please go").await;

    shop.owner.send_file("photo", "", PNG, "/reply tg-42");
    let label = NewMessage {
        files: vec![Attachment::new("label.pdf", &b"%PDF-1.4"[..])],
        .."/reply tg-42 Your label".into()
    };
    shop.settle().await;
    shop.room.owner().post("general", label).await.unwrap();
    assert_eq!(shop.chat(CUSTOMER).await[1..], ["", "Your label", ""]);
    assert_eq!(files(CUSTOMER), ["sendPhoto", "sendDocument"]);
}

#[tokio::test]
async fn the_team_sees_typing_and_a_growing_reply_and_the_customer_neither() {
    let words: String = (0..40).map(|number| format!("w{number} ")).collect();
    let reply = words.trim().to_owned();
    let slow = Scripted::new(move |_| Ok(words.as_str().into())).paced(Duration::from_millis(100));
    let shop = Shop::with("routes.customer = 'codex'", |it| {
        it.agent("codex".parse().unwrap(), Agent::default(), slow)
    })
    .await;
    shop.customer.say("Hello?");
    shop.owner.say("@codex count");
    let preview = shop.telegram.wait_for(OWNER, "Codex: w0").await;
    assert!(preview.text.ends_with('…'));
    // The first of these may hit a preview's edit, and the second then hits the last one.
    for mishap in [Mishap::TooFast(1), Mishap::DropAfter] {
        shop.telegram.fail_next("editMessageText", Some(OWNER), mishap);
    }
    shop.settle().await;
    let whole = shop.telegram.wait_for(OWNER, &format!("Codex: {reply}")).await;
    assert!(whole.id == preview.id && (1..20).contains(&whole.edits), "{whole:?}");

    shop.owner.say("@codex again");
    wait_until("a second preview", || shop.telegram.sent(OWNER).last()?.text.ends_with('…').then_some(()))
        .await;
    shop.owner.say("/stop");
    wait_until("it to go", || {
        shop.telegram.sent(OWNER).iter().all(|it| !it.text.ends_with('…')).then_some(())
    })
    .await;
    let typed = shop.telegram.calls().into_iter().filter(|(method, _)| method == "sendChatAction");
    let typed: Vec<_> = typed.map(|(_, call)| call["chat_id"].as_i64()).collect();
    assert!(!typed.is_empty() && typed.iter().all(|chat| *chat == Some(OWNER)));
    assert_eq!(shop.chat(CUSTOMER).await, [""; 0]);
}

#[tokio::test]
async fn only_the_team_has_the_teams_menu() {
    let shop = Shop::open("").await;
    let names = |chat| shop.telegram.commands(chat).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    shop.customer.say("It is me");
    shop.settle().await;
    shop.say("/role tg-42 approver").await;
    wait_until("the menu", || names(Some(CUSTOMER)).contains(&"approve".into()).then_some(())).await;
    assert_eq!(names(None), ["start"]);
    shop.say("/remove tg-42").await;
    wait_until("it to go", || names(Some(CUSTOMER)).is_empty().then_some(())).await;
}

#[tokio::test]
async fn the_status_names_a_webhook_a_second_poller_and_a_bad_token() {
    let shop = Shop::open("").await;
    assert_eq!(shop.room.bot(), BotStatus::On { bot: "room_test_bot".into() });
    shop.telegram.set_webhook(true);
    fault(&shop, "webhook").await;
    shop.telegram.set_webhook(false);
    let rival = Api::new(&shop.telegram.token(), shop.telegram.url()).unwrap();
    let rival = tokio::spawn(async move {
        loop {
            let _ = rival.updates(None, Duration::from_secs(5)).await;
        }
    });
    fault(&shop, "Another program").await;
    rival.abort();
    shop.customer.say("Still there?");
    assert_eq!(shop.stored("Still there?").await.len(), 1);
    shop.telegram.new_bot("7000000001:revoked", 1);
    fault(&shop, "not a working bot token").await;
}

#[tokio::test]
async fn an_album_is_one_message_wherever_its_caption_is_and_none_of_it_strays() {
    let shop = Shop::open("routes.customer = ''").await;
    let message = shop.customer.send_in_album("a", "one.txt", "My invoices?");
    shop.customer.send_in_album("a", "two.txt", "");
    assert_eq!(shop.stored("My invoices?").await[0].files.len(), 2);
    shop.customer.edit(message, "My invoices?");
    shop.customer.replace_file(message, "another.txt");
    assert_eq!(shop.stored("My invoices?").await.iter().map(|it| it.files.len()).collect::<Vec<_>>(), [2, 1]);

    shop.owner.send_in_album("b", "first.txt", "");
    tokio::time::sleep(Duration::from_millis(100)).await;
    shop.owner.send_in_album("b", "second.txt", "/reply tg-42 Here");
    shop.settle().await;
    shop.owner.send_in_album("b", "late.txt", "");
    shop.telegram.wait_for(OWNER, "That was not posted").await;
    let names = shop.telegram.sent(CUSTOMER).into_iter().filter_map(|sent| Some(sent.file?.1));
    assert_eq!(names.collect::<Vec<_>>(), ["first.txt", "second.txt"]);
    let general = shop.room.owner().events(Some("general"), room::core::Seq(0), 100).await.unwrap();
    assert!(general.iter().all(|event| event.files.is_empty()));
}

#[tokio::test]
async fn a_card_says_that_it_leaves_messages_out() {
    let shop = Shop::open("").await;
    for number in 0..12 {
        shop.customer.say(&format!("word {number};"));
    }
    assert!(shop.telegram.wait_for(OWNER, "word 11;").await.text.contains("… 2 earlier messages\nword 2;"));
}

#[tokio::test]
async fn a_job_from_a_group_stays_private_and_a_member_reviews_it_with_a_button() {
    let (telegram, repo, [ana, bo]) = (Telegram::start().await, repository(), [2, 3]);
    telegram.lift_rate_limits();
    let mut project = project_in(&repo, &format!("[telegram]\napi_url = '{}'", telegram.url()));
    project.environment.insert("ROOM_TELEGRAM_TOKEN".into(), telegram.token().into());
    project.environment.insert("ROOM_OWNER_TELEGRAM_ID".into(), OWNER.to_string().into());
    let _room = project.serve().await;
    telegram.user(OWNER, "Olga").say("/start");
    telegram.user(OWNER, "Olga").within(GROUP, None).say("/bind");
    telegram.wait_for(GROUP, "general").await;
    for (name, account) in [("ana", ana), ("bo", bo)] {
        let (_, link) = run(&token(&project, name).await, &["open", "--telegram"]).await;
        telegram.user(account, name).say(&format!("/start {}", link.trim().rsplit('=').next().unwrap()));
        telegram.wait_for(account, "starts a coding job").await;
    }

    // Long enough for a preview.
    let script = "echo Hush.; sleep 2; echo a > a_b.txt; echo 'TITLE: Begin *the* list'";
    telegram.user(ana, "ana").within(GROUP, None).say(&format!("/build --review run {script}"));
    let card = telegram.wait_for(bo, "May job 1 of ana land?").await;
    telegram.wait_for(OWNER, "May job 1 of ana land?").await;
    telegram.user(bo, "bo").press(&card, "Approve");
    for chat in [OWNER, ana, bo] {
        telegram.wait_for(chat, "Job 1 of ana landed").await;
    }
    assert!(telegram.calls().iter().all(|(method, _)| method != "sendChatAction"));
    telegram.user(bo, "bo").say("/jobs 1");
    telegram.user(bo, "bo").within(GROUP, None).say("/why 1");
    telegram.wait_for(bo, "It wrote a bad word.").await;

    let commit = repo.git(&["rev-parse", "--short=8", "room/main"]);
    let chats = [("owner", OWNER), ("ana", ana), ("bo", bo), ("group", GROUP)].map(|(name, chat)| {
        let texts = telegram.sent(chat).into_iter().skip(1).map(|sent| format!("> {}\n", sent.text));
        format!("# {name}\n{}", texts.collect::<String>().replace(&commit, "COMMIT"))
    });
    insta::assert_snapshot!(chats.join("\n"));
    assert_eq!(telegram.violations(), [""; 0]);
}

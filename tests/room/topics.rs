//! Topics and search through the whole program: the store, the API, the command line and agents.

use std::sync::{Arc, Mutex};

use room::core::api::{Event, Frame, Kind, NewMessage, Page, TurnState};
use room::core::budget::Usage;
use room::core::port::{Prompt, Reply};
use room::core::settings::Agent;
use room::core::topic::TopicId;
use room::core::{Attachment, ParticipantId, Role, Seq};
use room_agents::Scripted;
use room_tui::Client;
use serde_json::json;

use crate::cli::{outcome, project};
use crate::inside::{Inside, answers, until};

async fn found(client: &Client, words: &str) -> Vec<String> {
    client.search(words, &Page::default()).await.unwrap().into_iter().map(|it| it.excerpt).collect()
}

async fn as_a(room: &Inside, name: &str, role: Role) -> Client {
    Client::new(&room.url, &room.token_for(name, role).await).unwrap()
}

async fn reply(room: &Inside, parent: Seq, text: &str) -> Seq {
    room.room.owner().post("general", NewMessage { parent: Some(parent), ..text.into() }).await.unwrap()
}

#[tokio::test]
async fn search_ignores_case_and_accents_and_takes_no_operators() {
    let room = Inside::empty().await;
    for text in
        ["A REUNIÃO é amanhã", "Deploying NOT today", "the car is red", "a red card", "明日の会議です"]
    {
        room.say(text).await;
    }
    let files = vec![Attachment::new("Orçamento.pdf", b"%PDF".to_vec())];
    room.room.owner().post("general", NewMessage { files, .."".into() }).await.unwrap();
    room.say("/help").await;
    for (words, expected) in [
        ("reuniao", &["A REUNIÃO é amanhã"][..]),
        ("AMANHÃ reunião", &["A REUNIÃO é amanhã"]),
        ("deploy", &["Deploying NOT today"]),
        ("red", &["a red card", "the car is red"]),
        ("car", &["the car is red"]),
        ("car*", &["a red card", "the car is red"]),
        ("\"red card\"", &["a red card"]),
        ("\"red car\"", &[]),
        ("会議", &["明日の会議です"]),
        ("orcamento", &["Orçamento.pdf"]),
        ("not today", &["Deploying NOT today"]),
        ("red OR today", &[]),
        ("\"red", &["a red card", "the car is red"]),
        ("folded:red NEAR(a b) ^'); --", &[]),
        ("shared/", &[]),
        ("#general", &[]),
        ("shar*", &[]),
        ("help", &[]),
    ] {
        assert_eq!(found(&room.client(), words).await, expected, "{words}");
    }
}

#[tokio::test]
async fn each_role_finds_and_lists_only_what_it_may_see() {
    let room = Inside::empty().await;
    let (owner, cleo) = (room.room.owner(), as_a(&room, "cleo", Role::Customer).await);
    room.token_for("dora", Role::Customer).await;
    room.say("/open general-plans").await;
    for (who, conversation, text) in [
        ("owner", "general", "kiwi general"),
        ("owner", "general-plans", "kiwi plans"),
        ("cleo", "cleo", "kiwi cleo"),
        ("owner", "cleo", "kiwi note"),
        ("dora", "dora", "kiwi dora"),
    ] {
        room.room.seat(who.parse().unwrap()).post(conversation, text).await.unwrap();
    }
    let viewers = [
        (as_a(&room, "ana", Role::Approver).await, "dora note cleo plans general", 4),
        (as_a(&room, "mel", Role::Member).await, "plans general", 2),
        (as_a(&room, "gus", Role::Guest).await, "general", 1),
        (cleo, "cleo", 0),
    ];
    for (client, seen, topics) in &viewers {
        assert_eq!(found(client, "kiwi").await.join(" ").replace("kiwi ", ""), *seen);
        assert_eq!(client.topics(&Page::default()).await.unwrap().len(), *topics);
        assert_eq!(client.topic(TopicId(3)).await.is_ok(), *topics == 4);
        assert_eq!(client.events(None, Some(TopicId(3)), Seq(0)).await.is_ok(), *topics == 4);
    }
    let page = Page { conversation: "cleo".parse().ok(), limit: Some(1), ..Page::default() };
    let first = owner.search("kiwi", &page).await.unwrap().remove(0);
    let rest =
        owner.search("kiwi", &Page { before: Some(first.event.seq), limit: None, ..page.clone() }).await;
    assert_eq!(
        [first.excerpt, rest.unwrap().into_iter().map(|it| it.excerpt).collect()],
        ["kiwi note", "kiwi cleo"]
    );
    assert!(viewers[1].0.search("kiwi", &page).await.is_err());
}

#[tokio::test]
async fn an_agents_search_stays_in_its_conversation_and_its_topic_outlasts_recent_talk() {
    let script = |prompt: &Prompt| {
        Ok(match prompt.input.split_once("# Its result") {
            Some((_, result)) => {
                let found = ["old", "plans", "cleo"].map(|it| result.contains(&format!("kiwi {it}")));
                format!("{found:?} {}", prompt.input.contains("> the topic began")).into()
            }
            None => "TOOL: search | Kiwis".into(),
        })
    };
    let agent = Agent { tools: vec!["search".into()], ..Agent::default() };
    let room = Inside::start("", |it| it.agent("bot".parse().unwrap(), agent, Scripted::new(script))).await;
    room.token_for("cleo", Role::Customer).await;
    room.say("/open plans").await;
    for (conversation, text) in [("general", "kiwi old"), ("plans", "kiwi plans"), ("cleo", "kiwi cleo")] {
        room.room.owner().post(conversation, text).await.unwrap();
    }
    let other = room.say("other").await;
    let began = reply(&room, other, "the topic began").await;
    room.say(&format!("/move {began}")).await;
    for _ in 0..150 {
        reply(&room, other, "chatter").await;
    }
    let mut frames = room.listen().await;
    reply(&room, began, "@bot look").await;
    assert_eq!(
        answers(&until(&mut frames, crate::inside::ends_round).await),
        ["bot: [true, false, false] true"]
    );
}

#[tokio::test]
async fn what_is_decided_in_one_batch_sees_the_merges_before_it() {
    let room = Inside::empty().await;
    let first = room.say("one").await;
    let second = reply(&room, first, "two").await;
    let owner = room.room.owner();
    let posts = [
        format!("/move {second}").into(),
        "/rename 2 Second".into(),
        "/merge 1 2".into(),
        NewMessage { parent: Some(first), .."three".into() },
        "/merge 2 1".into(),
    ];
    let stored = futures_util::future::join_all(posts.map(|it: NewMessage| owner.post("general", it))).await;
    assert_eq!(stored.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, true, true, true, false]);
    let topics = owner.topics(&Page::default()).await.unwrap();
    assert_eq!(
        topics.iter().map(|it| (it.id.0, &*it.title, it.messages)).collect::<Vec<_>>(),
        [(2, "Second", 3)]
    );
}

#[tokio::test]
async fn the_topics_agent_is_charged_for_good_and_bad_answers_and_only_good_ones_are_kept() {
    let next = Arc::new(Mutex::new(String::new()));
    let script = {
        let next = next.clone();
        move |_: &Prompt| {
            Ok(Reply {
                text: next.lock().unwrap().clone(),
                usage: Usage { input_tokens: 7, ..Usage::default() },
            })
        }
    };
    let room = Inside::start("topics.quiet_seconds = 1", |builder| {
        builder.agent(ParticipantId::topics(), Agent::default(), Scripted::new(script))
    });
    let (room, mut first) = (room.await, None);
    let mut summarize = async |points_at: Option<u64>| {
        let (mut frames, seq) = (room.listen().await, room.room.read(|room| room.seq().next()));
        let point = json!({ "text": "Jasmine", "messages": [points_at.unwrap_or(seq.0)] });
        *next.lock().unwrap() =
            json!({ "title": "Tea", "summary": "Oolong lost.", "decisions": [point] }).to_string();
        room.room
            .owner()
            .post("general", NewMessage { parent: first, .."which drink".into() })
            .await
            .unwrap();
        first = Some(seq);
        let has_ended = |it: &Frame| {
            matches!(it, Frame::Event(Event { kind: Kind::Turn { state: TurnState::Ended(_), .. }, .. }))
        };
        let frames = until(&mut frames, has_ended).await;
        assert!(answers(&frames).is_empty() && frames.iter().all(|it| matches!(it, Frame::Event(_))));
        (room.client().topic(TopicId(1)).await.unwrap(), seq)
    };
    let (bad, _) = summarize(Some(1)).await;
    assert_eq!((&*bad.title, bad.summary, bad.spent.usage.input_tokens), ("which drink", None, 7));
    assert!(bad.trouble.unwrap().contains("no message of the topic"));
    let (good, seq) = summarize(None).await;
    assert_eq!((&*good.title, good.trouble, &good.decisions[0].messages), ("Tea", None, &vec![seq]));
    assert_eq!(found(&room.client(), "oolong").await, ["Tea Oolong lost. Jasmine"]);
    let totals = room.client().usage(2).await.unwrap().totals;
    assert_eq!(
        totals.iter().filter(|it| it.agent == "topics").map(|it| it.tally.usage.input_tokens).sum::<u64>(),
        14
    );

    room.say("/config agents.topics.enabled false").await;
    room.say(&format!("/move {seq}")).await;
    assert_eq!(room.client().topic(TopicId(1)).await.unwrap().summary, None, "it told of what has moved");
}

#[tokio::test]
async fn the_command_line_lists_summarizes_and_finds_across_a_kill() {
    let (project, _folder) = project("routes.owner = ''");
    let run = async |args: &[&str]| {
        let (status, text) = outcome(&mut project.room(args)).await;
        let is_time = |word: &str| {
            word.starts_with("20") && word.contains('-') || word.as_bytes().get(2) == Some(&b':')
        };
        let text: String = text.split_inclusive(' ').map(|it| if is_time(it) { "· " } else { it }).collect();
        format!("$ room {}\n{text}[{status}]\n", args.join(" "))
    };
    let mut serving = project.serve().await;
    let mut log = run(&["topics"]).await;
    run(&["send", "Which \x1b[31mdatabase for the café's orders?"]).await;
    run(&["send", "--topic", "1", "Let's go with Postgres. Who writes the schema?"]).await;
    run(&["send", "/open plans"]).await;
    run(&["send", "--in", "plans", "The CAFE opens in May"]).await;
    serving.child.kill().await.unwrap();
    let _serving = project.serve().await;
    for args in [
        &["topics"][..],
        &["topics", "1"],
        &["topics", "9"],
        &["topics", "--in", "plans"],
        &["search", "cafe"],
        &["search", "cafe", "--limit", "1"],
        &["search", "tea"],
        &["search", "?"],
        &["log", "--topic", "2"],
    ] {
        log += &run(args).await;
    }
    insta::assert_snapshot!(log);
}

//! What the dashboard's pages and frames hold, and for whom; and signing in with the password.

use std::net::Ipv4Addr;
use std::time::Instant;

use futures_util::{Stream, StreamExt, future};
use reqwest::{RequestBuilder, Response};
use room::agents::Scripted;
use room::core::Role;
use room::core::api::NewMessage;
use room::core::approval::{ApprovalId, Choice};
use room::core::settings::Agent;
use room::web::Server;
use room_telegram::Bot;
use room_testkit::Telegram;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::inside::{Inside, ends_round, until};

const SUPPORT: &str = "desk.burst_seconds = 0\nlimits.daily = 10_000";

fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

async fn support_room() -> Inside {
    let engine = Scripted::new(|_| Ok("A secret draft".into()));
    let room =
        Inside::start(SUPPORT, |builder| builder.agent("bot".parse().unwrap(), Agent::default(), engine))
            .await;
    room.say("/config routes.customer bot").await;
    room
}

/// A new customer writes, and gets a draft.
async fn customer_asks(room: &Inside, name: &str, text: &str) -> String {
    let token = room.token_for(name, Role::Customer).await;
    let mut frames = room.listen().await;
    room.room.seat(name.parse().unwrap()).post(name, text).await.unwrap();
    until(&mut frames, ends_round).await;
    token
}

async fn page(room: &Inside, token: &str, path: &str) -> String {
    http().get(format!("{}{path}", room.url)).bearer_auth(token).send().await.unwrap().text().await.unwrap()
}

async fn frames(
    room: &Inside,
    token: &str,
    path: &str,
) -> Option<impl Stream<Item = String> + Unpin + use<>> {
    let mut request = format!("{}{path}", room.url.replace("http", "ws")).into_client_request().unwrap();
    request.headers_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    let (socket, _) = tokio_tungstenite::connect_async(request).await.ok()?;
    Some(socket.map(|frame| frame.unwrap().to_text().unwrap().to_owned()))
}

#[tokio::test]
async fn only_approvers_get_cards_the_inbox_or_a_customers_name() {
    let room = support_room().await;
    customer_asks(&room, "zelda", "Private words").await;
    room.room.owner().decide(ApprovalId(1), Choice::Reject).await.unwrap();
    let viewers = [
        (Role::Approver, room.token_for("ana", Role::Approver).await, "general"),
        (Role::Member, room.token_for("mel", Role::Member).await, "general"),
        (Role::Guest, room.token_for("gus", Role::Guest).await, "general"),
        (Role::Customer, customer_asks(&room, "cleo", "Hello").await, "cleo"),
    ];
    for (role, token, home) in viewers {
        // It claims a card, to hear how that ended.
        let mut live = frames(&room, &token, &format!("/c/{home}/live?seq=0&cards=1")).await.unwrap();
        let mut seen = until(&mut live, |frame| frame.contains("data-ended")).await.concat();
        customer_asks(&room, &format!("zelda-{role}"), "Private words").await;
        for path in
            ["/", "/desk", &format!("/c/{home}/earlier?seq=9999"), "/c/zelda/earlier?seq=9999", "/c/zeld"]
        {
            // A refusal repeats the name that was asked for.
            seen += &page(&room, &token, path).await.replace("zelda`", "");
        }
        // A new socket draws the state as it is now, without the pause that the first may be in.
        let mut again = frames(&room, &token, &format!("/c/{home}/live?seq=0")).await.unwrap();
        seen += &until(&mut again, |frame| frame.contains(r#"id="lists""#)).await.concat();
        let mark = format!("The end for the {role}");
        room.room.authenticate(&token).unwrap().post(home, &mark).await.unwrap();
        seen += &until(&mut live, |frame| frame.contains(&mark)).await.concat();

        let is_approver = role == Role::Approver;
        for secret in
            ["zelda", "Private words", "A secret draft", "data-card", "rejected by", "/desk\"", "figures"]
        {
            assert_eq!(seen.contains(secret), is_approver, "{role}: {secret}");
        }
        assert_eq!(seen.contains("Telegram"), role >= Role::Member, "{role}");
        assert_eq!(frames(&room, &token, "/desk/live?seq=0").await.is_some(), is_approver, "{role}");
    }
}

#[tokio::test]
async fn topics_and_search_show_a_guest_or_a_customer_nothing_hidden() {
    let room = support_room().await;
    room.say("/open plans").await;
    room.room.owner().post("plans", "The secret merger").await.unwrap();
    let cleo = customer_asks(&room, "cleo", "Is my secret safe?").await;
    room.room.owner().post("cleo", "A secret note").await.unwrap();
    room.say("/rename 2 A secret title").await;
    room.say("No secret: lunch is at noon").await;
    let gus = room.token_for("gus", Role::Guest).await;

    let searches = ["", "&conversation=plans", "&conversation=cleo", "&before=9999"];
    let mut paths = searches.map(|it| format!("/search?q=secret{it}")).to_vec();
    for conversation in ["general", "plans", "cleo"] {
        for view in ["", "topic=1", "topic=2", "at=1", "older=9999"] {
            let routes = ["?", "/log?", "/earlier?seq=9999&", "/later?seq=0&"];
            paths.extend(routes.map(|route| format!("/c/{conversation}{route}{view}")));
        }
    }
    let hidden = ["merger", "secret note", "secret title", "secret draft", "data-rename"];
    let all = [&hidden[..], &["lunch", "safe?", r#"id="topics""#]].concat();
    let viewers = [
        (&room.token, "cleo", &all[..]),
        (&gus, "general", &["lunch", r#"id="topics""#]),
        (&cleo, "cleo", &["safe?"]),
    ];
    for (token, home, expected) in viewers {
        let mut seen = future::join_all(paths.iter().map(|path| page(&room, token, path))).await.concat();
        for path in
            [&format!("/c/{home}/live?topic=1&"), &format!("/c/{home}/live?topic=2&"), "/search/live?"]
        {
            let mut live = frames(&room, token, &format!("{path}seq=0")).await.unwrap();
            seen += &until(&mut live, |frame| frame.contains(r#"id="lists""#)).await.concat();
        }
        let seen = seen.replace("<mark>", "").replace("</mark>", "");
        assert_eq!(all.iter().copied().filter(|it| seen.contains(it)).collect::<Vec<_>>(), expected);
    }
    // A hidden topic cannot be told from one that never was.
    assert_eq!(page(&room, &gus, "/c/general?topic=1").await, page(&room, &gus, "/c/general?topic=99").await);
}

#[tokio::test]
async fn a_flood_of_messages_redraws_the_topics_a_few_times() {
    let room = Inside::empty().await;
    let parent = Some(room.say("The first").await);
    let mut live = frames(&room, &room.token, "/c/general/live?seq=0").await.unwrap();
    let start = Instant::now();
    for _ in 1..200 {
        room.room.owner().post("general", NewMessage { parent, .."More".into() }).await.unwrap();
    }
    let sent = until(&mut live, |frame| frame.contains("200 messages")).await;
    let drawings = sent.iter().filter(|frame| frame.contains(r#"id="topic-1""#)).count();
    assert!(drawings as u128 <= 2 + start.elapsed().as_millis() / 200, "{drawings}");
}

#[tokio::test]
async fn a_flood_of_customers_makes_a_page_no_longer() {
    let room = support_room().await;
    for number in 1..=102 {
        customer_asks(&room, &format!("c{number}"), "Hello").await;
    }
    let counts = |page: &str| (page.matches("data-card=").count(), page.matches("row queued").count());
    let general = page(&room, &room.token, "/").await;
    assert_eq!(counts(&general), (100, 5));
    assert!(general.contains(r#"data-total="102""#) && !general.contains("c101"));
    assert_eq!(counts(&page(&room, &room.token, "/c/c102").await), (1, 6));

    let held: Vec<_> = (1..=100).map(|id| id.to_string()).collect();
    let path = format!("/c/general/live?seq=99999&cards={}", held.join(","));
    let mut live = frames(&room, &room.token, &path).await.unwrap();
    room.room.owner().decide(ApprovalId(7), Choice::Reject).await.unwrap();
    let sent = until(&mut live, |frame| frame.contains(r#"data-ended="7""#)).await.concat();
    assert!(counts(&sent).0 == 1 && sent.contains(r#"data-card="101""#));
}

#[tokio::test]
async fn the_badge_follows_the_bot_and_offers_a_link_until_it_is_used() {
    let (room, telegram) = (Inside::empty().await, Telegram::start().await);
    let mut live = frames(&room, &room.token, "/c/general/live?seq=0").await.unwrap();
    until(&mut live, |frame| frame.contains("Telegram is off")).await;

    let (bot, handle) = (Bot::new(&telegram.token(), telegram.url(), None, Vec::new()), room.room.clone());
    tokio::spawn(async move { bot.run(&handle, future::pending()).await });
    until(&mut live, |frame| frame.contains("Link my Telegram")).await;
    let offer = http().post(format!("{}/telegram/link", room.url)).bearer_auth(&room.token).send();
    let offer = offer.await.unwrap().text().await.unwrap();
    let (code, _) = offer.split_once("?start=").unwrap().1.split_once('"').unwrap();
    telegram.user(7, "Owner").say(&format!("/start {code}"));
    until(&mut live, |frame| frame.contains("Telegram is on") && !frame.contains("Link my Telegram")).await;
}

fn guess(url: &str, password: &str) -> RequestBuilder {
    let request = http().post(format!("{url}/login")).body(format!("password={password}"));
    request.header("content-type", "application/x-www-form-urlencoded")
}

/// The status, and whether a session came with it.
fn outcome(response: &Response) -> (u16, bool) {
    (response.status().as_u16(), response.headers().contains_key("set-cookie"))
}

#[tokio::test]
async fn guesses_at_the_password_are_limited_and_links_still_work() {
    let room = Inside::empty().await;
    assert_eq!(outcome(&guess(&room.url, "").send().await.unwrap()), (401, false));
    assert!(!page(&room, "", "/").await.contains("<form"));

    let server = Server::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap().with_password(Some("sesame".into()));
    let (url, link) = (server.site().local_url(), server.site().link(&room.room.owner()).await.unwrap().url);
    tokio::spawn(server.serve(room.room.clone()));
    assert_eq!(outcome(&guess(&url, "sesame").send().await.unwrap()), (303, true));

    let answers = future::try_join_all((0..30).map(|n| guess(&url, &n.to_string()).send())).await.unwrap();
    let count = |status| answers.iter().filter(|it| outcome(it) == (status, false)).count();
    assert_eq!((count(401), count(429)), (5, 25));

    let refused = guess(&url, "sesame").send().await.unwrap();
    assert_eq!(outcome(&refused), (429, false));
    let seconds: u64 = refused.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(refused.text().await.unwrap().contains(&format!("Try again in {seconds} s")));
    assert_eq!(outcome(&http().get(link).send().await.unwrap()), (303, true));
}

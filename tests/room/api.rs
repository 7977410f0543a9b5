//! The HTTP and WebSocket API, as an outside script uses it.

use futures_util::{SinkExt, StreamExt, future};
use reqwest::{Method, RequestBuilder};
use room::agents::Scripted;
use room::core::api::Frame;
use room::core::{MAX_MESSAGE_BYTES, Role, Seq};
use room_tui::Client;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::inside::{Inside, events, patiently, until};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const MESSAGES: &str = "/api/v1/conversations/general/messages";

fn request(room: &Inside, method: Method, path: &str) -> RequestBuilder {
    let client =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    client.request(method, format!("{}{path}", room.url))
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

/// The socket, or the status that refused it.
async fn socket(room: &Inside, path: &str, headers: &[(&'static str, &str)]) -> Result<Socket, u16> {
    let mut request = format!("{}{path}", room.url.replace("http", "ws")).into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    match tokio_tungstenite::connect_async(request).await {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::Error::Http(response)) => Err(response.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

async fn api_socket(room: &Inside, token: &str) -> Socket {
    socket(room, "/api/v1/ws", &[("authorization", &format!("Bearer {token}"))]).await.unwrap()
}

fn json_of(message: &tungstenite::Result<Message>) -> Value {
    serde_json::from_str(message.as_ref().unwrap().to_text().unwrap()).unwrap()
}

fn seqs(frames: &[Frame]) -> Vec<Seq> {
    events(frames).map(|event| event.seq).collect()
}

fn says(text: &str) -> impl Fn(&Frame) -> bool {
    move |frame| matches!(frame, Frame::Event(event) if event.text.as_deref() == Some(text))
}

#[tokio::test]
async fn foreign_hosts_foreign_origins_and_missing_credentials_are_refused() {
    let room = Inside::empty().await;
    let bearer = format!("Bearer {}", room.token);
    let signed_in = ("authorization", bearer.as_str());
    for (headers, status) in [
        (vec![], 401),
        (vec![("authorization", "Bearer wrong")], 401),
        (vec![signed_in, ("origin", "https://other.test")], 403),
        (vec![signed_in, ("origin", "http://127.0.0.1:1")], 403),
        (vec![signed_in, ("origin", "null")], 403),
        (vec![signed_in, ("host", "other.test")], 403),
        (vec![signed_in, ("host", "localhost.other.test")], 403),
        (vec![signed_in, ("host", "other.test"), ("origin", "http://other.test")], 403),
    ] {
        let reads = [
            "/",
            "/c/general",
            "/c/general/earlier?seq=9",
            "/api/v1/room",
            "/api/v1/events",
            "/api/v1/usage",
        ];
        let writes = [MESSAGES, "/api/v1/tokens", "/api/v1/links", "/logout"];
        for (method, path) in
            reads.map(|it| (Method::GET, it)).into_iter().chain(writes.map(|it| (Method::POST, it)))
        {
            let request = headers
                .iter()
                .fold(request(&room, method, path), |it, (name, value)| it.header(*name, *value));
            assert_eq!(answer(request.json(&json!({ "text": "hi" }))).await.0, status, "{path} {headers:?}");
        }
        for path in ["/api/v1/ws", "/c/general/live?seq=0"] {
            assert_eq!(socket(&room, path, &headers).await.err(), Some(status), "{path} {headers:?}");
        }
    }
    assert_eq!(room.client().events(None, None, Seq(0)).await.unwrap(), []);
    assert!(socket(&room, "/api/v1/ws", &[signed_in, ("origin", &room.url)]).await.is_ok());
    assert_eq!(answer(request(&room, Method::GET, "/").bearer_auth(&room.token)).await.0, 200);
    assert_eq!(answer(request(&room, Method::GET, "/healthz")).await.0, 200);
}

#[tokio::test]
async fn a_link_sets_a_cookie_once_and_signing_out_ends_it() {
    let room = Inside::empty().await;
    let link = room.client().link().await.unwrap().url.replace(&room.url, "");
    assert_eq!(answer(request(&room, Method::HEAD, &link)).await.0, 200);
    let response = request(&room, Method::GET, &link).send().await.unwrap();
    let (cookie, attributes) = response.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite"));
    assert_eq!(answer(request(&room, Method::GET, &link)).await.0, 401);

    let status = async |method, path| {
        answer(request(&room, method, path).header("cookie", format!("a=b; {cookie}"))).await.0
    };
    let open = socket(&room, "/api/v1/ws", &[("cookie", cookie)]).await.unwrap();
    assert_eq!([status(Method::GET, "/").await, status(Method::POST, "/logout").await], [200, 303]);
    room.say("after").await;
    assert!(!format!("{:?}", patiently(open.collect::<Vec<_>>()).await).contains("after"));
    assert_eq!(status(Method::GET, "/").await, 401);
}

#[tokio::test]
async fn a_round_reads_as_documented() {
    let room = Inside::with_bot("", Scripted::new(|_| Ok("Hello.".into()))).await;
    let mut socket = api_socket(&room, &room.token).await;
    let posted =
        request(&room, Method::POST, MESSAGES).bearer_auth(&room.token).body(r#"{"text":"@bot hi"}"#);
    assert_eq!(answer(posted).await, (200, json!({ "seq": 2 })));

    let mut frames: Vec<_> =
        until(&mut socket, |it| json_of(it)["type"] == "round_ended").await.iter().map(json_of).collect();
    let (_, page) =
        answer(request(&room, Method::GET, "/api/v1/events?after=0&limit=100").bearer_auth(&room.token))
            .await;
    assert!(frames.iter().filter(|frame| frame["type"] != "delta").eq(page["events"].as_array().unwrap()));
    // Whether the turn took a millisecond decides the last events' numbers.
    for frame in &mut frames {
        for varying in ["/at", "/seq", "/spent/millis"] {
            frame.pointer_mut(varying).map(Value::take);
        }
    }
    insta::assert_snapshot!(frames.iter().map(|frame| format!("{frame}\n")).collect::<String>());
}

#[tokio::test]
async fn bad_requests_name_their_cause_and_store_nothing() {
    let room = Inside::empty().await;
    let text = |text: String| json!({ "text": text }).to_string();
    for (path, body, status, cause) in [
        (MESSAGES, "hello".into(), 400, "malformed"),
        (MESSAGES, r#"{"txt":"hi"}"#.into(), 400, "`text`"),
        (MESSAGES, text(" ".into()), 400, "empty"),
        (MESSAGES, text("x".repeat(MAX_MESSAGE_BYTES + 1)), 413, "256 KiB"),
        (MESSAGES, text("x".repeat(8 * MAX_MESSAGE_BYTES)), 413, "256 KiB"),
        (MESSAGES, r#"{"text":"hi","parent":1}"#.into(), 400, "no such message"),
        (MESSAGES, r#"{"text":"hi","parent":99}"#.into(), 400, "no such message"),
        (MESSAGES, json!({ "text": "hi", "key": "k".repeat(201) }).to_string(), 400, "200 bytes"),
        ("/api/v1/conversations/genral/messages", text("hi".into()), 404, "Did you mean `general`?"),
        ("/api/v1/events", String::new(), 405, "another method"),
        ("/api/v1/nothing", String::new(), 404, "no such route"),
    ] {
        let (got, json) =
            answer(request(&room, Method::POST, path).bearer_auth(&room.token).body(body)).await;
        assert!(got == status && json["error"].as_str().unwrap().contains(cause), "{got} {json} for {cause}");
    }
    assert_eq!(room.client().events(None, None, Seq(0)).await.unwrap(), []);
    let worst = text("\u{1}".repeat(MAX_MESSAGE_BYTES));
    assert_eq!(
        answer(request(&room, Method::POST, MESSAGES).bearer_auth(&room.token).body(worst)).await.0,
        200
    );
}

#[tokio::test]
async fn a_repeated_key_stores_once_for_each_author() {
    let room = Inside::empty().await;
    let mel = room.token_for("mel", Role::Member).await;
    let post = async |token: &String| {
        answer(
            request(&room, Method::POST, MESSAGES)
                .bearer_auth(token)
                .json(&json!({ "text": "hi", "key": "k" })),
        )
        .await
    };
    let at_once = future::join_all([&room.token; 8].map(&post)).await;
    let later = post(&room.token).await;
    assert!(later.0 == 200 && at_once.iter().all(|it| *it == later));
    assert_ne!(post(&mel).await, later);
    assert_eq!(
        room.client().events(None, None, Seq(0)).await.unwrap().iter().filter(|it| it.text.is_some()).count(),
        2
    );
}

#[tokio::test]
async fn a_socket_takes_posts_in_order_and_outlives_a_bad_frame() {
    let room = Inside::empty().await;
    let mut socket = api_socket(&room, &room.token).await;
    socket.send(Message::text(r#"{"type":"post","key":"bad"}"#)).await.unwrap();
    for n in 0..300 {
        let post =
            json!({ "type": "post", "conversation": "general", "text": n.to_string(), "key": n.to_string() });
        socket.send(Message::text(post.to_string())).await.unwrap();
    }
    let frames: Vec<_> = patiently(socket.take(601).map(|it| json_of(&it)).collect()).await;
    let of = |kind: &str, field: &str| {
        frames.iter().filter(|it| it["type"] == kind).map(|it| it[field].clone()).collect::<Vec<_>>()
    };
    assert_eq!(of("message", "text"), (0..300).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!((of("ack", "key"), of("ack", "stored")), (of("message", "text"), of("message", "seq")));
    assert_eq!(of("error", "key"), ["bad"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_keeps_reconnecting_misses_and_repeats_nothing_that_it_may_see() {
    let room = Inside::empty().await;
    let guest = Client::new(&room.url, &room.token_for("gus", Role::Guest).await).unwrap();
    let start = room.say("/open hidden").await;
    let writing = async {
        let mut visible = Vec::new();
        for _ in 0..300 {
            room.room.owner().post("hidden", "secret").await.unwrap();
            visible.push(room.say("public").await);
        }
        visible
    };
    let reading = async {
        let mut got = Vec::new();
        while got.len() < 300 {
            let frames = guest.subscribe(*got.last().unwrap_or(&start)).await.unwrap();
            got.extend(seqs(&patiently(frames.take(6).collect::<Vec<_>>()).await));
        }
        got
    };
    let (visible, got) = tokio::join!(writing, reading);
    assert_eq!(got, visible);
}

#[tokio::test]
async fn a_subscriber_that_falls_far_behind_holds_nobody_up_and_loses_nothing() {
    let room = Inside::empty().await;
    let asleep = room.room.owner().subscribe(None).unwrap();
    let mut posted = Vec::new();
    for _ in 0..1200 {
        posted.push(room.say("hi").await);
    }
    let updates = asleep.flat_map(futures_util::stream::iter).map(|update| update.event().unwrap().seq);
    assert_eq!(patiently(updates.take(1200).collect::<Vec<_>>()).await, posted);
}

#[tokio::test]
async fn a_client_that_never_reads_is_dropped_while_others_are_served() {
    let room = Inside::empty().await;
    let deaf = api_socket(&room, &room.token).await;
    let mut listening = room.listen().await;
    let large = "x".repeat(MAX_MESSAGE_BYTES);
    for _ in 0..100 {
        room.say(&large).await;
        until(&mut listening, says(&large)).await;
    }
    tokio::time::pause();
    tokio::time::sleep(std::time::Duration::from_secs(11)).await;
    tokio::time::resume();
    let received = patiently(deaf.take_while(|message| future::ready(message.is_ok())).count()).await;
    assert!(received < 100, "{received}");
}

#[tokio::test]
async fn a_socket_follows_its_persons_access() {
    let room = Inside::empty().await;
    let mel = Client::new(&room.url, &room.token_for("mel", Role::Member).await).unwrap();
    let mut frames = mel.subscribe(room.say("/open plans").await).await.unwrap().boxed();
    room.say("/role mel guest").await;
    room.room.owner().post("plans", "secret").await.unwrap();
    room.say("public").await;
    assert!(!until(&mut frames, says("public")).await.iter().any(says("secret")));

    room.say("/remove mel").await;
    room.say("after").await;
    assert_eq!(patiently(frames.collect::<Vec<_>>()).await, []);
}

#[tokio::test]
async fn a_customer_gets_nothing_of_an_agents_reply_by_any_route() {
    let room = Inside::with_bot(
        "routes.customer = 'bot'\nagents.bot.engine = 'claude'",
        Scripted::new(|_| Ok("draft".into())),
    )
    .await;
    let token = room.token_for("cleo", Role::Customer).await;
    let (cleo, own) = (Client::new(&room.url, &token).unwrap(), "cleo".parse().unwrap());
    let mut desk = room.listen().await;
    let mut api = cleo.subscribe(Seq(0)).await.unwrap().boxed();
    let mut page =
        socket(&room, "/c/cleo/live?seq=0", &[("authorization", &format!("Bearer {token}"))]).await.unwrap();
    cleo.post(&own, &"help".into()).await.unwrap();
    until(&mut desk, says("draft")).await;
    cleo.post(&own, &"anyone".into()).await.unwrap();

    assert_eq!(until(&mut api, says("anyone")).await.len(), 2);
    let mut seen =
        format!("{:?}", until(&mut page, |it| it.as_ref().unwrap().to_string().contains("anyone")).await);
    for path in ["/", "/c/cleo/earlier?seq=999", "/api/v1/events", "/api/v1/room", "/api/v1/usage"] {
        seen += &request(&room, Method::GET, path)
            .bearer_auth(&token)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap();
    }
    assert!(seen.contains("help") && !seen.contains("draft") && !seen.contains("@bot"), "{seen}");
}

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::routing::get;
use room_telegram::api::{Api, Fault, To};
use room_testkit::{Mishap, Phase};
use tokio::net::{TcpListener, TcpSocket};

use crate::{ANN, Bot, GROUP, plain};

const TOKEN: &str = "42:hush-hush";

/// A bot on a server that is not quite Telegram.
async fn served_by(routes: Router) -> Api {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let api = Api::new(TOKEN, &format!("http://{}", listener.local_addr().unwrap())).unwrap();
    tokio::spawn(async { axum::serve(listener, routes).await });
    api
}

#[test]
fn a_malformed_token_or_address_is_refused_at_once() {
    for token in ["", "42", "42:", ":a", "x:a", "-4:a", "042:a", "42:a/b", "42:a\n", "99999999999999999999:a"]
    {
        assert_eq!(Api::new(token, "http://127.0.0.1").err(), Some(Fault::BadToken), "{token:?}");
    }
    for url in ["", "localhost:80", "mailto:a"] {
        assert!(matches!(Api::new(TOKEN, url), Err(Fault::Unreachable(_))), "{url:?}");
    }
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    // Bound and not listening, so that nothing else can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let api = Api::new(TOKEN, &format!("http://{}", socket.local_addr().unwrap())).unwrap();
    let fault = api.send(ANN, &plain("hi"), &[]).await.unwrap_err();
    assert!(matches!(&fault, Fault::Unreachable(why) if !why.contains("hush")), "{fault:?}");
}

#[tokio::test]
async fn a_send_that_may_have_arrived_is_unknown_and_not_repeated() {
    let bot = Bot::start().await;
    for (mishap, arrived) in [(Mishap::ServerError, 0), (Mishap::DropBefore, 0), (Mishap::DropAfter, 1)] {
        bot.telegram.fail_next("sendMessage", Some(ANN.chat), mishap);
        let fault = bot.api.send(ANN, &plain("").bold("hi"), &[]).await.unwrap_err();
        assert!(matches!(&fault, Fault::Unknown(why) if !why.contains("token")), "{fault:?}");
        assert_eq!(bot.telegram.sent(ANN.chat).len(), arrived);
    }
}

#[tokio::test]
async fn a_chat_that_is_closed_moved_or_held_says_so() {
    let bot = Bot::start().await;
    let send = async |chat| bot.api.send(To { chat, thread: None }, &plain("hi"), &[]).await.unwrap_err();
    bot.ann.block();
    bot.ann.within(-6, None).block();
    for chat in [ANN.chat, 8, -6, -404] {
        assert_eq!(send(chat).await, Fault::Blocked);
    }
    bot.telegram.upgrade(-5, GROUP);
    assert_eq!(send(-5).await, Fault::Moved(GROUP));
    bot.telegram.fail_next("sendMessage", Some(GROUP), Mishap::TooFast(600));
    assert_eq!(send(GROUP).await, Fault::Wait(Duration::from_secs(600)));
    assert_eq!(bot.telegram.violations(), [""; 0]);

    assert!(matches!(send(GROUP).await, Fault::Wait(_)));
    assert_eq!(bot.telegram.violations().len(), 1);
}

#[tokio::test]
async fn no_fault_repeats_the_token_or_the_answer() {
    let refusal = r#"{"ok":false,"description":"Bad Request: URL","extra":"raw"}"#;
    let unreadable = |status| Fault::Unknown(format!("an unreadable answer, HTTP {status}"));
    let cases = [
        (400, refusal, Fault::Refused("/bot42:…/GetMe".into())),
        (404, refusal, Fault::BadToken),
        (500, refusal, Fault::Unknown("a server error, HTTP 500".into())),
        (200, r#"{"ok":true,"result":{"id":"raw URL"}}"#, unreadable(200)),
        (403, "<p>The proxy forbids URL</p>", unreadable(403)),
        (307, "", unreadable(307)),
    ];
    for (status, body, fault) in cases {
        let status = StatusCode::from_u16(status).unwrap();
        let echo =
            async move |uri: Uri| (status, [("location", "/elsewhere")], body.replace("URL", uri.path()));
        assert_eq!(served_by(Router::new().fallback(echo)).await.me().await, Err(fault));
    }
}

#[tokio::test]
async fn a_download_that_never_ends_is_too_big() {
    let endless = async || {
        axum::body::Body::from_stream(futures_util::stream::repeat(Ok::<_, String>(&[0_u8; 65_536][..])))
    };
    let file = r#"{"ok":true,"result":{"file_path":"a/b","file_size":1}}"#;
    let api = served_by(Router::new().route("/file/{*path}", get(endless)).fallback(file)).await;
    assert_eq!(api.download("a").await, Err(Fault::TooBig));
}

#[tokio::test]
async fn a_hook_runs_on_both_sides_of_a_request() {
    let bot = Bot::start().await;
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (telegram, noted) = (bot.telegram.clone(), seen.clone());
    bot.telegram.on_call(move |method, phase| {
        assert_eq!(method, "sendMessage");
        noted.lock().unwrap().push((phase, telegram.sent(ANN.chat).len()));
    });
    bot.api.send(ANN, &plain("hi"), &[]).await.unwrap();
    assert_eq!(*seen.lock().unwrap(), [(Phase::Before, 0), (Phase::After, 1)]);
}

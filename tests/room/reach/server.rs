//! The listener and the guard, on loopback.

use std::net::Ipv4Addr;

use reqwest::header::{HOST, ORIGIN, SET_COOKIE};
use room::core::api::Reach;
use room::web::{Certificate, Server, Site};
use room_tui::{Client, ClientError};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::authority::Issued;
use super::browser;
use crate::inside::{Inside, patiently};

const PUBLIC: &str = "https://room.test:8443";

/// A second server for the room, with TLS. Gives its pin too.
async fn serve(room: &Inside, url: Option<&str>) -> (Site, String) {
    let Issued { certificate, key, .. } = Issued::new();
    let certificate = Certificate::from_pem(certificate.as_bytes(), key.as_bytes()).unwrap().pinned();
    let server = Server::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap().with_tls(certificate.clone());
    let server = url.into_iter().fold(server, |server, url| server.with_url(url.parse().unwrap()));
    let site = server.site();
    tokio::spawn(server.serve(room.room.clone()));
    (site, certificate.pin())
}

#[tokio::test]
async fn one_port_takes_tls_and_plain_http() {
    let room = Inside::empty().await;
    let (site, pin) = serve(&room, None).await;
    let link = async |address: String| Client::new(&address, &room.token).unwrap().link().await.map(drop);
    assert_eq!(link(site.local_url()).await, Ok(()));
    assert_eq!(link(format!("https://{}#{pin}", site.address())).await, Ok(()));
    let wrong = link(format!("https://{}#other", site.address())).await;
    assert!(matches!(wrong, Err(ClientError::WrongCertificate(_))));
    assert_eq!((site.reach(), site.link_to("/x")), (Reach::Machine, format!("{}/x", site.local_url())));
}

#[tokio::test]
async fn a_site_is_known_by_its_pin_its_public_origin_and_its_own_loopback_port() {
    let (site, pin) = serve(&Inside::empty().await, Some(PUBLIC)).await;
    assert_eq!((site.reach(), site.link_to("/x?y")), (Reach::Named, format!("{PUBLIC}/x?y")));
    let is_known =
        |identity: &str| site.is_known_as(&identity.replace("PORT", &site.address().port().to_string()));
    assert!(site.is_known_as(&pin));
    for identity in [PUBLIC, "http://127.0.0.1:PORT", "http://localhost:PORT", "http://[::1]:PORT"] {
        assert!(is_known(identity), "{identity}");
    }
    for identity in
        ["", "https://room.test", "http://room.test:8443", "https://127.0.0.1:PORT", "http://127.0.0.1:1"]
    {
        assert!(!is_known(identity), "{identity}");
    }
}

#[tokio::test]
async fn hosts_and_origins_are_strict_and_a_proxy_earns_no_trust() {
    let room = Inside::empty().await;
    let (site, _) = serve(&room, Some(PUBLIC)).await;
    let (browser, address) = (browser(), site.address());
    for (scheme, host, origin, status) in [
        ("http", "room.test:8443", PUBLIC, 200),
        ("http", "ROOM.test", PUBLIC, 200),
        ("http", "127.0.0.1:1", PUBLIC, 200),
        ("http", "localhost:1", "http://localhost:1", 200),
        ("https", "localhost:1", "https://localhost:1", 200),
        ("https", "room.test:8443", PUBLIC, 200),
        ("http", "room.test:8443", "http://room.test:8443", 403),
        ("http", "room.test", "https://room.test", 403),
        ("http", "localhost:1", "https://localhost:1", 403),
        ("https", "localhost:1", "http://localhost:1", 403),
        ("http", "other.test", PUBLIC, 403),
        ("http", "other.test", "https://other.test", 403),
    ] {
        let request = || {
            let request = browser.get(format!("{scheme}://{address}/api/v1/room")).header(HOST, host);
            let request = request.header("x-forwarded-for", "127.0.0.1").header("x-forwarded-proto", "https");
            request.header("x-forwarded-host", "room.test:8443").header(ORIGIN, origin)
        };
        let answer = request().bearer_auth(&room.token).send().await.unwrap();
        assert_eq!(answer.status(), status, "{scheme} {host} {origin}");
        assert_eq!(request().send().await.unwrap().status(), status.max(401));
    }
}

#[tokio::test]
async fn the_cookie_is_secure_unless_the_browser_is_on_plain_loopback() {
    let room = Inside::empty().await;
    let ((direct, _), (proxied, _)) = (serve(&room, None).await, serve(&room, Some(PUBLIC)).await);
    for (site, scheme, host, is_local_link, is_secure) in [
        (&direct, "http", "localhost", true, false),
        (&direct, "https", "localhost", false, true),
        (&proxied, "http", "localhost", true, false),
        (&proxied, "http", "localhost", false, true),
        (&proxied, "http", "room.test:8443", true, true),
    ] {
        let link = site.link(&room.room.owner()).await.unwrap();
        let link = if is_local_link { link.local } else { link.url };
        let url = format!("{scheme}://{}/login?{}", site.address(), link.split_once('?').unwrap().1);
        let answer = browser().get(&url).header(HOST, host).send().await.unwrap();
        assert_eq!(
            answer.headers()[SET_COOKIE].to_str().unwrap().ends_with("; Secure"),
            is_secure,
            "{url} {host}"
        );
    }
}

/// Silence, half a handshake, and half a request.
const STALLS: [&[u8]; 3] = [b"", b"\x16\x03\x01", b"GET /healthz HTTP/1.1\r\nHost: loc"];

async fn stall(site: &Site, start: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(site.address()).await.unwrap();
    socket.write_all(start).await.unwrap();
    socket
}

#[tokio::test]
async fn stalled_peers_hold_up_nobody_and_are_dropped() {
    let room = Inside::empty().await;
    let (site, pin) = serve(&room, None).await;
    let client = Client::new(&format!("https://{}#{pin}", site.address()), &room.token).unwrap();
    let mut stalled = Vec::new();
    for start in STALLS.iter().cycle().take(140) {
        stalled.push(stall(&site, start).await);
    }
    client.link().await.unwrap();
    // The oldest lost their places, and the rest run out of time.
    for mut socket in stalled {
        assert_eq!(patiently(socket.read(&mut [0])).await.unwrap_or(0), 0);
    }
}

//! Takes connections: TLS from anywhere, and on the same port plain HTTP over loopback alone.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::http::{Request, StatusCode, header};
use axum::serve::Listener;
use futures_util::future::select_all;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

/// For the handshake and the head of the first request together.
const OPENING: Duration = Duration::from_secs(15);
/// Until the head of each later request. Clients and proxies drop an idle connection after 90 s, and should be first.
const IDLE: Duration = Duration::from_secs(120);
/// Half of the files that macOS lets a program open by default.
const MAX_OPENING: usize = 128;
/// The first byte of a TLS handshake. No HTTP method begins with it.
const HANDSHAKE: u8 = 0x16;
const USE_HTTPS: &str = "This room takes only encrypted connections. Write https:// in place of http://.\n";

/// Among a request's extensions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transport {
    Plain,
    Tls,
}

/// Dropping the future closes the connections too.
pub(crate) async fn serve(
    mut listeners: Vec<TcpListener>,
    tls: Option<TlsAcceptor>,
    routes: Router,
) -> Infallible {
    let refusal = (StatusCode::BAD_REQUEST, [(header::CONNECTION, "close")], USE_HTTPS);
    let door = Door { tls, routes, refusal: Router::new().fallback(refusal) };
    let (mut connections, mut lobby) = (JoinSet::new(), Lobby::default());
    loop {
        // This `accept` waits out errors, such as having no file left to open.
        let ((socket, peer), ..) =
            select_all(listeners.iter_mut().map(|it| Box::pin(Listener::accept(it)))).await;
        while connections.try_join_next().is_some() {}
        let (peer, has_asked) = (peer.ip().to_canonical(), Arc::default());
        let task = connections.spawn(door.clone().attend(socket, peer, Arc::clone(&has_asked)));
        lobby.enter(Opening { peer, has_asked, task });
        listeners.rotate_left(1);
    }
}

#[derive(Clone)]
struct Door {
    tls: Option<TlsAcceptor>,
    routes: Router,
    /// All that plain HTTP from another machine gets.
    refusal: Router,
}

impl Door {
    async fn attend(self, socket: TcpStream, peer: IpAddr, has_asked: Arc<AtomicBool>) {
        let too_slow = async {
            tokio::time::sleep(OPENING).await;
            if has_asked.load(Relaxed) {
                std::future::pending().await
            }
        };
        tokio::select! {
            _ = self.open(socket, peer, &has_asked) => {}
            () = too_slow => {}
        }
    }

    async fn open(self, socket: TcpStream, peer: IpAddr, has_asked: &AtomicBool) -> Option<()> {
        let _ = socket.set_nodelay(true);
        let mut first = [0];
        socket.peek(&mut first).await.ok()?;
        match first {
            [HANDSHAKE] => {
                answer(self.tls?.accept(socket).await.ok()?, Transport::Tls, self.routes, has_asked).await
            }
            _ if peer.is_loopback() => answer(socket, Transport::Plain, self.routes, has_asked).await,
            _ => answer(socket, Transport::Plain, self.refusal, has_asked).await,
        }
    }
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    transport: Transport,
    routes: Router,
    has_asked: &AtomicBool,
) -> Option<()> {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: Request<_>| {
        has_asked.store(true, Relaxed);
        request.extensions_mut().insert(transport);
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok()
}

/// The connections that have yet to ask for anything, oldest first.
#[derive(Default)]
struct Lobby(Vec<Opening>);

struct Opening {
    peer: IpAddr,
    has_asked: Arc<AtomicBool>,
    task: AbortHandle,
}

impl Lobby {
    /// When it is full, the peer with the most places loses its oldest. If the newcomer had to wait instead,
    /// silent peers could keep everyone out.
    fn enter(&mut self, opening: Opening) {
        self.0.retain(|it| !it.has_asked.load(Relaxed) && !it.task.is_finished());
        self.0.push(opening);
        if self.0.len() > MAX_OPENING {
            let mut places = HashMap::<IpAddr, usize>::new();
            self.0.iter().for_each(|it| *places.entry(it.peer).or_default() += 1);
            let loser = (0..self.0.len()).rev().max_by_key(|at| places[&self.0[*at].peer]);
            self.0.remove(loser.expect("it is full")).task.abort();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_lobby_drops_the_oldest_of_the_peer_with_most_places() {
        let mut lobby = Lobby::default();
        let mut enter = |peer: u8, has_asked: bool| {
            let task = tokio::spawn(std::future::pending::<()>());
            let (peer, has_asked) = (IpAddr::from([10, 0, 0, peer]), Arc::new(has_asked.into()));
            lobby.enter(Opening { peer, has_asked, task: task.abort_handle() });
            task
        };
        let (patient, served, oldest) = (enter(1, false), enter(2, true), enter(2, false));
        let crowd: Vec<_> = (1..MAX_OPENING).map(|_| enter(2, false)).collect();
        tokio::task::yield_now().await;
        assert!(oldest.is_finished());
        assert!(crowd.iter().chain([&patient, &served]).all(|task| !task.is_finished()));
    }
}

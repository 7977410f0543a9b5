//! Room's HTTP and WebSocket API, and its dashboard.

mod api;
mod dashboard;
mod error;
mod files;
mod git;
mod guard;
mod password;
mod socket;

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum::serve::ListenerExt;
use room_core::MAX_MESSAGE_BYTES;
use room_core::access::CredentialKind;
use room_runtime::{RoomHandle, Seat};
use tokio::net::TcpListener;

use crate::password::Password;

/// The longest message with every byte escaped for JSON, and room to spare.
const MAX_REQUEST_BYTES: usize = 8 * MAX_MESSAGE_BYTES;

/// A port that is ours, but not yet answering.
pub struct Server {
    listener: TcpListener,
    site: Site,
    password: Option<Arc<Password>>,
}

#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error("Port {} is in use. Stop what is using it, or choose another with `--port`.", .0.port())]
    InUse(SocketAddr),
    #[error("Cannot listen on {0}: {1}. Check `--listen` and `--port`.")]
    Failed(SocketAddr, io::Error),
}

impl Server {
    pub async fn bind(address: impl Into<SocketAddr>) -> Result<Self, BindError> {
        let address = address.into();
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AddrInUse => BindError::InUse(address),
            _ => BindError::Failed(address, error),
        };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self { site: Site(listener.local_addr().map_err(failed)?), listener, password: None })
    }

    /// Lets the owner sign in with this password, as well as by a link. An empty one is none.
    pub fn with_password(self, password: Option<String>) -> Self {
        let password = password.filter(|it| !it.is_empty()).map(|it| Arc::new(Password::new(&it)));
        Self { password, ..self }
    }

    pub fn site(&self) -> Site {
        self.site
    }

    /// Answers until the future is dropped.
    pub async fn serve(self, room: RoomHandle) -> io::Result<()> {
        let app = App { room, site: self.site, password: self.password };
        let routes = Router::new()
            .route("/healthz", get("ok\n"))
            .nest("/api/v1", api::routes())
            .merge(dashboard::routes())
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(axum::middleware::from_fn_with_state(app.site, guard::check))
            .with_state(app);
        axum::serve(self.listener.tap_io(|socket| drop(socket.set_nodelay(true))), routes).await
    }
}

/// Where a room is served.
#[derive(Debug, Clone, Copy)]
pub struct Site(SocketAddr);

impl Site {
    /// For programs on this machine.
    pub fn local_url(self) -> String {
        self.url(|| None)
    }

    /// A link that signs in one browser as this seat's person.
    pub async fn link(self, seat: &Seat) -> Result<String, room_runtime::Error> {
        let code = seat.issue(CredentialKind::Link, seat.person().clone(), None).await?;
        Ok(format!("{}/login?code={code}", self.url(network_address)))
    }

    /// `any` picks the address for a room that listens on all of them.
    fn url(self, any: fn() -> Option<IpAddr>) -> String {
        let ip = if self.0.ip().is_unspecified() {
            any().unwrap_or(Ipv4Addr::LOCALHOST.into())
        } else {
            self.0.ip()
        };
        format!("http://{}", SocketAddr::new(ip, self.0.port()))
    }
}

fn network_address() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    interfaces
        .filter(|it| it.is_oper_up() && !it.is_loopback() && !it.is_link_local())
        .map(|it| it.ip())
        .find(IpAddr::is_ipv4)
}

#[derive(Clone)]
struct App {
    room: RoomHandle,
    site: Site,
    password: Option<Arc<Password>>,
}

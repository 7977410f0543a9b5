//! Room's HTTP and WebSocket API, and its dashboard.

mod api;
mod certificate;
mod dashboard;
mod door;
mod error;
mod files;
mod git;
mod guard;
mod listener;
mod network;
mod password;
mod site;
mod socket;
mod tries;

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use room_core::MAX_MESSAGE_BYTES;
use room_runtime::RoomHandle;
use tokio::net::TcpListener;

pub use crate::certificate::{Certificate, CertificateError, Flaw};
use crate::password::Password;
pub use crate::site::{BadUrl, PublicUrl, Site};

/// The longest message with every byte escaped for JSON, and room to spare.
const MAX_REQUEST_BYTES: usize = 8 * MAX_MESSAGE_BYTES;

/// A port that is ours, but not yet answering.
pub struct Server {
    listeners: Vec<TcpListener>,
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
    /// Any address but a loopback one needs [`with_tls`](Self::with_tls).
    pub async fn bind(address: impl Into<SocketAddr>) -> Result<Self, BindError> {
        let (listener, address) = listen(address.into()).await?;
        let mut listeners = vec![listener];
        // Programs on this machine always come in over loopback.
        if !address.ip().is_loopback() && !address.ip().is_unspecified() {
            listeners.push(listen((Ipv4Addr::LOCALHOST, address.port()).into()).await?.0);
        }
        Ok(Self { listeners, site: Site { address, certificate: None, public: None }, password: None })
    }

    /// Takes TLS too, on the same port. Plain HTTP is only ever served over loopback.
    pub fn with_tls(mut self, certificate: Certificate) -> Self {
        self.site.certificate = Some(certificate);
        self
    }

    /// Answers to this address, and gives it out in links.
    pub fn with_url(mut self, url: PublicUrl) -> Self {
        self.site.public = Some(url);
        self
    }

    /// Lets the owner sign in with this password, as well as by a link. An empty one is none.
    pub fn with_password(self, password: Option<String>) -> Self {
        let password = password.filter(|it| !it.is_empty()).map(|it| Arc::new(Password::new(&it)));
        Self { password, ..self }
    }

    /// As it is now: take it after `with_tls` and `with_url`.
    pub fn site(&self) -> Site {
        self.site.clone()
    }

    /// Answers until the future is dropped.
    pub async fn serve(self, room: RoomHandle) -> io::Result<()> {
        let tls = self.site.certificate.as_ref().map(Certificate::acceptor);
        if tls.is_none() && !self.site.address.ip().is_loopback() {
            let problem = "A room on a network needs a certificate. Give it one with `Server::with_tls`.";
            return Err(io::Error::new(ErrorKind::InvalidInput, problem));
        }
        let app = App { room, site: self.site, password: self.password, door: Arc::default() };
        let routes = Router::new()
            .route("/healthz", get("ok\n"))
            .nest("/api/v1", api::routes())
            .merge(dashboard::routes())
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(axum::middleware::from_fn_with_state(app.site.clone(), guard::check))
            .with_state(app);
        match listener::serve(self.listeners, tls, routes).await {}
    }
}

async fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), BindError> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::AddrInUse => BindError::InUse(address),
        _ => BindError::Failed(address, error),
    };
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    Ok((listener, bound))
}

#[derive(Clone)]
struct App {
    room: RoomHandle,
    site: Site,
    password: Option<Arc<Password>>,
    door: Arc<door::Door>,
}

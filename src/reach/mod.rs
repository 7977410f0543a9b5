//! How others get to a room: its address, its certificate, a tunnel, and mDNS.

mod certificate;
mod mdns;
mod tunnel;

use std::net::SocketAddr;

pub(crate) use certificate::Files;
pub(crate) use mdns::Beacon;
use room_web::{PublicUrl, Server};
pub(crate) use tunnel::{Provider, Tunnel};

use crate::{Builder, Error};

/// What the owner asked for.
pub(crate) struct Exposure {
    pub address: SocketAddr,
    pub files: Option<Files>,
    pub url: Option<PublicUrl>,
    pub tunnel: Option<Provider>,
}

impl From<SocketAddr> for Exposure {
    fn from(address: SocketAddr) -> Self {
        Self { address, files: None, url: None, tunnel: None }
    }
}

impl Exposure {
    pub async fn open(&self, builder: &Builder) -> Result<(Server, Option<Tunnel>), Error> {
        let mut server = Server::bind(self.address).await?;
        if let Some(files) = &self.files {
            server = server.with_tls(files.read(self.url.as_ref())?);
        } else if !self.address.ip().is_loopback() {
            server = server.with_tls(certificate::generated(&builder.folder)?);
        }
        if let Some(provider) = self.tunnel {
            let (tunnel, url) = Tunnel::open(provider, builder, &server.site().local_url()).await?;
            return Ok((server.with_url(url), Some(tunnel)));
        }
        Ok((self.url.iter().cloned().fold(server, Server::with_url), None))
    }
}

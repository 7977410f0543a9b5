//! Lets those who have a code find the room on the local network.

use std::error::Error;
use std::net::SocketAddr;
use std::pin::pin;

use futures_util::{Stream, StreamExt};
use mdns_sd::{DaemonStatus, IfKind, IfPredicate, ServiceDaemon, ServiceInfo};
use room_core::api::{MDNS_SERVICE, Reach};
use room_web::Site;

use crate::host::News;

/// It has a thread and a socket only while it advertises.
#[derive(Default)]
pub(crate) struct Beacon(Option<ServiceDaemon>);

impl Beacon {
    /// Advertises for as long as `inviting` last said yes.
    pub async fn follow(&mut self, site: &Site, inviting: impl Stream<Item = bool>, news: &News) {
        let mut inviting = pin!(inviting);
        while let Some(is_inviting) = inviting.next().await {
            if !is_inviting || site.reach() != Reach::Network {
                self.withdraw().await;
            } else if self.0.is_none()
                && let Err(trouble) = self.advertise(site.address()).await.map_err(|it| it.to_string())
            {
                let _ = news.send(format!(
                    "The room cannot announce itself on this network (mDNS: {trouble}), so a code alone will not \
                     find it. Give people the link, or have them add `--server {}`.",
                    site.url().trim_start_matches("https://")
                ));
            }
        }
    }

    /// Waits until the network has been told.
    pub async fn withdraw(&mut self) {
        if let Some(Ok(stopped)) = self.0.take().map(|daemon| daemon.shutdown()) {
            let _ = stopped.recv_async().await;
        }
    }

    async fn advertise(&mut self, address: SocketAddr) -> Result<(), Box<dyn Error + Send + Sync>> {
        let (daemon, bound) = (self.0.insert(ServiceDaemon::new()?), address.ip());
        daemon.disable_interface(IfKind::Predicate(IfPredicate::new(move |it| {
            match bound.is_unspecified() {
                true => it.is_loopback() || it.is_link_local() || bound.is_ipv4() && it.ip().is_ipv6(),
                false => it.ip() != bound,
            }
        })))?;
        let name = format!("room-{:016x}", getrandom::u64().map_err(|error| error.to_string())?);
        let mut service =
            ServiceInfo::new(MDNS_SERVICE, &name, &format!("{name}.local."), (), address.port(), None)?;
        // The name is random, and probing for a clash would keep a guest waiting for most of a second.
        service.set_requires_probe(false);
        // The addresses follow the machine from one network to the next.
        daemon.register(service.enable_addr_auto())?;

        let DaemonStatus::Running(state) = daemon.status()?.recv_async().await? else {
            return Err("it stopped".into());
        };
        let groups = state.enabled_intfs().iter().flat_map(|it| [it.ipv4(), it.ipv6()]).flatten();
        if groups.clone().any(|group| group.is_joined()) {
            return Ok(());
        }
        let cause = groups.filter_map(|group| group.join_error()).next().or(state.ipv4_socket().bind_error());
        Err(cause.unwrap_or("no interface takes multicast").into())
    }
}

impl Drop for Beacon {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(ServiceDaemon::shutdown);
    }
}

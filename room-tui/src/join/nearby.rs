//! The rooms of the local network that have an open invitation.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::{join_all, select_ok};
use mdns_sd::{ServiceDaemon, ServiceEvent};
use room_core::api::MDNS_SERVICE;
use tokio::time::{Instant, timeout_at};

use super::Error;
use crate::{Address, Client};

/// A room keeps quiet for a second after each answer, to anyone, so it may answer only the query that follows then.
const SEARCH: Duration = Duration::from_millis(1500);
/// Multicast gets lost, on Wi-Fi above all.
const SEARCHES: usize = 3;
const MAX_ROOMS: usize = 30;

/// The one that takes this code. Its host hears nothing of it yet.
pub(super) async fn room_with(code: &str, name: &str) -> Result<Client, Error> {
    let (mut tried, mut refusal) = (BTreeSet::new(), Error::NoneNearby);
    for _ in 0..SEARCHES {
        let (mut rooms, mut willing) = (rooms().await.unwrap_or_default(), Vec::new());
        rooms.retain(|room| tried.insert(room.address().identity()));
        for answer in join_all(rooms.into_iter().map(|room| room.begin_knock(code, name))).await {
            match answer {
                Ok(knock) => willing.push(knock.client),
                Err(error) => refusal = error.into(),
            }
        }
        if let Some(room) = willing.pop() {
            return if willing.is_empty() { Ok(room) } else { Err(Error::Ambiguous) };
        }
    }
    Err(refusal)
}

/// Anyone on the network can claim to be one.
async fn rooms() -> Result<Vec<Client>, mdns_sd::Error> {
    let daemon = ServiceDaemon::new()?;
    let events = daemon.browse(MDNS_SERVICE)?;
    let (mut found, deadline) = (BTreeMap::new(), Instant::now() + SEARCH);
    while found.len() < MAX_ROOMS
        && let Ok(Ok(event)) = timeout_at(deadline, events.recv_async()).await
    {
        if let ServiceEvent::ServiceResolved(service) = event {
            let urls =
                service.get_addresses_v4().into_iter().map(|ip| format!("https://{ip}:{}", service.port));
            let addresses: Vec<Address> = urls.flat_map(|url| url.parse()).collect();
            if !addresses.is_empty() {
                found.insert(service.fullname, addresses);
            }
        }
    }
    let _ = daemon.shutdown();
    let meetings =
        found.values().map(|addresses| select_ok(addresses.iter().map(|it| Box::pin(Client::meet(it)))));
    Ok(join_all(meetings).await.into_iter().flatten().map(|(client, _)| client).collect())
}

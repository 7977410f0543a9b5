//! The rooms of the local network that have an open invitation.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::{join_all, select_ok};
use mdns_sd::{ServiceDaemon, ServiceEvent};
use room_core::api::MDNS_SERVICE;
use tokio::time::{Instant, timeout_at};

use super::Error;
use crate::{Address, Client};

const LONGEST_SEARCH: Duration = Duration::from_secs(4);
/// After the first room has answered.
const WAIT_FOR_OTHERS: Duration = Duration::from_millis(600);
const MAX_ROOMS: usize = 30;

/// The one that takes this code. Its host hears nothing of it yet.
pub(super) async fn room_with(code: &str, name: &str) -> Result<Client, Error> {
    let rooms = rooms().await.unwrap_or_default().into_iter();
    let (mut willing, mut refusal) = (Vec::new(), Error::NoneNearby);
    for answer in join_all(rooms.map(|room| room.begin_knock(code, name))).await {
        match answer {
            Ok(knock) => willing.push(knock.client),
            Err(error) => refusal = error.into(),
        }
    }
    let room = willing.pop().ok_or(refusal)?;
    if willing.is_empty() { Ok(room) } else { Err(Error::Ambiguous) }
}

/// Anyone on the network can claim to be one.
async fn rooms() -> Result<Vec<Client>, mdns_sd::Error> {
    let daemon = ServiceDaemon::new()?;
    let events = daemon.browse(MDNS_SERVICE)?;
    let (mut found, mut deadline) = (BTreeMap::new(), Instant::now() + LONGEST_SEARCH);
    while found.len() < MAX_ROOMS
        && let Ok(Ok(event)) = timeout_at(deadline, events.recv_async()).await
    {
        if let ServiceEvent::ServiceResolved(service) = event {
            let urls =
                service.get_addresses_v4().into_iter().map(|ip| format!("https://{ip}:{}", service.port));
            let addresses: Vec<Address> = urls.flat_map(|url| url.parse()).collect();
            if !addresses.is_empty() {
                found.insert(service.fullname, addresses);
                deadline = deadline.min(Instant::now() + WAIT_FOR_OTHERS);
            }
        }
    }
    let _ = daemon.shutdown();
    let meetings =
        found.values().map(|addresses| select_ok(addresses.iter().map(|it| Box::pin(Client::meet(it)))));
    let met = join_all(meetings).await.into_iter().flatten();
    let by_identity: BTreeMap<_, _> = met.map(|(client, _)| (client.address().identity(), client)).collect();
    Ok(by_identity.into_values().collect())
}

//! This machine's addresses on its networks.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use if_addrs::Interface;

/// How the interfaces of containers, virtual machines and VPNs are named.
const VIRTUAL: &str =
    "br- bridge cni docker lxcbr lxdbr podman tailscale tap tun utun vboxnet vethernet virbr vmnet wg zt";

/// The likeliest for a teammate's laptop comes first.
pub(crate) fn addresses(with_ipv6: bool) -> Vec<IpAddr> {
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|it| it.is_oper_up());
    interfaces.retain(|it| !it.is_loopback() && !it.is_link_local() && (with_ipv6 || it.ip().is_ipv4()));
    let routed = source_of_default_route();
    interfaces.sort_by_key(|it| (is_virtual(it), Some(it.ip()) != routed, it.ip().is_ipv6()));
    interfaces.iter().map(Interface::ip).collect()
}

fn is_virtual(interface: &Interface) -> bool {
    let name = interface.name.to_lowercase();
    VIRTUAL.split(' ').any(|prefix| name.starts_with(prefix))
}

/// Connecting a UDP socket picks a route, and sends nothing. The address is one kept for documentation.
fn source_of_default_route() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(203, 0, 113, 1), 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

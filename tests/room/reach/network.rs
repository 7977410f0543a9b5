//! Rooms on a network. Each test runs itself again in a network namespace, so that nothing outside is touched.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use mdns_sd::{ServiceDaemon, ServiceEvent};
use room::core::api::{MDNS_SERVICE, NewInvitation};
use room::web::Server;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::{ECHO, assert_talks, browser, refusal, serve};
use crate::cli::{outcome, project};
use crate::inside::{Inside, patiently};

const LAN: &str = "10.7.0.2";
/// A container bridge and another network come before that of the default route.
const INTERFACES: &str = "ip link set lo up
    add() { ip link add $1 type veth peer name to-$1; ip addr add $2/24 dev $1; ip link set $1 up; ip link set to-$1 up; }
    add docker0 172.17.0.1; add eth1 10.6.0.2; add eth0 10.7.0.2
    ip route add default via 10.7.0.1
    until ip link show eth0 | grep -q 'state UP'; do sleep 0.05; done";

/// True inside the namespace. Outside, it runs the test in there.
async fn is_inside() -> bool {
    if env::var_os("ROOM_TEST_NAMESPACE").is_some() {
        return true;
    }
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-ec", &format!("{INTERFACES}\nexec \"$@\""), "sh"]);
    command.arg(env::current_exe().unwrap()).args([
        "--ignored",
        "--exact",
        std::thread::current().name().unwrap(),
    ]);
    let (status, said) = outcome(command.env("ROOM_TEST_NAMESPACE", "1").kill_on_drop(true)).await;
    assert!(status == 0 && said.contains("1 passed"), "{said}");
    false
}

#[tokio::test]
#[ignore = "needs unshare and ip"]
async fn a_network_gets_only_tls_with_a_pin_that_lasts() {
    if !is_inside().await {
        return;
    }
    let (project, _folder) = project(ECHO);
    let mut pins = Vec::new();
    for listen in ["0.0.0.0", LAN, "::"] {
        let mut room = serve(&project, &["--listen", listen]).await;
        let link = room.client.link().await.unwrap();
        assert!(link.url.starts_with(&format!("https://{LAN}:")), "{}", link.url);
        assert!(room.banner.contains("  http://127.0.0.1:") && room.banner.contains(LAN), "{}", room.banner);
        assert_talks(&project, &link.url).await;
        pins.push(link.url.split_once('#').unwrap().1.to_owned());

        let plain = browser().get(link.url.replace("https", "http")).send().await.unwrap();
        assert_eq!(plain.status(), 400);
        assert!(plain.text().await.unwrap().contains("https://"));
        assert_eq!(browser().get(link.url).send().await.unwrap().status(), 303, "the link was not spent");
        room.child.kill().await.unwrap();
    }
    assert!(pins.iter().all(|pin| *pin == pins[0]));

    let file = project.folder.join(".room/certificate.pem");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::write(&file, "").unwrap();
    assert!(refusal(&project, &["--listen", "0.0.0.0"]).await.contains("certificate is damaged"));
    assert_eq!(fs::read(&file).unwrap(), b"");

    let bare = Server::bind((Ipv4Addr::UNSPECIFIED, 0)).await.unwrap();
    let error = patiently(bare.serve(Inside::empty().await.room)).await.unwrap_err();
    assert!(error.to_string().contains("with_tls"));
}

#[tokio::test]
#[ignore = "needs unshare and ip"]
async fn a_room_is_advertised_while_it_invites() {
    if !is_inside().await {
        return;
    }
    assert_advertises(LAN, &[LAN]).await;
    assert_advertises("0.0.0.0", &[LAN, "10.6.0.2", "172.17.0.1"]).await;
}

async fn assert_advertises(listen: &str, expected: &[&str]) {
    let (project, _folder) = project(&format!("name = 'Otters'\n{ECHO}"));
    let room = serve(&project, &["--listen", listen]).await;
    let daemon = ServiceDaemon::new().unwrap();
    let events = daemon.browse(MDNS_SERVICE).unwrap();
    let invite = async || {
        let invited = room.client.invite(&NewInvitation::default()).await.unwrap();
        loop {
            if let ServiceEvent::ServiceResolved(found) = patiently(events.recv_async()).await.unwrap() {
                let addresses: Vec<IpAddr> = found.addresses.iter().map(|it| it.to_ip_addr()).collect();
                assert!(addresses.iter().all(|it| expected.contains(&&*it.to_string())), "{addresses:?}");
                assert!(invited.url.starts_with(&format!("https://{LAN}:{}/", found.port)));
                let record = format!("{found:?}");
                assert!(!record.contains("Otters") && !record.contains(&invited.invitation.code), "{record}");
                return (invited.invitation.id, found.fullname);
            }
        }
    };
    let withdrawn = async |name: &str| {
        while !matches!(patiently(events.recv_async()).await.unwrap(), ServiceEvent::ServiceRemoved(_, it) if it == name)
        {
        }
    };

    let (id, first) = invite().await;
    room.client.revoke_invitation(id).await.unwrap();
    withdrawn(&first).await;
    let (_, second) = invite().await;
    assert_ne!(first, second);
    assert_eq!(
        outcome(Command::new("sh").args(["-c", "kill $0", &room.child.id().unwrap().to_string()])).await.0,
        0
    );
    withdrawn(&second).await;
    daemon.shutdown().unwrap();
}

#[tokio::test]
#[ignore = "needs unshare and ip"]
async fn without_mdns_the_host_is_told_and_links_still_work() {
    if !is_inside().await {
        return;
    }
    let _taken = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 5353)).unwrap();
    let (project, _folder) = project(ECHO);
    let mut room = serve(&project, &["--listen", "0.0.0.0"]).await;
    let invited = room.client.invite(&NewInvitation::default()).await.unwrap();
    let mut news = BufReader::new(room.child.stderr.take().unwrap()).lines();
    let news = patiently(news.next_line()).await.unwrap().unwrap();
    assert!(news.contains("mDNS") && news.contains(&format!("--server {LAN}:")), "{news}");
    assert_talks(&project, &invited.url).await;
}

//! A host and a teammate on two machines.

use std::fs;
use std::process::Stdio;

use room::core::api::Invited;
use room_testkit::wait_until;
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use crate::binary::Project;
use crate::cli::{outcome, project};
use crate::inside::patiently;
use crate::joining::Knocker;
use crate::machines::{HOST_IP, Machine};
use crate::tmux::Terminal;

/// The agent says a piece each time that a file appears.
const SETTINGS: &str = r#"
name = "Shop"
agents.claude.enabled = false
agents.codex.enabled = false

[agents.slow]
engine = "command"
command = ["sh", "-c", "for piece in alpha beta gamma; do until test -e $piece; do sleep 0.05; done; echo $piece; done"]
"#;

struct Lan {
    hosts: Machine,
    laptop: Machine,
    host: Project,
    room: Child,
    _folder: TempDir,
}

impl Lan {
    async fn new() -> Self {
        let ((hosts, laptop), (host, _folder)) = (Machine::pair().await, project(SETTINGS));
        let room = serve(&hosts, &host, "4600").await;
        Self { hosts, laptop, host, room, _folder }
    }

    async fn as_host(&self, args: &[&str]) -> String {
        let (status, said) = outcome(&mut self.hosts.room(&self.host, args)).await;
        assert_eq!(status, 0, "{said}");
        said
    }

    async fn invite(&self) -> Invited {
        serde_json::from_str(&self.as_host(&["invite", "--json"]).await).unwrap()
    }

    async fn on_laptop(&self, user: &Project, args: &[&str]) -> (i32, String) {
        outcome(&mut self.laptop.room(user, args)).await
    }
}

async fn serve(machine: &Machine, project: &Project, port: &str) -> Child {
    let mut command = machine.room(project, &["serve", "--json", "--listen", "0.0.0.0", "--port", port]);
    let mut room = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    patiently(BufReader::new(room.stdout.as_mut().unwrap()).read_line(&mut line)).await.unwrap();
    assert!(line.contains(HOST_IP), "{line}");
    room
}

#[tokio::test]
#[ignore = "needs unshare and ip"]
async fn a_teammate_joins_by_code_among_two_rooms_and_another_by_link() {
    let lan = Lan::new().await;
    let ((ana, _ana), (bo, _bo), (neighbour, _neighbour)) = (project(""), project(""), project(SETTINGS));
    let (status, said) = lan.on_laptop(&ana, &["join", "BKDF", "--name", "ana"]).await;
    assert!(status == 1 && said.contains("No room with an open invitation answers"), "{said}");

    let _other = serve(&lan.hosts, &neighbour, "4700").await;
    outcome(&mut lan.hosts.room(&neighbour, &["invite"])).await;
    let Invited { invitation, url, .. } = lan.invite().await;
    let knocker = Knocker::start(lan.laptop.room(&ana, &["join", &invitation.code, "--name", "ana"])).await;
    let card = lan.as_host(&["approvals"]).await;
    assert!(card.contains("`ana`") && card.contains(&format!("`{}`", knocker.words)), "{card}");
    lan.as_host(&["approve", "1"]).await;
    assert_eq!(knocker.outcome().await, (0, "You are in Shop as ana (member).\n".into()));

    assert!(url.starts_with(&format!("https://{HOST_IP}:4600/join/")), "{url}");
    let joined = lan.on_laptop(&bo, &["join", &url, "--name", "bo"]).await;
    assert_eq!(joined, (0, "You are in Shop as bo (member).\n".into()));
    lan.on_laptop(&ana, &["send", "Hello from ana"]).await;
    assert!(lan.on_laptop(&bo, &["log"]).await.1.contains("ana: Hello from ana"));
    let (_, said) = lan.on_laptop(&bo, &["join", &invitation.code]).await;
    assert!(said.contains("as bo"), "no second knock: {said}");
}

#[tokio::test]
#[ignore = "needs unshare and ip"]
async fn another_certificate_at_the_rooms_address_is_refused() {
    let mut lan = Lan::new().await;
    let ((ana, _ana), (bo, _bo), url) = (project(""), project(""), lan.invite().await.url);
    assert_eq!(lan.on_laptop(&ana, &["join", &url, "--name", "ana"]).await.0, 0);

    // The same room and tokens, so only the certificate is wrong.
    lan.room.kill().await.unwrap();
    fs::remove_file(lan.host.folder.join(".room/certificate.pem")).unwrap();
    lan.room = serve(&lan.hosts, &lan.host, "4600").await;
    let (bare, _) = url.split_once('#').unwrap();
    for (user, args) in [(&ana, &["send", "secret"][..]), (&bo, &["join", &url]), (&bo, &["join", bare])] {
        let (status, said) = lan.on_laptop(user, args).await;
        assert!(status == 1 && said.contains("does not have the room's certificate"), "{said}");
    }
    assert!(!lan.as_host(&["log"]).await.contains("secret"));
    assert!(lan.on_laptop(&ana, &["join", &lan.invite().await.url]).await.1.contains("as ana"));
}

#[tokio::test]
#[ignore = "needs unshare, ip and tmux"]
async fn a_link_that_is_cut_in_mid_stream_loses_and_doubles_nothing() {
    let (lan, (ana, home)) = (Lan::new().await, project(""));
    let terminal =
        Terminal::run(lan.laptop.room(&ana, &["join", &lan.invite().await.url, "--name", "ana"]), 120, 70);
    terminal.shows("general").await;
    let followed = home.path().join("followed");
    let mut follow = lan.laptop.room(&ana, &["log", "--follow", "--json"]);
    let _follower = follow.stdout(fs::File::create(&followed).unwrap()).spawn().unwrap();
    let say = |piece| fs::write(lan.host.folder.join(piece), "").unwrap();
    terminal.enter("@slow go");
    say("alpha");
    terminal.shows("alpha").await;
    let is_followed = |text: &str| fs::read_to_string(&followed).ok().filter(|log| log.contains(text));
    wait_until("the follower", || is_followed("@slow go")).await;

    lan.hosts.sh("ip link set wire down").await;
    terminal.enter("typed as it broke");
    say("beta");
    for number in 0..5 {
        lan.as_host(&["send", &format!("missed-{number}")]).await;
    }
    terminal.shows("econnecting").await;
    terminal.enter("typed offline");
    assert!(!terminal.shows("typed offline").await.contains("beta"));

    lan.hosts.sh("ip link set wire up").await;
    terminal.shows("beta").await;
    wait_until("the offline message", || is_followed("typed offline")).await;
    say("gamma");
    wait_until("the round's end", || is_followed("round_ended")).await;
    lan.as_host(&["send", "the end"]).await;

    let screen = terminal.shows("the end").await;
    let log = wait_until("the end", || is_followed("the end").filter(|log| log.ends_with('\n'))).await;
    assert_eq!(log, lan.on_laptop(&ana, &["log", "--json"]).await.1);
    let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let said: Vec<_> = events.filter(|it| it["author"] == "ana").map(|it| it["text"].clone()).collect();
    assert_eq!(said, ["@slow go", "typed as it broke", "typed offline"]);
    let missed = (0..5).map(|number| format!("missed-{number}"));
    for text in ["alpha", "beta", "gamma", "typed as it broke", "typed offline"]
        .map(String::from)
        .into_iter()
        .chain(missed)
    {
        assert_eq!(screen.matches(&text).count(), 1, "{text} in\n{screen}");
    }
}

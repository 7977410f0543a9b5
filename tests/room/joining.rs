//! Coming into a room on this machine, by link and by code, and coming back.

use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use room::core::access::Digest;
use room::core::api::{Approval, Invited, NewEntry, NewInvitation, Recognition};
use room::core::approval::ApprovalKind;
use room::web::{Certificate, Server};
use room_tui::{Client, ClientError};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};

use crate::binary::Project;
use crate::cli::{project, run};
use crate::inside::{Inside, patiently};

/// `room join` that is waiting at the door.
pub struct Knocker {
    child: Child,
    said: BufReader<tokio::process::ChildStderr>,
    pub words: String,
}

impl Knocker {
    pub async fn start(mut join: Command) -> Self {
        let mut child = join.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut said, mut text) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !text.contains("Waiting") {
            assert_ne!(patiently(said.read_line(&mut text)).await.unwrap(), 0, "{text}");
        }
        Self { child, said, words: text.lines().nth(2).unwrap().trim().into() }
    }

    pub async fn outcome(mut self) -> (i32, String) {
        let (output, mut text) = (patiently(self.child.wait_with_output()).await.unwrap(), String::new());
        self.said.read_to_string(&mut text).await.unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap() + &text)
    }
}

async fn invite(room: &Inside) -> Invited {
    room.client().invite(&NewInvitation::default()).await.unwrap()
}

async fn the_knock(room: &Inside) -> Approval {
    let [knock] = &room.client().approvals().await.unwrap()[..] else { panic!("one knock is pending") };
    assert_eq!(knock.kind, ApprovalKind::Knock);
    knock.clone()
}

async fn who(project: &Project) -> String {
    run(project, &["send", "/id"]).await.1
}

/// Serves the room once more, with a certificate of its own. Gives the address with its pin.
async fn over_tls(room: &Inside) -> String {
    let made = rcgen::generate_simple_self_signed(["room".into()]).unwrap();
    let certificate =
        Certificate::from_pem(made.cert.pem().as_bytes(), made.signing_key.serialize_pem().as_bytes())
            .unwrap();
    let pin = certificate.pin();
    let server = Server::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap().with_tls(certificate);
    let address = format!("https://{}#{pin}", server.site().address());
    tokio::spawn(server.serve(room.room.clone()));
    address
}

async fn post(room: &Inside, route: &str, body: Value) -> (u16, Value) {
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let answer = http.post(format!("{}/api/v1/{route}", room.url)).json(&body).send().await.unwrap();
    (answer.status().as_u16(), answer.json().await.unwrap())
}

#[tokio::test]
async fn a_link_admits_at_once_and_its_holder_comes_back_as_themselves() {
    let (host, _folder) = project("name = 'Shop'");
    let room = host.serve().await;
    let invited: Invited = serde_json::from_str(&run(&host, &["invite", "--json"]).await.1).unwrap();
    let ((mut ana, home), (other, _other)) = (project(""), project(""));
    ana.environment.insert("USER".into(), "Ana.Lima".into());

    let welcome = (0, "You are in Shop as ana-lima (member).\n".to_owned());
    assert_eq!(run(&ana, &["join", &invited.url]).await, welcome);
    assert!(who(&ana).await.contains("`ana-lima` (member)"));
    for file in std::fs::read_dir(home.path().join(".local/state/room")).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    let (status, said) = run(&other, &["join", &invited.url, "--name", "ANA-LIMA"]).await;
    assert!(status == 1 && said.contains("is taken") && said.contains("--name NAME"), "{said}");
    assert!(run(&ana, &["invite"]).await.1.contains("may not invite people"));

    assert!(run(&host, &["invite", "--list"]).await.1.contains("let in ana-lima"));
    assert_eq!(run(&host, &["invite", "--revoke", "1"]).await.0, 0);
    assert!(run(&other, &["join", &invited.url, "--name", "eve"]).await.1.contains("revoked"));
    assert!(
        run(&ana, &["join", &invited.url]).await.1.starts_with(&format!("{}You were in already", welcome.1))
    );
    assert_eq!(run(&ana, &["join"]).await, welcome);

    // The room comes back at another address.
    drop(room);
    let room = host.serve().await;
    let address = room.client.address().origin();
    assert_eq!(run(&ana, &["join", "--server", &address]).await, welcome);
    assert!(run(&other, &["join", "--server", &address]).await.1.contains("does not know you"));

    // Her token is ended, and she comes back from another folder.
    assert_eq!(run(&ana, &["open", "--for", "owner"]).await.0, 1);
    run(&host, &["send", "/revoke ana-lima"]).await;
    assert!(who(&ana).await.contains("does not know you"));
    let link: Value =
        serde_json::from_str(&run(&host, &["open", "--for", "ana-lima", "--json"]).await.1).unwrap();
    assert_eq!(run(&below(&ana, "elsewhere"), &["join", link["url"].as_str().unwrap()]).await, welcome);
    assert!(who(&ana).await.contains("`ana-lima` (member)"));
}

/// The same user in a new folder.
fn below(project: &Project, name: &str) -> Project {
    std::fs::create_dir(project.folder.join(name)).unwrap();
    Project { folder: project.folder.join(name), environment: project.environment.clone() }
}

#[tokio::test]
async fn commands_go_to_the_room_of_the_nearest_folder() {
    let (room, (me, _home)) = (Inside::empty().await, project(""));
    let (own, link) = (below(&me, "own"), invite(&room).await.url);
    let shop = below(&own, "shop");
    assert_eq!(run(&shop, &["join", &link, "--name", "ana"]).await.0, 0);
    assert!(who(&own).await.contains("`ana`"), "the only room");
    run(&own, &["init"]).await;
    assert_eq!(run(&own, &["send", "private"]).await.0, 1);
    let running = own.serve().await;
    assert!(who(&own).await.contains("`owner`") && who(&shop).await.contains("`ana`"));
    drop(running);
    assert_eq!(run(&own, &["send", "private"]).await.0, 1);
}

#[tokio::test]
async fn a_kept_token_does_not_go_to_whatever_has_the_rooms_port_now() {
    let ((host, _folder), (ana, _home)) = (project(""), project(""));
    let mut room = host.serve().await;
    let link = room.client.invite(&NewInvitation::default()).await.unwrap().url;
    assert_eq!(run(&ana, &["join", &link, "--name", "ana"]).await.0, 0);
    room.child.kill().await.unwrap();

    let squatter = TcpListener::bind(&room.client.address().origin()["http://".len()..]).await.unwrap();
    let hear = async {
        let (mut request, (mut socket, _)) = (vec![0; 4096], squatter.accept().await.unwrap());
        assert_ne!(socket.read(&mut request).await.unwrap(), 0);
        let answer = "HTTP/1.1 200 OK\r\ncontent-length: 14\r\n\r\n{\"answer\":\"a\"}";
        socket.write_all(answer.as_bytes()).await.unwrap();
        (String::from_utf8(request).unwrap(), socket)
    };
    let ((status, said), (request, _socket)) = tokio::join!(run(&ana, &["send", "hello"]), hear);
    assert!(status == 1 && said.contains("does not know you"), "{said}");
    assert!(request.starts_with("POST /api/v1/returns") && !request.contains("Bearer"), "{request}");
}

#[tokio::test]
async fn a_code_knocks_and_both_sides_see_the_same_words() {
    let (room, (guest, _home)) = (Inside::empty().await, project(""));
    let (code, address) = (invite(&room).await.invitation.code.to_lowercase(), over_tls(&room).await);
    let (server, _) = address.split_once('#').unwrap();
    let join = || guest.room(&["join", &code, "--server", server, "--name", "bo"]);

    let first = Knocker::start(join()).await;
    let (words, knock) = (first.words.clone(), the_knock(&room).await);
    assert!(words.split(' ').count() == 3 && knock.text.contains(&format!("`{words}`")), "{}", knock.text);
    assert_eq!(run(&guest, &["send", "hello"]).await.0, 1);
    room.say(&format!("/reject {}", knock.id)).await;
    assert_eq!(first.outcome().await, (1, "error: The host did not let you in.\n".into()));

    // They give up, and the host admits them later.
    drop(Knocker::start(join()).await);
    room.say(&format!("/approve {}", the_knock(&room).await.id)).await;
    assert!(run(&guest, &["join"]).await.1.ends_with(" as bo (member).\n"));
    assert!(who(&guest).await.contains("`bo`"));
}

#[tokio::test]
async fn what_was_worked_out_for_another_certificate_is_of_no_use() {
    let room = Inside::empty().await;
    let code = invite(&room).await.invitation.code;
    let knock =
        json!({ "code": code, "name": "bo", "identity": "another's pin", "commitment": Digest::of("1") });
    assert_eq!(post(&room, "knocks", knock).await.0, 403);
    for (identity, is_known) in [("another's pin", false), (&room.url, true)] {
        let Recognition { question, .. } = Recognition::new(&Digest::of(&room.token), identity);
        let (_, known) =
            post(&room, "returns", json!({ "identity": identity, "questions": [question] })).await;
        assert_eq!(known["answer"].is_string(), is_known);
    }

    // Only the number that was promised makes words, and only once.
    let knock = json!({ "code": code, "name": "bo", "identity": room.url, "commitment": Digest::of("1") });
    assert_eq!(post(&room, "knocks", knock).await.0, 200);
    for (nonce, status) in [("2", 401), ("1", 200), ("1", 401)] {
        assert_eq!(post(&room, "knocks/words", json!({ "nonce": nonce })).await.0, status);
    }
}

#[tokio::test]
async fn a_wrong_certificate_gets_nothing() {
    let room = Inside::empty().await;
    let (right, other) = (over_tls(&room).await, over_tls(&room).await);
    let ((origin, _), (_, other_pin)) = (right.split_once('#').unwrap(), other.split_once('#').unwrap());
    let secret = invite(&room).await.url.rsplit('/').next().unwrap().to_owned();
    let entry = NewEntry { secret, name: Some("bo".into()) };
    for address in [format!("{origin}#{other_pin}"), origin.into()] {
        let refusal = Client::new(&address, "").unwrap().enter(&entry).await;
        assert_eq!(refusal, Err(ClientError::WrongCertificate(origin.into())));
    }
    Client::new(&right, "").unwrap().enter(&entry).await.unwrap();
}

#[tokio::test]
async fn guessing_a_code_is_cut_off_and_the_link_still_works() {
    let room = Inside::empty().await;
    let invited = invite(&room).await;
    let client = Client::new(&room.url, "").unwrap();
    for _ in 0..10 {
        assert!(matches!(client.clone().begin_knock("AAAA", "eve").await, Err(ClientError::Refused(_))));
    }
    let right = client.begin_knock(&invited.invitation.code, "eve").await;
    assert!(matches!(right, Err(ClientError::Later(said)) if said.contains("Too many wrong codes")));
    let (guest, _home) = project("");
    assert_eq!(run(&guest, &["join", &invited.url, "--name", "bo"]).await.0, 0);
}

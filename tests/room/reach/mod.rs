//! Reaching a room from elsewhere: TLS, proxies, tunnels and the local network.

mod authority;
mod certificates;
mod network;
mod server;
mod tunnels;

use std::process::Stdio;

use reqwest::redirect::Policy;

use crate::binary::{Project, Serving};
use crate::cli::outcome;

const ECHO: &str = r#"
[agents.echo]
engine = "command"
command = ["/bin/echo", "Loud and clear."]
"#;

fn arguments<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&["serve", "--port", "0"], options].concat()
}

/// Its standard error can be read.
async fn serve(project: &Project, options: &[&str]) -> Serving {
    project.serve_by(project.room(&arguments(options)).stderr(Stdio::piped())).await
}

/// Why the room does not start.
async fn refusal(project: &Project, options: &[&str]) -> String {
    let (status, said) = outcome(&mut project.room(&arguments(options))).await;
    assert_ne!(status, 0, "{said}");
    said
}

/// A post and its answer, which comes over a WebSocket, from a client that trusts `authority.pem`.
async fn assert_talks(project: &Project, address: &str) {
    let token = std::fs::read_to_string(project.folder.join(".room/token")).unwrap();
    let mut send = project.room(&["send", "--wait", "@echo hello"]);
    send.env("ROOM_URL", address).env("ROOM_TOKEN", token).env("SSL_CERT_FILE", "authority.pem");
    let (status, said) = outcome(&mut send).await;
    assert!(status == 0 && said.contains("Loud and clear."), "{said}");
}

/// It clicks through warnings, and follows no redirect.
fn browser() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().redirect(Policy::none());
    builder.danger_accept_invalid_certs(true).build().unwrap()
}

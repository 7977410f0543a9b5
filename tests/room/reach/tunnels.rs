//! `--tunnel`, against stand-ins that print what the real programs are known to print.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use room_testkit::wait_until_gone;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::authority::Issued;
use super::{ECHO, assert_talks, refusal, serve};
use crate::binary::Project;
use crate::cli::{project, run};
use crate::inside::patiently;

const NGROK: &str = r#"/bin/cat <<'END'
{"err":"<nil>","lvl":"info","msg":"open config file","path":"/home/ana/.config/ngrok/ngrok.yml"}
{"addr":"127.0.0.1:4040","lvl":"info","msg":"starting web service","obj":"web"}
{"err":"failed to dial ngrok server: i/o timeout","lvl":"eror","msg":"failed to reconnect session"}
{"addr":"http://127.0.0.1:4600","lvl":"info","msg":"started tunnel","name":"command_line","obj":"tunnels","url":"ADDRESS"}
END
"#;

const CLOUDFLARED: &str = r#"/bin/cat >&2 <<'END'
2027-01-04T10:00:00Z INF Thank you for trying Cloudflare Tunnel. See https://www.cloudflare.com/website-terms/
2027-01-04T10:00:00Z INF Requesting new quick Tunnel on trycloudflare.com...
2027-01-04T10:00:03Z INF +--------------------------------------------------------------------------------------------+
2027-01-04T10:00:03Z INF |  Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):  |
2027-01-04T10:00:03Z INF |  ADDRESS                                                                                   |
2027-01-04T10:00:03Z INF +--------------------------------------------------------------------------------------------+
2027-01-04T10:00:03Z INF Settings: map[ha-connections:1 protocol:quic url:http://127.0.0.1:4600]
2027-01-04T10:00:04Z INF Registered tunnel connection connIndex=0 event=0 location=lis01 protocol=quic
END
"#;

const STAY: &str = "exec /bin/sleep 600";

/// Puts a script on the project's `PATH`. It notes its id, arguments and environment in the project's folder.
fn install(project: &mut Project, name: &str, script: &str) {
    let path = project.folder.join(name);
    let notes = r#"echo $$ > pid; printf '%s\n' "$@" > arguments; /usr/bin/env > environment"#;
    fs::write(&path, format!("#!/bin/sh\n{notes}\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    project.environment.insert("PATH".into(), project.folder.clone().into());
}

/// The provider's end: takes TLS at the address that it gives, and forwards to what the script was asked to expose.
async fn edge(folder: &Path) -> String {
    let issued = Issued::new();
    issued.save_in(folder);
    let chain = vec![CertificateDer::from_pem_slice(issued.certificate.as_bytes()).unwrap()];
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config =
        config.with_single_cert(chain, PrivateKeyDer::from_pem_slice(issued.key.as_bytes()).unwrap());
    let (tls, arguments) = (TlsAcceptor::from(Arc::new(config.unwrap())), folder.join("arguments"));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("https://localhost:{}", listener.local_addr().unwrap().port());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (tls, arguments) = (tls.clone(), fs::read_to_string(&arguments).unwrap());
            tokio::spawn(async move {
                let target = arguments.lines().find_map(|it| it.strip_prefix("http://")).unwrap();
                let (mut outer, mut inner) = (tls.accept(socket).await?, TcpStream::connect(target).await?);
                tokio::io::copy_bidirectional(&mut outer, &mut inner).await
            });
        }
    });
    address
}

#[tokio::test]
async fn a_client_comes_through_the_tunnel_which_gets_no_secret_and_dies_with_the_room() {
    for (name, log, argument) in
        [("ngrok", NGROK, "--inspect=false"), ("cloudflared", CLOUDFLARED, "--config")]
    {
        let (mut project, _folder) = project(ECHO);
        let address = edge(&project.folder).await;
        // More than a pipe holds, so that it only gets to the end if its output is drained.
        let chatter = "/usr/bin/head -c 300000 /dev/zero; /usr/bin/head -c 300000 /dev/zero >&2; : > drained";
        install(&mut project, name, &format!("{}{chatter}\n{STAY}", log.replace("ADDRESS", &address)));
        fs::write(project.folder.join(".env"), "NGROK_AUTHTOKEN=for-ngrok\nROOM_OWNER_PASSWORD=secret\n")
            .unwrap();
        project.environment.insert("OPENAI_API_KEY".into(), "secret".into());

        let mut room = serve(&project, &["--tunnel", name]).await;
        assert!(room.banner.contains(&format!("at {address}, through {name}.")), "{}", room.banner);
        let (_, links) = run(&project, &["open"]).await;
        assert!(
            links.starts_with(&format!("{address}/login?")) && links.contains("open http://127."),
            "{links}"
        );
        assert_talks(&project, &address).await;

        let read = |name| fs::read_to_string(project.folder.join(name)).ok();
        room_testkit::wait_until("the log to be drained", || read("drained")).await;
        assert!(read("arguments").unwrap().contains(argument));
        let environment = read("environment").unwrap();
        assert!(environment.contains("HOME=") && !environment.contains("secret"), "{environment}");
        assert_eq!(environment.contains("NGROK_AUTHTOKEN=for-ngrok"), name == "ngrok");
        room.child.kill().await.unwrap();
        wait_until_gone(read("pid").unwrap().trim().parse().unwrap()).await;
    }
}

#[tokio::test]
async fn a_tunnel_that_does_not_come_up_says_why() {
    let (mut project, _folder) = project(ECHO);
    let mut said = refusal(&project, &["--tunnel", "ngrok"]).await;
    let ngrok_error = |error: &str| {
        format!(r#"printf '%s\n' '{{"err":"{error}\r\n","lvl":"eror","msg":"session closing"}}'"#)
    };
    let no_token =
        r"authentication failed: Usage of ngrok requires a verified account and authtoken.\n\nERR_NGROK_4018";
    let bad_token = r"The authtoken you specified does not look like a proper ngrok authtoken.\nYour authtoken: secret\r\n\r\nERR_NGROK_105";
    let too_many = r"Your account is limited to 1 simultaneous ngrok agent sessions.\r\n\r\nERR_NGROK_108";
    let no_dns =
        r#"failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no such host"#;
    let never_connects = CLOUDFLARED
        .replace("ADDRESS", "https://four-words-in-line.trycloudflare.com")
        .replace("INF Registered tunnel connection", "ERR Failed to dial a quic connection");
    for (name, script) in [
        ("ngrok", format!("{}\n{STAY}", ngrok_error(no_token))),
        ("ngrok", ngrok_error(bad_token)),
        ("ngrok", format!("{}\necho 'ERROR:  ERR_NGROK_108' >&2", ngrok_error(too_many))),
        ("ngrok", "printf 'ERROR:  unknown flag: \\033[2J\\nERROR:\\n' >&2".into()),
        ("cloudflared", format!("echo '{no_dns}' >&2")),
        ("cloudflared", never_connects),
    ] {
        install(&mut project, name, &script);
        said += &refusal(&project, &["--tunnel", name]).await;
    }
    insta::assert_snapshot!(said);
}

#[tokio::test]
async fn the_host_is_told_when_the_tunnel_ends_and_the_room_goes_on() {
    let (mut project, _folder) = project(ECHO);
    let log = CLOUDFLARED.replace("ADDRESS", "https://four-words-in-line.trycloudflare.com");
    install(&mut project, "cloudflared", &format!("{log}echo '2027-01-04T11:00:00Z ERR Lost the edge' >&2"));
    let mut room = serve(&project, &["--tunnel", "cloudflared"]).await;
    let mut news = BufReader::new(room.child.stderr.take().unwrap()).lines();
    let news = patiently(news.next_line()).await.unwrap().unwrap();
    assert!(news.starts_with("cloudflared has ended") && news.contains("Lost the edge"), "{news}");
    assert_talks(&project, &room.client.address().origin()).await;
}

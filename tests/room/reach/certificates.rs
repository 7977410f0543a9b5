//! The owner's own certificate.

use std::fs;

use room::web::{Certificate, CertificateError, Flaw};

use super::authority::Issued;
use super::{ECHO, assert_talks, refusal, serve};
use crate::cli::{outcome, project};

fn pin(chain: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Result<String, CertificateError> {
    Certificate::from_pem(chain.as_ref(), key.as_ref()).map(|it| it.pin())
}

#[test]
fn files_are_read_as_people_save_them() {
    let Issued { authority, certificate, key } = Issued::new();
    let expected = Ok(pin(&certificate, &key).unwrap());
    let all = format!("{certificate}{authority}{key}");
    for file in [
        all.replace('\n', "\r\n"),
        format!("\u{FEFF}{key}\u{FEFF}{certificate}"),
        format!("{authority}{certificate}{key}"),
        format!("Bag Attributes\n  friendlyName: caf\u{e9}\n{all}"),
        format!("{}{}", certificate.trim(), key.trim()),
        all.replace('\n', " \n  "),
    ] {
        assert_eq!(pin(&file, &file), expected, "{file}");
    }

    let utf16: Vec<u8> = format!("\u{FEFF}{certificate}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(pin(utf16, &key), Err(CertificateError::Chain(Flaw::Utf16)));
    assert_eq!(pin(&certificate[..200], &key), Err(CertificateError::Chain(Flaw::Damaged)));
    assert_eq!(pin(&key, &certificate), Err(CertificateError::Chain(Flaw::Missing)));
    assert_eq!(pin(&certificate, &certificate), Err(CertificateError::Key(Flaw::Missing)));
    assert_eq!(pin(&certificate, Issued::new().key), Err(CertificateError::Mismatched));
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn what_openssl_writes_is_read_or_explained() {
    let folder = tempfile::tempdir().unwrap();
    let openssl = async |line: &str| {
        let mut command = tokio::process::Command::new("openssl");
        let (status, said) =
            outcome(command.args(line.split(' ')).args(["-out", "out"]).current_dir(&folder)).await;
        assert_eq!(status, 0, "{line}: {said}");
        fs::read(folder.path().join("out")).unwrap()
    };
    for (generate, label) in [
        ("genrsa -traditional", "BEGIN RSA PRIVATE"),
        ("ecparam -genkey -name prime256v1", "BEGIN EC PRIVATE"),
        ("genpkey -algorithm ed25519", "BEGIN PRIVATE"),
        ("genpkey -algorithm rsa", "BEGIN PRIVATE"),
    ] {
        let key = openssl(generate).await;
        assert!(String::from_utf8_lossy(&key).contains(label));
        fs::write(folder.path().join("key"), &key).unwrap();
        assert!(pin(openssl("req -x509 -key key -subj /CN=room").await, &key).is_ok(), "{generate}");
    }
    let certificate = openssl("req -x509 -key key -subj /CN=room").await;
    for (line, error) in [
        ("pkey -in key -aes256 -passout pass:secret", CertificateError::Encrypted),
        ("pkey -in key -aes256 -passout pass:secret -traditional", CertificateError::Encrypted),
        ("pkey -in key -outform der", CertificateError::Key(Flaw::Binary)),
        ("genpkey -algorithm rsa -pkeyopt rsa_keygen_bits:1024", CertificateError::Unsupported),
    ] {
        assert_eq!(pin(&certificate, openssl(line).await), Err(error), "{line}");
    }
    let der = openssl("req -x509 -key key -subj /CN=room -outform der").await;
    assert_eq!(pin(der, openssl("pkey -in key").await), Err(CertificateError::Chain(Flaw::Binary)));
}

#[tokio::test]
async fn the_program_serves_the_owners_certificate_or_names_the_file_at_fault() {
    let (project, _folder) = project(ECHO);
    Issued::new().save_in(&project.folder);
    fs::write(project.folder.join("other.pem"), Issued::new().key).unwrap();
    for (options, cause) in [
        ("--cert cert.pem --key other.pem --url https://localhost", "other.pem: the key does not belong"),
        ("--cert cert.pem --url https://localhost", "cert.pem: the key is not in this file"),
        ("--cert crt.pem --key key.pem --url https://localhost", "crt.pem: No such file"),
        ("--cert cert.pem --key key.pem --url https://room.test", "not issued for room.test"),
        ("--cert cert.pem --key key.pem", "--url"),
        ("--url http://room.test", "write https://NAME"),
        ("--url https://room.test/team", "write https://NAME"),
        ("--url https://room.test --tunnel ngrok", "cannot be used with"),
    ] {
        let said = refusal(&project, &options.split(' ').collect::<Vec<_>>()).await;
        assert!(said.contains(cause), "{said}");
    }

    let room =
        serve(&project, &["--cert", "cert.pem", "--key", "key.pem", "--url", "https://LocalHost:443/"]).await;
    assert!(room.banner.contains("reach the room at https://localhost, if a proxy"), "{}", room.banner);
    let link = room.client.link().await.unwrap().url;
    assert!(link.starts_with("https://localhost/login?") && !link.contains('#'), "{link}");
    assert_talks(&project, &room.client.address().origin().replace("http://127.0.0.1", "https://localhost"))
        .await;
}

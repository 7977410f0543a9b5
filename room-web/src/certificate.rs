//! What a server shows in a TLS handshake.

use std::sync::Arc;

use room_core::api::pin_of;
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::TlsAcceptor;

use crate::PublicUrl;

/// A chain of certificates, with the key of the first.
#[derive(Debug, Clone)]
pub struct Certificate {
    certified: Arc<CertifiedKey>,
    pub(crate) is_pinned: bool,
}

/// Each completes a sentence that begins with the name of a file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CertificateError {
    #[error("the certificate {0}")]
    Chain(Flaw),
    #[error("the key {0}")]
    Key(Flaw),
    #[error("the key is encrypted. Save a copy with no passphrase: `openssl pkey -in FILE -out key.pem`.")]
    Encrypted,
    #[error("the key is of a kind that Room cannot use. Use RSA of 2048 to 8192 bits, ECDSA or Ed25519.")]
    Unsupported,
    #[error("the key does not belong to the certificate. Give the key that the certificate was issued for.")]
    Mismatched,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error(
        "is not in this file. Check `--cert` and `--key`: each names a PEM file, with a `-----BEGIN` line."
    )]
    Missing,
    #[error(
        "is binary (DER or PKCS#12), not PEM. Convert it with `openssl x509`, `openssl pkey` or `openssl pkcs12`."
    )]
    Binary,
    #[error("is saved as UTF-16. Save it again as UTF-8.")]
    Utf16,
    #[error("is damaged or cut short. Copy it again, from its BEGIN line to its END line.")]
    Damaged,
}

impl Certificate {
    /// Both may be the text of one file. The key is PKCS#8, PKCS#1 or SEC1, and not encrypted.
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, CertificateError> {
        if key.windows(b"ENCRYPTED".len()).any(|word| word == b"ENCRYPTED") {
            return Err(CertificateError::Encrypted);
        }
        let mut chain: Vec<CertificateDer> = sections(chain).map_err(CertificateError::Chain)?;
        let key: PrivateKeyDer = sections(key).map_err(CertificateError::Key)?.remove(0);
        let key = aws_lc_rs::sign::any_supported_type(&key).map_err(|_| CertificateError::Unsupported)?;

        // Some authorities list the root first.
        let verdicts = chain.iter().map(|one| CertifiedKey::new(vec![one.clone()], key.clone()).keys_match());
        let verdicts: Vec<_> = verdicts.collect();
        let Some(leaf) = verdicts.iter().position(Result::is_ok) else {
            return Err(match verdicts[0] {
                Err(rustls::Error::InconsistentKeys(_)) => CertificateError::Mismatched,
                _ => CertificateError::Chain(Flaw::Damaged),
            });
        };
        chain[..=leaf].reverse();
        Ok(Self { certified: Arc::new(CertifiedKey::new(chain, key)), is_pinned: false })
    }

    /// For a certificate that no authority vouches for: links carry its pin.
    pub fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    pub fn pin(&self) -> String {
        pin_of(&self.certified.cert[0])
    }

    /// Whether it was issued for that address's host.
    pub fn covers(&self, url: &PublicUrl) -> bool {
        let name = ServerName::try_from(url.host().trim_matches(['[', ']'])).ok();
        let leaf = ParsedCertificate::try_from(&self.certified.cert[0]).ok();
        leaf.zip(name).is_some_and(|(leaf, name)| rustls::client::verify_server_name(&leaf, &name).is_ok())
    }

    pub(crate) fn acceptor(&self) -> TlsAcceptor {
        let mut config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .expect("the provider has them")
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(self.certified.clone())));
        config.alpn_protocols = vec![b"http/1.1".into()];
        Arc::new(config).into()
    }
}

/// The sections of one kind: at least one.
fn sections<T: PemObject>(file: &[u8]) -> Result<Vec<T>, Flaw> {
    // The parser wants each marker alone on its line. Joined files have a byte order mark in the middle.
    let text = String::from_utf8_lossy(file).replace('\u{FEFF}', "").replace("----------", "-----\n-----");
    let lines: String = text.split(['\r', '\n']).flat_map(|line| [line.trim(), "\n"]).collect();
    let found: Result<Vec<T>, pem::Error> = T::pem_slice_iter(lines.as_bytes()).collect();
    match (found.map_err(|_| Flaw::Damaged)?, file) {
        (found, _) if !found.is_empty() => Ok(found),
        (_, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'-', 0, ..]) => Err(Flaw::Utf16),
        (_, [0x30, ..]) if str::from_utf8(file).is_err() => Err(Flaw::Binary),
        _ => Err(Flaw::Missing),
    }
}

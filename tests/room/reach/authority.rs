//! A certificate authority that only a test trusts.

use std::fs;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// All in PEM.
pub struct Issued {
    pub authority: String,
    pub certificate: String,
    pub key: String,
}

impl Issued {
    /// For `localhost`, by a new authority.
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &authority);
        Self { authority: authority.pem(), certificate: certificate.unwrap().pem(), key: key.serialize_pem() }
    }

    pub fn save_in(&self, folder: &Path) {
        for (name, text) in [("authority", &self.authority), ("cert", &self.certificate), ("key", &self.key)]
        {
            fs::write(folder.join(format!("{name}.pem")), text).unwrap();
        }
    }
}

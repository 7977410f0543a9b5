//! The room's certificate: the owner's own, or one that is generated once.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};
use room_web::{Certificate, CertificateError, PublicUrl};
use tempfile::NamedTempFile;

use crate::Error;
use crate::folder::{Folder, problem};

/// With its key, so that one is never there without the other.
const GENERATED: &str = "certificate.pem";
const MAX_BYTES: u64 = 1 << 20;

/// The owner's own. The two may be one file.
pub(crate) struct Files {
    pub chain: PathBuf,
    pub key: PathBuf,
}

impl Files {
    pub fn read(&self, url: Option<&PublicUrl>) -> Result<Certificate, Error> {
        let read = |path: &Path| {
            let mut bytes = Vec::new();
            let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
            read.map(|_| bytes)
                .map_err(|error| problem(path, format!("{error}. Check `--cert` and `--key`.")))
        };
        let certificate =
            Certificate::from_pem(&read(&self.chain)?, &read(&self.key)?).map_err(|error| match error {
                CertificateError::Chain(_) => problem(&self.chain, error),
                _ => problem(&self.key, error),
            })?;
        match url.filter(|url| !certificate.covers(url)) {
            Some(url) => Err(problem(
                &self.chain,
                format!(
                    "the certificate was not issued for {}. Give `--url` a name that it has.",
                    url.host()
                ),
            )),
            None => Ok(certificate),
        }
    }
}

/// Members have its pin, so one that cannot be read is never replaced unasked.
pub(super) fn generated(folder: &Folder) -> Result<Certificate, Error> {
    let path = folder.data(GENERATED);
    if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        folder.prepare()?;
        generate(&path).map_err(|error| problem(&path, error))?;
    }
    let remedy = "Restore the file from a backup. Or delete it to get a new one: everyone who joined over the \
                  network then needs a new invitation.";
    let pem = fs::read(&path).map_err(|error| problem(&path, format!("{error}. {remedy}")))?;
    let certificate = Certificate::from_pem(&pem, &pem).map(Certificate::pinned);
    certificate.map_err(|_| problem(&path, format!("the room's certificate is damaged. {remedy}")))
}

/// It names neither the room nor the machine, since anyone who connects sees it.
fn generate(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let key = KeyPair::generate()?;
    let mut params = CertificateParams::new(["room.invalid".into()])?;
    params.distinguished_name.push(DnType::CommonName, "Room");
    params.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
    // Only this user can read a temporary file.
    let mut file = NamedTempFile::new_in(path.parent().expect("it is among the room's data"))?;
    write!(file, "{}{}", params.self_signed(&key)?.pem(), key.serialize_pem())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map_err(io::Error::from)?;
    Ok(())
}

//! Invitations, as their owner sees them.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::{ParticipantId, Role};

/// What a room with an open invitation is called in mDNS. The record holds no code and no name.
pub const MDNS_SERVICE: &str = "_room._tcp.local.";

/// How a link names the one certificate to accept: the first 128 bits of the SHA-256 of its DER.
pub fn pin_of(certificate: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(certificate)[..16])
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct NewInvitation {
    /// A member by default.
    pub role: Option<Role>,
    /// A day by default.
    pub minutes: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    pub id: u32,
    /// Four letters to knock with.
    pub code: String,
    pub role: Role,
    pub expires: Timestamp,
    /// Who has come in by it.
    pub admitted: Vec<ParticipantId>,
}

/// A new invitation. The room cannot give its link again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invited {
    #[serde(flatten)]
    pub invitation: Invitation,
    pub url: String,
    /// For `room join CODE --server`.
    pub server: String,
    pub reach: Reach,
}

/// From where a room can be reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Machine,
    /// With its generated certificate, and found by mDNS.
    Network,
    /// At an address with a name: a tunnel's, a proxy's, or that of the owner's certificate.
    Named,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invitations {
    pub invitations: Vec<Invitation>,
}

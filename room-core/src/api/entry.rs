//! How a newcomer gets a token, and how someone who comes back knows their room.
//!
//! An `identity` is what the client's connection has proved: the pin of a certificate, or an origin.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::ApprovalState;
use crate::access::Digest;

/// 256 of them, so that a byte picks one.
const WORDS: &str = include_str!("check_words.txt");

/// By a link.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewEntry {
    /// With a name, an invitation's secret. Without, the code of a sign-in link.
    pub secret: String,
    pub name: Option<String>,
}

/// The knocker is bound to their number before they see the room's, so nobody in between can steer the words.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewKnock {
    pub code: String,
    pub name: String,
    pub identity: String,
    /// Of the knocker's [`Nonce`].
    pub commitment: Digest,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Nonce {
    pub nonce: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KnockState {
    pub state: ApprovalState,
}

/// Three words. They differ on the two sides if someone in between has shown the knocker another certificate.
pub fn check_words(identity: &str, knocker: &Nonce, room: &Nonce) -> String {
    let digest = Sha256::digest(serde_json::json!([identity, knocker.nonce, room.nonce]).to_string());
    let words = digest[..3].iter().filter_map(|byte| WORDS.split_whitespace().nth(usize::from(*byte)));
    words.collect::<Vec<_>>().join(" ")
}

/// Asks a room whether it knows any of a client's tokens, without showing them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Return {
    pub identity: String,
    pub questions: Vec<Digest>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recognized {
    pub answer: Option<Digest>,
}

/// Only a token's holder and its room can work these out, and they hold for one identity, so they cannot be passed on.
pub struct Recognition {
    pub question: Digest,
    pub answer: Digest,
}

impl Recognition {
    pub fn new(token: &Digest, identity: &str) -> Self {
        let digest = |part| Digest::of(&serde_json::json!([part, identity, token]).to_string());
        Self { question: digest("question"), answer: digest("answer") }
    }
}

#[test]
fn each_byte_has_a_word_of_its_own() {
    let words: std::collections::BTreeSet<_> = WORDS.split_whitespace().collect();
    assert_eq!((words.len(), WORDS.split_whitespace().count()), (256, 256));
}

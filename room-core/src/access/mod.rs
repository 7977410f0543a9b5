//! Who is in the room, how they prove it, and what they may see.

mod audience;
mod credential;
mod membership;
mod role;
mod roster;

pub use audience::{Audience, Audiences};
pub(crate) use credential::Credentials;
pub use credential::{Credential, CredentialKind, Digest};
pub use role::Role;
pub use roster::Customer;
pub(crate) use roster::Roster;

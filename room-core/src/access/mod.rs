//! Who is in the room, how they prove it, and what they may see.

mod audience;
mod credential;
mod invitation;
mod membership;
mod name;
mod role;
mod roster;

pub use audience::{Audience, Audiences};
pub(crate) use credential::Credentials;
pub use credential::{Credential, CredentialKind, Digest};
pub(crate) use invitation::Invitations;
pub use invitation::{Invitation, Knock};
pub use role::Role;
pub use roster::Customer;
pub(crate) use roster::Roster;

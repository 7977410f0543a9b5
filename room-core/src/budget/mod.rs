//! What turns spend.

mod usage;

pub use usage::{Usage, Usd};

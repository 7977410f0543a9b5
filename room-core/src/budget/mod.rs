//! What turns spend, and the limits on it.

mod ledger;
mod limit;
mod usage;

pub(crate) use ledger::Ledger;
pub use ledger::{Charge, Standing, Tally};
pub(crate) use limit::Limit;
pub use usage::{Usage, Usd};

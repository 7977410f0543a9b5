//! A project's story: what is being built, by feature.

mod likeness;
mod router;

pub use likeness::{ByLikeness, Odds};
pub use router::{Feature, Route, Router, SURE};

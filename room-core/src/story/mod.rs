//! A project's story: what is being built, by feature.

mod book;
mod likeness;
mod page;
mod router;

pub use book::{Chapter, Entry, FeatureId, Story};
pub use likeness::{ByLikeness, Odds};
pub use page::{PATHS, is_rooms};
pub use router::{Feature, Route, Router, SURE};

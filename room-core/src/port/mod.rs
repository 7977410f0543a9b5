//! What the room needs from the world. Adapters implement these traits.

mod engine;

pub use engine::{Engine, Failure, Progress, Prompt, Reply};

//! What the room needs from the world. Adapters implement these traits.

mod embedder;
mod engine;
mod repository;
mod store;
mod tool;
mod transcriber;

pub use embedder::Embedder;
pub use engine::{Engine, Failure, Image, MAX_IMAGES, Progress, Prompt, Reply, Watch};
pub use repository::{
    Behind, Change, Checked, Checkout, Claim, Commit, Fault, FileChange, HostTree, Logged, MergeRequest,
    Merged, Pack, Received, Repository, Shipment, Shipped, Site, Survey, Synced,
};
pub use store::{Batch, Key, MAX_PAGE_BYTES, Query, Store, StoreError, TopicQuery, Total};
pub use tool::{AnswerBase, Scope, Tool, ToolOutput};
pub use transcriber::Transcriber;

//! The sentence model that `[answers] model` names, in a build that can run one.

#[cfg(feature = "embeddings")]
pub use room_agents::SentenceModel;

#[cfg(not(feature = "embeddings"))]
pub use self::absent::SentenceModel;

#[cfg(not(feature = "embeddings"))]
mod absent {
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use room_agents::VectorCache;

    pub enum SentenceModel {}

    impl SentenceModel {
        pub fn load(_name: &str, _folder: &Path) -> Result<Self, String> {
            Err("this build of Room cannot run a model. In Room's source folder, run \
                `cargo install --locked --path . --features embeddings`. Or remove this line, to search by words."
                .into())
        }

        pub fn cached_in(self: Arc<Self>, _path: PathBuf) -> VectorCache {
            match *self {}
        }
    }
}

/// A sentence model: it gives texts that mean the same vectors that point the same way.
///
/// Every vector has the same dimensions, and a length of 1. The methods may block. An error is a whole sentence.
pub trait Embedder: Send + Sync {
    /// A vector for each text. These are all the texts of one index, so a cache may keep them and drop any other.
    fn documents(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String>;

    /// The vector of what someone asked. It must not be kept, since a customer can have their words erased.
    fn query(&self, text: &str) -> Result<Vec<f32>, String>;
}

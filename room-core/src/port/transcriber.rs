use async_trait::async_trait;

/// Turns a voice note into text.
#[async_trait]
pub trait Transcriber: Send + Sync {
    /// `name` is the file's name as its sender gave it. Dropping the future stops all that it started.
    ///
    /// An error is a few words that end the sentence "The voice note could not be transcribed: ".
    async fn transcribe(&self, name: &str, audio: &[u8]) -> Result<String, String>;
}

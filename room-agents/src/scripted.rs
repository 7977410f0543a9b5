use std::time::Duration;

use async_trait::async_trait;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply};

type Script = dyn Fn(&Prompt) -> Result<Reply, Failure> + Send + Sync;

/// An engine whose replies come from a closure, streamed word by word.
///
/// ```
/// let parrot = room_agents::Scripted::new(|prompt| Ok(format!("You said: {}", prompt.message).into()));
/// ```
pub struct Scripted {
    script: Box<Script>,
    pause: Duration,
}

impl Scripted {
    pub fn new(script: impl Fn(&Prompt) -> Result<Reply, Failure> + Send + Sync + 'static) -> Self {
        Self { script: Box::new(script), pause: Duration::ZERO }
    }

    /// Waits this long after each word.
    pub fn paced(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }
}

#[async_trait]
impl Engine for Scripted {
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure> {
        let reply = (self.script)(prompt)?;
        for word in reply.text.split_inclusive(char::is_whitespace) {
            progress.text(word);
            if !self.pause.is_zero() {
                tokio::time::sleep(self.pause).await;
            }
        }
        Ok(reply)
    }
}

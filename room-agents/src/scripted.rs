use std::time::Duration;

use async_trait::async_trait;
use room_core::port::{Engine, Failure, Progress, Prompt, Reply, Site, Watch};

type Script = dyn Fn(&Prompt) -> Result<Reply, Failure> + Send + Sync;
type CodingScript = dyn Fn(&Prompt, &Site, &mut dyn Watch) -> Result<Reply, Failure> + Send + Sync;

/// An engine whose replies come from a closure, streamed word by word.
///
/// ```
/// let parrot = room_agents::Scripted::new(|prompt| Ok(format!("You said: {}", prompt.message).into()));
/// ```
pub struct Scripted {
    script: Box<Script>,
    coding: Option<Box<CodingScript>>,
    pause: Duration,
}

impl Scripted {
    pub fn new(script: impl Fn(&Prompt) -> Result<Reply, Failure> + Send + Sync + 'static) -> Self {
        Self { script: Box::new(script), coding: None, pause: Duration::ZERO }
    }

    /// Does coding jobs with `script`, in the room's own process and so in no sandbox. Without one, a job gets a
    /// reply and no change.
    pub fn coding(
        self,
        script: impl Fn(&Prompt, &Site, &mut dyn Watch) -> Result<Reply, Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { coding: Some(Box::new(script)), ..self }
    }

    /// Waits this long after each word.
    pub fn paced(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }

    async fn stream(&self, reply: Reply, progress: &mut dyn Progress) -> Reply {
        for word in reply.text.split_inclusive(char::is_whitespace) {
            progress.text(word);
            if !self.pause.is_zero() {
                tokio::time::sleep(self.pause).await;
            }
        }
        reply
    }
}

#[async_trait]
impl Engine for Scripted {
    async fn reply(&self, prompt: &Prompt, progress: &mut dyn Progress) -> Result<Reply, Failure> {
        Ok(self.stream((self.script)(prompt)?, progress).await)
    }

    async fn code(&self, prompt: &Prompt, site: &Site, watch: &mut dyn Watch) -> Result<Reply, Failure> {
        let Some(script) = &self.coding else { return self.reply(prompt, watch).await };
        Ok(self.stream(script(prompt, site, watch)?, watch).await)
    }
}

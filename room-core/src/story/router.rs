//! The port for telling which feature a prompt is about.

use crate::answers::Ranked;

/// From this confidence on, a prompt is given to its feature without asking the story agent.
pub const SURE: f32 = 0.8;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Feature {
    pub title: String,
    pub description: String,
    /// Prompts that belong to it, oldest first.
    pub examples: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The likely feature's position among those given, or `None` for a new one.
    pub feature: Option<usize>,
    /// The chance that `feature` is right, from 0 to 1.
    pub confidence: f32,
    /// Nearest first: as many as were asked for, or all.
    pub nearest: Vec<Ranked>,
}

impl Route {
    /// The feature, if no second opinion is needed. "New" always needs one, since it may also be off-topic.
    pub fn sure_feature(&self) -> Option<usize> {
        self.feature.filter(|_| self.confidence >= SURE)
    }
}

/// Never rejects a prompt: one that fits no feature is new. It may block while a model runs.
pub trait Router: Send + Sync {
    fn route(&self, features: &[Feature], prompt: &str, nearest: usize) -> Route;
}

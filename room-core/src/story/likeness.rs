//! The default router, on the answer base's index.

use std::sync::Arc;

use super::book::PROMPTS_KEPT;
use super::{Feature, Route, Router};
use crate::answers::{Document, Index, Ranked};
use crate::port::Embedder;

/// Fitted by room-agents' `evaluate` example, on CLINC150 (Larson et al., 2019; CC BY 3.0). The second is the mean of
/// the fits for the English and the multilingual MiniLM.
const BY_WORDS: Odds = Odds { even: 0.31, power: 3.5 };
const BY_MEANING: Odds = Odds { even: 0.48, power: 6.0 };

/// Routes a prompt to the feature that it is most like: in words, and with an embedder also in meaning.
///
/// It indexes the features anew for each prompt, so its embedder should keep their vectors.
#[derive(Clone, Default)]
pub struct ByLikeness(pub Option<Arc<dyn Embedder>>);

/// How an index's scores become chances: each feature has odds against "new" that grow with its score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Odds {
    /// The score at which a feature is as likely as a new one.
    pub even: f32,
    /// How fast the odds grow with the score. An exponential, as in a softmax, is too sure of high scores.
    pub power: f32,
}

impl Odds {
    /// The chance of the feature with this `id`, or of a new one.
    pub fn chance(self, id: Option<usize>, features: &[Ranked]) -> f32 {
        let odds = |one: &Ranked| (one.score / self.even).powf(self.power);
        let own = id.map_or(1.0, |id| features.iter().find(|one| one.id == id).map_or(0.0, odds));
        own / (1.0 + features.iter().map(odds).sum::<f32>())
    }
}

impl Router for ByLikeness {
    fn route(&self, features: &[Feature], prompt: &str, nearest: usize) -> Route {
        let documents = features.iter().map(|Feature { title, examples, description }| {
            Document::new(title, &examples[examples.len().saturating_sub(PROMPTS_KEPT)..], description)
        });
        let documents: Vec<_> = documents.collect();
        // A model that fails must not stop a job, and words alone still give a route.
        let index = self.0.clone().and_then(|model| Index::with_embedder(&documents, model).ok());
        let (odds, mut ranked) = match index.and_then(|index| index.search_by_meaning(prompt, features.len()))
        {
            Some(ranked) => (BY_MEANING, ranked),
            None => (BY_WORDS, Index::new(&documents).search(prompt, features.len())),
        };

        let best = ranked.first().filter(|best| best.score > odds.even).map(|best| best.id);
        let confidence = odds.chance(best, &ranked);
        let unlike = (0..features.len()).filter(|&id| ranked.iter().all(|one| one.id != id));
        let unlike: Vec<_> = unlike
            .take(nearest.saturating_sub(ranked.len()))
            .map(|id| Ranked { id, score: 0.0, matches: false })
            .collect();
        ranked.extend(unlike);
        ranked.truncate(nearest);
        Route { feature: best, confidence, nearest: ranked }
    }
}

//! How much a message's words have in common with each topic's.

use super::reading::Reading;
use super::thread::Thread;

/// Sums over the shared words. A word counts for less the more topics have it, which also mutes a canned reply.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    /// Telling words that people said, that only agents did, and that are only akin to one.
    pub said: f32,
    pub answered: f32,
    pub akin: f32,
    pub general: f32,
    /// Telling words of the topic's first message, of its latest exchange, and of several messages.
    pub founding: f32,
    pub fresh: f32,
    pub repeated: f32,
    /// Words that the topic lacks, but of a field that is central to it, or that people or agents only touched.
    pub central: f32,
    pub related: f32,
    pub related_by_agent: f32,
}

impl Overlap {
    /// One for each thread, and how many telling words none of them has.
    pub fn with_each(reading: &Reading, threads: &[Thread]) -> (Vec<Self>, f32) {
        let (mut overlaps, mut unseen) = (vec![Self::default(); threads.len()], 0.);
        let mut found = Vec::with_capacity(threads.len());
        for term in &reading.terms {
            found.clear();
            found.extend(threads.iter().map(|thread| thread.profile.find(term.key)));
            let holders = found.iter().flatten().map(|(entry, _)| if entry.said > 0 { 1. } else { 0.5 });
            let holders: f32 = holders.sum();
            unseen += f32::from(term.is_telling && holders == 0.);
            let weight = holders.max(1.).powf(-0.7);
            for ((overlap, thread), found) in overlaps.iter_mut().zip(threads).zip(&found) {
                match found {
                    None if term.fields.meets(thread.profile.central) => overlap.central += 1.,
                    None if term.fields.meets(thread.profile.said) => overlap.related += 1.,
                    None if term.fields.meets(thread.profile.answered) => overlap.related_by_agent += 1.,
                    None => {}
                    Some((_, is_same)) if !term.is_telling => overlap.general += weight * f32::from(*is_same),
                    Some((_, false)) => overlap.akin += weight,
                    Some((entry, true)) => {
                        *(if entry.said > 0 { &mut overlap.said } else { &mut overlap.answered }) += weight;
                        overlap.founding += weight * f32::from(entry.is_founding);
                        overlap.fresh += weight * f32::from(entry.age == 0);
                        overlap.repeated += weight * f32::from(entry.said.saturating_add(entry.answered) > 1);
                    }
                }
            }
        }
        (overlaps, unseen)
    }

    pub fn total(&self) -> f32 {
        self.said + 0.6 * (self.answered + self.akin) + 0.15 * self.general
    }

    pub fn kinship(&self) -> f32 {
        self.central + 0.5 * self.related + 0.25 * self.related_by_agent
    }
}

//! The measures of Kummerfeld et al., "A Large-Scale Corpus for Conversation Disentanglement", 2019.

use std::collections::BTreeMap;
use std::fmt;

use room_core::topic::TopicId;

/// For each true topic, how many of its messages went to each found one.
type Table = BTreeMap<u64, BTreeMap<TopicId, i64>>;

#[derive(Default)]
pub struct Score {
    messages: usize,
    /// Messages kept by the best one-to-one pairing of true and found topics.
    paired: i64,
    /// Topics of two or more messages: those that match exactly, and the true and found ones together.
    exact: usize,
    topics: usize,
    logs: usize,
    flawless: usize,
}

impl Score {
    /// Adds a log, as the true and the found topic of each scored message.
    pub fn add(&mut self, messages: &[(u64, TopicId)]) {
        let (mut table, mut found) = (Table::new(), BTreeMap::<TopicId, i64>::new());
        for &(truth, topic) in messages {
            *table.entry(truth).or_default().entry(topic).or_default() += 1;
            *found.entry(topic).or_default() += 1;
        }
        for row in table.values().filter(|row| row.values().sum::<i64>() > 1) {
            self.topics += 1;
            self.exact += usize::from(row.len() == 1 && row.iter().all(|(topic, n)| found[topic] == *n));
        }
        let paired = best_pairing(&table);
        self.topics += found.values().filter(|size| **size > 1).count();
        self.messages += messages.len();
        self.paired += paired;
        self.logs += 1;
        self.flawless += usize::from(paired as usize == messages.len());
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_to_one = 100. * self.paired as f64 / self.messages as f64;
        let exact = 200. * self.exact as f64 / self.topics.max(1) as f64;
        write!(f, "{one_to_one:6.2} / {exact:5.2}, {} of {} flawless", self.flawless, self.logs)
    }
}

/// The heaviest matching. Each true topic enters in turn, by the chain of displacements that gains the most.
fn best_pairing(table: &Table) -> i64 {
    let mut owners = BTreeMap::<TopicId, u64>::new();
    for &entering in table.keys() {
        // A displaced topic, the gain so far, and the pairs that were made on the way to it.
        let (mut chains, mut reached) = (vec![(entering, 0, Vec::new())], BTreeMap::new());
        let mut best = (0, Vec::new());
        while let Some((truth, gain, pairs)) = chains.pop() {
            if gain > best.0 {
                best = (gain, pairs.clone());
            }
            for (&topic, count) in &table[&truth] {
                let (gain, pairs) = (gain + count, [&pairs[..], &[(topic, truth)]].concat());
                match owners.get(&topic) {
                    None if gain > best.0 => best = (gain, pairs),
                    Some(&owner) if reached.get(&topic).is_none_or(|before| gain > *before) => {
                        reached.insert(topic, gain);
                        chains.push((owner, gain - table[&owner][&topic], pairs));
                    }
                    _ => {}
                }
            }
        }
        owners.extend(best.1);
    }
    owners.iter().map(|(topic, truth)| table[truth][topic]).sum()
}

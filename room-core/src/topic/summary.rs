//! What the `topics` agent writes.

use serde::{Deserialize, Serialize};

use super::gist::TITLE_CHARS;
use crate::Seq;
use crate::port::Failure;
use crate::text::{one_line, shorten};

const SUMMARY_CHARS: usize = 1000;
const POINT_CHARS: usize = 300;
/// Of decisions, of pending items, and of the messages that one points to.
pub(super) const MAX_POINTS: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub title: String,
    pub summary: String,
    #[serde(default)]
    pub decisions: Vec<Point>,
    #[serde(default)]
    pub pending: Vec<Point>,
}

/// A decision or a pending item, and the messages that show it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub text: String,
    pub messages: Vec<Seq>,
}

impl Summary {
    /// Reads an agent's answer, in which every point must rest on messages of the topic.
    pub fn read(answer: &str, is_in_topic: impl Fn(Seq) -> bool) -> Result<Self, Failure> {
        let bad = |problem: &str| Failure::Other(format!("its answer {problem}."));
        let Self { title, summary, mut decisions, mut pending } =
            crate::prompt::read_json(answer).map_err(bad)?;
        let tidy = |text: &str, chars| {
            let text = shorten(&one_line(text), chars);
            if text.is_empty() { Err(bad("had an empty text")) } else { Ok(text) }
        };
        for points in [&mut decisions, &mut pending] {
            points.truncate(MAX_POINTS);
            for Point { text, messages } in points {
                *text = tidy(text, POINT_CHARS)?;
                if messages.is_empty() || !messages.iter().all(|seq| is_in_topic(*seq)) {
                    return Err(bad("had a point that rests on no message of the topic"));
                }
                messages.sort();
                messages.dedup();
                messages.truncate(MAX_POINTS);
            }
        }
        Ok(Self {
            title: tidy(&title, TITLE_CHARS)?,
            summary: tidy(&summary, SUMMARY_CHARS)?,
            decisions,
            pending,
        })
    }

    /// As the text of a [`crate::Fact::Summarized`].
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("it has only string keys")
    }

    pub(crate) fn of(event: &crate::Event) -> Option<Self> {
        serde_json::from_str(event.text()).ok()
    }

    /// Its words, a line for each part.
    pub(crate) fn words(&self) -> String {
        let points = self.decisions.iter().chain(&self.pending).map(|point| point.text.as_str());
        [self.title.as_str(), &self.summary].into_iter().chain(points).collect::<Vec<_>>().join("\n")
    }
}

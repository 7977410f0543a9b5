//! A topic as people and agents are told of it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::budget::Tally;
use crate::topic::{Digest, Point, Settled, TopicId};
use crate::{ConversationId, ParticipantId, Phrase, Room, Seq, phrase};

/// How long something may be pending before its topic has stalled.
const STALLS_AFTER: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    pub id: TopicId,
    pub conversation: ConversationId,
    pub title: String,
    pub state: TopicState,
    /// The `topics` agent's, if it has written one.
    pub summary: Option<String>,
    /// Why the agent's last try gave none.
    pub trouble: Option<String>,
    pub decisions: Vec<Point>,
    pub pending: Vec<Point>,
    pub participants: Vec<ParticipantId>,
    pub messages: u32,
    /// The first and the last message, and the time of the last.
    pub first: Seq,
    pub last: Seq,
    pub at: Timestamp,
    pub spent: Tally,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TopicState {
    Open,
    /// It has a decision, and nothing is pending.
    Decided,
    /// Its last round failed, or something has been pending for an hour of silence.
    Stalled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Topics {
    pub topics: Vec<Topic>,
}

impl Room {
    /// The agent's summary covers the talk up to when it was written, and the log the rest.
    pub fn topic(&self, digest: &Digest, now: Timestamp) -> Topic {
        let (written, covered) = digest.summary.as_ref().map_or((None, Seq(0)), |(it, seq)| (Some(it), *seq));
        let point = |text: Phrase, seq| Point { text: text.say(self.settings.language), messages: vec![seq] };

        let mut decisions = written.map(|it| it.decisions.clone()).unwrap_or_default();
        decisions.extend(digest.decisions.iter().filter_map(|(seq, settled)| match settled {
            Settled::Stated(text) => (*seq > covered).then(|| point(text.into(), *seq)),
            Settled::Ruled(id, ruling) => {
                Some(point(phrase!("point-ruled", id = *id, ruling = ruling), *seq))
            }
            Settled::Answered(by) => Some(point(phrase!("point-answered", by = by), *seq)),
        }));

        let mut pending = written.map(|it| it.pending.clone()).unwrap_or_default();
        pending.extend(digest.question.clone().filter(|_| digest.last > covered));
        pending.extend(digest.failures.iter().cloned());
        let approvals = self.pending().filter(|it| it.place.topic == Some(digest.id));
        pending.extend(approvals.map(|it| point(phrase!("point-approval", id = it.proposal.id), it.seq)));
        let case = self.case(&digest.conversation);
        let wait = case.and_then(|case| case.wait.as_ref()).filter(|wait| wait.topic == Some(digest.id));
        pending.extend(wait.map(|wait| point(phrase!("point-waiting"), wait.last())));
        let is_open = |id: u32| case.and_then(|case| case.ticket.as_ref()).is_some_and(|it| it.id == id);
        pending.extend(digest.ticket.iter().filter(|(id, _)| is_open(*id)).map(|(id, ticket)| {
            point(phrase!("point-ticket", id = id.to_string(), text = &ticket.text), ticket.messages[0])
        }));

        let is_busy = self.turns().any(|turn| turn.topic == Some(digest.id) && !turn.is_summary());
        let is_stuck = !digest.failures.is_empty() || now >= digest.at + STALLS_AFTER;
        let state = match (decisions.is_empty(), pending.is_empty()) {
            (false, true) => TopicState::Decided,
            (_, false) if is_stuck && !is_busy => TopicState::Stalled,
            _ => TopicState::Open,
        };
        Topic {
            id: digest.id,
            conversation: digest.conversation.clone(),
            title: digest.title().into(),
            state,
            summary: written.map(|it| it.summary.clone()),
            trouble: digest.trouble.clone().filter(|_| self.settings.summarizes()),
            decisions,
            pending,
            participants: digest.participants.clone(),
            messages: digest.messages,
            first: digest.first,
            last: digest.last,
            at: digest.at,
            spent: digest.spent,
        }
    }
}

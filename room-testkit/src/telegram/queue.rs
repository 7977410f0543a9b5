//! The updates that wait for the bot.

use std::collections::VecDeque;

use serde_json::{Value, json};
use tokio::sync::watch;

pub struct Queue {
    next_id: i64,
    waiting: VecDeque<Value>,
    confirmed: Vec<Value>,
    is_redelivering: bool,
    /// The kinds the bot last asked for. Empty means all.
    pub allowed: Vec<Value>,
    /// Counts the polls that have had to wait. Only the last may go on waiting.
    pub polls: u64,
    changes: watch::Sender<()>,
}

impl Queue {
    pub fn new(first_id: i64) -> Self {
        Self {
            next_id: first_id,
            waiting: VecDeque::new(),
            confirmed: Vec::new(),
            is_redelivering: false,
            allowed: Vec::new(),
            polls: 0,
            changes: watch::Sender::new(()),
        }
    }

    /// Kinds are filtered as they happen, so one that was not asked for is lost for good.
    pub fn offer(&mut self, kind: &str, content: Value) {
        if self.allowed.is_empty() || self.allowed.iter().any(|allowed| allowed == kind) {
            self.push(json!({ kind: content }));
        }
    }

    pub fn push(&mut self, mut update: Value) -> i64 {
        let id = self.next_id;
        self.next_id += 1;
        update["update_id"] = id.into();
        self.waiting.push_back(update);
        self.wake();
        id
    }

    /// A negative offset keeps that many. One more than ten beyond the next update is ignored.
    pub fn confirm(&mut self, offset: i64) {
        let offset = if offset < 0 { self.next_id + offset } else { offset };
        if offset <= self.next_id + 10 && !self.is_redelivering {
            let count = self.waiting.partition_point(|update| update["update_id"].as_i64() < Some(offset));
            self.confirmed.extend(self.waiting.drain(..count));
        }
    }

    pub fn give(&mut self, limit: usize) -> Vec<Value> {
        self.is_redelivering = false;
        self.waiting.iter().take(limit).cloned().collect()
    }

    pub fn unconfirmed(&self) -> usize {
        self.waiting.len()
    }

    pub fn redeliver(&mut self) {
        self.waiting = self.confirmed.drain(..).chain(self.waiting.drain(..)).collect();
        self.is_redelivering = true;
        self.wake();
    }

    /// Has every waiting poll look again.
    pub fn wake(&self) {
        self.changes.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}

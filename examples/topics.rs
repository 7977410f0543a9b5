//! Sorts chat logs into topics with the room's ranker: `cargo run --example topics < logs.jsonl`.
//!
//! A line is `{"log":"a","id":1,"at":0,"author":"ana","text":"…"}`, with `at` in seconds. It may add `"agent":true`,
//! and `"parent":ID` for an explicit reply. An empty author marks a system notice. Each line is answered with
//! `{"log","id","topic"}`, and topics are numbered from 1 in each log.

use std::collections::HashMap;
use std::io::{BufRead, Write, stdin, stdout};

use anyhow::{Context, Result};
use room_core::topic::ranker::{Line, Replay};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Input {
    log: String,
    #[serde(flatten)]
    line: Line,
}

fn main() -> Result<()> {
    let (mut logs, mut out) = (HashMap::new(), stdout().lock());
    for (text, number) in stdin().lock().lines().zip(1..) {
        let context = || format!("line {number} of the input cannot be used");
        let text = text.with_context(context)?;
        let text = text.trim_start_matches('\u{feff}').trim();
        if !text.is_empty() {
            writeln!(out, "{}", place(text, &mut logs).with_context(context)?)?;
        }
    }
    Ok(())
}

fn place(text: &str, logs: &mut HashMap<String, Replay>) -> Result<Value> {
    // Going through a value keeps the parser's own "line 1" out of the complaints about fields.
    let value: Value = serde_json::from_str(text).ok().context("it is not JSON")?;
    let Input { log, line } = serde_json::from_value(value)
        .context("it needs log, author and text as strings, and id and at as integers")?;
    let topic = logs.entry(log.clone()).or_default().place(&line)?;
    Ok(json!({ "log": log, "id": line.id, "topic": topic }))
}

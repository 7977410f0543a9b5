//! Labelled conversations.

use std::error::Error;
use std::path::Path;

use room_core::topic::ranker::Line;
use serde::Deserialize;

/// Each line with its true topic, or `None` where it is only context.
pub type Log = Vec<(Line, Option<u64>)>;

#[derive(Deserialize)]
struct Row {
    log: String,
    topic: Option<u64>,
    #[serde(flatten)]
    line: Line,
}

pub fn read(path: &Path) -> Result<Vec<Log>, Box<dyn Error>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let rows = text.lines().zip(1..).map(|(row, number)| {
        serde_json::from_str(row).map_err(|error| format!("{}:{number}: {error}", path.display()))
    });
    let rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
    let logs = rows.chunk_by(|a, b| a.log == b.log);
    Ok(logs.map(|rows| rows.iter().map(|row| (row.line.clone(), row.topic)).collect()).collect())
}

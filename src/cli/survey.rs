//! A look at the repository that leaves nothing behind, and is safe beside a running room.

use room_core::port::{Fault, Survey};

use crate::Builder;

/// It does not try the sandbox.
pub async fn survey(builder: &Builder) -> Result<Survey, Fault> {
    builder.repository().map_err(|error| Fault(error.to_string()))?.preview().await
}

/// As a line of room.toml.
pub fn setting(key: &str, command: &str) -> String {
    format!("{key} = {}", serde_json::Value::from(command))
}

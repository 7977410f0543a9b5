//! An error, as the Bot API gives it.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub struct Refusal {
    status: StatusCode,
    pub description: String,
    parameter: Option<(&'static str, Value)>,
    /// The bot could have known better.
    pub is_violation: bool,
}

impl Refusal {
    /// The description is the status's name, and then the `detail` if there is one.
    pub fn new(status: u16, detail: &str) -> Self {
        let status = StatusCode::from_u16(status).expect("an HTTP status");
        let name = status.canonical_reason().unwrap_or_default();
        let description = if detail.is_empty() { name.to_owned() } else { format!("{name}: {detail}") };
        Self { status, description, parameter: None, is_violation: false }
    }

    pub fn malformed(detail: &str) -> Self {
        Self::new(400, detail).violation()
    }

    pub fn retry_after(seconds: u64) -> Self {
        Self::new(429, &format!("retry after {seconds}")).with("retry_after", seconds)
    }

    pub fn with(self, name: &'static str, value: impl Into<Value>) -> Self {
        Self { parameter: Some((name, value.into())), ..self }
    }

    pub fn violation(self) -> Self {
        Self { is_violation: true, ..self }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut body =
            json!({ "ok": false, "error_code": self.status.as_u16(), "description": self.description });
        if let Some((name, value)) = self.parameter {
            body["parameters"] = json!({ name: value });
        }
        (self.status, Json(body)).into_response()
    }
}

/// Refuses as malformed whatever does not hold.
pub fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::malformed(otherwise)) }
}

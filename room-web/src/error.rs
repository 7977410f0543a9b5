//! Refusals as HTTP answers.

use axum::Json;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use room_core::{InvalidName, Refusal, api};
use room_runtime::Error;

#[derive(Debug)]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub message: String,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn malformed(cause: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("The request is malformed: {cause}. See docs/api.md."))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(api::Error { error: self.message })).into_response()
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let status = match refusal {
            Refusal::SignedOut | Refusal::LinkSpent | Refusal::Uninvited => StatusCode::UNAUTHORIZED,
            Refusal::OtherName(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Refusal::Forbidden { .. } | Refusal::OwnerStays => StatusCode::FORBIDDEN,
            Refusal::UnknownConversation { .. }
            | Refusal::UnknownParticipant { .. }
            | Refusal::UnknownApproval(_)
            | Refusal::UnknownTopic(_)
            | Refusal::UnknownJob(_)
            | Refusal::UnknownFile => StatusCode::NOT_FOUND,
            Refusal::NameTaken(_) | Refusal::OtherRole { .. } | Refusal::Decided { .. } => {
                StatusCode::CONFLICT
            }
            Refusal::TooLong | Refusal::FilesTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Refusal::TooFast { .. } => StatusCode::TOO_MANY_REQUESTS,
            Refusal::UnknownMessage
            | Refusal::Empty
            | Refusal::InvalidName
            | Refusal::Usage(_)
            | Refusal::Unread(_) => StatusCode::BAD_REQUEST,
        };
        Self::new(status, refusal)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(refusal) => refusal.into(),
            Error::Store(_) | Error::Closed => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
        }
    }
}

impl From<InvalidName> for Problem {
    fn from(error: InvalidName) -> Self {
        Refusal::from(error).into()
    }
}

impl From<BytesRejection> for Problem {
    fn from(rejection: BytesRejection) -> Self {
        match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Refusal::TooLong.into(),
            _ => Self::malformed(rejection),
        }
    }
}

macro_rules! malformed {
    ($($cause:ty),*) => {$(
        impl From<$cause> for Problem {
            fn from(cause: $cause) -> Self {
                Self::malformed(cause)
            }
        }
    )*};
}

malformed!(serde_json::Error, PathRejection, QueryRejection, WebSocketUpgradeRejection);

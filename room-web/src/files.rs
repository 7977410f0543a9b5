//! Files on their way in and out.

use axum::body::Bytes;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use room_core::api::NewMessage;
use room_core::topic::TopicId;
use room_core::{Attachment, FileKind, MAX_FILE_BYTES, MAX_FILES, MAX_MESSAGE_BYTES, Refusal, Seq};

use crate::MAX_REQUEST_BYTES;
use crate::error::Problem;

/// A message as JSON, or as a form with files.
pub(crate) async fn read_message(request: Request) -> Result<NewMessage, Problem> {
    let kind = request.headers().get(header::CONTENT_TYPE);
    if !kind.is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(b"multipart/form-data")) {
        let json = axum::body::to_bytes(request.into_body(), MAX_REQUEST_BYTES).await;
        return Ok(serde_json::from_slice(&json.map_err(|_| Refusal::TooLong)?)?);
    }
    let mut form = Multipart::from_request(request, &()).await.map_err(Problem::malformed)?;
    let mut message = NewMessage::default();
    while let Some(field) = form.next_field().await? {
        if let Some(name) = field.file_name().map(str::to_owned) {
            let limit = if message.files.len() < MAX_FILES { MAX_FILE_BYTES } else { 0 };
            message
                .files
                .push(Attachment::new(&name, read(field, limit).await?.ok_or(Refusal::FilesTooLarge)?));
            continue;
        }
        let name = field.name().unwrap_or_default().to_owned();
        let value = read(field, MAX_MESSAGE_BYTES).await?.ok_or(Refusal::TooLong)?;
        let value = String::from_utf8(value).map_err(Problem::malformed)?;
        match name.as_str() {
            // Browsers turn a form's line ends into CRLF.
            "text" => message.text = value.replace("\r\n", "\n"),
            "key" => message.key = Some(value),
            "parent" => message.parent = Some(Seq(value.parse().map_err(Problem::malformed)?)),
            "topic" => message.topic = Some(TopicId(value.parse().map_err(Problem::malformed)?)),
            _ => {
                return Err(Problem::malformed(
                    "a part is `text`, `key`, `parent`, `topic`, or a file with a name",
                ));
            }
        }
    }
    Ok(message)
}

/// `None` as soon as it passes the limit.
async fn read(mut field: Field<'_>, limit: usize) -> Result<Option<Vec<u8>>, MultipartError> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(bytes))
}

impl From<MultipartError> for Problem {
    fn from(error: MultipartError) -> Self {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Refusal::FilesTooLarge.into(),
            _ => Self::malformed(error),
        }
    }
}

/// Only pictures and sound are shown in place. Anything else is a download, whatever it claims to be.
pub(crate) fn serve(file: Attachment) -> Response {
    let (kind, disposition) = match file.kind() {
        FileKind::Image | FileKind::Audio => (file.media_type.clone(), "inline"),
        FileKind::Text | FileKind::Other => ("application/octet-stream".into(), "attachment"),
    };
    let disposition =
        format!("{disposition}; filename*=UTF-8''{}", utf8_percent_encode(&file.name, NON_ALPHANUMERIC));
    let content = Bytes::from_owner(file.content.unwrap_or_default());
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, disposition)], content).into_response()
}

//! The routes under `/api/v1/git`. Packs go through files, so that none is ever all in memory.

use std::io;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Path;
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::StreamExt;
use room_core::api::{Branch, MAX_PUSH_BYTES, Pushed};
use room_core::port::{Commit, Pack};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio_util::compat::{FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt};
use tokio_util::io::ReaderStream;

use crate::App;
use crate::error::Problem;
use crate::guard::Visitor;

const CHUNK_BYTES: usize = 256 << 10;
/// A transfer may take any time, as long as it moves.
const SILENCE: Duration = Duration::from_secs(60);

type Named = Result<Path<Commit>, PathRejection>;
type Whole = Result<Bytes, BytesRejection>;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/git/branch", post(branch))
        .route("/git/pull/{tip}", post(pull))
        .route("/git/push/{head}", post(push))
}

async fn branch(Visitor(seat): Visitor, body: Whole) -> Result<Json<Branch>, Problem> {
    Ok(Json(seat.branch(&serde_json::from_slice(&body?)?).await?))
}

async fn pull(Visitor(seat): Visitor, tip: Named, body: Whole) -> Result<Response, Problem> {
    let pack = seat.pack(&tip?.0, &serde_json::from_slice(&body?)?).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/x-git-packed-objects".into()),
        (header::CONTENT_LENGTH, pack.size.to_string()),
    ];
    let chunks = ReaderStream::with_capacity(pack.bytes.compat(), CHUNK_BYTES);
    Ok((headers, Body::from_stream(chunks)).into_response())
}

async fn push(Visitor(seat): Visitor, head: Named, body: Body) -> Result<Json<Pushed>, Problem> {
    seat.check_push()?;
    Ok(Json(seat.push(&head?.0, spool(body).await?).await?))
}

async fn spool(body: Body) -> Result<Pack, Problem> {
    let within_limit = |bytes: u64| match bytes {
        0..=MAX_PUSH_BYTES => Ok(()),
        _ => Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("A push may be {} MiB at most. Push fewer commits at a time.", MAX_PUSH_BYTES >> 20),
        )),
    };
    within_limit(body.size_hint().lower())?;
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(unstored)?);
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    while let Some(chunk) = tokio::time::timeout(SILENCE, chunks.next()).await.map_err(Problem::malformed)? {
        let chunk = chunk.map_err(Problem::malformed)?;
        size += chunk.len() as u64;
        within_limit(size)?;
        file.write_all(&chunk).await.map_err(unstored)?;
    }
    file.flush().await.map_err(unstored)?;
    file.rewind().await.map_err(unstored)?;
    Ok(Pack { size, bytes: Box::new(file.compat()) })
}

fn unstored(error: io::Error) -> Problem {
    let problem =
        format!("The room could not use a temporary file: {error}. Mend that on the host, then try again.");
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, problem)
}

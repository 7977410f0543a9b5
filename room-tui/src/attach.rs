//! Files of this machine, for a message.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use room_core::{Attachment, MAX_FILE_BYTES, Refusal};

use crate::harmless;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0} cannot be read: {1}.")]
    Unreadable(String, io::Error),
    #[error("{0}: {refusal}", refusal = Refusal::FilesTooLarge)]
    TooLarge(String),
}

/// Reads no more than a file may hold. On a pipe it waits for the writer.
pub fn read_file(path: &Path) -> Result<Attachment, FileError> {
    let (name, mut content) = (path.to_string_lossy(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|error| FileError::Unreadable(harmless(&name), error))?;
    if content.len() > MAX_FILE_BYTES {
        return Err(FileError::TooLarge(harmless(&name)));
    }
    Ok(Attachment::new(&name, content))
}

//! Files that go with a message.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::access::Audience;
use crate::id::is_plain;
use crate::room::Decision;
use crate::{Event, Fact, ParticipantId, Phrase, Refusal, Role, Room, phrase};

const MB: usize = 1024 * 1024;
pub const MAX_FILE_BYTES: usize = 20 * MB;
pub const MAX_FILES: usize = 10;
/// One message's files together.
pub const MAX_UPLOAD_BYTES: usize = 50 * MB;
const MAX_NAME_CHARS: usize = 100;
/// What the smallest file counts as, so that a quota bounds their number too.
const LEAST_CHARGE: u64 = MB as u64 / 2;
/// All guests and customers together may send as much as this many of them.
const QUOTAS_IN_ALL: u64 = 10;

/// Like a message's text, it is a body: state never depends on it, so it can be erased.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// Read from the content, never taken from the sender, so it is safe to serve under.
    pub media_type: String,
    pub size: u64,
    /// Why only its name was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Loss>,
    /// There on its way into the store, and when fetched with [`crate::port::Store::file`].
    #[serde(skip)]
    pub content: Option<Arc<[u8]>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    TooLarge,
    Quota,
    Download,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Of a format that browsers and models take.
    Image,
    Audio,
    Text,
    Other,
}

impl Attachment {
    pub fn new(name: &str, content: impl Into<Arc<[u8]>>) -> Self {
        let content = content.into();
        let media_type = match str::from_utf8(&content).is_ok_and(|text| !text.contains('\0')) {
            true if !content.starts_with(b"%PDF-") => "text/plain",
            _ => infer::get(&content).map_or("application/octet-stream", |kind| kind.mime_type()),
        };
        let (name, size) = (tidy(name), content.len() as u64);
        Self { name, media_type: media_type.into(), size, lost: None, content: Some(content) }
    }

    pub fn lost(name: &str, size: u64, loss: Loss) -> Self {
        let media_type = "application/octet-stream".into();
        Self { name: tidy(name), media_type, size, lost: Some(loss), content: None }
    }

    pub fn kind(&self) -> FileKind {
        match self.media_type.as_str() {
            "image/png" | "image/jpeg" | "image/gif" | "image/webp" => FileKind::Image,
            "text/plain" => FileKind::Text,
            other if other.starts_with("audio/") => FileKind::Audio,
            _ => FileKind::Other,
        }
    }
}

impl From<Loss> for Phrase {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::TooLarge => phrase!("file-too-large", mb = MAX_FILE_BYTES / MB),
            Loss::Quota => phrase!("file-over-quota"),
            Loss::Download => phrase!("file-not-downloaded"),
        }
    }
}

/// The last part of a path, with nothing that could disguise it or break out of a line.
fn tidy(name: &str) -> String {
    let name: Vec<char> =
        name.rsplit(['/', '\\']).next().unwrap_or_default().chars().filter(is_plain).collect();
    let name: String = name[name.len().saturating_sub(MAX_NAME_CHARS)..].iter().collect();
    if name.trim_matches(['.', ' ']).is_empty() { "file".into() } else { name }
}

/// Whether one message may carry them all.
pub fn check_files(files: &[Attachment]) -> Result<(), Refusal> {
    let sizes = files.iter().filter_map(|file| Some(file.content.as_ref()?.len()));
    let fits = files.len() <= MAX_FILES
        && sizes.clone().all(|size| size <= MAX_FILE_BYTES)
        && sizes.sum::<usize>() <= MAX_UPLOAD_BYTES;
    if fits { Ok(()) } else { Err(Refusal::FilesTooLarge) }
}

pub(crate) fn limits() -> Phrase {
    phrase!("files-limit", files = MAX_FILES, each = MAX_FILE_BYTES / MB, all = MAX_UPLOAD_BYTES / MB)
}

/// What guests and customers have stored on the last day that any did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Quotas {
    day: Date,
    bytes: BTreeMap<ParticipantId, u64>,
}

impl Quotas {
    pub fn apply(&mut self, event: &Event) {
        if let Fact::FileKept { person, day, bytes } = &event.fact {
            if std::mem::replace(&mut self.day, *day) != *day {
                self.bytes.clear();
            }
            *self.bytes.entry(person.clone()).or_default() += bytes;
        }
    }
}

impl Room {
    /// Whether a file of this size is within the quota of someone who has one. First-day customers stop at
    /// half of what all may send, so that a flood of them leaves room for the others.
    pub(crate) fn has_room_for(&self, person: &ParticipantId, size: u64, now: Timestamp) -> bool {
        if self.role(person).is_ok_and(|role| role >= Role::Member) {
            return true;
        }
        let Quotas { day, bytes } = &self.state.quotas;
        let today = bytes.iter().filter(|_| *day == self.settings.day(now));
        let (own, all) = today
            .fold((0, 0), |(own, all), (id, bytes)| (if id == person { *bytes } else { own }, all + bytes));
        let (size, quota) =
            (size.max(LEAST_CHARGE), u64::from(self.settings.limits.files_daily_mb) * MB as u64);
        let is_known = self.role(person).is_ok() && !self.is_newcomer(person, now);
        own + size <= quota && all + size <= quota * QUOTAS_IN_ALL / if is_known { 1 } else { 2 }
    }
}

impl Decision<'_> {
    /// Charges the files to the sender's quota. Those past it keep only their names.
    pub(crate) fn keep(&mut self, person: &ParticipantId, role: Role, files: &mut [Attachment]) {
        for file in files.iter_mut().filter(|file| role < Role::Member && file.lost.is_none()) {
            if self.room.has_room_for(person, file.size, self.now) {
                let (day, bytes) = (self.room.settings.day(self.now), file.size.max(LEAST_CHARGE));
                self.emit(Audience::internal(), Fact::FileKept { person: person.clone(), day, bytes });
            } else {
                *file = Attachment::lost(&file.name, file.size, Loss::Quota);
            }
        }
    }
}

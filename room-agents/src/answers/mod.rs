use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use room_core::answers::{Base, Entry, is_outline};
use room_core::port::AnswerBase;

use crate::cli::Stamp;

const MAX_MEGABYTES: u64 = 50;
const MAX_BYTES: u64 = MAX_MEGABYTES * 1_000_000;

/// An answer base in a file that its owner may edit at any time. Clones share what was read.
///
/// Its methods block. Their errors are whole sentences that name the file, but never its folder.
#[derive(Clone)]
pub struct AnswerFile {
    path: PathBuf,
    /// Also held while an entry is added, so that half of one is never read.
    last_read: Arc<Mutex<Option<Reading>>>,
}

struct Reading {
    stamp: Stamp,
    base: Arc<Base>,
}

impl AnswerFile {
    /// Touches no file.
    pub fn new(path: PathBuf) -> Self {
        Self { path, last_read: Arc::default() }
    }

    /// What the file holds now. A missing file is an empty base.
    pub fn base(&self) -> Result<Arc<Base>, String> {
        let mut last_read = self.lock();
        // Taken first, so that an edit during the reading shows as a change next time.
        let stamp = Stamp::of([self.path.clone()]);
        if let Some(reading) = last_read.as_ref().filter(|reading| reading.stamp == stamp) {
            return Ok(reading.base.clone());
        }
        let text = self.text()?;
        let base = Arc::new(Base::parse(&text));
        if base.entries().is_empty() && !is_outline(&text) {
            return Err(self.problem(
                "has no entries. Write each as a Markdown heading, such as `## Opening hours`, with its answer \
                below it. Lines that start with `Q:` are example questions.",
            ));
        }
        *last_read = Some(Reading { stamp, base: base.clone() });
        Ok(base)
    }

    /// Appends `entry`, unless it is there already, and returns once it is on disk.
    pub fn add(&self, entry: &Entry) -> Result<(), String> {
        if entry.answer.trim().is_empty() {
            return Err("An entry needs an answer. Write it below the heading.".into());
        }
        let _adding = self.lock();
        let text = self.text()?;
        let addition = entry.addition_to(&text);
        if (text.len() + addition.len()) as u64 > MAX_BYTES {
            return Err(
                self.problem(&format!("would pass the limit of {MAX_MEGABYTES} MB. Remove some entries."))
            );
        }
        // Even with nothing to add: the attempt that wrote it may have been cut off before it reached the disk.
        self.append(&addition).map_err(|error| self.failed("written", &error))
    }

    fn text(&self) -> Result<String, String> {
        let data = match self.path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
            data => data.map_err(|error| self.failed("read", &error))?,
        };
        if !data.is_file() {
            return Err(self.problem("is not a file. Give the path of a Markdown file."));
        }
        if data.len() > MAX_BYTES {
            return Err(
                self.problem(&format!("is over the limit of {MAX_MEGABYTES} MB. Remove some entries."))
            );
        }
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| self.failed("read", &error))?;
        // Without its byte order mark, UTF-16 can pass for UTF-8 with a zero beside each letter.
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..] = bytes[..] {
            return Err(self.problem("is in UTF-16. Save it as UTF-8."));
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            self.problem(&format!("is not UTF-8 on line {line}. Save it as UTF-8."))
        })
    }

    /// Not a rewrite, which could undo an edit that the owner saves meanwhile, and would replace a link.
    fn append(&self, addition: &str) -> io::Result<()> {
        let path = std::path::absolute(&self.path)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = File::options().append(true).create(true).open(&path)?;
        let length = file.metadata()?.len();
        // Half an answer, left by a full disk, would be given out as a whole one.
        file.write_all(addition.as_bytes()).inspect_err(|_| drop(file.set_len(length)))?;
        file.sync_all()?;
        // A new file's name is stored with its folder, which not every system lets one open.
        File::open(folder).map_or(Ok(()), |folder| folder.sync_all())
    }

    fn lock(&self) -> MutexGuard<'_, Option<Reading>> {
        self.last_read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn failed(&self, done: &str, error: &io::Error) -> String {
        self.problem(&format!("could not be {done} ({}). Check its permissions and the disk.", error.kind()))
    }

    fn problem(&self, problem: &str) -> String {
        let name = self.path.file_name().map_or("The answer base".into(), |name| name.to_string_lossy());
        format!("{name} {problem}")
    }
}

#[async_trait]
impl AnswerBase for AnswerFile {
    async fn add(&self, entry: Entry) -> Result<(), String> {
        let file = self.clone();
        tokio::task::spawn_blocking(move || file.add(&entry)).await.map_err(|error| error.to_string())?
    }
}

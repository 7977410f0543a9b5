//! One file of an answer base.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use room_core::answers::{Entry, Format, Placed};

use super::MAX_BYTES;

/// Its errors are whole sentences that begin with its name.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) path: PathBuf,
    /// From the base's own name on, so that no message tells where the room is kept.
    name: String,
    is_in_folder: bool,
}

impl Part {
    /// `path` is `base`, or lies under it.
    pub(super) fn new(base: &Path, path: PathBuf) -> Self {
        let name = base.parent().and_then(|above| path.strip_prefix(above).ok()).unwrap_or(&path);
        Self { name: name.display().to_string(), is_in_folder: path != base, path }
    }

    pub(super) fn has_extension(&self, extensions: &[&str]) -> bool {
        self.path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
    }

    pub(super) fn size(&self) -> u64 {
        self.path.metadata().map_or(0, |data| data.len())
    }

    pub(super) fn entries(&self) -> Result<Vec<Placed>, String> {
        let stem = self.path.file_stem().filter(|_| self.is_in_folder);
        let title = stem.map(|stem| stem.to_string_lossy().replace(['-', '_'], " "));
        self.format().placed(title.as_deref(), &self.text()?).map_err(|problem| self.problem(&problem))
    }

    /// What to append so that it holds `entry`: nothing, if it does already.
    pub(super) fn addition(&self, entry: &Entry) -> Result<String, String> {
        self.format().addition(entry, &self.text()?).map_err(|problem| self.problem(&problem))
    }

    /// Not a rewrite, which could undo an edit that the owner saves meanwhile, and would replace a link.
    pub(super) fn append(&self, addition: &str) -> Result<(), String> {
        let append = || {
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
        };
        append().map_err(|error| self.failed("written", &error))
    }

    fn format(&self) -> Format {
        if self.has_extension(&["csv", "tsv"]) { Format::Csv } else { Format::Markdown }
    }

    /// Empty, if the file is missing.
    fn text(&self) -> Result<String, String> {
        let data = match self.path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
            data => data.map_err(|error| self.failed("read", &error))?,
        };
        if !data.is_file() {
            return Err(
                self.problem("is not a file. Give the path of a Markdown or CSV file, or of a folder.")
            );
        }
        if self.has_extension(&["xlsx", "xls", "ods", "numbers"]) {
            return Err(self.problem("is a workbook. Save it as CSV UTF-8, and give that file's path."));
        }
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| self.failed("read", &error))?;
        let wanted = if self.format() == Format::Csv { "CSV UTF-8" } else { "UTF-8" };
        // Without its byte order mark, UTF-16 can pass for UTF-8 with a zero beside each letter.
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..] = bytes[..] {
            return Err(self.problem(&format!("is in UTF-16. Save it as {wanted}.")));
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            self.problem(&format!("is not UTF-8 on line {line}. Save it as {wanted}."))
        })
    }

    pub(super) fn failed(&self, done: &str, error: &io::Error) -> String {
        self.problem(&format!("could not be {done} ({}). Check its permissions and the disk.", error.kind()))
    }

    pub(super) fn problem(&self, problem: &str) -> String {
        format!("{} {problem}", self.name)
    }
}

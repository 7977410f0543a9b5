//! The files of a room's folder: `room.toml`, `.env`, and the data in `.room/`.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use room_core::settings::{MAX_SETTINGS_BYTES, Profile, Source, Sources};
use room_core::spelling;
use tempfile::NamedTempFile;

use crate::Error;

pub const SETTINGS_FILE: &str = "room.toml";
const DATA: &str = ".room";

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.into()))
    }

    /// The nearest folder, from `start` upwards, that is a room's.
    pub fn around(start: &Path) -> Option<Self> {
        let is_room = |path: &&Path| path.join(SETTINGS_FILE).exists() || path.join(DATA).exists();
        start.ancestors().find(is_room).map(Self::new)
    }

    /// The room's folder around the working directory, or else that directory.
    pub fn here() -> std::io::Result<Self> {
        let here = std::env::current_dir()?;
        Ok(Self::around(&here).unwrap_or_else(|| Self::new(&here)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A path among the room's data.
    pub fn data(&self, name: &str) -> PathBuf {
        self.0.join(DATA).join(name)
    }

    /// Makes the data folder, for this user alone and hidden from git.
    pub fn prepare(&self) -> Result<(), Error> {
        let data = self.0.join(DATA);
        let made = room_sandbox::private_dir(&data).and_then(|()| fs::write(self.data(".gitignore"), "*\n"));
        made.map_err(|error| {
            problem(&data, format!("{error}. Run the room in a folder that you can write to."))
        })
    }

    /// `profile` is a built-in profile's name, or a file.
    pub fn sources(&self, profile: Option<&str>) -> Result<Sources, Error> {
        let source = |name: &str| {
            Ok::<_, Error>(read(&self.0.join(name))?.map(|text| Source { name: name.into(), text }))
        };
        let mut sources = Sources { file: source(SETTINGS_FILE)?, ..Sources::default() };
        if let Some(name) = profile {
            sources.profile = Profile::named(name);
            if sources.profile.is_none() {
                let offer = spelling::offer(name, Profile::ALL.map(Profile::name));
                let missing =
                    || problem(Path::new(name), format!("there is no such profile or file. {offer}"));
                sources.profile_file = Some(source(name)?.ok_or_else(missing)?);
            }
        }
        Ok(sources)
    }

    /// A variable from `.env`. The file is never loaded into the environment, where children would inherit it.
    pub fn secret(&self, name: &str) -> Result<Option<String>, Error> {
        let path = self.0.join(".env");
        let text = read(&path)?.unwrap_or_default();
        // Other programs share this file, and their lines are not ours to judge.
        let entries = dotenvy::from_read_iter(text.as_bytes()).flatten();
        let found = entries.filter(|(key, _)| key == name).map(|(_, value)| value).last();
        let sets_it = |line: &str| {
            line.split(['=', ':']).next().and_then(|key| key.split_whitespace().last()) == Some(name)
        };
        // The parser's own error would print the secret.
        if found.is_none() && text.lines().any(|line| !line.trim_start().starts_with('#') && sets_it(line)) {
            return Err(problem(
                &path,
                format!("the line that sets {name} should read {name}='value', with those quotes."),
            ));
        }
        Ok(found)
    }

    /// Tells this folder's clients where the room is and how to get in, for as long as the file is held.
    pub fn announce(&self, url: &str, token: &str) -> Result<File, Error> {
        self.replace("token", token)?;
        self.replace("url", url)
    }

    /// The host's token from an earlier run.
    pub fn token(&self) -> Option<String> {
        Some(fs::read_to_string(self.data("token")).ok()?.trim().into())
    }

    /// Where the room is running. An address that no room holds is stale, and another program may have its
    /// port by now, so it is never given the token.
    pub fn url(&self) -> Option<String> {
        let file = File::open(self.data("url")).ok()?;
        let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        Some(std::io::read_to_string(file).ok().filter(|_| is_held)?.trim().into())
    }

    /// Writes a file that only this user can read, whole and locked before it can be seen.
    fn replace(&self, name: &str, line: &str) -> Result<File, Error> {
        let path = self.data(name);
        let write = || {
            let mut file = NamedTempFile::new_in(self.0.join(DATA))?;
            writeln!(file, "{line}")?;
            file.as_file().lock()?;
            Ok(file.persist(&path)?)
        };
        write().map_err(|error: std::io::Error| problem(&path, error))
    }
}

/// A file that the user wrote, if it exists.
fn read(path: &Path) -> Result<Option<String>, Error> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_SETTINGS_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(problem(path, error)),
        Ok(size) if size > MAX_SETTINGS_BYTES => {
            Err(problem(path, "the file may be 1 MiB at most. Shorten it."))
        }
        Ok(_) => match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Ok(Some(text.trim_start_matches('\u{FEFF}').into())),
            _ => Err(problem(path, "the file is not UTF-8 text. Save it again as UTF-8.")),
        },
    }
}

pub fn problem(path: &Path, problem: impl ToString) -> Error {
    Error::File { path: path.into(), problem: problem.to_string() }
}

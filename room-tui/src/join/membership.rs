//! The rooms that this user has joined, a file each.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use jiff::Timestamp;
use room_core::ParticipantId;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Error;
use crate::{Address, Client, ClientError};

const EXTENSION: &str = "member";

#[derive(Clone, Serialize, Deserialize)]
pub struct Membership {
    /// Names its files.
    id: String,
    pub(super) address: Address,
    pub(super) token: String,
    pub(super) name: Option<ParticipantId>,
    /// Not while their knock is unanswered, or once another has taken its place.
    pub(super) is_admitted: bool,
    /// Where `room join` was run.
    folders: Vec<PathBuf>,
    used: Timestamp,
}

fn home() -> Result<PathBuf, Error> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Ok(state.or_else(|| Some(env::home_dir()?.join(".local/state"))).ok_or(Error::NoHome)?.join("room"))
}

impl Membership {
    pub(super) fn new(address: Address, token: String, name: &str) -> Self {
        let (id, name, used) = (crate::random::text(), ParticipantId::plain(name), Timestamp::now());
        Self { id, address, token, name, is_admitted: false, folders: Vec::new(), used }
    }

    /// The last used first. A file that cannot be read is left as it is.
    pub(super) fn all() -> Vec<Self> {
        let files = home().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let files = files.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let mut all: Vec<Self> =
            files.flat_map(fs::read).flat_map(|json| serde_json::from_slice(&json)).collect();
        all.sort_by_key(|it| Reverse(it.used));
        all
    }

    /// The room that was last joined from the nearest folder at or above this one, and that folder.
    pub fn nearest(folder: &Path) -> Option<(Self, &Path)> {
        let all = Self::admitted();
        folder.ancestors().find_map(|path| Some((all.iter().find(|it| it.has(path))?.clone(), path)))
    }

    /// The one room that this user has joined, unless there are more.
    pub fn only() -> Option<Self> {
        <[_; 1]>::try_from(Self::admitted()).ok().map(|[only]| only)
    }

    fn admitted() -> Vec<Self> {
        Self::all().into_iter().filter(|it| it.is_admitted).collect()
    }

    pub(super) fn has(&self, folder: &Path) -> bool {
        self.folders.iter().any(|it| it == folder)
    }

    pub fn client(&self) -> Result<Client, ClientError> {
        Client::wary(&self.address, &self.token)
    }

    /// It takes the place of earlier ones of that name at that address. They are kept, in case it was another room's.
    pub(super) fn admit(&mut self, name: ParticipantId) -> Result<(), Error> {
        (self.name, self.is_admitted) = (Some(name), true);
        for mut old in Self::admitted() {
            if old.id != self.id && old.name == self.name && old.address.identity() == self.address.identity()
            {
                self.folders.append(&mut old.folders);
                old.is_admitted = false;
                old.write()?;
            }
        }
        self.save()
    }

    /// Where the terminal UI keeps what it has read and has yet to send.
    pub(super) fn memory(&self) -> Result<PathBuf, Error> {
        self.path("json")
    }

    /// Fails where [`Self::save`] would, before a name has been taken for a token that cannot be kept.
    pub(super) fn prepare() -> Result<NamedTempFile, Error> {
        let home = home()?;
        fs::create_dir_all(&home)
            .and_then(|()| NamedTempFile::new_in(&home))
            .map_err(|error| Error::Keeping(home, error))
    }

    /// From now on, commands in the working directory use it.
    pub fn save(&mut self) -> Result<(), Error> {
        let here = env::current_dir().ok().filter(|it| it.to_str().is_some() && !self.folders.contains(it));
        self.folders.extend(here);
        self.used = Timestamp::now();
        self.write()
    }

    /// To a file that only this user can read.
    fn write(&self) -> Result<(), Error> {
        let (file, path) = (Self::prepare()?, self.path(EXTENSION)?);
        let write = || {
            serde_json::to_writer_pretty(&file, self)?;
            file.as_file().sync_all()?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| Error::Keeping(path, error))
    }

    pub(super) fn forget(self) {
        let _ = self.path(EXTENSION).map(fs::remove_file);
    }

    fn path(&self, extension: &str) -> Result<PathBuf, Error> {
        Ok(home()?.join(&self.id).with_extension(extension))
    }
}

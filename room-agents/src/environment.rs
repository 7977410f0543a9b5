//! Paths in the room's environment.

use std::ffi::OsStr;
use std::path::PathBuf;

use room_sandbox::Environment;

/// The path in a variable, unless it is unset or empty.
pub(crate) fn path(room: &Environment, name: &str) -> Option<PathBuf> {
    room.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The user's home folder.
pub(crate) fn home(room: &Environment) -> Option<PathBuf> {
    path(room, "HOME").or_else(|| path(room, "USERPROFILE"))
}

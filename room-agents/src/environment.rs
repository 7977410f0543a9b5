//! Which of the room's environment variables a child gets.

use std::ffi::OsStr;
use std::path::PathBuf;

use room_sandbox::Environment;

/// What any program needs to run, and to reach the network through the user's proxy.
const BASICS: &str = "PATH HOME USER LOGNAME TMPDIR TZ LANG LC_ALL LC_CTYPE \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE \
    SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP";

/// The basics, and the variables named in `extra`. Case is ignored: `https_proxy` is as common as `HTTPS_PROXY`.
pub(crate) fn minimal(room: &Environment, extra: &[&str]) -> Environment {
    let passes = |name: &OsStr| {
        BASICS.split_whitespace().chain(extra.iter().copied()).any(|one| name.eq_ignore_ascii_case(one))
    };
    room.iter().filter(|(name, _)| passes(name)).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The path in a variable, unless it is unset or empty.
pub(crate) fn path(room: &Environment, name: &str) -> Option<PathBuf> {
    room.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The user's home folder.
pub(crate) fn home(room: &Environment) -> Option<PathBuf> {
    path(room, "HOME").or_else(|| path(room, "USERPROFILE"))
}

//! Which of the room's environment variables a child gets.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::settings::holds_login;
use crate::{Environment, toolchains};

/// What any program needs to run, and to reach the network through the user's proxy.
const BASICS: &str = "PATH HOME USER LOGNAME TMPDIR TZ LANG LC_ALL LC_CTYPE \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE \
    SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP";

/// These name certificates to trust.
const CERTIFICATES: &str = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE \
    GIT_SSL_CAINFO NIX_SSL_CERT_FILE CARGO_HTTP_CAINFO PIP_CERT NPM_CONFIG_CAFILE";

/// Which version of a toolchain runs, and where it downloads from. Whole names, since a prefix would match tokens.
const CHOICES: &str = "RUSTUP_TOOLCHAIN RUSTUP_DIST_SERVER RUSTUP_UPDATE_ROOT RUSTUP_AUTO_INSTALL RUST_BACKTRACE \
    CARGO_BUILD_JOBS CARGO_HTTP_PROXY CARGO_NET_GIT_FETCH_WITH_CLI \
    NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS \
    COREPACK_ENABLE_AUTO_PIN COREPACK_ENABLE_DOWNLOAD_PROMPT \
    PYENV_VERSION PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS \
    UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS CONDA_DEFAULT_ENV \
    GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOFLAGS GOTOOLCHAIN CC CXX PKG_CONFIG_PATH DEVELOPER_DIR SDKROOT";

/// The basics, and the variables named in `extra`. Case is ignored: `https_proxy` is as common as `HTTPS_PROXY`.
pub fn minimal_environment(room: &Environment, extra: &[&str]) -> Environment {
    let mut kept = room.clone();
    kept.retain(|name, _| is_among(name, BASICS.split_whitespace().chain(extra.iter().copied())));
    kept
}

/// A service may be started with no `HOME`. Programs would then look the folder up, and must find it furnished.
pub(crate) fn with_home(room: &Environment) -> Environment {
    let mut room = room.clone();
    if path(&room, "HOME").is_none() {
        room.extend(std::env::home_dir().map(|home| ("HOME".into(), home.into())));
    }
    room
}

/// What toolchains need, but for addresses that hold a login.
pub(crate) fn for_job(room: &Environment, port: u16) -> Environment {
    let names = [CERTIFICATES, CHOICES].into_iter().flat_map(str::split_whitespace);
    let mut kept = minimal_environment(room, &names.chain(toolchains::variables()).collect::<Vec<_>>());
    kept.retain(|name, value| !holds_login(&name.to_string_lossy(), &value.to_string_lossy()));
    kept.extend(["PORT", "ROOM_PORT"].map(|name| (name.into(), port.to_string().into())));
    kept
}

/// The files and folders of certificates that `environment` names.
pub(crate) fn certificates(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let named = environment.iter().filter(|(name, _)| is_among(name, CERTIFICATES.split_whitespace()));
    named.flat_map(|(_, value)| std::env::split_paths(value)).filter(|path| path.is_absolute())
}

/// The absolute path in a variable.
pub(crate) fn path(environment: &Environment, name: &str) -> Option<PathBuf> {
    environment.get(OsStr::new(name)).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The folders on `PATH`, but for those that depend on the working folder.
pub(crate) fn search_path(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let value = environment.get(OsStr::new("PATH")).map_or(OsStr::new("/usr/bin:/bin"), |value| value);
    std::env::split_paths(value).filter(|path| path.is_absolute())
}

fn is_among<'a>(name: &OsStr, mut names: impl Iterator<Item = &'a str>) -> bool {
    names.any(|one| name.eq_ignore_ascii_case(one))
}

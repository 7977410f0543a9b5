//! What a confined program sees of the home folder: the usual toolchains, without their logins.

use std::fs;
use std::path::{Path, PathBuf};

use crate::settings::Format;
use crate::view::{Access, Base, Rank, View};
use crate::{Environment, environment};

/// Variables that move a folder, each with its usual place in the home folder. The lists below use the usual places.
const MOVABLE: [(&str, &str); 18] = [
    ("CARGO_HOME", ".cargo"),
    ("RUSTUP_HOME", ".rustup"),
    ("NVM_DIR", ".nvm"),
    ("VOLTA_HOME", ".volta"),
    ("FNM_DIR", ".local/share/fnm"),
    ("PNPM_HOME", ".local/share/pnpm"),
    ("BUN_INSTALL", ".bun"),
    ("NPM_CONFIG_PREFIX", ".npm-global"),
    ("PYENV_ROOT", ".pyenv"),
    ("GOPATH", "go"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("SDKMAN_DIR", ".sdkman"),
    ("GRADLE_USER_HOME", ".gradle"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// Variables that name an installation.
const INSTALLATIONS: [&str; 4] = ["JAVA_HOME", "GOROOT", "CONDA_PREFIX", "VIRTUAL_ENV"];

/// Folders that toolchains write, in which the user's other things live too.
const MIXED: &str = ".cache .cargo .gradle .local .local/share .m2 .npm .yarn go";

const DOWNLOADS: &str = ".cargo/registry .cargo/git .npm/_cacache .yarn/berry/cache .cache/yarn .cache/pnpm \
    .local/share/pnpm/store .bun/install/cache .cache/node/corepack .cache/pip .cache/uv go/pkg \
    .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper";

const INSTALLED: &str = ".cargo/bin .rustup \
    .nvm .volta .fnm .local/share/fnm .local/share/pnpm .npm-global/bin .npm-global/lib .bun .cache/ms-playwright \
    .pyenv .local/bin .local/lib .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx \
    miniconda3 anaconda3 miniforge3 mambaforge micromamba .conda/envs \
    go/bin .local/share/mise .asdf .sdkman .gradle/jdks .rbenv";

/// Files that choose versions, and hold no login.
const VERSIONS: &str = ".tool-versions .python-version .nvmrc";

const SETTINGS: [(&str, Format); 12] = [
    (".cargo/config.toml", Format::Toml),
    (".cargo/config", Format::Toml),
    (".config/uv/uv.toml", Format::Toml),
    (".config/mise/config.toml", Format::Toml),
    (".npmrc", Format::Lines),
    (".config/pnpm/rc", Format::Lines),
    (".config/pip/pip.conf", Format::Lines),
    (".pip/pip.conf", Format::Lines),
    (".config/go/env", Format::Lines),
    ("/etc/npmrc", Format::Lines),
    ("/etc/pip.conf", Format::Lines),
    ("/etc/uv/uv.toml", Format::Toml),
];

/// Hidden even when the owner lets jobs read a folder above them.
const SECRETS: &str = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pypirc .yarnrc.yml .condarc \
    .claude .claude.json .claude.json.backup .codex .config/gh .config/gcloud .config/git/credentials \
    .cargo/credentials .cargo/credentials.toml .m2/settings.xml .m2/settings-security.xml \
    .gradle/gradle.properties .local/share/keyrings .local/share/uv/credentials .cache/huggingface/token \
    miniconda3/.condarc anaconda3/.condarc miniforge3/.condarc mambaforge/.condarc";

/// Variables that move a login.
const LOGINS: [&str; 3] = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GH_CONFIG_DIR"];

/// The variables that say where toolchains are.
pub(crate) fn variables() -> impl Iterator<Item = &'static str> {
    MOVABLE.into_iter().map(|(name, _)| name).chain(INSTALLATIONS)
}

/// Hides the home folder, which may be inside a folder of the system, and the secrets in it.
pub(crate) fn hide_secrets(view: &mut View, room: &Environment) {
    let logins = LOGINS.into_iter().filter_map(|name| environment::path(room, name));
    for path in SECRETS.split_whitespace().flat_map(|usual| places(room, usual)).chain(logins) {
        view.hide(&path);
    }
    if let Some(home) = home(room) {
        view.add(&home, Access::Empty, Rank::Shared);
    }
    // Their harmless parts are put back by `show`.
    for path in SETTINGS.iter().flat_map(|(usual, _)| places(room, usual)).filter(|path| path.is_file()) {
        view.add(&path, Access::Empty, Rank::Shared);
    }
}

pub(crate) fn show(view: &mut View, room: &Environment) {
    let home = real_home(room);
    let is_narrow = |path: &PathBuf| {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        real.parent().is_some() && !home.as_ref().is_some_and(|home| home.starts_with(real))
    };
    let place = |usual| places(room, usual).last().filter(is_narrow);
    for (list, base) in [(MIXED, Base::Never), (DOWNLOADS, Base::Useful), (INSTALLED, Base::Needed)] {
        for path in list.split_whitespace().filter_map(place).filter(|path| !path.is_file()) {
            view.add(&path, Access::Cached(base), Rank::Shared);
        }
    }
    let installations = INSTALLATIONS.into_iter().filter_map(|name| environment::path(room, name));
    for path in VERSIONS.split_whitespace().filter_map(place).chain(installations.filter(is_narrow)) {
        view.reveal(&path, Rank::Shared);
    }
    for (usual, format) in SETTINGS {
        let Some(path) = place(usual).filter(|path| path.is_file()) else { continue };
        if let Ok(text) = fs::read_to_string(&path) {
            view.add(&path, Access::Text(format.without_logins(&text)), Rank::Shared);
        }
    }
}

/// Drops the variables of installations that do not show, such as the host's own `.venv`: tools would insist on them.
pub(crate) fn forget_unseen(given: &mut Environment, view: &View) {
    given.retain(|name, path| !INSTALLATIONS.iter().any(|one| name == one) || view.reaches(path.as_ref()));
}

/// The home folder, unless it is the root, as in some containers.
fn home(room: &Environment) -> Option<PathBuf> {
    environment::path(room, "HOME").filter(|home| home.parent().is_some())
}

pub(crate) fn real_home(room: &Environment) -> Option<PathBuf> {
    home(room)?.canonicalize().ok()
}

/// The usual place, and then the one that a variable has moved it to.
fn places(room: &Environment, usual: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let moved = MOVABLE.iter().find_map(|(name, folder)| {
        let rest = Path::new(usual).strip_prefix(folder).ok()?;
        Some(environment::path(room, name)?.components().chain(rest.components()).collect())
    });
    environment::path(room, "HOME").map(|home| home.join(usual)).into_iter().chain(moved)
}

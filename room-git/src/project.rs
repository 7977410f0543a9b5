//! What Room knows of languages and their package managers.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use crate::objects::{file_name, folder_of};

/// Folders of dependencies and incremental builds. They hold nobody's work.
pub const BUILD_FOLDERS: [&str; 6] = ["node_modules", "target", ".venv", "venv", ".tox", ".gradle"];
/// Those whose tools see for themselves what is out of date. Where git ignores them, they outlive a job.
pub const INCREMENTAL: [&str; 3] = ["target", ".tox", ".gradle"];
/// What tools write among the dependencies without changing them.
pub const CACHES: [&str; 6] = ["__pycache__", ".cache", ".tmp", ".vite", ".vite-temp", ".git"];

pub struct Lock {
    name: &'static str,
    manifest: &'static str,
    /// Brings the file in line with its manifests, and upgrades as little as it can.
    pub command: &'static str,
}

const NPM: &str = "npm install --package-lock-only --ignore-scripts --no-audit --no-fund";
const YARN: &str = "yarn --version | grep -q '^1\\.' && exec yarn install --ignore-scripts --non-interactive; \
                    yarn install --mode update-lockfile";

static LOCKS: [Lock; 11] = [
    Lock { name: "package-lock.json", manifest: "package.json", command: NPM },
    Lock { name: "npm-shrinkwrap.json", manifest: "package.json", command: NPM },
    Lock {
        name: "pnpm-lock.yaml",
        manifest: "package.json",
        command: "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    },
    Lock { name: "yarn.lock", manifest: "package.json", command: YARN },
    Lock {
        name: "bun.lock",
        manifest: "package.json",
        command: "bun install --lockfile-only --ignore-scripts",
    },
    Lock { name: "Cargo.lock", manifest: "Cargo.toml", command: "cargo update --workspace" },
    Lock { name: "uv.lock", manifest: "pyproject.toml", command: "uv lock" },
    Lock { name: "poetry.lock", manifest: "pyproject.toml", command: "poetry lock" },
    Lock { name: "go.sum", manifest: "go.mod", command: "go mod tidy" },
    Lock { name: "Gemfile.lock", manifest: "Gemfile", command: "bundle lock" },
    Lock {
        name: "composer.lock",
        manifest: "composer.json",
        command: "composer update --minimal-changes --no-install --no-scripts",
    },
];

/// What else decides what `setup` installs.
const SETUP_FILES: [&str; 15] = [
    ".gitmodules",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "Pipfile.lock",
    "pnpm-workspace.yaml",
    ".npmrc",
    ".yarnrc.yml",
    "rust-toolchain.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "mix.exs",
    "mix.lock",
    "Makefile",
];

impl Lock {
    pub fn at(path: &[u8]) -> Option<&'static Self> {
        LOCKS.iter().find(|lock| lock.name.as_bytes() == file_name(path))
    }

    pub fn tool(&self) -> &str {
        self.command.split(' ').next().unwrap_or_default()
    }

    /// Whether this lock file, at `own`, is made from the file at `path`.
    pub fn follows(&self, own: &[u8], path: &[u8]) -> bool {
        file_name(path) == self.manifest.as_bytes() && path.starts_with(folder_of(own))
    }
}

pub fn is_manifest(path: &[u8]) -> bool {
    LOCKS.iter().any(|lock| lock.manifest.as_bytes() == file_name(path))
}

/// Whether a change to this file calls for `setup` again. A script that it names does.
pub fn affects(setup: &str, path: &[u8]) -> bool {
    is_manifest(path)
        || Lock::at(path).is_some()
        || SETUP_FILES.iter().any(|name| name.as_bytes() == file_name(path))
        || (path.ends_with(b".txt") && path.contains_str("requirements"))
        || setup
            .split([' ', ';', '&', '"', '\''])
            .any(|word| word.trim_start_matches("./").as_bytes() == path)
}

/// `setup` and `check`, going by the files in a folder.
pub fn suggest(root: &Path) -> (Option<String>, Option<String>) {
    let has = |name: &str| root.join(name).is_file();
    let read = |name: &str| has(name).then(|| fs::read_to_string(root.join(name)).ok()).flatten();
    let (setup, check) = if let Some(package) = read("package.json") {
        let (setup, check) = [
            ("pnpm-lock.yaml", ("pnpm install --frozen-lockfile", "pnpm test")),
            (".yarnrc.yml", ("yarn install --immutable", "yarn test")),
            ("yarn.lock", ("yarn install --frozen-lockfile", "yarn test")),
            ("package-lock.json", ("npm ci", "npm test")),
        ]
        .into_iter()
        .find_map(|(file, lines)| has(file).then_some(lines))
        .unwrap_or(("npm install --no-package-lock", "npm test"));
        let package: serde_json::Value = serde_json::from_str(&package).unwrap_or_default();
        let has_test =
            package["scripts"]["test"].as_str().is_some_and(|line| !line.contains("no test specified"));
        (Some(setup), has_test.then_some(check))
    } else {
        let pytest = ".venv/bin/python -m pytest";
        let project = ("python3 -m venv .venv && .venv/bin/pip install -e . pytest", pytest);
        [
            ("Cargo.toml", ("cargo fetch", "cargo test")),
            ("go.mod", ("go mod download", "go test ./...")),
            ("uv.lock", ("uv sync", "uv run --no-sync pytest")),
            ("poetry.lock", ("python3 -m venv .venv && poetry install", pytest)),
            (
                "requirements.txt",
                ("python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest", pytest),
            ),
            ("pyproject.toml", project),
            ("setup.py", project),
        ]
        .into_iter()
        .find_map(|(file, lines)| has(file).then_some(lines))
        .unzip()
    };
    let make = || {
        let rules = read("Makefile")?;
        let target = ["test", "check"].into_iter().find(|target| {
            rules.lines().any(|line| line.strip_prefix(target).is_some_and(|rest| rest.starts_with(':')))
        });
        target.map(|target| format!("make {target}"))
    };
    (setup.map(String::from), check.map(String::from).or_else(make))
}

use std::path::{Path, PathBuf};

/// One of the real agent programs, at the version that package.json pins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cli {
    Claude,
    Codex,
}

impl Cli {
    pub const BOTH: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    /// The copy in the workspace's `node_modules`, never one that the developer has installed.
    pub fn path(self) -> PathBuf {
        let path = pinned_programs().join(self.name());
        assert!(path.exists(), "{} is missing: run `npm ci` at the root of the workspace", path.display());
        path
    }
}

pub(crate) fn pinned_programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("node_modules").join(".bin")
}

pub(crate) use std::os::windows::io::AsHandle as Pipe;
use std::path::Path;
use std::{fs, io};

use tokio::process::Command;

/// Windows has no process groups to kill: only the direct child dies, and only when its handle is dropped.
#[derive(Debug)]
pub(crate) struct Group;

impl Group {
    pub(crate) fn around(_: &mut Command) -> io::Result<Self> {
        Ok(Self)
    }
}

pub(crate) fn kill_children(_: u32) {}

/// Here a stream ends only when its pipe closes.
pub(crate) fn is_drained(_: &impl Pipe) -> bool {
    false
}

/// Creates a folder, and any missing parents. It inherits its parent's access list.
pub fn private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Creates `link`, which leads to the file `target`. Windows allows this only in Developer Mode.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}

// Only the sandbox asks these three, and Windows has none.
pub(crate) fn is_public(_: &fs::Metadata) -> bool {
    false
}

pub(crate) fn is_executable(_: &Path) -> bool {
    false
}

pub(crate) fn is_root() -> bool {
    false
}

/// Ends at Ctrl-C. It listens from the call on.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

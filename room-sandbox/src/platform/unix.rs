use std::fs::{self, DirBuilder, Permissions};
use std::io;
pub(crate) use std::os::fd::AsFd as Pipe;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

/// Only the room holds the other end of this script's stdin, so `read` returns when the room is gone, however it
/// died. The trap lets it outlive signals that the child sends to its own group.
const WATCHDOG: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; read -r _; kill -s KILL 0";

/// A process group that is killed when this is dropped, or when the room dies.
#[derive(Debug)]
pub(crate) struct Group {
    id: Pid,
    /// The group's leader. It is not reaped before the group is killed, so `id` cannot have been reused.
    _watchdog: Child,
}

impl Group {
    /// Makes a group for `command` to start in. The watchdog comes first, so the child is never unwatched.
    pub(crate) fn around(command: &mut Command) -> io::Result<Self> {
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "room-watchdog"])
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let id = watchdog.id().and_then(|id| Pid::from_raw(id.cast_signed())).expect("it has just started");
        command.process_group(id.as_raw_pid());
        Ok(Self { id, _watchdog: watchdog })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Fails only when the group is already dead.
        let _ = kill_process_group(self.id, Signal::KILL);
    }
}

/// Kills the children of a process that is about to be killed, where the system lists them.
///
/// Bubblewrap's child leaves the group a moment before it asks to die with its parent, and would outlive a kill between.
pub(crate) fn kill_children(id: u32) {
    let signal = |id: i32, signal| Pid::from_raw(id).map(|id| kill_process(id, signal));
    // Once stopped it starts no more, and reaps none whose id could then be reused.
    signal(id.cast_signed(), Signal::STOP);
    let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
    for child in children.split_whitespace().flat_map(str::parse) {
        signal(child, Signal::KILL);
    }
}

pub(crate) fn is_drained(pipe: &impl Pipe) -> bool {
    rustix::io::ioctl_fionread(pipe) == Ok(0)
}

/// Creates a folder, and any missing parents, that only this user may enter. An existing one is made so.
pub fn private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Creates `link`, which leads to the file `target`. The target need not exist yet.
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Whether every user of the machine may read it.
pub(crate) fn is_public(metadata: &fs::Metadata) -> bool {
    metadata.permissions().mode() & 0o004 != 0
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

pub(crate) fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Ends at Ctrl-C, or when the system asks this program to stop. It listens from the call on.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

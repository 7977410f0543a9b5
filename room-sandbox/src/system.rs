//! What a confined program sees of the operating system.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::platform::is_public;
use crate::view::{Access, Rank, View};

/// Programs, libraries and their settings. Not `/run` or `/var`, where services keep their sockets.
const SHARED: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /snap /home/linuxbrew/.linuxbrew \
    /nix/store /nix/var/nix/profiles /gnu/store /run/current-system /var/lib/ca-certificates \
    /sys/devices/system/cpu /sys/fs/cgroup";

const SHARED_ON_MACOS: &str = "/usr /bin /sbin /etc /opt /nix/store /System/Library /System/Cryptexes \
    /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Developer /Library/Frameworks /Library/Java \
    /Applications/Xcode.app /var/db/timezone /var/db/dyld /var/db/xcode_select_link /var/select";

/// Where a file that not everyone may read is taken for a secret. A room that runs as root owns them all.
const SETTINGS: [&str; 2] = ["/etc", "/usr/local/etc"];

/// The search is a quarter of a program's start. A file that is newer than it shows, as it does to a running program.
const SEARCH_LIFETIME: Duration = Duration::from_secs(5);

pub(crate) fn show(view: &mut View, network: bool) {
    // Everyone may read it, and people put keys in it.
    view.hide(Path::new("/etc/environment"));
    for path in private_settings() {
        view.hide(&path);
    }
    for path in if cfg!(target_os = "macos") { SHARED_ON_MACOS } else { SHARED }.split_whitespace() {
        view.add(Path::new(path), Access::Read, Rank::Shared);
    }
    if network {
        // Often a link into `/run`.
        view.reveal(Path::new("/etc/resolv.conf"), Rank::Shared);
    }
}

fn private_settings() -> Vec<PathBuf> {
    static LAST: Mutex<Option<(Instant, Vec<PathBuf>)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(made, _)| made.elapsed() > SEARCH_LIFETIME);
    let search = || SETTINGS.iter().flat_map(|folder| private_in(folder.as_ref())).collect();
    last.get_or_insert_with(|| (Instant::now(), search())).1.clone()
}

fn private_in(folder: &Path) -> Vec<PathBuf> {
    let (mut walk, mut found) = (WalkDir::new(folder).into_iter(), Vec::new());
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if !entry.path_is_symlink() && entry.metadata().is_ok_and(|metadata| !is_public(&metadata)) {
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            found.push(entry.into_path());
        }
    }
    found
}

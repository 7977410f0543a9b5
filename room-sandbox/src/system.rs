//! What a confined program sees of the operating system.

use std::path::Path;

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

pub(crate) fn show(view: &mut View, network: bool) {
    // Everyone may read it, and people put keys in it.
    view.hide(Path::new("/etc/environment"));
    for folder in SETTINGS {
        hide_private(view, Path::new(folder));
    }
    for path in if cfg!(target_os = "macos") { SHARED_ON_MACOS } else { SHARED }.split_whitespace() {
        view.add(Path::new(path), Access::Read, Rank::Shared);
    }
    if network {
        // Often a link into `/run`.
        view.reveal(Path::new("/etc/resolv.conf"), Rank::Shared);
    }
}

fn hide_private(view: &mut View, folder: &Path) {
    let mut walk = WalkDir::new(folder).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if !entry.path_is_symlink() && entry.metadata().is_ok_and(|metadata| !is_public(&metadata)) {
            view.hide(entry.path());
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
    }
}

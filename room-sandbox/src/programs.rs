//! What a confined program sees of programs that are in no usual place: themselves, and their libraries.

use std::fs;
use std::path::Path;

use crate::platform::is_executable;
use crate::view::{Rank, View};
use crate::{Environment, environment, toolchains};

/// What marks an installation, with the parts of it that the programs in its `bin` need.
const LAYOUTS: [(&str, &[&str]); 2] =
    [("pyvenv.cfg", &["pyvenv.cfg", "bin", "lib", "lib64"]), ("lib/node_modules", &["lib/node_modules"])];

/// Shows the programs on `PATH`. Of a folder whose name does not say that it holds nothing else, shows only those.
pub(crate) fn show_all(view: &mut View, room: &Environment) {
    let home = toolchains::real_home(room);
    for folder in environment::search_path(room) {
        let Ok(real) = folder.canonicalize() else { continue };
        let is_for_programs = ["bin", "sbin", ".bin", "shims"].iter().any(|name| real.ends_with(name));
        if is_for_programs && !home.as_ref().is_some_and(|home| home.starts_with(&real)) {
            view.reveal(&folder, Rank::Shared);
            show_installation(view, &folder, Rank::Shared);
        }
        if home.as_ref().is_some_and(|home| real.starts_with(home)) {
            // A link among them may lead anywhere: show its target alone.
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let unseen = entries
                .filter(|entry| !is_for_programs || entry.file_type().is_ok_and(|one| one.is_symlink()));
            for path in unseen.map(|entry| entry.path()).filter(|path| is_executable(path)) {
                show_program(view, &path, Rank::Shared);
            }
        }
    }
}

/// Shows the program that is to run, even from a hidden folder.
pub(crate) fn show_one(view: &mut View, path: &Path) {
    show_program(view, path, Rank::Cell);
    let Some(bin) = path.parent() else { return };
    // In the host's tree a job could land the mark of an installation. It cannot choose the name that the owner wrote.
    let is_named_so = [".venv/bin", "venv/bin", "env/bin"].iter().any(|name| bin.ends_with(name));
    show_installation(view, bin, if is_named_so { Rank::Cell } else { Rank::Shared });
}

fn show_program(view: &mut View, path: &Path, rank: Rank) {
    view.reveal(path, rank);
    if view.reaches(path)
        && let Some(bin) = path.canonicalize().ok().as_deref().and_then(Path::parent)
    {
        show_installation(view, bin, Rank::Shared);
    }
}

fn show_installation(view: &mut View, bin: &Path, rank: Rank) {
    let Some(root) = bin.parent().filter(|_| bin.ends_with("bin")) else { return };
    for (_, parts) in LAYOUTS.iter().filter(|(mark, _)| root.join(mark).exists()) {
        let Ok(real_root) = root.canonicalize() else { return };
        let is_inside = |part: &Path| {
            part.canonicalize().is_ok_and(|real| real != real_root && real.starts_with(&real_root))
        };
        for part in parts.iter().map(|part| root.join(part)).filter(|part| is_inside(part)) {
            view.reveal(&part, rank);
        }
    }
}

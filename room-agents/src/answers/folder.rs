//! The files of an answer base that is a folder.

use std::collections::HashSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::part::Part;

/// Its Markdown files and those of its subfolders, in order of name. Links are followed, but nothing is read twice.
pub(super) fn parts(folder: &Path) -> Result<Vec<Part>, String> {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.into());
    // A link to a folder above is a loop too, and would bring in all that lies beside the base.
    let mut seen: HashSet<_> = real.ancestors().map(Path::to_path_buf).collect();
    let part = |path: &Path| Part::new(folder, path.into());
    let is_markdown = |found: &DirEntry| {
        found.file_type().is_file() && part(found.path()).has_extension(&["md", "markdown"])
    };
    let is_wanted = |found: &DirEntry| {
        !is_hidden(found.path())
            && (found.file_type().is_dir() || is_markdown(found))
            && found.path().canonicalize().is_ok_and(|real| seen.insert(real))
    };
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    let mut parts = Vec::new();
    for found in walk.into_iter().filter_entry(is_wanted) {
        match found {
            Ok(found) => parts.extend(found.file_type().is_file().then(|| part(found.path()))),
            Err(error) => {
                // What does not exist is a link that leads nowhere, or has just been deleted.
                let path = error.path().filter(|path| path.exists() && (*path == folder || !is_hidden(path)));
                if let (Some(path), Some(cause)) = (path, error.io_error()) {
                    return Err(part(path).failed("read", cause));
                }
            }
        }
    }
    Ok(parts)
}

/// With the lock files that Word leaves beside what it has open.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]))
}

//! Changelogs, where two entries at one place are both wanted.

use std::io::Write;

use bstr::ByteSlice;
use tempfile::NamedTempFile;

use super::conflict::Conflict;
use crate::Result;
use crate::host::Host;
use crate::objects::{Entry, file_name};
use crate::run::cannot;

const NAMES: [&str; 8] =
    ["changelog", "changes", "history", "news", "releasenotes", "releases", "authors", "contributors"];
const EXTENSIONS: [&str; 7] = ["", "md", "markdown", "rst", "txt", "adoc", "rdoc"];
/// Longer than any heading's underline.
const MARKER: usize = 199;

fn is_changelog(path: &[u8]) -> bool {
    let name = file_name(path).to_str_lossy().to_lowercase().replace(['-', '_'], "");
    let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
    NAMES.contains(&stem) && EXTENSIONS.contains(&extension)
}

/// Both sides' lines, if wherever they conflict both only inserted.
pub async fn unite(host: &Host, conflict: &Conflict) -> Result<Option<Entry>> {
    let (Some(base), Some(ours), Some(theirs)) = (&conflict.base, &conflict.ours, &conflict.theirs) else {
        return Ok(None);
    };
    if !is_changelog(&conflict.path) || !conflict.is_in_text() {
        return Ok(None);
    }
    let sides = host.blobs(&[&ours.id, &base.id, &theirs.id]).await?;
    let write = |side: &Vec<u8>| {
        let mut file = NamedTempFile::new_in(&host.options.data)?;
        file.write_all(side).map(|()| file)
    };
    let files: Vec<_> =
        sides.iter().map(write).collect::<Result<_, _>>().map_err(cannot("merge a changelog"))?;
    let merge = host.git(&["merge-file", "--stdout", "--diff3", &format!("--marker-size={MARKER}")]);
    let merged = merge.args(files.iter().map(NamedTempFile::path)).output().await?;
    // The exit code counts the conflicts.
    let (Some(0..=127), Some(text)) = (merged.code, without_markers(&merged.stdout)) else { return Ok(None) };
    let mode = if ours.mode == base.mode { &theirs.mode } else { &ours.mode };
    Ok(Some(Entry { mode: mode.clone(), ..host.write_file(text).await? }))
}

fn without_markers(merged: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    let mut is_in_base = false;
    for line in merged.lines_with_terminator() {
        match b"<|=>".iter().find(|&&sign| line.starts_with(&[sign; MARKER])) {
            Some(&sign) => is_in_base = sign == b'|',
            None if is_in_base => return None,
            None => text.extend(line),
        }
    }
    Some(text)
}

//! What must not land.

use bstr::ByteSlice;
use room_core::port::Commit;

use super::conflict::NOTE;
use crate::Result;
use crate::change::Delta;
use crate::host::Host;
use crate::objects::{Entry, GITLINK};

/// GitHub warns of a larger file, and refuses one of twice the size.
pub const SIZE_LIMIT: u64 = 50 << 20;
/// Ends the name of the empty file that a snapshot has in place of one past the limit.
pub const TOO_LARGE: &str = ".room-too-large";
/// The empty file that a snapshot has in place of a nested repository's `.git`.
pub const NESTED: &str = ".room-nested";

pub async fn find(host: &Host, onto: &Commit, deltas: &[Delta]) -> Result<Vec<String>> {
    let mut hazards = Vec::new();
    let mut to_read = Vec::new();
    for delta in deltas {
        let Some(new) = &delta.new else { continue };
        match by_name(host, &delta.path.to_str_lossy(), new) {
            Some(hazard) => hazards.push(hazard),
            None if delta.old.as_ref().is_some_and(|old| old.id == new.id) => {}
            None => to_read.push((delta, new.id.as_str())),
        }
    }
    if to_read.is_empty() {
        return Ok(hazards);
    }
    let ids: Vec<_> = to_read.iter().map(|(_, id)| *id).collect();
    let sizes = host.git(&["cat-file", "--batch-check=%(objectsize)"]).input(ids.join("\n")).text();
    let (sizes, secrets) = tokio::try_join!(sizes, host.secrets())?;

    // In batches, so that a large change is never all in memory.
    let mut batches = vec![(0, Vec::new())];
    for ((delta, id), size) in to_read.into_iter().zip(sizes.lines()) {
        let size = size.parse().unwrap_or(0);
        match batches.last_mut() {
            _ if size > SIZE_LIMIT => hazards.push(too_large(&delta.path.to_str_lossy(), "")),
            Some((total, batch)) if *total + size <= SIZE_LIMIT => {
                *total += size;
                batch.push((delta, id));
            }
            _ => batches.push((size, vec![(delta, id)])),
        }
    }
    for (_, batch) in batches {
        let ids: Vec<_> = batch.iter().map(|(_, id)| *id).collect();
        for ((delta, _), content) in batch.iter().zip(host.blobs(&ids).await?) {
            if adds_markers(host, delta, &content).await? {
                hazards.push(format!(
                    "`{}` has conflict markers. Resolve the conflict and remove them.",
                    delta.path
                ));
            }
            for secret in &secrets {
                if content.contains_str(secret) && !host.is_public(secret, onto).await? {
                    hazards.push(format!(
                        "`{}` holds a secret of the room's or from a copied file. Read it at run time instead.",
                        delta.path
                    ));
                    break;
                }
            }
        }
    }
    Ok(hazards)
}

fn by_name(host: &Host, path: &str, entry: &Entry) -> Option<String> {
    let data = host.inside(&host.options.data);
    if path.ends_with(NOTE) {
        Some(format!("`{path}` is left from a conflict. Resolve the conflict and delete this file."))
    } else if let Some(file) = path.strip_suffix(TOO_LARGE) {
        Some(too_large(file, &format!(", with `{path}` if that is there")))
    } else if let Some(folder) = path.strip_suffix(NESTED) {
        Some(format!(
            "`{folder}` is a nested repository. To land its files, delete `.git` and `{NESTED}` in it."
        ))
    } else if entry.mode == GITLINK {
        Some(format!(
            "`{path}` is a nested repository, which a job cannot add or change. Leave it as it was."
        ))
    } else if data
        .is_some_and(|data| format!("{path}/").to_lowercase().starts_with(&format!("{data}/").to_lowercase()))
    {
        Some(format!("`{path}` is in the room's data folder. Put it somewhere else."))
    } else {
        None
    }
}

fn too_large(path: &str, also: &str) -> String {
    format!("`{path}` is larger than {} MiB. Have git ignore it, or delete it{also}.", SIZE_LIMIT >> 20)
}

async fn adds_markers(host: &Host, delta: &Delta, content: &[u8]) -> Result<bool> {
    let new = markers(content);
    let Some(old) = delta.old.as_ref().filter(|old| !new.is_empty() && old.is_file()) else {
        return Ok(!new.is_empty());
    };
    let old = host.blob(&old.id).await?;
    let old = markers(&old);
    Ok(new.len() > old.len() || new.iter().any(|marker| !old.contains(marker)))
}

/// Git's markers have a label. Signs alone underline a heading.
fn markers(content: &[u8]) -> Vec<&[u8]> {
    let is_marker = |line: &&[u8]| {
        b"<|>".iter().any(|&sign| {
            line.starts_with(&[sign; 7]) && line.iter().find(|&&byte| byte != sign) == Some(&b' ')
        })
    };
    content.lines().filter(is_marker).collect()
}

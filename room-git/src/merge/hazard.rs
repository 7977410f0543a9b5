//! What must not land.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use room_core::port::Commit;

use super::conflict::NOTE;
use crate::Result;
use crate::change::Delta;
use crate::host::Host;
use crate::objects::{Entry, GITLINK};
use crate::run::fields;

/// GitHub warns of a larger file, and refuses one of twice the size.
pub const SIZE_LIMIT: u64 = 50 << 20;
/// Ends the name of the empty file that a snapshot has in place of one past the limit.
pub const TOO_LARGE: &str = ".room-too-large";
/// The empty file that a snapshot has in place of a nested repository's `.git`.
pub const NESTED: &str = ".room-nested";
/// Ends the name of a folder that has what was written in a submodule's.
pub const IN_SUBMODULE: &str = ".room-submodule";
/// Ends the name of a file that says why a lock file could not be made anew.
pub const STALE: &str = ".room-stale";
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub async fn find(host: &Host, onto: &Commit, merged: &Commit, deltas: &[Delta]) -> Result<Vec<String>> {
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
    hazards.dedup();
    if to_read.is_empty() {
        return Ok(hazards);
    }
    let ids: Vec<_> = to_read.iter().map(|(_, id)| *id).collect();
    let sizes = host.git(&["cat-file", "--batch-check=%(objectsize)"]).input(ids.join("\n")).text();
    let filters = filters(host, merged, to_read.iter().map(|(delta, _)| &delta.path).collect());
    let (sizes, secrets, filters) = tokio::try_join!(sizes, host.secrets(), filters)?;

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
            hazards.extend(
                filters.get(&delta.path).and_then(|filter| unfiltered(&delta.path, filter, &content)),
            );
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
    if path.ends_with(NOTE) {
        Some(format!("`{path}` is left from a conflict. Resolve the conflict and delete this file."))
    } else if let Some(file) = path.strip_suffix(TOO_LARGE) {
        Some(too_large(file, &format!(", with `{path}` if that is there")))
    } else if let Some(folder) = path.strip_suffix(NESTED) {
        Some(format!(
            "`{folder}` is a nested repository. To land its files, delete `.git` and `{NESTED}` in it."
        ))
    } else if let Some((folder, _)) = path.split_once(&format!("{IN_SUBMODULE}/")) {
        Some(format!(
            "`{folder}{IN_SUBMODULE}` has what was written in a submodule, which a job cannot change. Move it \
             elsewhere, or delete it."
        ))
    } else if let Some(lock) = path.strip_suffix(STALE) {
        Some(format!(
            "`{lock}` could not be made anew, and `{path}` says why. Mend the manifest if it is at fault, then \
             delete that file."
        ))
    } else if path == ".lfsconfig" {
        Some("`.lfsconfig` says where the host sends its LFS files, so a job cannot change it. Leave it as it was.".into())
    } else if entry.mode == GITLINK {
        Some(format!(
            "`{path}` is a nested repository, which a job cannot add or change. Leave it as it was."
        ))
    } else if host.is_in_data(path) {
        Some(format!("`{path}` is in the room's data folder. Put it somewhere else."))
    } else {
        None
    }
}

/// The `filter` attribute of each path.
async fn filters(host: &Host, at: &Commit, paths: Vec<&BString>) -> Result<BTreeMap<BString, BString>> {
    if !host.outline(at).await?.has_attributes {
        return Ok(BTreeMap::new());
    }
    let ask = host.git_at(at, &["check-attr", "-z", "--stdin", "filter"]).await?;
    let answers = ask.input(bstr::join("\0", paths)).bytes().await?;
    let answers: Vec<_> = fields(&answers).collect();
    Ok(answers.chunks_exact(3).map(|answer| (answer[0].into(), answer[2].into())).collect())
}

/// No filter runs on a checkout, so a job's file is committed as it was written.
fn unfiltered(path: &BString, filter: &[u8], content: &[u8]) -> Option<String> {
    let place = match filter {
        b"lfs" if !content.is_empty() && !content.starts_with(LFS_POINTER) => "in Git LFS",
        _ if filter.contains_str("crypt") => "encrypted",
        _ => return None,
    };
    Some(format!("`{path}` must be stored {place}, which a job cannot do. Leave it for a person to commit."))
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

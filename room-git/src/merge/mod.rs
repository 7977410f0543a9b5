//! Putting a change on top of a commit: git's merge, then changelogs, then lock files. The rest is handed on.

mod changelog;
mod conflict;
mod hazard;

use std::sync::Arc;

use bstr::BString;
use room_core::port::{Change, Commit, MergeRequest, Merged};

use self::conflict::Conflict;
pub use self::hazard::{IN_SUBMODULE, NESTED, SIZE_LIMIT, STALE, TOO_LARGE};
use crate::host::Host;
use crate::objects::{Author, Entries};
use crate::pool::Pool;
use crate::project::Lock;
use crate::{Result, change};

pub async fn merge(pool: &Arc<Pool>, request: &MergeRequest) -> Result<Merged> {
    let host = &*pool.host;
    let onto = host.resolve(&request.onto).await?;
    let change = host.resolve_change(&request.change).await?;
    let parent = match &request.parent {
        Some(parent) => Some(host.resolve(parent).await?),
        None => None,
    };
    let story = async {
        match &request.story {
            Some((path, text)) => {
                Ok(Entries::from([(path.as_str().into(), host.write_file(&**text).await?)]))
            }
            None => Ok(Entries::new()),
        }
    };
    let ((tree, conflicts), mut edits) =
        tokio::try_join!(conflict::merge_trees(host, &onto, &change), story)?;
    let is_story = |path: &BString| request.story.as_ref().is_some_and(|(story, _)| path == story);

    let (mut open, mut locks) = (Vec::new(), Vec::new());
    for conflict in conflicts.into_iter().filter(|conflict| !is_story(&conflict.path)) {
        if let Some(united) = changelog::unite(host, &conflict).await? {
            edits.insert(conflict.path, united);
        } else if can_relock(host, &conflict, &change).await? {
            locks.push(conflict);
        } else {
            open.push(conflict);
        }
    }
    if !locks.is_empty() {
        let mut relocked: Entries =
            locks.iter().filter_map(|lock| Some((lock.path.clone(), lock.ours.clone()?))).collect();
        // A manifest may be among the open conflicts, so then the lock files wait for `Checkout::finish`.
        if open.is_empty() {
            let draft = host.edit_tree(Some(&tree), relocked.clone()).await?;
            let draft = host.commit(&draft, &[&onto], Author::Snapshot, "Lock files").await?;
            relocked = pool.relock(&draft, relocked).await?.made;
            open.extend(locks.into_iter().filter(|lock| !relocked.contains_key(&lock.path)));
        }
        edits.extend(relocked);
    }
    if !open.is_empty() {
        let merged = host.entries(&["-r", &tree]).await?;
        for conflict in &open {
            edits.extend(conflict.explain(host, merged.get(&conflict.path)).await?);
        }
    }

    let tree = host.edit_tree(Some(&tree), edits).await?;
    let parents: Vec<&Commit> = [&onto].into_iter().chain(&parent).collect();
    let author = request.author.as_deref().map_or(Author::Host, Author::Person);
    // Git compares trees as it does commits, so the two need not wait for each other.
    let landing = Change { base: onto.clone(), work: Commit(tree.as_str().into()) };
    let (commit, mut deltas) =
        tokio::try_join!(host.commit(&tree, &parents, author, &request.message), host.deltas(&landing))?;
    deltas.retain(|delta| !is_story(&delta.path));
    let files = change::files(&deltas);
    if let Some(parent) = parent.filter(|_| request.trusts_parent) {
        // What people have committed themselves is theirs to answer for.
        let theirs = host.entries(&["-r", &parent.0]).await?;
        deltas.retain(|delta| theirs.get(&delta.path) != delta.new.as_ref());
    }
    let hazards = hazard::find(host, &onto, &commit, &deltas).await?;
    Ok(Merged {
        commit,
        conflicts: open.iter().map(|conflict| conflict.path.to_string()).collect(),
        files,
        hazards,
    })
}

/// Making a lock file anew keeps only the part of a change that is in a manifest too.
async fn can_relock(host: &Host, conflict: &Conflict, change: &Change) -> Result<bool> {
    let Some(lock) = Lock::at(&conflict.path).filter(|lock| conflict.is_in_text() && host.has_tool(lock))
    else {
        return Ok(false);
    };
    Ok(host.deltas(change).await?.iter().any(|delta| lock.follows(&conflict.path, &delta.path)))
}

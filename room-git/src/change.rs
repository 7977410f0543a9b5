//! What commits hold, and how two differ.

use bstr::{BString, ByteSlice};
use room_core::diff::CUT;
use room_core::port::{Change, Commit, FileChange};

use crate::Result;
use crate::host::Host;
use crate::objects::Entry;
use crate::run::{Keep, Run, fields};

const READ_LIMIT: usize = 256 << 10;
const DIFF_LIMIT: usize = 1 << 20;

/// One file's part of a change.
pub struct Delta {
    pub path: BString,
    pub renamed_from: Option<BString>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    added: u32,
    removed: u32,
}

pub fn files(deltas: &[Delta]) -> Vec<FileChange> {
    let mut files = Vec::new();
    for Delta { path, renamed_from, added, removed, .. } in deltas {
        files.extend(renamed_from.iter().map(|old| FileChange {
            path: old.to_string(),
            added: 0,
            removed: 0,
        }));
        files.push(FileChange { path: path.to_string(), added: *added, removed: *removed });
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    files
}

impl Host {
    pub async fn read(&self, at: &Commit, path: &str) -> Result<Option<String>> {
        if path.contains('\0') || path.split('/').any(|part| ["", ".", ".."].contains(&part)) {
            return Ok(None);
        }
        let entries = self.entries(&[&self.resolve(at).await?.0, "--", &format!(":(literal){path}")]).await?;
        let Some(entry) = entries.into_values().find(Entry::is_file) else { return Ok(None) };
        let bytes = self.git(&["cat-file", "blob", &entry.id]).keep(Keep::First(READ_LIMIT)).bytes().await?;
        let text = bytes.to_str_lossy();
        Ok(Some(text[..text.floor_char_boundary(READ_LIMIT)].to_owned()))
    }

    /// The attributes are the base's, so that a change cannot hide itself as binary.
    async fn diff_tree(&self, change: &Change, format: &[&str]) -> Result<Run> {
        let plain = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
        let run = self.git_at(&change.base, &["diff-tree", "-r", "-M"]).await?;
        Ok(run.args(plain).args(format).args([&*change.base.0, &*change.work.0, "--"]))
    }

    pub async fn deltas(&self, change: &Change) -> Result<Vec<Delta>> {
        let listing = self.diff_tree(change, &["-z", "--raw", "--numstat"]).await?.bytes().await?;
        let mut fields = fields(&listing).peekable();
        let mut deltas = Vec::new();
        while let Some(head) = fields.next_if(|field| field.starts_with(b":")) {
            let head = head[1..].to_str_lossy();
            let [old_mode, new_mode, old, new, status] = head.split(' ').collect::<Vec<_>>()[..] else {
                break;
            };
            let entry =
                |mode: &str, id: &str| (mode != "000000").then(|| Entry { mode: mode.into(), id: id.into() });
            let renamed_from = fields.next_if(|_| status.starts_with('R')).map(BString::from);
            let path = fields.next().unwrap_or_default().into();
            let (old, new) = (entry(old_mode, old), entry(new_mode, new));
            deltas.push(Delta { path, renamed_from, old, new, added: 0, removed: 0 });
        }
        for delta in &mut deltas {
            let counts = fields.next().unwrap_or_default().to_str_lossy();
            let mut counts = counts.split('\t').map(|count| count.parse().unwrap_or(0));
            (delta.added, delta.removed) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
            if delta.renamed_from.is_some() {
                fields.nth(1);
            }
        }
        Ok(deltas)
    }

    pub async fn diff(&self, change: &Change) -> Result<String> {
        let change = self.resolve_change(change).await?;
        // More than is shown, so that a secret across the cut is still found.
        let patch = self
            .diff_tree(&change, &["-p"])
            .await?
            .keep(Keep::First(DIFF_LIMIT + (64 << 10)))
            .bytes()
            .await?;
        let mut text = self.blank(&patch.to_str_lossy(), Some(&change.base)).await?;
        if patch.len().max(text.len()) > DIFF_LIMIT {
            let (base, work) = (change.base.short(), change.work.short());
            let remark =
                format!("\n{CUT}, and more follows. The host sees it with `git diff {base} {work}`.\n");
            text.truncate(text.floor_char_boundary(DIFF_LIMIT - remark.len()));
            text += &remark;
        }
        Ok(text)
    }
}
